"""How a scout is trained."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path
from random import Random

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from disfl_core.errors import DisflError
from disfl_core.models.card import Card
from disfl_core.models.transformer.model import SCOUT_FILE, TOKENIZER_FILE, Transformer
from disfl_core.models.transformer.runner import Runner
from disfl_core.models.transformer.scout_network import ScoutNetwork, ScoutSettings
from disfl_core.models.transformer.trainable import read_scout
from disfl_core.training.data import TrainingData
from disfl_core.training.data.passages import encoded
from disfl_core.training.recipe import Schedule
from disfl_core.training.recipes.pretrained import piece_vectors
from disfl_core.training.recipes.teacher import Lesson, Teacher
from disfl_core.training.recipes.transformer_loss import OUTPUT_WEIGHTS, divergences, targets_end_to_end, word_losses
from disfl_core.training.recipes.word_pieces import WordPieceRecipe
from disfl_core.transcript import Transcript


class ScoutRecipe(WordPieceRecipe[Lesson]):
    default_schedule = Schedule(epochs=6, learning_rate=4e-3, batch_words=2000, weight_decay=0.05, fluent_share=0.4)
    default_settings = asdict(ScoutSettings())
    network: ScoutNetwork

    def __init__(self, card: Card, data: TrainingData, schedule: Schedule, start: Path | None) -> None:
        settings = ScoutSettings(**card.settings)
        if start:
            self.network = read_scout(start / SCOUT_FILE, settings)
            tokenizer = Tokenizer.from_file(str(start / TOKENIZER_FILE))
        else:
            vectors, tokenizer = piece_vectors(settings.piece_size)
            settings = replace(settings, piece_count=len(vectors))
            card.settings, self.network = asdict(settings), ScoutNetwork(settings)
            self.network.piece_embedding.load_state_dict({"weight": vectors})
        self.model = Transformer(card, tokenizer)
        teacher, unlabelled = data.extras.get("teacher"), data.extras.get("unlabelled")
        if teacher and not unlabelled:
            raise DisflError("a scout learns from a teacher only on the text of --unlabelled")
        self.teacher = Teacher(teacher, unlabelled, card) if teacher else None
        self.prepare(data, schedule, start)

    @cached_property
    def _taught(self) -> list[Lesson]:
        """Asking the teacher takes longer than an epoch, so every epoch gets the same."""
        return list(self.teacher.lessons(Random(self.model.card.seed))) if self.teacher else []

    def examples(self, random: Random) -> list[tuple[int, Lesson]]:
        return [(len(one.example.words), one) for one in [*map(Lesson, self.epochs.draw(random)), *self._taught]]

    def loss(self, batch: list[Lesson], random: Random) -> Tensor:
        device = self.network.head.weight.device
        labelled = [one.example for one in batch if one.rows is None]
        taught = [(one.example, one.rows) for one in batch if one.rows is not None]
        given = encoded(self.model.inputs, [*labelled, *(example for example, _ in taught)]).for_scout()
        pieces, *rest = (torch.from_numpy(part).to(device) for part in given)
        rows = self.network(pieces.masked_fill(self.to_mask(len(pieces), 1, device=device), self.mask_piece), *rest)
        count = sum(len(one.words) for one in labelled)
        targets = {name: own.to(device) for name, own in targets_end_to_end(labelled).items()}
        losses = [word_losses(rows[:count], targets)]
        if taught:
            teachers = torch.from_numpy(np.concatenate([own for _, own in taught])).to(device)
            losses.append(divergences(rows[count:], teachers))
        return torch.stack([OUTPUT_WEIGHTS[name] * own.sum() for part in losses for name, own in part.items()]).sum()

    def validate(self, dev: Sequence[Transcript]) -> dict[str, float]:
        self.model.scout = Runner(self.writer.as_bytes(self.network))
        return super().validate(dev)

    def save(self, folder: Path) -> None:
        super().save(folder)
        (folder / SCOUT_FILE).write_bytes(self.writer.as_bytes(self.network))


RECIPE = ScoutRecipe
