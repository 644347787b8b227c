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
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.evaluation.system import score
from disfl_core.evaluation.thresholds import best_threshold, calibration_error, platt_scaling
from disfl_core.inputs.corpus import read_corpus
from disfl_core.models.card import Card
from disfl_core.models.tensors import padded
from disfl_core.models.transformer.file import NetworkWriter
from disfl_core.models.transformer.inputs import WINDOW, TransformerInput
from disfl_core.models.transformer.model import NETWORK_FILE, TOKENIZER_FILE, BundledTransformer, Transformer
from disfl_core.models.transformer.network import TransformerNetwork, TransformerSettings
from disfl_core.training.data import TrainingData
from disfl_core.training.data.made_up_repairs import repeated
from disfl_core.training.data.passages import Conversations, Passage, as_heard, restyled
from disfl_core.training.data.written_text import WrittenText
from disfl_core.training.recipe import IGNORED, SMALL_CORPUS, GradientRecipe, Schedule, mixed_precision
from disfl_core.training.recipes.pretrained import pretrained_network
from disfl_core.training.recipes.transformer_loss import OUTPUT_WEIGHTS, summed_loss, targets
from disfl_core.transcript import Transcript
from disfl_core.transcript.words import counted

_NEW_PARTS = ("word_features", "_head")
_LOWEST_THRESHOLD = 0.2
_MADE_UP_REPETITIONS = 0.3
_WIDE_ENCODER = 768
_EXIT_WEIGHT = 0.25
_NEW_RATE, _BIAS_RATE = 4, 40


def _teacher(checkpoint: Path) -> Transformer:
    teacher = models.load(checkpoint)
    if not isinstance(teacher, Transformer):
        raise DisflError(f"{checkpoint}: only a transformer can be a teacher")
    return teacher


def _taught(teacher: Transformer, unlabelled: Path | None, card: Card) -> list[Transcript]:
    """The teacher finds their units too, since another corpus's may follow other rules."""
    card.data["sources"].append(f"The probabilities of a teacher, {teacher.card.settings['encoder']}")
    if unlabelled is None:
        return []
    transcripts = read_corpus([unlabelled])
    card.data["sources"].append(f"{counted(len(transcripts), 'document')} of {unlabelled.name}, model-labelled")
    return teacher.label_all(map(PROTOCOLS["raw"].given, transcripts))


def _input(model: Transformer, batch: Sequence[Passage]) -> TransformerInput:
    return model.encoder([passage.words for passage in batch], [passage.segmented for passage in batch])


class TransformerRecipe(GradientRecipe[Passage]):
    default_schedule = Schedule(epochs=7, learning_rate=2e-4, batch_words=1400, warmup=0.03, fluent_share=0.25)
    default_settings = asdict(TransformerSettings())
    description = "Fine-tuned encoder that predicts repairs, fillers and unit boundaries"
    model: Transformer
    network: TransformerNetwork

    def __init__(self, card: Card, data: TrainingData, schedule: Schedule, start: Path | None) -> None:
        if start:
            parent = BundledTransformer(start, card)
            self.network, tokenizer = parent.network, parent.encoder.tokenizer
        else:
            self.network, tokenizer, settings = pretrained_network(TransformerSettings(**card.settings))
            card.settings = asdict(settings)
        self.writer = NetworkWriter()
        self.network.piece_embedding.requires_grad_(False)
        self.model = Transformer(card, tokenizer, self._run)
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
        self.written = None
        if "prose" in data.extras:
            table = self.network.piece_embedding.weight
            self.written = WrittenText(data.extras["prose"], data.extras["disfl_qa"], table, tokenizer)
            card.data["sources"] += [
                "Disfl-QA's training pairs (Gupta et al. 2021, CC BY 4.0)",
                "Edited prose, as fluent text and with made-up corrections",
                "Invented, model-labelled sentences with made-up corrections, meant repeats and dictated codes",
            ]

    def _tensors(self, given: TransformerInput) -> list[Tensor]:
        return [torch.from_numpy(array).to(self.network.word_head.weight.device) for array in given]

    @torch.inference_mode()
    def _run(self, given: TransformerInput) -> np.ndarray:
        with mixed_precision(self.network.word_head.weight.device):
            return self.network(*self._tensors(given)).float().cpu().numpy()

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

    def examples(self, random: Random) -> list[tuple[int, Passage]]:
        drawn = [*self.conversations.draw(random), *(self.written.draw(random) if self.written else ())]
        for unit in random.sample(self.repeatable, round(_MADE_UP_REPETITIONS * len(self.repeatable))):
            drawn.append(restyled(Passage([repeated(unit.words, random, pauses=0)], True, False), random, 0.7))
        return [(self.model.encoder.length(passage.words), passage) for passage in drawn if passage.units]

    def loss(self, batch: list[Passage], random: Random) -> Tensor:
        pieces, owners, *rest = self._tensors(_input(self.model, batch))
        hidden = (torch.rand_like(pieces, dtype=torch.float) < self.masking) & (owners > 0)
        stages = list(self.network.stages(pieces.masked_fill(hidden, self.mask_piece), owners, *rest))
        wanted = [targets(passage) for passage in batch]
        tags = {name: padded([one[name] for one in wanted], self.network, IGNORED) for name in OUTPUT_WEIGHTS}
        teacher_rows, is_taught = torch.zeros_like(stages[0][1], dtype=torch.float), torch.zeros_like(pieces[:, 0])
        # The texts that leave at an exit are easy, and not worth the teacher's time.
        if self.teacher and (taught := [at for at in stages[-1][0].tolist() if batch[at].is_conversation]):
            rows = torch.from_numpy(self.teacher.run(_input(self.teacher, [batch[at] for at in taught])))
            teacher_rows[taught, : rows.shape[1]], is_taught[taught] = rows.to(pieces.device), 1
        *early, last = (
            summed_loss(rows.float(), {name: tags[name][texts] for name in tags}, teacher_rows[texts], is_taught[texts])
            for texts, rows in stages
        )
        return last + _EXIT_WEIGHT * sum(early)

    def validate(self, dev: Sequence[Transcript]) -> dict[str, float]:
        """Calibrate the probabilities on the dev data, and then choose the threshold."""
        self.model.card.decision = {}
        golds = [Gold(dev, PROTOCOLS[name]) for name in ("words", "raw", "unsegmented")]
        systems = [score(gold, self.model.label_all(gold.given)) for gold in golds]
        (labels, probabilities), *undivided = (system.labels_and_probabilities for system in systems)
        scale, shift, calibrated = platt_scaling(labels, probabilities)
        undivided_scale, undivided_shift, _ = platt_scaling(*map(np.concatenate, zip(*undivided, strict=True)))
        _, f1 = best_threshold(labels, calibrated)
        self.model.card.decision = {
            "scale": round(scale, 4),
            "shift": round(shift, 4),
            "undivided_scale": round(undivided_scale, 4),
            "undivided_shift": round(undivided_shift, 4),
            # For calibrated probabilities the best threshold is half the F1, which is steadier than a search.
            "threshold": round(max(f1 / 200, _LOWEST_THRESHOLD), 2),
        }
        exact = systems[0].exact_repairs.f1
        return {"f1": f1, "exact_repair_f1": exact, "calibration_error": calibration_error(labels, calibrated)}

    def save(self, folder: Path) -> None:
        self.writer.write(self.network, folder / NETWORK_FILE)
        (folder / TOKENIZER_FILE).write_text(self.model.encoder.tokenizer.to_str(), encoding="utf-8")


RECIPE = TransformerRecipe
