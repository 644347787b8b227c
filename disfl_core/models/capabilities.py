"""What a model may offer besides labels. Pages ask for one of these, never for a model's name."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from disfl_core.progress import Progress, no_progress
from disfl_core.transcript import Unit


@dataclass(frozen=True)
class Embeddings:
    indexes: list[int]
    """Which of the given words the model reads. Bare punctuation and ``[laughs]`` are not among them."""
    vectors: np.ndarray
    unknown: list[bool]


@dataclass(frozen=True)
class PointerTrace:
    indexes: list[int]
    """Which of the given words the model reads. Columns are those words and then the end."""
    attention: np.ndarray
    """Shape (steps, words + 1), and NaN outside the step's window."""
    chosen: list[int]
    """The column that each step points at. Those between two choices are skipped, which is to say edited."""


@runtime_checkable
class ShowsEmbeddings(Protocol):
    def embeddings(self, words: tuple[str, ...]) -> Embeddings: ...


@runtime_checkable
class ShowsPointer(Protocol):
    def pointer_trace(self, words: tuple[str, ...]) -> PointerTrace: ...


@dataclass(frozen=True)
class LayerTrace:
    indexes: list[int]
    states: np.ndarray
    """Shape (layers + 1, words, size): each word's vector before the first layer and after each."""
    attention: np.ndarray
    """Shape (layers, heads, words, words). What a row lacks of 1 went to the tokens that open and close the text."""


@runtime_checkable
class ShowsLayers(Protocol):
    def layer_trace(self, words: tuple[str, ...]) -> LayerTrace: ...

    def read_by_encoder(self, words: tuple[str, ...]) -> list[bool]: ...


@dataclass(frozen=True)
class CorrelationShare:
    indexes: list[int]
    log_odds: np.ndarray
    log_odds_without: np.ndarray
    """Each word's log odds of being edited, with the comparisons between words set to zero."""


@runtime_checkable
class ShowsCorrelation(Protocol):
    def correlation_share(self, words: tuple[str, ...]) -> CorrelationShare: ...


@runtime_checkable
class Searches(Protocol):
    beam: int

    def alternatives(self, unit: Unit, count: int) -> list[tuple[float, Unit]]:
        """The likeliest readings of a unit with their probabilities, the best first."""


@runtime_checkable
class Rewrites(Protocol):
    def rewrite(self, texts: Sequence[str], *, progress: Progress = no_progress) -> list[str] | None:
        """Its own clean version of each text, in which words may be changed. None if it turns out to give labels."""
