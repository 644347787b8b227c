"""What a system's text did with each word of the gold's reference."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from disfl_core.evaluation.alignment.match import Match
from disfl_core.evaluation.alignment.reference import FLUENT, IGNORED
from disfl_core.evaluation.gold import Gold
from disfl_core.transcript.alignment import NONE

COPIED, CHANGED, DELETED, INSERTED = range(4)
IN_PLACE, BEFORE, AFTER = range(3)
# The outcomes are those four among the fluent words, and then among the disfluent words.
KEPT, CHANGED_FLUENT, LOST, INVENTED_AMONG_FLUENT, LEFT_IN, CHANGED_DISFLUENT, CUT, INVENTED_AMONG_DISFLUENT = range(8)
OUTCOME_COUNT = 8


class TextEvents(NamedTuple):
    """The words behind a score of text. An invented word stands at the gold's word beside it."""

    words: np.ndarray
    """Indexes of the reference's words."""
    outcomes: np.ndarray
    units: np.ndarray

    def where(self, mask: np.ndarray) -> "TextEvents":
        """Those that the mask keeps."""
        return TextEvents(self.words[mask], self.outcomes[mask], self.units[mask])

    @property
    def is_error(self) -> np.ndarray:
        """Whether each is anything but a fluent word kept or a disfluent word cut."""
        return (self.outcomes != KEPT) & (self.outcomes != CUT)

    def by_unit(self, size: int) -> np.ndarray:
        """How often each outcome occurs in each unit: shape (size, OUTCOME_COUNT)."""
        cells = np.bincount(self.units.astype(int) * OUTCOME_COUNT + self.outcomes, minlength=size * OUTCOME_COUNT)
        return cells.reshape(size, OUTCOME_COUNT)


@dataclass(frozen=True)
class Fates:
    """All that is kept of a system's text."""

    fate: np.ndarray
    """For each word of the reference: COPIED, CHANGED or DELETED."""
    new_places: np.ndarray
    """For each new word, a row of the reference's word, and IN_PLACE, BEFORE or AFTER. In the reference's order."""
    new_words: list[str]

    @classmethod
    def of(cls, match: Match) -> "Fates":
        """From a text that was lined up with the reference."""
        fate = np.select([match.missing, match.changed], [DELETED, CHANGED], COPIED).astype(np.int8)
        new = [(at, IN_PLACE, match.their_text(at)) for at in np.flatnonzero(match.changed).tolist()]
        words = match.stream.words
        new += [(at, BEFORE if before else AFTER, words[theirs]) for theirs, at, before in match.invented.tolist()]
        new.sort(key=lambda one: one[0])
        return cls(fate, np.array([one[:2] for one in new], dtype=np.int32).reshape(-1, 2), [one[2] for one in new])

    def as_arrays(self) -> dict[str, np.ndarray]:
        """For the cache, and for `joined`."""
        words = np.frombuffer("".join(f"{word}\n" for word in self.new_words).encode(errors="replace"), np.uint8)
        return {"fate": self.fate, "new_places": self.new_places, "new_words": words}

    @classmethod
    def joined(cls, parts: Sequence[dict[str, np.ndarray]]) -> "Fates":
        """From the arrays of each document."""
        starts = accumulate((len(part["fate"]) for part in parts), initial=0)
        places = [part["new_places"] + np.array([start, 0]) for part, start in zip(parts, starts, strict=False)]
        words = b"".join(part["new_words"].tobytes() for part in parts).decode().split("\n")[:-1]
        return cls(np.concatenate([part["fate"] for part in parts]), np.concatenate(places), words)

    def events(self, gold: Gold) -> TextEvents:
        """One for each word that counts, and for each invented word in a unit that is scored."""
        reference = gold.reference
        counts = reference.kind < IGNORED
        is_disfluent = counts & (reference.kind != FLUENT)
        beside, side = self.new_places[self.new_places[:, 1] != IN_PLACE].T
        scored = reference.near[beside] != NONE
        beside, among_disfluent = beside[scored], (is_disfluent[beside] & (side == AFTER))[scored]
        words = np.append(np.flatnonzero(counts), beside).astype(np.int32)
        outcomes = np.append((self.fate + LEFT_IN * is_disfluent)[counts], INSERTED + LEFT_IN * among_disfluent)
        return TextEvents(words, outcomes.astype(np.int8), gold.unit_of[reference.near[words]])
