"""One system's annotations, lined up with the gold. A model, a file and a second annotator all become this."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from disfl_core.evaluation.counts import FALSE_ALARMS, HITS, MISSES, Counts, unit_counts
from disfl_core.evaluation.gold import Document, Gold
from disfl_core.evaluation.labels import NONE, Labels
from disfl_core.evaluation.protocols import Protocol
from disfl_core.evaluation.signature import signature
from disfl_core.transcript import Unit

KEPT = 3
"""The fourth outcome, beside the three that are counted: a fluent word that the system left alone."""

DIFFERENCE_KINDS = ("changed", "invented", "missing")

Arrays = dict[str, np.ndarray]


def judge(document: Document, predicted: Sequence[Unit], protocol: Protocol) -> Arrays:
    """All that is kept of a prediction for one document. Its units' places are the document's word numbers."""
    scored = tuple(replace(unit, places=tuple(numbers)) for unit, numbers in document.numbered())
    counts = unit_counts(
        replace(document.transcript, units=scored), replace(document.transcript, units=tuple(predicted)), protocol
    )
    labels = Labels.of(((unit, unit.places) for unit in predicted), document.before_partial)
    arrays = {"counts": counts.astype(np.int32), **vars(labels)}
    if all(unit.probability is not None for unit in predicted):
        probability = np.zeros(document.size, dtype=np.float32)
        probability[[place for unit in predicted for place in unit.places]] = [
            value for unit in predicted for value in unit.probability or ()
        ]
        arrays["probability"] = probability
    return arrays


def on_scored_words(document: Document, units: Sequence[Unit]) -> list[Unit]:
    """An annotation that lines up by place, cut down to the scored words and placed by their numbers."""
    placed = []
    for unit, numbers in zip(units, document.numbers_of(units), strict=True):
        kept = unit.keeping([index for index, number in enumerate(numbers) if number is not None])
        placed.append(replace(kept, places=tuple(number for number in numbers if number is not None)))
    return placed


class Events(NamedTuple):
    """The words behind a number, and what became of each."""

    words: np.ndarray
    outcomes: np.ndarray
    weights: np.ndarray

    def where(self, mask: np.ndarray) -> "Events":
        return Events(self.words[mask], self.outcomes[mask], self.weights[mask])

    @property
    def counts(self) -> Counts:
        return Counts(*np.bincount(self.outcomes, self.weights, KEPT + 1).astype(int).tolist()[:KEPT])

    def by(self, groups: np.ndarray, size: int) -> np.ndarray:
        """Hits, false alarms and misses for each group, given each event's group: shape (size, 3)."""
        cells = np.bincount(groups.astype(np.int64) * (KEPT + 1) + self.outcomes, self.weights, size * (KEPT + 1))
        return cells.reshape(size, KEPT + 1)[:, :KEPT].astype(np.int32)


def word_events(gold: Gold, wanted: np.ndarray, found: np.ndarray, among: np.ndarray | None = None) -> Events:
    """From a flag for each word in the gold and in the system. By default, words flagged by neither are left out."""
    words = np.flatnonzero(wanted | found if among is None else among)
    outcomes = np.array([[KEPT, FALSE_ALARMS], [MISSES, HITS]])[wanted[words].astype(int), found[words].astype(int)]
    return Events(words, outcomes, gold.weights[words])


class Difference(NamedTuple):
    """A word that a system changed, invented or left without a label, at or beside this scored word."""

    kind: str
    word: int
    gold: str
    system: str


@dataclass(frozen=True)
class Alignment:
    """How a file's words were matched with the scored words."""

    method: str
    same: int
    retokenised: int
    deleted: int
    """By cleaned text, for which that is the answer."""
    differences: list[Difference]
    """In the order of the words."""

    def between(self, first: int, stop: int) -> list[Difference]:
        low, high = (bisect_left(self.differences, edge, key=lambda one: one.word) for edge in (first, stop))
        return self.differences[low:high]

    def count(self, kind: str) -> int:
        return sum(difference.kind == kind for difference in self.differences)

    @property
    def counts(self) -> dict[str, int]:
        own = {"same": self.same, "retokenised": self.retokenised, "deleted": self.deleted}
        return {**own, **{kind: self.count(kind) for kind in DIFFERENCE_KINDS}}


@dataclass(frozen=True, eq=False)
class System:
    name: str
    checkpoint: str
    gold: Gold
    labels: Labels
    counts: np.ndarray
    """From `unit_counts`: shape (units, types, 3)."""
    probability: np.ndarray | None
    unknown: np.ndarray | None
    alignment: Alignment | None = None
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """What must be said beside the score."""

    @classmethod
    def of(cls, name: str, checkpoint: str, gold: Gold, parts: Sequence[Arrays]) -> "System":
        def joined(key: str) -> np.ndarray | None:
            return np.concatenate([part[key] for part in parts]) if all(key in part for part in parts) else None

        labels = Labels.joined([Labels(part["owner"], part["interregnum"], part["repairs"]) for part in parts])
        counts = np.concatenate([part["counts"] for part in parts])
        return cls(name, checkpoint, gold, labels, counts, joined("probability"), joined("unknown"))

    @property
    def signature(self) -> str:
        return signature(self.gold.protocol.name, self.gold.split, self.gold.hash, self.checkpoint)

    @cached_property
    def events(self) -> Events:
        return word_events(self.gold, self.gold.labels.edited, self.labels.edited)

    @cached_property
    def wrong_units(self) -> np.ndarray:
        return self.counts[:, :, [FALSE_ALARMS, MISSES]].sum(axis=(1, 2)) > 0

    def by_unit(self, events: Events) -> np.ndarray:
        return events.by(self.gold.unit_of[events.words], len(self.gold.units))

    def repair_feature(self, column: int) -> np.ndarray:
        """For each event, a column of its gold repair. A false alarm has none, and takes the predicted repair's."""
        words = self.events.words
        in_gold = self.gold.labels.owner[words] != NONE
        return np.where(in_gold, self.gold.labels.feature(column, words), self.labels.feature(column, words))
