"""How the transformer is trained."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor

from disfl_core import models
from disfl_core.errors import DisflError
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.inputs.corpus import read_corpus
from disfl_core.models.card import Card
from disfl_core.models.tensors import padded
from disfl_core.models.transformer.file import NetworkWriter
from disfl_core.models.transformer.inputs import WINDOW, TransformerInput
from disfl_core.models.transformer.model import NETWORK_FILE, TOKENIZER_FILE, BundledTransformer, Transformer, runner
from disfl_core.models.transformer.network import TransformerNetwork, TransformerSettings
from disfl_core.models.transformer.output import EDITED, TAKEN_BACK
from disfl_core.models.windows import usable_cores
from disfl_core.training.data import TrainingData
from disfl_core.training.data.made_up_repairs import repeated
from disfl_core.training.data.passages import Conversations, Example, as_heard, example, marked_examples
from disfl_core.training.data.targets import ANY
from disfl_core.training.data.written_text import WrittenText
from disfl_core.training.recipe import SMALL_CORPUS, GradientRecipe, Schedule
from disfl_core.training.recipes.pretrained import pretrained_network
from disfl_core.training.recipes.transformer_calibration import calibrate_cuts, calibrate_edited
from disfl_core.training.recipes.transformer_loss import OUTPUT_WEIGHTS, text_losses, word_losses
from disfl_core.transcript import Transcript
from disfl_core.transcript.words import counted

_NEW_PARTS = ("word_features", "_head")
_MADE_UP_REPETITIONS = 0.3
_WIDE_ENCODER = 768
_EXIT_WEIGHT = 0.25
# A text passes the first exit if some word has this much loss there. Of the others, a share passes for practice.
_HARD_LOSS, _PRACTICE_SHARE = 0.35, 0.2
_NEW_RATE, _BIAS_RATE = 4, 40


def _teacher(checkpoint: Path) -> Transformer:
    teacher = models.load(checkpoint)
    if not isinstance(teacher, Transformer):
        raise DisflError(f"{checkpoint}: only a transformer can be a teacher")
    return teacher


def _taught(teacher: Transformer, unlabelled: Path | None, card: Card) -> list[Transcript]:
    """The teacher finds their units too, since another corpus's may follow other rules."""
    card.data.sources.append(f"The probabilities of a teacher, {teacher.card.settings['encoder']}")
    if unlabelled is None:
        return []
    transcripts = read_corpus([unlabelled])
    card.data.sources.append(f"{counted(len(transcripts), 'document')} of {unlabelled.name}, model-labelled")
    return teacher.for_scoring().label_all(map(PROTOCOLS["raw"].given, transcripts))


def _not_written_yet(given: TransformerInput) -> np.ndarray:
    raise RuntimeError("the network runs only once `validate` has written it")


def _input(model: Transformer, batch: Sequence[Example]) -> TransformerInput:
    return model.encoder([passage.words for passage in batch], [passage.segmented for passage in batch])


class TransformerRecipe(GradientRecipe[Example]):
    default_schedule = Schedule(epochs=7, learning_rate=2e-4, batch_words=1400, warmup=0.03, fluent_share=0.25)
    default_settings = asdict(TransformerSettings())
    model: Transformer
    network: TransformerNetwork

    def __init__(self, card: Card, data: TrainingData, schedule: Schedule, start: Path | None) -> None:
        if start:
            parent = BundledTransformer(start, card)
            self.network, tokenizer = parent.network, parent.encoder.tokenizer
            card.decision = Card.read(start).decision
        else:
            self.network, tokenizer, settings = pretrained_network(TransformerSettings(**card.settings))
            card.settings = asdict(settings)
        self.writer = NetworkWriter()
        self.network.piece_embedding.requires_grad_(False)
        self.model = Transformer(card, tokenizer, _not_written_yet, usable_cores())
        self.mask_piece = next(filter(None, map(tokenizer.token_to_id, ("[MASK]", "<mask>"))), 0)
        self.masking = TransformerSettings(**card.settings).masking
        self.teacher = _teacher(data.extras["teacher"]) if "teacher" in data.extras else None
        taught = _taught(self.teacher, data.extras.get("unlabelled"), card) if self.teacher else []
        self.conversations = Conversations([*data.train, *taught], schedule.fluent_share)
        # A new encoder sees too few repetitions in a small corpus to learn what the copy features mean.
        is_small = not start and data.word_count < SMALL_CORPUS
        # At the full rate, small batches or a wide encoder can undo the pretraining, and then nothing is learnt.
        self.slowing = 3 if is_small or (not start and card.settings["size"] >= _WIDE_ENCODER) else 1
        fluent = (as_heard(unit) for unit in data.units if is_small and not unit.repairs)
        self.repeatable = [unit for unit in fluent if 2 < len(unit.words) < WINDOW // 2]
        self.gold_share, self.most_lost = schedule.gold_share, schedule.most_lost
        self.written = WrittenText(data.prose, data.extras.get("disfl_qa"))
        self.marked, self.dev_marked = data.passages, data.dev_passages
        if data.prose:
            card.data.sources.append("Edited prose, as fluent text")
        if "disfl_qa" in data.extras:
            card.data.sources.append("Disfl-QA's training pairs (Gupta et al. 2021, CC BY 4.0)")

    def _tensors(self, given: TransformerInput) -> list[Tensor]:
        return [torch.from_numpy(array).to(self.network.word_head.weight.device) for array in given]

    def parameter_groups(self, schedule: Schedule) -> Iterable[dict[str, Any]]:
        """What was not pretrained has further to go."""
        groups: dict[tuple[int, bool], list[Tensor]] = {}
        for name, parameter in self.network.named_parameters():
            if parameter.requires_grad:
                rate = _BIAS_RATE if "relation_bias" in name else _NEW_RATE if any(p in name for p in _NEW_PARTS) else 1
                groups.setdefault((rate, parameter.ndim > 1), []).append(parameter)
        for (rate, decays), parameters in groups.items():
            yield {
                "params": parameters,
                "lr": rate * schedule.learning_rate / self.slowing,
                "weight_decay": schedule.weight_decay * decays,
            }

    def examples(self, random: Random) -> list[tuple[int, Example]]:
        drawn = list(self.conversations.draw(random, self.gold_share))
        for passage in [*self.marked, *self.written.draw(random)]:
            drawn += marked_examples(passage, random)
        for unit in random.sample(self.repeatable, round(_MADE_UP_REPETITIONS * len(self.repeatable))):
            made_up = example([repeated(unit, random)], random, segmented=True, plain_share=0.7)
            drawn.append(made_up._replace(is_conversation=False))
        return [(self.model.encoder.length(one.words), one) for one in drawn]

    def loss(self, batch: list[Example], random: Random) -> Tensor:
        pieces, owners, features, identity, first_piece = self._tensors(_input(self.model, batch))
        targets = {name: padded([one.targets[name] for one in batch], self.network, ANY) for name in OUTPUT_WEIGHTS}
        # What each text counts for after the first exit.
        weights = torch.ones(len(batch) + 1, device=pieces.device)

        @torch.no_grad()
        def goes_on(rows: Tensor) -> Tensor:
            """An easy text would teach the deep layers little, so a few of them stand for all."""
            losses = word_losses(rows, targets)
            is_easy = (
                torch.stack([losses[name] for name in ("taken_back", "edited", "filler")]).amax((0, 2)) < _HARD_LOSS
            )
            weights[:-1] = torch.where(is_easy, 1 / _PRACTICE_SHARE, 1)
            going = ~is_easy | (torch.rand_like(weights[:-1]) < _PRACTICE_SHARE)
            going[0] |= ~going.any()
            return going

        hidden = (torch.rand_like(pieces, dtype=torch.float) < self.masking) & (owners > 0)
        masked = pieces.masked_fill(hidden, self.mask_piece)
        stages = list(self.network.stages(masked, owners, features, identity, first_piece, goes_on))
        teacher_rows, is_taught = self._teacher_rows(batch, stages[-1][0].tolist(), stages[0][1])
        total = torch.zeros((), device=pieces.device)
        for number, (texts, rows) in enumerate(stages, 1):
            own = {name: values[texts] for name, values in targets.items()}
            losses = text_losses(rows, own, teacher_rows[texts], is_taught[texts])
            loss = losses.sum() if number == 1 else losses @ weights[texts]
            total = total + (loss if number == len(stages) else _EXIT_WEIGHT * loss)
        return total

    def _teacher_rows(self, batch: list[Example], hard: list[int], like: Tensor) -> tuple[Tensor, Tensor]:
        """The teacher's logits, and which texts have them. Those that leave at an exit are not worth its time."""
        rows, is_taught = torch.zeros_like(like, dtype=torch.float), torch.zeros(len(batch), device=like.device)
        if self.teacher and (taught := [at for at in hard if batch[at].is_conversation]):
            given = torch.from_numpy(self.teacher.run(_input(self.teacher, [batch[at] for at in taught])))
            if given.shape[-1] == TAKEN_BACK:
                given = torch.cat([given, given[..., [EDITED]]], -1)
            rows[taught, : given.shape[1]], is_taught[taught] = given.to(like.device), 1
        return rows, is_taught

    def validate(self, dev: Sequence[Transcript]) -> dict[str, float]:
        """Calibrate the very network that would be saved, with its 8-bit weights and its exits."""
        self.model.run = runner(self.writer.as_bytes(self.network))
        scores = calibrate_edited(self.model, dev) if dev else {}
        if self.dev_marked:
            cuts = calibrate_cuts(self.model, self.dev_marked, self.most_lost)
            scores |= {"edited_f1": scores["f1"]} if dev else {}
            scores |= {"cut_f1": cuts.f1, "lost": cuts.lost, "f1": (scores.get("f1", cuts.f1) + cuts.f1) / 2}
        return scores

    def save(self, folder: Path) -> None:
        (folder / NETWORK_FILE).write_bytes(self.writer.as_bytes(self.network))
        (folder / TOKENIZER_FILE).write_text(self.model.encoder.tokenizer.to_str(), encoding="utf-8")


RECIPE = TransformerRecipe
