"""One system's annotations, lined up with the gold. A model, a file and a second annotator all become this."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from disfl_core.errors import DisflError
from disfl_core.evaluation.counts import FALSE_ALARMS, HITS, MISSES, Counts, Score
from disfl_core.evaluation.gold import Document, Gold
from disfl_core.evaluation.labels import FIRST, LAST, NONE, TYPE, Labels
from disfl_core.evaluation.signature import Signature
from disfl_core.transcript import REPAIR_TYPES, Transcript, Unit

KEPT = 3
"""The fourth outcome, beside the three that are counted: a fluent word that the system left alone."""

DIFFERENCE_KINDS = ("changed", "invented", "missing")

Arrays = dict[str, np.ndarray]


def judge(document: Document, predicted: Sequence[Unit]) -> Arrays:
    """All that is kept of a prediction for one document. Its units' places are the document's word numbers."""
    labels = Labels.of(((unit, unit.places) for unit in predicted), document.before_partial)
    arrays = dict(vars(labels))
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
    if unlabelled := document.size - sum(len(unit.words) for unit in placed):
        raise DisflError(f"{document.transcript.name}: there is no prediction for {unlabelled:,} of its words")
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
    """One system's labels for the gold's scored words. Every count comes from here."""

    name: str
    checkpoint: str
    gold: Gold
    labels: Labels
    probability: np.ndarray | None
    unknown: np.ndarray | None
    alignment: Alignment | None = None
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    """What must be said beside the score."""

    @classmethod
    def of(cls, name: str, checkpoint: str, gold: Gold, parts: Sequence[Arrays]) -> "System":
        """From what `judge` kept of each document."""

        def joined(key: str) -> np.ndarray | None:
            return np.concatenate([part[key] for part in parts]) if all(key in part for part in parts) else None

        labels = Labels.joined([Labels(part["owner"], part["interregnum"], part["repairs"]) for part in parts])
        return cls(name, checkpoint, gold, labels, joined("probability"), joined("unknown"))

    @property
    def signature(self) -> Signature:
        """What its scores were measured on."""
        return Signature(self.gold.protocol.name, self.gold.split, self.gold.hash, self.checkpoint)

    @cached_property
    def events(self) -> Events:
        """The words that are edited in the gold or by the system."""
        return word_events(self.gold, self.gold.labels.edited, self.labels.edited)

    @cached_property
    def score(self) -> Score:
        """Edited words, overall and by type."""
        by_type = self.events.by(self.repair_feature(TYPE), len(REPAIR_TYPES)).tolist()
        return Score(self.events.counts, dict(zip(REPAIR_TYPES, map(Counts._make, by_type), strict=True)))

    @property
    def labels_and_probabilities(self) -> tuple[np.ndarray, np.ndarray]:
        """For each scored word, whether the gold edits it, and the system's probability, or else its 0 or 1."""
        return self.gold.labels.edited, self.labels.edited * 1.0 if self.probability is None else self.probability

    @property
    def exact_repairs(self) -> Counts:
        """Whole repairs: one is right if its reparandum, interregnum and repair have the gold's edges."""
        return self.repair_events(slice(FIRST, None)).counts

    def repair_events(self, edges: slice) -> Events:
        """Whole repairs, told apart by these columns of `Labels.repairs`. Each stands at its last edited word."""
        wanted, found = (set(map(tuple, side.repairs[:, edges].tolist())) for side in (self.gold.labels, self.labels))
        outcomes = {HITS: wanted & found, FALSE_ALARMS: found - wanted, MISSES: wanted - found}
        pairs = sorted((repair[LAST - edges.start], outcome) for outcome, some in outcomes.items() for repair in some)
        words, codes = np.array(pairs, dtype=int).reshape(-1, 2).T
        return Events(words, codes, np.ones(len(words), dtype=np.int8))

    @cached_property
    def wrong_units(self) -> np.ndarray:
        """For each unit, whether it holds a miss or a false alarm."""
        return self.by_unit(self.events)[:, [FALSE_ALARMS, MISSES]].any(axis=1)

    def by_unit(self, events: Events) -> np.ndarray:
        """Hits, false alarms and misses in each unit."""
        return events.by(self.gold.unit_of[events.words], len(self.gold.units))

    def repair_feature(self, column: int) -> np.ndarray:
        """For each event, a column of its gold repair. A false alarm has none, and takes the predicted repair's."""
        words = self.events.words
        in_gold = self.gold.labels.owner[words] != NONE
        return np.where(in_gold, self.gold.labels.feature(column, words), self.labels.feature(column, words))


def score(gold: Gold, predicted: Iterable[Transcript], *, checkpoint: str = "") -> System:
    """Score an annotation of each of the gold's documents, such as a model's labels for `gold.given`."""
    pairs = zip(gold.documents, predicted, strict=True)
    return System.of("", checkpoint, gold, [judge(one, on_scored_words(one, other.units)) for one, other in pairs])
