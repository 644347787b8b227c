"""The scorer. A score is a sum of per-unit counts, so that resampling never reads text again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from disfl_core.errors import DisflError
from disfl_core.evaluation.protocols import Protocol
from disfl_core.transcript import REPAIR_TYPES, RepairType, Transcript

HITS, FALSE_ALARMS, MISSES = range(3)
_ROW = {repair_type: row for row, repair_type in enumerate(REPAIR_TYPES)}


@dataclass(frozen=True)
class Counts:
    hits: int = 0
    false_alarms: int = 0
    misses: int = 0

    @property
    def support(self) -> int:
        return self.hits + self.misses

    @property
    def precision(self) -> float:
        return 100 * self.hits / max(self.hits + self.false_alarms, 1)

    @property
    def recall(self) -> float:
        return 100 * self.hits / max(self.support, 1)

    @property
    def f1(self) -> float:
        return 200 * self.hits / max(2 * self.hits + self.false_alarms + self.misses, 1)

    def as_json(self) -> dict[str, float]:
        scores = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return {**{name: round(value, 2) for name, value in scores.items()}, "support": self.support}


@dataclass(frozen=True)
class Score:
    overall: Counts
    by_type: dict[RepairType, Counts]

    @classmethod
    def of(cls, unit_counts: np.ndarray) -> "Score":
        """From an array of shape (units, repair types, 3)."""
        table = unit_counts.sum(axis=0)
        by_type = {name: Counts(*row) for name, row in zip(REPAIR_TYPES, table.tolist(), strict=True)}
        return cls(Counts(*table.sum(axis=0).tolist()), by_type)

    def as_json(self) -> dict[str, object]:
        return {**self.overall.as_json(), "by_type": {name: counts.as_json() for name, counts in self.by_type.items()}}


def unit_counts(scored: Transcript, predicted: Transcript, protocol: Protocol) -> np.ndarray:
    """Hits, false alarms and misses by type, for each unit of `protocol.scored(gold)`: shape (units, types, 3).

    Hits and misses count under the gold type. A false alarm has none, and counts under the predicted type.
    """
    predicted_types: dict[int, RepairType | None] = {}
    for unit in predicted.units:
        predicted_types.update(zip(unit.places, unit.word_types, strict=True))
    counts = np.zeros((len(scored.units), len(REPAIR_TYPES), 3), dtype=np.int64)
    for row, unit in enumerate(scored.units):
        for word, place, gold_type in zip(unit.words, unit.places, unit.word_types, strict=True):
            if place not in predicted_types:
                raise DisflError(f"{scored.name}: there is no prediction for {word!r} in {unit.text!r}")
            predicted_type = predicted_types[place]
            if gold_type:
                counts[row, _ROW[gold_type], HITS if predicted_type else MISSES] += protocol.weight(word)
            elif predicted_type:
                counts[row, _ROW[predicted_type], FALSE_ALARMS] += protocol.weight(word)
    return counts


def score(gold: Sequence[Transcript], predicted: Iterable[Transcript], protocol: Protocol) -> Score:
    """Score annotations that line up with the gold by place."""
    pairs = zip(gold, predicted, strict=True)
    return Score.of(np.concatenate([unit_counts(protocol.scored(one), other, protocol) for one, other in pairs]))


def exact_repairs(gold: Sequence[Transcript], predicted: Iterable[Transcript], protocol: Protocol) -> Counts:
    """Count whole repairs: one is right if its reparandum, interregnum and repair hold exactly the gold words."""
    hits = gold_total = predicted_total = 0
    for one, other in zip(gold, predicted, strict=True):
        scored = protocol.scored(one)
        places = {place for unit in scored.units for place in unit.places}
        wanted, found = _repairs_by_place(scored, places), _repairs_by_place(other, places)
        hits, gold_total, predicted_total = (
            hits + len(wanted & found),
            gold_total + len(wanted),
            predicted_total + len(found),
        )
    return Counts(hits, predicted_total - hits, gold_total - hits)


def _repairs_by_place(transcript: Transcript, places: set[int]) -> set[tuple[tuple[int, ...], ...]]:
    units = (
        unit.keeping([index for index, place in enumerate(unit.places) if place in places])
        for unit in transcript.units
        if unit.repairs
    )
    return {tuple(unit.places[a:b] for a, b in spans) for unit in units for spans in unit.repair_spans}
