"""The pointer network as a model: its input, and decoding."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer

from disfl_core.models.capabilities import Embeddings, PointerTrace
from disfl_core.models.card import Card
from disfl_core.models.features.copy_features import copy_features
from disfl_core.models.features.pos_tagger import PosTagger
from disfl_core.models.features.vocabulary import Vocabulary
from disfl_core.models.pointer.network import Encoding, PointerInput, PointerNetwork, PointerSettings
from disfl_core.models.pointer.search import Readings, reweighted, search
from disfl_core.models.tensors import load_weights, padded
from disfl_core.models.word_model import Forms, WordModel, heard_forms, with_labels
from disfl_core.transcript import Unit

TOKENIZER_FILE = "tokenizer.json"
_PIECES = 3


class Pointer(WordModel):
    beam = 1

    def __init__(self, card: Card, vocabulary: Vocabulary, tokenizer: Tokenizer, tagger: PosTagger) -> None:
        super().__init__(card)
        self.vocabulary, self.tokenizer, self.tagger = vocabulary, tokenizer, tagger
        settings = PointerSettings(**card.settings)
        self.network = PointerNetwork(len(vocabulary), tokenizer.get_vocab_size(), len(tagger.numbers), settings)
        self._pieces = lru_cache(maxsize=1 << 16)(self._word_pieces)

    def _word_pieces(self, form: str) -> list[int]:
        return [*self.tokenizer.encode(form, add_special_tokens=False).ids, *[0] * _PIECES][:_PIECES]

    def inputs(
        self, batch: Sequence[Forms], tags: Sequence[Sequence[int]], forgotten: Collection[str] = ()
    ) -> PointerInput:
        width = max(map(len, batch)) + 1
        words = padded([self.vocabulary.encode(forms, forgotten) for forms in batch], self.network, width=width)
        pieces = [[piece for form in forms for piece in self._pieces(form)] for forms in batch]
        return PointerInput(
            words,
            padded(pieces, self.network, width=width * _PIECES).unflatten(1, (width, _PIECES)),
            padded(tags, self.network, width=width),
            torch.from_numpy(copy_features(batch, tags)).float().to(words.device),
            words.ne(0).sum(1),
        )

    def encode(self, batch: Sequence[Forms]) -> Encoding:
        return self.network.encode(self.inputs(batch, self.tagger.tag(batch)))

    def _readings(self, encoding: Encoding, beam: int) -> Readings:
        fluent_share = self.card.data.schedule.get("fluent_share") or 1.0
        return reweighted(search(self.network, encoding, beam), encoding.lengths, fluent_share)

    @torch.inference_mode()
    def predict(self, batch: list[Forms]) -> np.ndarray:
        """A word's probability is the attention mass beyond it, at the step that keeps or skips it."""
        encoding = self.encode(batch)
        chosen, attention, _ = (tensor[:, 0].contiguous() for tensor in self._readings(encoding, self.beam))
        positions = torch.arange(encoding.keys.shape[1], device=chosen.device).repeat(len(batch), 1)
        step = torch.searchsorted(chosen, positions).clamp(max=chosen.shape[1] - 1)
        window_start = torch.nn.functional.pad(chosen + 1, (1, 0)).gather(1, step)
        offset = (positions - window_start).clamp(0, attention.shape[2] - 1)
        beyond = (1 - attention.cumsum(-1)).clamp(0, 1).flatten(1).gather(1, step * attention.shape[2] + offset)
        skipped = chosen.gather(1, step) != positions
        return torch.stack([beyond, skipped, self.network.filler(encoding.states).argmax(-1)], -1).cpu().numpy()

    @torch.inference_mode()
    def pointer_trace(self, words: tuple[str, ...]) -> PointerTrace:
        indexes, forms = heard_forms(words)
        if not forms:
            return PointerTrace([], np.ones((1, 1)), [0])
        chosen, attention, _ = (tensor[0, 0].numpy() for tensor in self._readings(self.encode([forms]), self.beam))
        chosen = chosen[: chosen.searchsorted(len(forms)) + 1]
        rows = np.full((len(chosen), len(forms) + 1), np.nan)
        for row, start, weights in zip(rows, [0, *chosen[:-1] + 1], attention, strict=False):
            row[start : start + len(weights)] = weights[: len(row) - start]
        return PointerTrace(indexes, rows, chosen.tolist())

    @torch.inference_mode()
    def alternatives(self, unit: Unit, count: int) -> list[tuple[float, Unit]]:
        indexes, forms = heard_forms(unit.words)
        if not forms:
            return [(1.0, unit.annotated())]
        encoding = self.encode([forms])
        tags = self.network.filler(encoding.states)[0, :-1].argmax(-1).tolist()
        chosen, _, scores = (tensor[0].tolist() for tensor in self._readings(encoding, 4 * count))
        readings = []
        for kept, score in zip(chosen[:count], scores, strict=False):
            if score > -np.inf:
                edited = [at not in kept for at in range(len(forms))]
                readings.append(
                    (float(np.exp(score)), replace(with_labels(unit, indexes, edited, edited, tags), probability=None))
                )
        return readings

    @torch.inference_mode()
    def embeddings(self, words: tuple[str, ...]) -> Embeddings:
        indexes, forms = heard_forms(words)
        given = self.inputs([forms or ("-",)], [[1] * max(len(forms), 1)])
        vectors = self.network.word_vectors(given.words, given.pieces)[0, : len(forms)].numpy()
        return Embeddings(indexes, vectors, [form not in self.vocabulary for form in forms])


def load(folder: Path, card: Card) -> Pointer:
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
    model = Pointer(card, Vocabulary.load(folder), tokenizer, PosTagger.load(folder))
    load_weights(model.network, folder)
    return model
