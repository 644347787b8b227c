"""The default model: a fine-tuned encoder that predicts repairs, fillers and unit boundaries. It runs without torch."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, chain, pairwise, starmap
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from tokenizers import Tokenizer

from disfl_core.models.base import Model, on_all_words
from disfl_core.models.capabilities import Embeddings, LayerTrace
from disfl_core.models.card import Card
from disfl_core.models.features.filler_tags import fillers_from_tags
from disfl_core.models.threads import mapped_ahead, usable_cores
from disfl_core.models.transformer import output, safeguards
from disfl_core.models.transformer.crops import CUTTING, SCORING, Care, crops_around, doubtful
from disfl_core.models.transformer.inputs import WINDOW, Crop, EncodedTexts, InputEncoder, heard_words
from disfl_core.models.transformer.runner import Runner
from disfl_core.models.transformer.sentences import sentence_runs
from disfl_core.models.windows import batches_by_length
from disfl_core.transcript import Unit, in_groups
from disfl_core.transcript.words import plain_form

if TYPE_CHECKING:
    from disfl_core.models.transformer.network import TransformerNetwork

TOKENIZER_FILE, NETWORK_FILE, SCOUT_FILE = "tokenizer.json", "network.onnx", "scout.onnx"
_GROUP_WORDS = 20_000
_BATCH_PIECES = 200


class Transformer(Model):
    """With both networks, the encoder reads only what the scout is unsure of. Either also works alone."""

    def __init__(
        self, card: Card, tokenizer: Tokenizer, *, encoder: Runner | None = None, scout: Runner | None = None
    ) -> None:
        super().__init__(card)
        self.inputs = InputEncoder(tokenizer)
        self.encoder, self.scout = encoder, scout
        # While one step runs Python, two more keep the other cores busy.
        self.steps_at_once = 3 if usable_cores() > 1 else 1

    @property
    def cuts(self) -> bool:
        """Whether it marks what was taken back, and not what the Treebank calls edited."""
        return self.card.decision.cut_threshold is not None and not self.is_scored

    @property
    def threshold(self) -> float:
        return (self.cuts and self.card.decision.cut_threshold) or super().threshold

    @property
    def care(self) -> Care:
        return CUTTING if self.cuts else SCORING

    def logits(self, texts: Sequence[tuple[str, ...]], segmented: bool) -> list[np.ndarray]:
        """A row for each word of each non-empty text."""
        runs = [[text] if segmented else list(sentence_runs(text)) for text in texts]
        distinct = list(dict.fromkeys(chain.from_iterable(runs)))
        if not distinct:
            return []
        scored = self.rows(self.inputs(distinct, [segmented] * len(distinct)))
        spans = dict(zip(distinct, starmap(slice, pairwise(accumulate(map(len, distinct), initial=0))), strict=True))
        return [np.concatenate([scored[spans[run]] for run in own]) for own in runs]

    def _first_pass(self, texts: EncodedTexts) -> tuple[np.ndarray, list[Crop]]:
        """The scout's rows, and what it leaves to the encoder."""
        if self.scout:
            rows = self.scout(texts.for_scout())
            return rows, crops_around(doubtful(rows, texts, self.care), texts, self.care)
        count = len(texts.before)
        return np.zeros((count, output.COLUMNS), np.float32), crops_around(np.ones(count, bool), texts, self.care)

    def rows(self, texts: EncodedTexts) -> np.ndarray:
        rows, crops = self._first_pass(texts)
        if not self.encoder:
            return rows
        batches = [[crops[at] for at in own] for own in batches_by_length(texts.lengths(crops), _BATCH_PIECES)]
        predicted = mapped_ahead(
            self.encoder, [texts.batch(batch, for_cuts=self.cuts) for batch in batches], usable_cores()
        )
        kept = self.card.decision.scout_weight or 0
        for batch, logits in zip(batches, predicted, strict=True):
            for (start, _, first, until), own in zip(batch, logits, strict=True):
                rows[first:until] = kept * rows[first:until] + (1 - kept) * own[first - start : until - start]
        return rows

    def annotate(self, units: Sequence[Unit]) -> list[Unit]:
        return [unit for group in in_groups(units, _GROUP_WORDS) for unit in self._label(group, segmented=True)]

    def divide(self, passages: Sequence[Unit]) -> list[Unit]:
        return [unit for group in in_groups(passages, _GROUP_WORDS) for unit in self._label(group, segmented=False)]

    def _label(self, passages: Sequence[Unit], segmented: bool) -> list[Unit]:
        heard = [heard_words(passage.words, passage.spaces) for passage in passages]
        logits = iter(self.logits([words for _, words in heard if words], segmented and not self.cuts))
        units: list[Unit] = []
        for passage, (indexes, words) in zip(passages, heard, strict=True):
            if indexes:
                units += self._units(
                    replace(passage.annotated(), origin="suggested"), indexes, words, next(logits), segmented
                )
            else:
                units.append(passage.annotated(probability=(0.0,) * len(passage.words)))
        return units

    def _units(
        self, passage: Unit, heard: list[int], words: Sequence[str], rows: np.ndarray, segmented: bool
    ) -> Iterator[Unit]:
        if passage.unspaced:
            spaces = passage.spaces
            safeguards.tie_compounds(rows, words, [spaces[index] for index in heard])
        if self.cuts:
            safeguards.keep_doubtful_fillers(rows)
            safeguards.keep_negated_corrections(rows, words)
            probability = output.cut_probability(rows, self.card.decision)
            safeguards.take_retraced_words(probability, self.threshold, rows, words)
        else:
            probability = output.edited_probability(rows, self.card.decision, segmented)
        edited, tags = (probability > self.threshold).tolist(), rows[:, output.FILLER].argmax(1).tolist()
        ends = [(len(rows), passage.ending)] if segmented else output.unit_ends(rows, edited, tags)
        for (a, _), (b, ending) in pairwise([(0, passage.ending), *ends]):
            start, end = heard[a] if a else 0, heard[b] if b < len(rows) else len(passage.words)
            unit, own = passage.part(start, end), [index - start for index in heard[a:b]]
            fillers = fillers_from_tags(tags[a:b])
            repairs = output.best_repairs(rows[a:b], edited[a:b], fillers) if any(edited[a:b]) else ()
            labelled = unit.keeping(own).annotated(
                repairs, fillers, ending=ending, probability=probability[a:b].tolist()
            )
            yield on_all_words(unit, own, labelled)


class BundledTransformer(Transformer):
    def __init__(self, folder: Path, card: Card) -> None:
        self.folder = folder
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        scout = Runner(folder / SCOUT_FILE) if SCOUT_FILE in card.files else None
        super().__init__(card, tokenizer, encoder=Runner(folder / NETWORK_FILE), scout=scout)

    @cached_property
    def network(self) -> TransformerNetwork:
        """The same weights as a trainable torch module."""
        from disfl_core.models.transformer.network import TransformerSettings
        from disfl_core.models.transformer.trainable import read_network

        return read_network(self.folder / NETWORK_FILE, TransformerSettings(**self.card.settings))

    @cached_property
    def _piece_vectors(self) -> np.ndarray:
        """Read from the file, so that showing them does not wait for torch."""
        from disfl_core.models.transformer.weights import read_weights

        name = "piece_embedding.weight"
        return read_weights(self.folder / NETWORK_FILE, [name])[name]

    def read_by_encoder(self, words: tuple[str, ...]) -> list[bool]:
        """For each word, whether the encoder reads it. The scout alone decides the others."""
        indexes, heard = heard_words(words)
        runs = list(sentence_runs(heard)) if self.cuts else [heard]
        crops = self._first_pass(self.inputs(runs, [not self.cuts] * len(runs)))[1] if heard else []
        read = {index for crop in crops for index in indexes[crop.start : crop.end]}
        return [index in read for index in range(len(words))]

    def layer_trace(self, words: tuple[str, ...]) -> LayerTrace:
        """For the first window of words. A word's vector is its first piece's, and attention to it is to any piece."""
        import torch

        indexes, heard = heard_words(words)
        text = self.inputs([heard[:WINDOW] or ("a",)], [not self.cuts])
        given = text.batch(text.whole())
        with torch.inference_mode():
            states, attention = (
                torch.cat(part).numpy() for part in self.network.encode(*map(torch.from_numpy, given[:4]))
            )
        first = given.first_piece[0, : len(heard)]
        owned = given.word_of_piece[0][:, None] == np.arange(1, len(first) + 1)
        return LayerTrace(indexes[:WINDOW], states[:, first], attention[:, :, first] @ owned)

    def embeddings(self, words: tuple[str, ...]) -> Embeddings:
        """The mean of a word's pieces, before its position is added."""
        indexes, heard = heard_words(words)
        table = self._piece_vectors
        pieces = [self.inputs.pieces(plain_form(word)) for word in heard]
        unknown = {self.inputs.tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}
        vectors = np.array([table[own].mean(0) for own in pieces]).reshape(len(pieces), table.shape[1])
        return Embeddings(indexes, vectors, [unknown.issuperset(own) for own in pieces])


def load(folder: Path, card: Card) -> BundledTransformer:
    return BundledTransformer(folder, card)
