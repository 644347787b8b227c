"""What every score is made of: sums of counts, so that resampling never reads text again."""

from dataclasses import dataclass
from typing import NamedTuple

from disfl_core.transcript import RepairType

HITS, FALSE_ALARMS, MISSES = range(3)


class Counts(NamedTuple):
    """Of words or of whole repairs. The scores run from 0 to 100."""

    hits: int = 0
    false_alarms: int = 0
    misses: int = 0

    @classmethod
    def between(cls, wanted: set, found: set) -> "Counts":
        """Where neither side is the gold, as between two annotators, only F1 means the same both ways."""
        return cls(len(wanted & found), len(found - wanted), len(wanted - found))

    @property
    def support(self) -> int:
        """How many the gold has."""
        return self.hits + self.misses

    @property
    def precision(self) -> float:
        """The share of those found that are right."""
        return 100 * self.hits / max(self.hits + self.false_alarms, 1)

    @property
    def recall(self) -> float:
        """The share of the gold's that were found."""
        return 100 * self.hits / max(self.support, 1)

    @property
    def f1(self) -> float:
        """The harmonic mean of precision and recall."""
        return 200 * self.hits / max(2 * self.hits + self.false_alarms + self.misses, 1)

    def as_json(self) -> dict[str, float]:
        """The scores, rounded, and the support."""
        scores = {"precision": self.precision, "recall": self.recall, "f1": self.f1}
        return {**{name: round(value, 2) for name, value in scores.items()}, "support": self.support}


@dataclass(frozen=True)
class Score:
    """Edited words. Hits and misses count under the gold type, and a false alarm under the predicted type."""

    overall: Counts
    by_type: dict[RepairType, Counts]

    def as_json(self) -> dict[str, object]:
        """As a model's card keeps it."""
        return {**self.overall.as_json(), "by_type": {name: counts.as_json() for name, counts in self.by_type.items()}}
