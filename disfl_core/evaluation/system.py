"""One system's annotations, lined up with the gold. A model, a file and a second annotator all become this."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from disfl_core.errors import DisflError
from disfl_core.evaluation.alignment.match import Alignment
from disfl_core.evaluation.counts import FALSE_ALARMS, HITS, MISSES, Counts, Score
from disfl_core.evaluation.gold import Document, Gold
from disfl_core.evaluation.labels import FIRST, LAST, NONE, TYPE, Labels
from disfl_core.evaluation.signature import Signature
from disfl_core.evaluation.text.fates import Fates, TextEvents
from disfl_core.transcript import REPAIR_TYPES, Transcript, Unit
from disfl_core.transcript.brackets import inferred

KEPT = 3
"""The fourth outcome, beside the three that are counted: a fluent word that the system left alone."""

INFERRED = "It gives no brackets, so disfl inferred its repairs' ends, types and interregna."

Arrays = dict[str, np.ndarray]


def judge(document: Document, predicted: Sequence[Unit]) -> Arrays:
    """All that is kept of a prediction for one document. Its units' places are the document's word numbers."""
    labels = Labels.of(((unit, unit.places) for unit in predicted), document.before_partial)
    arrays = dict(vars(labels))
    if all(unit.probability is not None for unit in predicted) and (predicted or not document.size):
        probability = np.zeros(document.size, dtype=np.float32)
        probability[[place for unit in predicted for place in unit.places]] = [
            value for unit in predicted for value in unit.probability or ()
        ]
        arrays["probability"] = probability
    return arrays


def judge_units(gold: Gold, predicted: Iterable[Unit]) -> list[Arrays]:
    """`predicted` are placed by the gold's word numbers, and are shared out among its documents here."""
    first_words = gold.unit_starts[gold.document_starts].tolist()
    document_of = gold.document_of[gold.unit_of]
    by_document: list[list[Unit]] = [[] for _ in gold.documents]
    for unit in predicted:
        owners = document_of[list(unit.places)]
        for at in set(owners.tolist()):
            part = unit.keeping(np.flatnonzero(owners == at).tolist())
            by_document[at].append(replace(part, places=tuple(place - first_words[at] for place in part.places)))
    return list(map(judge, gold.documents, by_document))


def judge_flags(gold: Gold, edited: np.ndarray, *, deleted_fillers: np.ndarray | None = None) -> list[Arrays]:
    """From a flag for each scored word, with brackets inferred within the gold's units."""
    fillers = np.zeros_like(edited) if deleted_fillers is None else deleted_fillers
    units = []
    for row in np.unique(gold.unit_of[edited]).tolist():
        start, stop = gold.unit_starts[row : row + 2].tolist()
        bare = Unit.of(gold.units[row].words, start)
        units.append(inferred(bare, edited[start:stop].tolist(), fillers[start:stop].tolist()))
    return judge_units(gold, units)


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
        """Those that the mask keeps."""
        return Events(self.words[mask], self.outcomes[mask], self.weights[mask])

    @property
    def counts(self) -> Counts:
        """Their sums."""
        return Counts(*np.bincount(self.outcomes, self.weights, KEPT + 1).astype(int).tolist()[:KEPT])

    def by(self, groups: np.ndarray, size: int) -> np.ndarray:
        """Hits, false alarms and misses for each group, given each event's group: shape (size, 3)."""
        cells = np.bincount(groups.astype(np.int64) * (KEPT + 1) + self.outcomes, self.weights, size * (KEPT + 1))
        return cells.reshape(size, KEPT + 1)[:, :KEPT].astype(np.int32)


def word_events(gold: Gold, wanted: np.ndarray, found: np.ndarray, *, among: np.ndarray | None = None) -> Events:
    """From a flag for each word in the gold and in the system. By default, words flagged by neither are left out."""
    words = np.flatnonzero((wanted | found if among is None else among) & (gold.weights > 0))
    outcomes = np.array([[KEPT, FALSE_ALARMS], [MISSES, HITS]])[wanted[words].astype(int), found[words].astype(int)]
    return Events(words, outcomes, gold.weights[words])


@dataclass(frozen=True, eq=False)
class System:
    """One system's labels for the gold's scored words. Every count comes from here."""

    name: str
    checkpoint: str
    gold: Gold
    labels: Labels
    probability: np.ndarray | None
    unknown: np.ndarray | None
    fates: Fates | None = None
    """What its text did with each word. For a system that gives labels, that is the clean text of those labels."""
    gives_text: bool = False
    """If so, its labels are only the words that it deleted, and say nothing of those it changed or invented."""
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
        fates = Fates.joined(parts) if all("fate" in part for part in parts) else None
        return cls(name, checkpoint, gold, labels, joined("probability"), joined("unknown"), fates)

    @property
    def signature(self) -> Signature:
        """What its scores were measured on."""
        return Signature(
            self.gold.protocol.name, self.gold.split, self.gold.hash, self.checkpoint, self.gold.corrected_units
        )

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
        return Events(words, codes, np.ones(len(words), dtype=np.int8)).where(self.gold.weights[words] > 0)

    @cached_property
    def wrong_units(self) -> np.ndarray:
        """For each unit, whether it holds a miss or a false alarm."""
        return self.by_unit(self.events)[:, [FALSE_ALARMS, MISSES]].sum(axis=1) > 0

    @property
    def text(self) -> Fates:
        """Its `fates`, which only the labels that training scores lack."""
        assert self.fates, "this system was scored without its text"
        return self.fates

    @cached_property
    def text_events(self) -> TextEvents:
        """Every word behind its scores of text."""
        return self.text.events(self.gold)

    @cached_property
    def inexact_units(self) -> np.ndarray:
        """For each unit, whether its text is other than the fluent words."""
        events = self.text_events
        return np.bincount(events.units[events.is_error], minlength=len(self.gold.units)) > 0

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
