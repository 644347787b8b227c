"""What the training of a transformer and of a scout have in common."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from disfl_core.models.transformer.file import NetworkWriter
from disfl_core.models.transformer.model import TOKENIZER_FILE, Transformer
from disfl_core.training.data import TrainingData
from disfl_core.training.data.epochs import Epochs
from disfl_core.training.recipe import SMALL_CORPUS, Example, GradientRecipe, Schedule
from disfl_core.training.recipes.pretrained import mask_piece
from disfl_core.training.recipes.transformer_calibration import calibrate
from disfl_core.transcript import Transcript


class WordPieceRecipe(GradientRecipe[Example]):
    model: Transformer

    def prepare(
        self, data: TrainingData, schedule: Schedule, start: Path | None, taught: Sequence[Transcript] = ()
    ) -> None:
        """To be called once `model` is there."""
        self.is_small = not start and data.word_count < SMALL_CORPUS
        self.epochs = Epochs(data, schedule, is_small=self.is_small, taught=taught)
        self.dev_passages, self.schedule, self.writer = data.dev_passages, schedule, NetworkWriter()
        self.mask_piece = mask_piece(self.model.inputs.tokenizer)
        self.model.card.data.sources += self.epochs.sources

    def to_mask(self, *shape: int, device: torch.device) -> Tensor:
        return torch.rand(shape, device=device) < self.model.card.settings.get("masking", 0)

    def validate(self, dev: Sequence[Transcript]) -> dict[str, float]:
        return calibrate(self.model, dev, self.dev_passages, self.schedule)

    def save(self, folder: Path) -> None:
        (folder / TOKENIZER_FILE).write_text(self.model.inputs.tokenizer.to_str(), encoding="utf-8")
