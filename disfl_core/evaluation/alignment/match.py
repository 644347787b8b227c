"""A system's words, and which word of the gold each stands for."""

from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from disfl_core.errors import DisflError
from disfl_core.evaluation.alignment.reference import FLUENT, IGNORED, Reference
from disfl_core.evaluation.gold import Gold
from disfl_core.transcript.alignment import NONE, Pairing, spelling
from disfl_core.transcript.words import counted, is_partial, plain_form

DIFFERENCE_KINDS = ("changed", "invented", "missing")
_QUOTED_WORDS = 8
# Unrelated conversations fall short of both. The pairs are for a short part of the gold, whose words any text has.
_FEWEST_COPIED, _FEWEST_COPIED_PAIRS = 0.2, 0.1
_FEWEST_WORDS_JUDGED = 8


class Difference(NamedTuple):
    """A word that a system changed, invented or left without a label, at or beside this scored word."""

    kind: str
    word: int
    gold: str
    system: str


@dataclass(frozen=True)
class Alignment:
    """How a system's words were matched with the gold's."""

    method: str
    same: int
    retokenised: int
    deleted: int
    """By text, for which that is the answer."""
    differences: list[Difference]
    """In the order of the words."""

    def between(self, first: int, stop: int) -> list[Difference]:
        """The differences at the scored words from `first` up to `stop`."""
        low, high = (bisect_left(self.differences, edge, key=lambda one: one.word) for edge in (first, stop))
        return self.differences[low:high]

    def count(self, kind: str) -> int:
        """How many differences are of this kind."""
        return sum(difference.kind == kind for difference in self.differences)

    @property
    def counts(self) -> dict[str, int]:
        """Words, by how they were matched."""
        own = {"same": self.same, "retokenised": self.retokenised, "deleted": self.deleted}
        return {**own, **{kind: self.count(kind) for kind in DIFFERENCE_KINDS}}

    def __str__(self) -> str:
        changed = self.count("changed")
        deleted = f" It deleted {counted(self.deleted, 'word')}." if self.deleted else ""
        return (
            f"Aligned {counted(self.same + self.retokenised + changed, 'word')} as {self.method}: {self.same:,} the "
            f"same but for case and punctuation, {self.retokenised:,} split or joined, {changed:,} changed. "
            f"It invented {counted(self.count('invented'), 'word')}.{deleted}"
        )


class Line(NamedTuple):
    """A line or unit of a system's output. Its first `preamble` words are talk about the task, and no answer."""

    number: int
    words: list[str]
    preamble: int = 0


class Stream(NamedTuple):
    """A system's words in one run."""

    words: list[str]
    lines: np.ndarray
    """For each word, the number of its unit or line, from 1."""
    keys: list[str]
    """The spellings of the words that are compared."""
    word_of: np.ndarray
    """For each key, the index of its word."""
    asides: np.ndarray
    """The indexes of the words of preambles."""

    @classmethod
    def of(cls, lines: Iterable[Line], *, with_partial_words: bool = False) -> "Stream":
        """Bare punctuation is never compared."""
        words: list[str] = []
        numbers: list[int] = []
        aside: set[int] = set()
        for number, some, preamble in lines:
            aside.update(range(len(words), len(words) + preamble))
            words += some
            numbers += [number] * len(some)
        real = [at for at, word in enumerate(words) if spelling(word) and (with_partial_words or not is_partial(word))]
        compared = [at for at in real if at not in aside]
        keys, asides = [spelling(words[at]) for at in compared], np.array(sorted(aside.intersection(real)), int)
        return cls(words, np.array(numbers, int), keys, np.array(compared, int), asides)


class Match:
    """For each word of the reference, the `first` and `last` of the stream's words that stand for it, or NONE."""

    def __init__(self, reference: Reference, order: np.ndarray, stream: Stream, pairing: Pairing) -> None:
        """`pairing` is of the reference's words in this `order`."""
        self.reference, self.order, self.stream, self._pairing = reference, order, stream, pairing
        word_of = np.append(stream.word_of, NONE)
        self.first, self.last = np.full((2, len(reference.words)), NONE)
        self.first[order], self.last[order] = word_of[pairing.first], word_of[pairing.last]
        self.changed = np.zeros(len(reference.words), dtype=bool)
        self.changed[order] = pairing.changed
        self.missing = self.first == NONE
        self.invented = self._invented()
        """Rows of a word of the stream, the reference's word beside it, and whether it stands before that word."""

    def _invented(self) -> np.ndarray:
        if not len(self.order):
            return np.zeros((0, 3), dtype=int)
        key, gap, opens = self._pairing.inserted.T
        # A preamble stands before the first word that its line answers, and the words deleted just before that one.
        paired = np.flatnonzero(self._pairing.first != NONE)
        following = np.searchsorted(self.first[self.order[paired]], self.stream.asides)
        at = np.append(paired, len(self.order))[following]
        unit_starts = np.flatnonzero(np.diff(self.reference.unit[self.order], prepend=NONE))
        at = np.where(at < len(self.order), unit_starts[np.searchsorted(unit_starts, at, side="right") - 1], at)
        theirs, gap = np.append(self.stream.word_of[key], self.stream.asides), np.append(gap, at)
        before = np.append(opens, np.ones_like(at)) & (gap < len(self.order))
        return np.stack([theirs, self.order[gap - 1 + before], before], axis=1)[np.argsort(theirs)]

    def their_text(self, index: int) -> str:
        """What the system has for this word of the reference."""
        return " ".join(self.stream.words[self.first[index] : self.last[index] + 1])

    def alignment(self, method: str, *, deletes: bool = False) -> Alignment:
        """With `deletes`, a word that the system left out is its answer, and not a missing label."""
        reference = self.reference
        counts = reference.kind < IGNORED if deletes else reference.number != NONE
        changed, missing = (np.flatnonzero(counts & flags).tolist() for flags in (self.changed, self.missing))
        found = [("changed", at, plain_form(reference.words[at]), self.their_text(at)) for at in changed]
        found += [("invented", at, "", self.stream.words[theirs]) for theirs, at, _ in self.invented.tolist()]
        found += [] if deletes else [("missing", at, plain_form(reference.words[at]), "") for at in missing]
        differences = [
            Difference(kind, int(reference.near[at]), ours, theirs)
            for kind, at, ours, theirs in sorted(found, key=lambda one: one[1])
            if reference.near[at] != NONE
        ]
        copied = counts & ~self.missing & ~self.changed
        shared = np.bincount(self.first[~self.missing], minlength=len(self.stream.words) + 1)[self.first] > 1
        retokenised = int((copied & (shared | (self.first != self.last))).sum())
        deleted = len(missing) if deletes else 0
        return Alignment(method, int(copied.sum()) - retokenised, retokenised, deleted, differences)

    @property
    def copies(self) -> int:
        """How many of the reference's words the system has."""
        return int((~self.missing & ~self.changed).sum())

    def refuse_other_data(self, gold: Gold, file: str, line_word: str) -> None:
        """Raise an error if the system's words have no more in common with the gold's than any text would."""
        is_copy = ~(self.missing | self.changed)[self.order]
        is_fluent = self.reference.kind[self.order] == FLUENT
        in_a_row = is_copy[is_copy | is_fluent]
        pairs = int((in_a_row[1:] & in_a_row[:-1] & (np.diff(self._pairing.first[is_copy | is_fluent]) <= 1)).sum())
        shorter, longer = sorted([int(is_fluent.sum()), len(self.stream.keys)])
        is_related = self.copies >= _FEWEST_COPIED * longer or pairs > _FEWEST_COPIED_PAIRS * shorter
        if longer >= _FEWEST_WORDS_JUDGED and not is_related:
            theirs = self.stream.word_of[0]
            raise DisflError(
                f"{file}: it does not match the gold (is it from another corpus or split?); it begins at {line_word} "
                f'{self.stream.lines[theirs]}, "{self.quoted(theirs)}", where {self.place(gold, self.order[0])}'
            )

    def quoted(self, theirs: int) -> str:
        """The system's words from this one on."""
        return " ".join(self.stream.words[theirs : theirs + _QUOTED_WORDS])

    def place(self, gold: Gold, index: int) -> str:
        """Quote the gold from this word of the reference on, and say where that is."""
        near = self.reference.near[index:]
        number = int(near[(near != NONE).argmax()])
        wanted = " ".join(plain_form(self.reference.words[at]) for at in self.reference.scored[number:][:_QUOTED_WORDS])
        return f'the gold has "{wanted}" ({gold.place_of(gold.unit_of[number])})'

    def unanswered_end(self, needed: np.ndarray) -> np.ndarray:
        """Of the reference's words that are `needed`, those after the last that the system has anything for."""
        end = self.order[int(np.flatnonzero(~self.missing[self.order]).max(initial=NONE)) + 1 :]
        return end[needed[end]]


def first_run(indexes: np.ndarray, length: int) -> int | None:
    """The start of the first run of this many consecutive numbers."""
    starts = indexes[: max(len(indexes) - length + 1, 0)]
    runs = starts[indexes[length - 1 :] - starts == length - 1]
    return int(runs[0]) if len(runs) else None
