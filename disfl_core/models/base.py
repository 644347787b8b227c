"""The one model interface, and what a model may offer to show."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

import numpy as np

from disfl_core.errors import DisflError
from disfl_core.formats.text import from_text
from disfl_core.models.card import Card
from disfl_core.transcript import Filler, Repair, Transcript, Unit


class Model(ABC):
    def __init__(self, card: Card) -> None:
        self.card = card

    @property
    def name(self) -> str:
        return self.card.name

    @property
    def threshold(self) -> float:
        return self.card.decision.get("threshold", 0.5)

    @abstractmethod
    def annotate(self, units: Sequence[Unit]) -> list[Unit]:
        """The same units with predicted repairs, fillers and per-word probabilities. Old labels are not read."""

    @abstractmethod
    def divide(self, passages: Sequence[Unit]) -> list[Unit]:
        """Find the units in each passage, and annotate them."""

    def label(self, transcript: Transcript) -> Transcript:
        """Annotate a transcript, finding its units first if nobody has."""
        units = self.annotate(transcript.units) if transcript.segmented else self.divide(transcript.units)
        return replace(transcript.with_units(units), problems=())

    def detect(self, text: str, lines: bool = False) -> Transcript:
        """Find the repairs in plain text. With `lines`, each non-empty line is exactly one unit."""
        transcript = replace(from_text(text), segmented=lines)
        if not transcript.units:
            raise DisflError("the text is empty")
        return self.label(transcript)


def widen(unit: Unit, heard: Sequence[int], labelled: Unit) -> Unit:
    """Carry the labels of the words that a model `heard` back to the whole unit.

    A symbol between two edited words lies inside their reparandum. A bracketed ``[laughs]`` is never edited, so a
    reparandum that spans one is cut in two around it.
    """
    if len(heard) == len(unit.words):
        return labelled
    probability = [0.0] * len(unit.words)
    for index, value in zip(heard, labelled.probability or (), strict=True):
        probability[index] = value
    repairs = [Repair(heard[a], heard[b - 1] + 1, heard[c - 1] + 1) for a, b, c in labelled.repairs]
    heard_set = set(heard)
    for index, word in enumerate(unit.words):
        if index not in heard_set and (word[0] in "[<" or any(map(str.isalnum, word))):
            repairs = [piece for repair in repairs for piece in _sparing(repair, index)]
    fillers = [Filler(heard[a], heard[b - 1] + 1, kind) for a, b, kind in labelled.fillers]
    widened = unit.annotated(set(repairs), fillers)
    for index, owner in enumerate(widened.owners):
        if owner and index not in heard_set:
            probability[index] = probability[index - 1]
    return replace(widened, probability=tuple(probability), ending=labelled.ending)


def _sparing(repair: Repair, index: int) -> list[Repair]:
    start, interruption, end = repair
    if start <= index < interruption:
        pieces = [Repair(start, index, index), Repair(index + 1, interruption, end)]
        return [piece for piece in pieces if piece.start < piece.interruption]
    return [repair]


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
