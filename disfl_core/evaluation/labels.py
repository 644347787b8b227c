"""An annotation as arrays over the scored words, so that any breakdown is a few vector operations."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from disfl_core.transcript import REPAIR_TYPES, Unit
from disfl_core.transcript.alignment import NONE

# The columns of `Labels.repairs`. The last four are word numbers, or NONE where that part of the repair is empty.
COLUMNS = TYPE, LENGTH, DISTANCE, DEPTH, COPIED, PARTIAL, FIRST, LAST, INTERREGNUM_END, REPAIR_END = range(10)
FLUENT = len(REPAIR_TYPES)


@dataclass(frozen=True)
class Labels:
    """The gold's or a system's. `repairs` has a row of `COLUMNS` for each repair."""

    owner: np.ndarray
    """For each word, the row of the repair with the innermost reparandum that holds it, or NONE."""
    interregnum: np.ndarray
    repairs: np.ndarray

    @classmethod
    def of(cls, units: Iterable[tuple[Unit, Sequence[int]]], before_partial: np.ndarray) -> "Labels":
        """From units with the number of each of their words. `before_partial` has a flag for every scored word."""
        owner = np.full(len(before_partial), NONE, dtype=np.int32)
        interregnum = np.zeros(len(before_partial), dtype=bool)
        cut_off = set(np.flatnonzero(before_partial).tolist())
        rows: list[tuple[int, ...]] = []
        for unit, numbers in units:
            if not unit.repairs:
                continue
            enclosing_ends: list[int] = []
            described = zip(unit.repairs, unit.onsets, unit.repair_types, unit.compared_words, strict=True)
            for (start, interruption, end), onset, kind, sides in described:
                enclosing_ends = [*(outer for outer in enclosing_ends if outer > start), end]
                for number in numbers[start:interruption]:
                    owner[number] = len(rows)
                for number in numbers[interruption:onset]:
                    interregnum[number] = True
                rows.append(
                    (
                        REPAIR_TYPES.index(kind),
                        interruption - start,
                        0 if kind == "restart" else onset - start,
                        len(enclosing_ends),
                        _percent_copied(*sides),
                        not cut_off.isdisjoint(numbers[start:onset]),
                        numbers[start],
                        numbers[interruption - 1],
                        numbers[onset - 1] if onset > interruption else NONE,
                        numbers[end - 1] if end > onset else NONE,
                    )
                )
        return cls(owner, interregnum, np.array(rows, dtype=np.int32).reshape(-1, len(COLUMNS)))

    @classmethod
    def joined(cls, parts: Sequence["Labels"]) -> "Labels":
        """Those of several documents, numbered in one run."""
        first_words = accumulate((len(part.owner) for part in parts), initial=0)
        first_rows = accumulate((len(part.repairs) for part in parts), initial=0)
        return cls(
            np.concatenate([_shifted(part.owner, by) for part, by in zip(parts, first_rows, strict=False)]),
            np.concatenate([part.interregnum for part in parts]),
            np.concatenate(
                [
                    np.hstack([part.repairs[:, :FIRST], _shifted(part.repairs[:, FIRST:], by)])
                    for part, by in zip(parts, first_words, strict=False)
                ]
            ),
        )

    @property
    def edited(self) -> np.ndarray:
        """A flag for each word."""
        return self.owner != NONE

    def feature(self, column: int, words: np.ndarray | slice, otherwise: int = NONE) -> np.ndarray:
        """A column of the repair that holds each of these words."""
        return np.append(self.repairs[:, column], otherwise)[self.owner[words]]


def _shifted(numbers: np.ndarray, by: int) -> np.ndarray:
    return np.where(numbers == NONE, numbers, numbers + by)


def _percent_copied(before: list[str], after: list[str]) -> int:
    if before == after:
        return 100 if before else 0
    return -(-100 * (Counter(before) & Counter(after)).total() // max(len(before), 1))
