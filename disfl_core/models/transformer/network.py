"""A BERT encoder that also sees which words are copies, with heads for the whole annotation."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from disfl_core.models.transformer.inputs import SEGMENTED, WORD_FEATURES
from disfl_core.models.transformer.output import (
    EDITED,
    ENDING,
    FILLER,
    INTERRUPTION,
    IS_FILLED_PAUSE,
    REACH,
    TAKEN_BACK,
)

DISTANCES = 16
_POINTER_SIZE = 64
_NEVER = -1e4
# The log odds that count as sure, for each share of the layers that an exit would skip.
_SURE_OF_REPAIRS, _SURE_OF_TAGS = 4.5, 1.0
# Undivided text is longer and its cuts must be surer, so there it takes less to leave a word alone.
_UNDIVIDED_EASE = 0.55
# A cut takes about these log odds, and is settled once they are this far from it.
_CUT_ODDS, _LEAST_CUT_MARGIN, _SURE_OF_CUTS = 1.15, 0.5, 2.0


@dataclass(frozen=True)
class TransformerSettings:
    encoder: str = "sentence-transformers/all-MiniLM-L12-v2"
    layers: int = 12
    dropout: float = 0.1
    masking: float = 0.0
    """The share of pieces hidden in training, so that the sentences are not learnt by heart."""
    exits: Sequence[int] = ()
    """After these layers, a text with no doubtful word is finished and skips the rest."""
    # The rest is read from the encoder.
    piece_count: int = 0
    positions: int = 0
    size: int = 0
    heads: int = 0
    inner_size: int = 0


class ByteDropout(nn.Dropout):
    """Dropout from one random byte per value. Drawing a whole number for each took an eighth of a CPU's training."""

    def forward(self, x: Tensor) -> Tensor:
        if not self.training:
            return x
        noise = torch.empty(x.numel() // 8, dtype=torch.long, device=x.device).random_(-(2**63), None)
        dropped = round(256 * self.p)
        return x * (noise.view(torch.uint8).view(x.shape).ge(dropped).to(x.dtype) * (256 / (256 - dropped)))


class Layer(nn.Module):
    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__()
        self.heads = settings.heads
        self.query_key_value = nn.Linear(settings.size, 3 * settings.size)
        self.attended = nn.Linear(settings.size, settings.size)
        self.attention_norm = nn.LayerNorm(settings.size, eps=1e-12)
        self.expand = nn.Linear(settings.size, settings.inner_size)
        self.contract = nn.Linear(settings.inner_size, settings.size)
        self.output_norm = nn.LayerNorm(settings.size, eps=1e-12)
        self.dropout = ByteDropout(settings.dropout)
        self.relation_bias = nn.Parameter(torch.zeros(2 * (2 * DISTANCES + 1), settings.heads))

    def forward(self, x: Tensor, relations: Tensor, padding: Tensor) -> tuple[Tensor, Tensor]:
        """(batch, pieces, size) to the same, and the attention (batch, heads, pieces, pieces)."""
        query, key, value = self.query_key_value(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4).unbind()
        bias = functional.embedding(relations, self.relation_bias).permute(0, 3, 1, 2)
        attention = (query @ key.transpose(-1, -2) * key.shape[-1] ** -0.5 + bias + padding).softmax(-1)
        x = self.attention_norm(x + self.dropout(self.attended((attention @ value).transpose(1, 2).flatten(2))))
        return self.output_norm(x + self.dropout(self.contract(functional.gelu(self.expand(x))))), attention


class EdgePointer(nn.Module):
    """For each word, a score for each of the `REACH` words from it in one direction as the edge of its bracket."""

    def __init__(self, size: int, direction: int) -> None:
        super().__init__()
        self.direction = direction
        self.query_key = nn.Linear(size, 2 * _POINTER_SIZE)
        self.distance = nn.Linear(size, REACH)

    def forward(self, words: Tensor, lengths: Tensor) -> Tensor:
        query, key = self.query_key(words).unflatten(-1, (2, -1)).unbind(2)
        positions = torch.arange(words.shape[1], device=words.device)
        targets = positions[:, None] + self.direction * torch.arange(REACH, device=words.device)
        inside = (targets >= 0) & (targets < lengths[:, None, None])
        scores = (query @ key.transpose(1, 2)).gather(2, targets * inside) * _POINTER_SIZE**-0.5 + self.distance(words)
        return scores + (~inside).float() * _NEVER


class Heads(nn.Module):
    """From the pieces' states to a row of logits for each word, with the columns of `transformer_output`."""

    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__()
        self.dropout = ByteDropout(settings.dropout)
        self.word_head = nn.Linear(settings.size, FILLER.stop)
        self.start_head = EdgePointer(settings.size, -1)
        self.end_head = EdgePointer(settings.size, 1)
        self.taken_back_head = nn.Linear(settings.size, 1)

    def logits(self, states: Tensor, first_piece: Tensor) -> Tensor:
        words, lengths = self.dropout(_rows(states, first_piece)), (first_piece > 0).sum(1)
        edges = self.start_head(words, lengths), self.end_head(words, lengths)
        return torch.cat([self.word_head(words), *edges, self.taken_back_head(words)], -1)


def _lead(scores: Tensor) -> Tensor:
    best = scores.topk(2).values
    return best[..., 0] - best[..., 1]


def _doubt_of_labels(logits: Tensor, finds_units: Tensor, skipped: float) -> Tensor:
    """For each word, how far its least sure output is from being sure enough: above 0, it is doubtful."""
    edited, taken_back = logits[..., EDITED], logits[..., TAKEN_BACK]
    eased = skipped * torch.where(finds_units, _UNDIVIDED_EASE, 1.0)
    if_fluent = eased * _SURE_OF_REPAIRS + torch.maximum(edited, taken_back)
    margin = torch.minimum(taken_back, torch.minimum(edited.abs(), logits[..., INTERRUPTION].abs()))
    repairs = torch.minimum(if_fluent, skipped * _SURE_OF_REPAIRS - margin)
    endings = _lead(logits[..., ENDING]) - _NEVER * ~finds_units
    return torch.maximum(repairs, eased * _SURE_OF_TAGS - torch.minimum(_lead(logits[..., FILLER]), endings))


def _doubt_of_cuts(logits: Tensor, skipped: float) -> Tensor:
    """The same, where only the decision to cut a word matters."""
    fillers, is_pause = logits[..., FILLER], torch.tensor(IS_FILLED_PAUSE.tolist(), device=logits.device)
    pause = (fillers + _NEVER * ~is_pause).amax(-1) - (fillers + _NEVER * is_pause).amax(-1)
    nearest = torch.minimum((logits[..., TAKEN_BACK] - _CUT_ODDS).abs(), (pause - _CUT_ODDS).abs() / 2)
    return _LEAST_CUT_MARGIN + skipped * _SURE_OF_CUTS - nearest


class TransformerNetwork(Heads):
    """It has the last layer's heads itself, and each exit has its own."""

    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__(settings)
        self.piece_embedding = nn.Embedding(settings.piece_count, settings.size)
        self.position_embedding = nn.Embedding(settings.positions, settings.size)
        self.word_features = nn.Linear(WORD_FEATURES, settings.size, bias=False)
        nn.init.normal_(self.word_features.weight, std=0.005)
        self.embedding_norm = nn.LayerNorm(settings.size, eps=1e-12)
        self.layers = nn.ModuleList(Layer(settings) for _ in range(settings.layers))
        self.exits = nn.ModuleDict({str(depth): Heads(settings) for depth in settings.exits if depth < settings.layers})

    def _embed(
        self, pieces: Tensor, word_of_piece: Tensor, features: Tensor, identity: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """What a layer takes. The relation of two words is their distance, and whether they are the same."""
        word = word_of_piece.clamp(min=0)
        stem = identity.gather(1, word)
        distance = (word[:, None, :] - word[:, :, None]).clamp(-DISTANCES, DISTANCES) + DISTANCES
        relations = 2 * distance + (stem[:, None, :] == stem[:, :, None]).long()
        padding = (word_of_piece < 0)[:, None, None, :].float() * _NEVER
        positions = self.position_embedding(torch.arange(pieces.shape[1], device=pieces.device))
        x = self.piece_embedding(pieces) + positions + self.word_features(_rows(features, word))
        return self.dropout(self.embedding_norm(x)), relations, padding

    def encode(
        self, pieces: Tensor, word_of_piece: Tensor, features: Tensor, identity: Tensor
    ) -> tuple[list[Tensor], list[Tensor]]:
        """The states before the first layer and after each, and each layer's attention. No exit is taken."""
        x, relations, padding = self._embed(pieces, word_of_piece, features, identity)
        states, attentions = [x], []
        for layer in self.layers:
            state, attention = layer(states[-1], relations, padding)
            states.append(state)
            attentions.append(attention)
        return states, attentions

    def stages(
        self,
        pieces: Tensor,
        word_of_piece: Tensor,
        features: Tensor,
        identity: Tensor,
        first_piece: Tensor,
        decided: Tensor,
        for_cuts: Tensor,
        goes_on: Callable[[Tensor], Tensor] | None = None,
    ) -> Iterator[tuple[Tensor, Tensor]]:
        """At each exit and after the last layer: which texts of the batch have come this far, and their logits.

        In training, `goes_on` says from the first exit's logits which texts pass it, and those take no later exit.
        """
        x, relations, padding = self._embed(pieces, word_of_piece, features, identity)
        finds_units = features[:, :1, SEGMENTED] == 0
        texts = torch.arange(pieces.shape[0], device=pieces.device)
        first_exit = next(iter(self.exits), None)
        for depth, layer in enumerate(self.layers, 1):
            x, _ = layer(x, relations, padding)
            if str(depth) not in self.exits:
                continue
            logits = cast(Heads, self.exits[str(depth)]).logits(x, first_piece)
            yield texts, logits
            if goes_on is None:
                skipped = 1 - depth / len(self.layers)
                doubts = _doubt_of_cuts(logits, skipped), _doubt_of_labels(logits, finds_units, skipped)
                doubt = (torch.where(for_cuts, *doubts) + _NEVER * ~decided).amax(1)
            elif str(depth) == first_exit:
                doubt = goes_on(logits).float()
            else:
                continue
            # An ONNX graph cannot go on with no text. If all are sure, one rides along under a spare number.
            texts = torch.where(doubt > 0, texts, pieces.shape[0])
            going = ((doubt > 0) | (doubt == doubt.max())).nonzero()[:, 0]
            parts = x, relations, padding, first_piece, decided, finds_units, texts
            x, relations, padding, first_piece, decided, finds_units, texts = (p.index_select(0, going) for p in parts)
        yield texts, self.logits(x, first_piece)

    def forward(self, *given: Tensor) -> Tensor:
        """From the parts of a `TransformerInput`, each text's logits from the last stage that it needed."""
        (_, logits), *deeper = self.stages(*given)  # type: ignore[arg-type]
        logits = torch.cat([logits, logits[:1]])
        for texts, better in deeper:
            logits = logits.index_put((texts,), better)
        return logits[:-1]


def _rows(table: Tensor, indexes: Tensor) -> Tensor:
    return table.gather(1, indexes.unsqueeze(-1).expand(-1, -1, table.shape[-1]))
