"""The scout: a small convolutional network that reads every word, so that the encoder need read only the hard ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from disfl_core.models.transformer.inputs import WORD_FEATURES
from disfl_core.models.transformer.network import ByteDropout
from disfl_core.models.transformer.output import COLUMNS

_LIKENESS_SIZE, _LIKENESS_REACH = 24, 8


@dataclass(frozen=True)
class ScoutSettings:
    size: int = 112
    piece_size: int = 64
    strides: Sequence[int] = (1, 2, 4, 1, 8, 2, 1)
    """For each layer, how far away the two words lie that a word is mixed with."""
    dropout: float = 0.08
    masking: float = 0.05
    piece_count: int = 0


def _neighbours(distances: Sequence[int], before: Tensor, after: Tensor) -> Tensor:
    """(words, distances): the index of the word that far from each, or one past the last if its text has none there."""
    away, count = torch.tensor(distances, device=before.device), before.shape[0]
    is_there = (away >= -before[:, None]) & (away <= after[:, None])
    return torch.where(is_there, torch.arange(count, device=before.device)[:, None] + away, count)


def gathered(x: Tensor, neighbours: Tensor) -> Tensor:
    """(words, distances, size), with zeros where there is no word."""
    return torch.cat([x, torch.zeros_like(x[:1])]).index_select(0, neighbours.flatten()).unflatten(0, neighbours.shape)


class Mixer(nn.Linear):
    """A convolution that stops at the edges of each text."""

    def forward(self, x: Tensor, neighbours: Tensor) -> Tensor:  # type: ignore[override]
        return super().forward(gathered(x, neighbours).flatten(1))


class _Layer(nn.Module):
    def __init__(self, settings: ScoutSettings) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(settings.size)
        self.mix = Mixer(3 * settings.size, 2 * settings.size)
        self.dropout = ByteDropout(settings.dropout)

    def forward(self, x: Tensor, neighbours: Tensor) -> Tensor:
        return x + self.dropout(functional.glu(self.mix(self.norm(x), neighbours)))


class ScoutNetwork(nn.Module):
    """It reads texts end to end, so it needs no padding or windows. It gives the same columns as the encoder."""

    def __init__(self, settings: ScoutSettings) -> None:
        super().__init__()
        self.piece_embedding = nn.Embedding(settings.piece_count, settings.piece_size)
        self.words = nn.Linear(2 * settings.piece_size, settings.size)
        self.likeness = nn.Linear(settings.size, _LIKENESS_SIZE)
        self.word_features = nn.Linear(WORD_FEATURES + _LIKENESS_REACH + 2, settings.size, bias=False)
        nn.init.normal_(self.word_features.weight, std=0.25)
        self.dropout = ByteDropout(settings.dropout)
        self.strides = settings.strides
        self.layers = nn.ModuleList(_Layer(settings) for _ in settings.strides)
        self.norm = nn.LayerNorm(settings.size)
        self.head = nn.Linear(settings.size, COLUMNS)

    def forward(self, pieces: Tensor, features: Tensor, before: Tensor, after: Tensor) -> Tensor:
        x = self.words(self.dropout(self.piece_embedding(pieces).flatten(1)))
        # A correction is a rough copy, which the features for exact copies miss.
        keys = functional.normalize(self.likeness(x).float(), dim=1)
        alike = (gathered(keys, _neighbours(range(1, _LIKENESS_REACH + 1), before, after)) * keys[:, None]).sum(2)
        at_edge = (torch.stack([before, after], 1) == 0).float()
        x = x + self.word_features(torch.cat([features, alike, at_edge], 1))
        neighbours = {stride: _neighbours((-stride, 0, stride), before, after) for stride in set(self.strides)}
        for layer, stride in zip(self.layers, self.strides, strict=True):
            x = layer(x, neighbours[stride])
        return self.head(self.norm(x))
