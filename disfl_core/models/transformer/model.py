"""The default model: a fine-tuned encoder that predicts repairs, fillers and unit boundaries. It runs without torch."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from disfl_core.models.base import Model, on_all_words
from disfl_core.models.capabilities import Embeddings, LayerTrace
from disfl_core.models.card import Card
from disfl_core.models.transformer import output, safeguards
from disfl_core.models.transformer.inputs import MARGIN, WINDOW, InputEncoder, TransformerInput, heard_words
from disfl_core.models.transformer.sentences import sentence_runs
from disfl_core.models.windows import predict_in_windows, usable_cores
from disfl_core.transcript import Unit
from disfl_core.transcript.words import plain_form

if TYPE_CHECKING:
    from disfl_core.models.transformer.network import TransformerNetwork

TOKENIZER_FILE, NETWORK_FILE = "tokenizer.json", "network.onnx"
_ERRORS_ONLY = 3
_BATCH_PIECES = 600


class Transformer(Model):
    def __init__(
        self, card: Card, tokenizer: Tokenizer, run: Callable[[TransformerInput], np.ndarray], workers: int = 1
    ) -> None:
        super().__init__(card)
        self.encoder = InputEncoder(tokenizer)
        self.run, self.workers = run, workers

    @property
    def cuts(self) -> bool:
        """Whether it marks what was taken back, and not what the Treebank calls edited."""
        return self.card.decision.cut_threshold is not None and not self.is_scored

    @property
    def threshold(self) -> float:
        return (self.cuts and self.card.decision.cut_threshold) or super().threshold

    def logits(self, texts: Sequence[tuple[str, ...]], segmented: bool) -> list[np.ndarray]:
        """A row for each word of each non-empty text."""
        runs = [[text] if segmented else list(sentence_runs(text)) for text in texts]
        predicted = predict_in_windows(
            [run for own in runs for run in own],
            lambda batch: self.run(self.encoder(batch, [segmented] * len(batch))),
            WINDOW,
            MARGIN,
            _BATCH_PIECES,
            self.workers,
            self.encoder.length,
        )
        rows = iter(predicted)
        return [np.concatenate(list(islice(rows, len(own)))) for own in runs]

    def annotate(self, units: Sequence[Unit]) -> list[Unit]:
        return self._label(units, segmented=True)

    def divide(self, passages: Sequence[Unit]) -> list[Unit]:
        return self._label(passages, segmented=False)

    def _label(self, passages: Sequence[Unit], segmented: bool) -> list[Unit]:
        heard = [heard_words(passage.words, passage.spaces) for passage in passages]
        logits = iter(self.logits([words for _, words in heard if words], segmented and not self.cuts))
        units = []
        for passage, (indexes, words) in zip(passages, heard, strict=True):
            if not indexes:
                units.append(replace(passage.annotated(), probability=(0.0,) * len(passage.words)))
                continue
            rows, bare = next(logits), passage.annotated()
            if passage.unspaced:
                spaces = passage.spaces
                safeguards.tie_compounds(rows, words, [spaces[index] for index in indexes])
            if self.cuts:
                safeguards.keep_doubtful_fillers(rows)
                safeguards.keep_negated_corrections(rows, words)
                probability = output.cut_probability(rows, self.card.decision)
            else:
                probability = output.edited_probability(rows, self.card.decision, segmented)
            edited = probability > self.threshold
            ends = [(len(rows), passage.ending)] if segmented else list(output.unit_ends(rows, edited))
            for (a, _), (b, ending) in pairwise([(0, passage.ending), *ends]):
                start, end = indexes[a] if a else 0, indexes[b] if b < len(rows) else len(passage.words)
                unit = replace(bare.part(start, end), ending=ending)
                own = [index - start for index in indexes[a:b]]
                units.append(
                    on_all_words(
                        unit, own, output.labelled(unit.keeping(own), rows[a:b], probability[a:b], edited[a:b])
                    )
                )
        return units


def runner(network: Path | bytes) -> Callable[[TransformerInput], np.ndarray]:
    """From a batch to its logits, on ONNX Runtime."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = _ERRORS_ONLY
    # Batches run side by side instead, which keeps the cores busier than splitting each small matrix.
    options.intra_op_num_threads = 1
    # The fused layer norm is ten times slower than its parts.
    session = onnxruntime.InferenceSession(
        network, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )
    # Checkpoints of card format 1 read fewer features.
    known = next(given.shape[-1] for given in session.get_inputs() if given.name == "features")
    return lambda given: session.run(None, given._replace(features=given.features[..., :known])._asdict())[0]


class BundledTransformer(Transformer):
    def __init__(self, folder: Path, card: Card) -> None:
        self.folder = folder
        tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        super().__init__(card, tokenizer, runner(folder / NETWORK_FILE), workers=usable_cores())

    @cached_property
    def network(self) -> TransformerNetwork:
        """The same weights as a trainable torch module."""
        from disfl_core.models.transformer.file import read_network
        from disfl_core.models.transformer.network import TransformerSettings

        return read_network(self.folder / NETWORK_FILE, TransformerSettings(**self.card.settings))

    @cached_property
    def _piece_vectors(self) -> np.ndarray:
        """Read from the file, so that showing them does not wait for torch."""
        from disfl_core.models.transformer.weights import read_weights

        name = "piece_embedding.weight"
        return read_weights(self.folder / NETWORK_FILE, [name])[name]

    def layer_trace(self, words: tuple[str, ...]) -> LayerTrace:
        """For the first window of words. A word's vector is its first piece's, and attention to it is to any piece."""
        import torch

        indexes, heard = heard_words(words)
        given = self.encoder([heard[:WINDOW] or ("a",)], [not self.cuts])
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
        pieces = [self.encoder.pieces(plain_form(word)) for word in heard]
        unknown = {self.encoder.tokenizer.token_to_id(token) for token in ("[UNK]", "<unk>")}
        vectors = np.array([table[own].mean(0) for own in pieces]).reshape(len(pieces), table.shape[1])
        return Embeddings(indexes, vectors, [unknown.issuperset(own) for own in pieces])


def load(folder: Path, card: Card) -> BundledTransformer:
    return BundledTransformer(folder, card)
