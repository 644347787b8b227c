"""The network of Wang, Che and Liu (2016): it points at each next word to keep, and what it skips is edited."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from disfl_core.models.features.copy_features import COPY_FEATURES
from disfl_core.models.features.filler_tags import FILLER_TAGS

DecoderState = tuple[Tensor, Tensor]


@dataclass(frozen=True)
class PointerSettings:
    embedding_size: int = 96
    fixed_size: int = 40
    tag_size: int = 24
    hidden_size: int = 160
    layers: int = 2
    window: int = 40
    dropout: float = 0.35
    copy_features: bool = True


class PointerInput(NamedTuple):
    """Every row has one position more than it has words: the end, at which the decoder finally points."""

    words: Tensor  # (batch, n + 1)
    pieces: Tensor  # (batch, n + 1, pieces of a word)
    tags: Tensor  # (batch, n + 1)
    copies: Tensor  # (batch, n + 1, 78)
    lengths: Tensor  # (batch,)


class Encoding(NamedTuple):
    inputs: Tensor
    states: Tensor
    keys: Tensor
    window_starts: Tensor
    lengths: Tensor


class PointerNetwork(nn.Module):
    fixed: Tensor

    def __init__(self, vocabulary_size: int, piece_count: int, tag_count: int, settings: PointerSettings) -> None:
        super().__init__()
        self.settings = settings
        hidden = settings.hidden_size
        self.embedding = nn.Embedding(vocabulary_size, settings.embedding_size)
        nn.init.normal_(self.embedding.weight, std=0.2)
        self.register_buffer("fixed", torch.zeros(piece_count, settings.fixed_size))
        self.tag_embedding = nn.Embedding(tag_count + 1, settings.tag_size)
        self.V = nn.Linear(
            settings.embedding_size + settings.fixed_size + settings.tag_size + COPY_FEATURES, 2 * hidden
        )
        self.dropout = nn.Dropout(settings.dropout)
        self.rightward = nn.ModuleList(nn.LSTM(2 * hidden, hidden, batch_first=True) for _ in range(settings.layers))
        self.leftward = nn.ModuleList(nn.LSTM(2 * hidden, hidden, batch_first=True) for _ in range(settings.layers))
        self.decoder = nn.LSTM(2 * hidden, hidden, batch_first=True)
        self.key = nn.Linear(2 * hidden, hidden)
        self.window_start = nn.Linear(2 * hidden, hidden, bias=False)
        self.query = nn.Linear(hidden, hidden, bias=False)
        self.distance = nn.Parameter(torch.zeros(settings.window, hidden))
        self.energy = nn.Linear(hidden, 1, bias=False)
        self.filler = nn.Linear(2 * hidden, len(FILLER_TAGS))
        self.edited = nn.Linear(2 * hidden, 2)

    def word_vectors(self, words: Tensor, pieces: Tensor) -> Tensor:
        """The fixed embedding, a mean over word pieces, beside the learned one."""
        present = pieces.ne(0).unsqueeze(-1)
        fixed = (self.fixed[pieces] * present).sum(-2) / present.sum(-2).clamp(min=1)
        return torch.cat([fixed, self.embedding(words)], -1)

    def encode(self, given: PointerInput) -> Encoding:
        """x = max(0, V[w̃; w; p; d] + b), and then a bidirectional LSTM."""
        lexical = torch.cat([self.word_vectors(given.words, given.pieces), self.tag_embedding(given.tags)], -1)
        inputs = self.V(torch.cat([self.dropout(lexical), given.copies * self.settings.copy_features], -1)).relu()
        # Reversing each row within its own length keeps padding out of the leftward pass.
        positions = torch.arange(inputs.shape[1], device=inputs.device)
        mirror = torch.where(positions <= given.lengths[:, None], given.lengths[:, None] - positions, positions)
        states = inputs
        for rightward, leftward in zip(self.rightward, self.leftward, strict=True):
            both = torch.cat([rightward(states)[0], pick(leftward(pick(states, mirror))[0], mirror)], -1)
            states = self.dropout(states + both)
        return Encoding(inputs, states, self.key(states), self.window_start(states), given.lengths)

    def point(self, encoding: Encoding, last: Tensor, state: DecoderState | None) -> tuple[Tensor, DecoderState]:
        """Log attention over the window after each `last` chosen position (-1 at first).

        `last` has shape (batch, steps) and the result (batch, steps, window), where index k skips k words.
        """
        size = encoding.keys.shape[1]
        output, state = self.decoder(pick(encoding.inputs, last.clamp(min=0)) * last.ge(0).unsqueeze(-1), state)
        skips = torch.arange(min(self.settings.window, size), device=last.device)
        first = torch.minimum(last + 1, encoding.lengths[:, None])
        candidates = first.unsqueeze(-1) + skips
        query = self.query(self.dropout(output)) + pick(encoding.window_starts, first)
        keys = pick(encoding.keys, candidates.clamp(max=size - 1).flatten(1)).unflatten(1, candidates.shape[1:])
        hidden = (keys + query.unsqueeze(2) + self.distance[: len(skips)].to(keys.dtype)).tanh()
        energy = self.energy(hidden).squeeze(-1).float()
        return energy.masked_fill(candidates > encoding.lengths[:, None, None], -torch.inf).log_softmax(-1), state


def pick(rows: Tensor, positions: Tensor) -> Tensor:
    """rows[b, positions[b, t]], from (batch, n, size) and (batch, t)."""
    flat = positions + rows.shape[1] * torch.arange(len(rows), device=rows.device)[:, None]
    return rows.flatten(0, 1).index_select(0, flat.flatten()).unflatten(0, positions.shape)
