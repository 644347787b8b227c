"""How the transformer is trained."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor

from disfl_core.errors import DisflError
from disfl_core.models.card import Card
from disfl_core.models.tensors import padded
from disfl_core.models.transformer.inputs import TransformerInput
from disfl_core.models.transformer.model import (
    NETWORK_FILE,
    SCOUT_FILE,
    TOKENIZER_FILE,
    BundledTransformer,
    Transformer,
)
from disfl_core.models.transformer.network import TransformerNetwork, TransformerSettings
from disfl_core.models.transformer.runner import Runner
from disfl_core.training.data import TrainingData
from disfl_core.training.data.targets import ANY
from disfl_core.training.recipe import Schedule
from disfl_core.training.recipes.hard_crops import Cropped, batch_of, hard_crops, uncropped
from disfl_core.training.recipes.pretrained import pretrained_network
from disfl_core.training.recipes.teacher import Teacher
from disfl_core.training.recipes.transformer_loss import OUTPUT_WEIGHTS, is_hard, text_losses
from disfl_core.training.recipes.word_pieces import WordPieceRecipe
from disfl_core.transcript import Transcript

_NEW_PARTS = ("word_features", "_head")
_WIDE_ENCODER = 768
_EXIT_WEIGHT = 0.25
# A text passes the first exit if some word has this much loss there. Of the others, a share passes for practice.
_HARD_LOSS, _PRACTICE_SHARE = 0.35, 0.2
_NEW_RATE, _BIAS_RATE = 4, 40


def _scout(checkpoint: Path, tokenizer: Tokenizer) -> bytes:
    card = Card.read(checkpoint)
    if SCOUT_FILE not in card.files:
        raise DisflError(f"{checkpoint}: this is no scout; train one with --model scout")
    card.verify(checkpoint)
    if Tokenizer.from_file(str(checkpoint / TOKENIZER_FILE)).get_vocab() != tokenizer.get_vocab():
        raise DisflError(f"{checkpoint}: this scout divides words into other pieces than the encoder does")
    return (checkpoint / SCOUT_FILE).read_bytes()


class TransformerRecipe(WordPieceRecipe[Cropped]):
    default_schedule = Schedule(epochs=7, learning_rate=2e-4, batch_words=1400, warmup=0.03, fluent_share=0.25)
    default_settings = asdict(TransformerSettings())
    network: TransformerNetwork

    def __init__(self, card: Card, data: TrainingData, schedule: Schedule, start: Path | None) -> None:
        if start:
            parent = BundledTransformer(start, card)
            self.network, tokenizer = parent.network, parent.inputs.tokenizer
            card.decision = Card.read(start).decision
        else:
            self.network, tokenizer, settings = pretrained_network(TransformerSettings(**card.settings))
            card.settings = asdict(settings)
        self.start_weights = deepcopy(self.network.state_dict()) if start and schedule.start_weight else {}
        self.network.piece_embedding.requires_grad_(False)
        # A scout of `start` is left behind: it would go on deciding most words by what it had learnt before.
        self.scout = _scout(data.extras["scout"], tokenizer) if "scout" in data.extras else None
        self.model = Transformer(card, tokenizer, scout=Runner(self.scout) if self.scout else None)
        card.decision.scout_weight = schedule.scout_weight if self.scout else None
        teacher = data.extras.get("teacher")
        self.teacher = Teacher(teacher, data.extras.get("unlabelled"), card) if teacher else None
        self.prepare(data, schedule, start, self.teacher.labelled() if self.teacher else ())
        # At the full rate, small batches or a wide encoder can undo the pretraining, and then nothing is learnt.
        self.slowing = 3 if self.is_small or (not start and card.settings["size"] >= _WIDE_ENCODER) else 1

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

    def examples(self, random: Random) -> list[tuple[int, Cropped]]:
        drawn = self.epochs.draw(random)
        crops = hard_crops(drawn, self.model, random) if self.scout else map(uncropped, drawn)
        return [(self.model.inputs.length(one.words), one) for one in crops]

    def loss(self, batch: list[Cropped], random: Random) -> Tensor:
        given = self._tensors(batch_of(batch, self.model.inputs))
        pieces, owners, features, identity, first_piece, decided, for_cuts = given
        targets = {name: padded([one.targets(name) for one in batch], self.network, ANY) for name in OUTPUT_WEIGHTS}
        # What each text counts for after the first exit.
        weights = torch.ones(len(batch) + 1, device=pieces.device)

        @torch.no_grad()
        def goes_on(rows: Tensor) -> Tensor:
            """An easy text would teach the deep layers little, so a few of them stand for all."""
            is_easy = ~(is_hard(rows, targets, _HARD_LOSS) & decided).any(1)
            weights[:-1] = torch.where(is_easy, 1 / _PRACTICE_SHARE, 1)
            going = ~is_easy | (torch.rand_like(weights[:-1]) < _PRACTICE_SHARE)
            going[0] |= ~going.any()
            return going

        hidden = self.to_mask(*pieces.shape, device=pieces.device) & (owners > 0)
        masked = pieces.masked_fill(hidden, self.mask_piece)
        *exits, (deep, last) = self.network.stages(
            masked, owners, features, identity, first_piece, decided, for_cuts, goes_on
        )
        taught_rows, is_taught = self._teacher_rows(batch, deep.tolist(), last)

        def losses(texts: Tensor, rows: Tensor) -> Tensor:
            own = {name: values[texts] for name, values in targets.items()}
            return text_losses(rows, own, taught_rows[texts], is_taught[texts])

        total = losses(deep, last) @ weights[deep]
        # The exits learn from the last layer, so that taking one changes little.
        taught_rows, is_taught = taught_rows.index_put((deep,), last.detach().float()), is_taught.index_fill(0, deep, 1)
        for number, (texts, rows) in enumerate(exits):
            total = total + _EXIT_WEIGHT * (
                losses(texts, rows) @ weights[texts] if number else losses(texts, rows).sum()
            )
        return total

    def _teacher_rows(self, batch: list[Cropped], hard: list[int], like: Tensor) -> tuple[Tensor, Tensor]:
        """The teacher's logits, and which texts have them. Those that leave at an exit are not worth its time."""
        rows = torch.zeros(len(batch), *like.shape[1:], device=like.device)
        is_taught = torch.zeros(len(batch), device=like.device)
        taught = [at for at in hard if batch[at].example.is_conversation]
        if taught and self.teacher and (teacher := self.teacher.model).encoder:
            given = torch.from_numpy(teacher.encoder(batch_of([batch[at] for at in taught], teacher.inputs)))
            rows[taught, : given.shape[1]], is_taught[taught] = given.to(like.device), 1
        return rows, is_taught

    def _as_bytes(self) -> bytes:
        network = deepcopy(self.network).cpu() if self.start_weights else self.network
        for name, weight in self.start_weights.items():
            network.state_dict()[name].lerp_(weight, self.schedule.start_weight)
        return self.writer.as_bytes(network)

    def validate(self, dev: Sequence[Transcript]) -> dict[str, float]:
        """Calibrate the very network that would be saved, with its 8-bit weights and its exits."""
        self.model.encoder = Runner(self._as_bytes())
        return super().validate(dev)

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / NETWORK_FILE).write_bytes(self._as_bytes())
        if self.scout:
            (folder / SCOUT_FILE).write_bytes(self.scout)


RECIPE = TransformerRecipe
