"""A unit of speech, with its repairs and fillers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import Literal, NamedTuple, get_args

from disfl_core.errors import Problem
from disfl_core.transcript.words import can_join, is_same_word, joined, plain_form

RepairType = Literal["repetition", "correction", "restart"]
FillerKind = Literal["F", "E", "D", "C", "A"]
Ending = Literal["complete", "abandoned", "open"]
Origin = Literal["imported", "suggested", "confirmed", "unlabelled"]
Span = tuple[int, int]

REPAIR_TYPES: tuple[RepairType, ...] = get_args(RepairType)
FILLER_NAMES: dict[FillerKind, str] = {
    "F": "filled pause",
    "E": "editing term",
    "D": "discourse marker",
    "C": "conjunction",
    "A": "aside",
}
MAX_DEPTH = 100


class Repair(NamedTuple):
    """``[ start ... + interruption ... ] end``, as half-open indexes into a unit's words."""

    start: int
    interruption: int
    end: int


class Filler(NamedTuple):
    """``{kind start ... } end``"""

    start: int
    end: int
    kind: FillerKind


def outermost_first(repairs: Iterable[Repair]) -> tuple[Repair, ...]:
    """The order in which brackets open, which is the order that a unit keeps its repairs in."""
    return tuple(sorted(repairs, key=lambda repair: (repair.start, -repair.end, -repair.interruption)))


def in_opening_order(fillers: Iterable[Filler]) -> tuple[Filler, ...]:
    return tuple(sorted(fillers, key=lambda filler: (filler.start, -filler.end, filler.kind)))


@dataclass(frozen=True, slots=True)
class Unit:
    """Roughly a clause by one speaker, which may run on across the other speakers' turns.

    `places` gives each word's index among all the words of the transcript's turns. It stays with the word when a
    unit is filtered, split, joined or relabelled, so any two annotations of one transcript line up by place. Where a
    word is corrected into several, they share its place.
    """

    words: tuple[str, ...]
    places: tuple[int, ...]
    speaker: str = "A"
    repairs: tuple[Repair, ...] = ()
    fillers: tuple[Filler, ...] = ()
    ending: Ending = "complete"
    probability: tuple[float, ...] | None = None
    problems: tuple[Problem, ...] = ()
    """Faults in the imported markup. A unit with any is malformed: it is neither scored nor trained on."""
    unspaced: frozenset[int] = field(default=frozenset(), compare=False)
    """The places of the words that no space follows, such as the first of ``didn't—I``."""
    origin: Origin = field(default="imported", compare=False)
    """Who made the labels: the file's author, a model, a person who reviewed them, or nobody."""

    @classmethod
    def of(cls, words: Iterable[str], first_place: int = 0, speaker: str = "A") -> Unit:
        words = tuple(words)
        return cls(words, tuple(range(first_place, first_place + len(words))), speaker)

    @property
    def spaces(self) -> list[bool]:
        """For each word, whether a space follows it. One does where the word that it was joined to is gone."""
        if not self.unspaced:
            return [True] * len(self.words)
        following = (*self.places[1:], self.places[-1] + 1)
        return [
            at not in self.unspaced or later != at + 1 or (after[:1].isalnum() and not can_join(word))
            for word, after, at, later in zip(self.words, (*self.words[1:], ""), self.places, following, strict=True)
        ]

    @property
    def text(self) -> str:
        """The words as they were typed."""
        return joined(self.words, self.spaces) if self.unspaced else " ".join(self.words)

    @property
    def word_count(self) -> int:
        return len(self.words)

    @property
    def edited(self) -> list[bool]:
        """For each word, whether it stands before the ``+`` of any bracket that encloses it."""
        flags = [False] * len(self.words)
        for start, interruption, _ in self.repairs:
            flags[start:interruption] = [True] * (interruption - start)
        return flags

    @property
    def filler_kinds(self) -> list[FillerKind | None]:
        """For each word, the kind of the innermost brace that holds it."""
        kinds: list[FillerKind | None] = [None] * len(self.words)
        for start, end, kind in self.fillers:
            kinds[start:end] = [kind] * (end - start)
        return kinds

    @property
    def owners(self) -> list[Repair | None]:
        """For each word, the repair with the innermost reparandum that holds it."""
        owners: list[Repair | None] = [None] * len(self.words)
        for repair in self.repairs:
            owners[repair.start : repair.interruption] = [repair] * (repair.interruption - repair.start)
        return owners

    @property
    def word_types(self) -> list[RepairType | None]:
        if not self.repairs:
            return [None] * len(self.words)
        types = dict(zip(self.repairs, self.repair_types, strict=True))
        return [types[owner] if owner else None for owner in self.owners]

    @property
    def repair_types(self) -> list[RepairType]:
        return [_repair_type(*sides) for sides in self.compared_words]

    @property
    def compared_words(self) -> list[tuple[list[str], list[str]]]:
        """For each repair, the words of its reparandum and of its repair that decide its type."""
        kinds = self.filler_kinds
        sides = []
        for position, repair in enumerate(self.repairs):
            inner_edited: set[int] = set()
            for later in range(position + 1, len(self.repairs)):
                inner = self.repairs[later]
                if inner.start >= repair.end:
                    break
                inner_edited.update(range(inner.start, inner.interruption))
            kept = [
                index
                for index in range(repair.start, repair.end)
                if index not in inner_edited and kinds[index] not in ("F", "E") and plain_form(self.words[index])
            ]
            if {kinds[index] for index in kept if index < repair.interruption} != {"D"}:
                kept = [index for index in kept if kinds[index] != "D"]
            before = [plain_form(self.words[index]) for index in kept if index < repair.interruption]
            sides.append((before, [plain_form(self.words[index]) for index in kept[len(before) :]]))
        return sides

    @property
    def onsets(self) -> list[int]:
        """For each repair, where the repair proper begins. The braces straight after ``+`` are the interregnum."""
        if not self.repairs:
            return []
        kinds = self.filler_kinds
        opening_at: dict[int, list[Filler]] = {}
        for filler in self.fillers:
            opening_at.setdefault(filler.start, []).append(filler)
        onsets = []
        for start, position, end in self.repairs:
            before = set(kinds[start:position])
            # In "[ {D well } + {D well } ]" the second marker is the repair.
            passed = "FEA" if "D" in before and before <= {"D", "F", "E"} else "FEAD"
            while position < end and (ends := [b for _, b, kind in opening_at.get(position, ()) if kind in passed]):
                position = min(ends[0], end)
            onsets.append(position)
        return onsets

    @property
    def repair_spans(self) -> list[tuple[Span, Span, Span]]:
        """For each repair, its reparandum, interregnum and repair."""
        return [((a, b), (b, onset), (onset, c)) for (a, b, c), onset in zip(self.repairs, self.onsets, strict=True)]

    @property
    def roles(self) -> list[str]:
        """For each word, the part of a repair that it is in, or nothing. An edited word is always a reparandum."""
        roles = [""] * len(self.words)
        for spans in self.repair_spans:
            for role, (start, end) in zip(("reparandum", "interregnum", "repair"), spans, strict=True):
                roles[start:end] = [old if old == "reparandum" else role for old in roles[start:end]]
        return roles

    def spans(self, repair: Repair) -> tuple[Span, Span, Span]:
        """Reparandum, interregnum and repair."""
        return self.repair_spans[self.repairs.index(repair)]

    def annotated(
        self,
        repairs: Iterable[Repair] = (),
        fillers: Iterable[Filler] = (),
        *,
        ending: Ending | None = None,
        probability: Iterable[float] | None = None,
    ) -> Unit:
        """The same words with these labels in place of the old ones."""
        labels = outermost_first(repairs), in_opening_order(fillers), ending or self.ending
        scores = None if probability is None else tuple(probability)
        return Unit(self.words, self.places, self.speaker, *labels, scores, (), self.unspaced, self.origin)

    def part(self, start: int, stop: int) -> Unit:
        """The words from `start` up to `stop`, with what falls to them of the labels."""
        return self.keeping(range(start, min(stop, len(self.words))))

    def keeping(self, indexes: Sequence[int]) -> Unit:
        """Only these words (ascending indexes), with the labels shrunk to fit and emptied ones dropped."""
        if len(indexes) == len(self.words):
            return self
        repairs: Iterable[Repair] = ()
        fillers: Iterable[Filler] = ()
        if self.repairs or self.fillers:
            kept = set(indexes)
            moved = list(accumulate((index in kept for index in range(len(self.words))), initial=0))
            repairs = {Repair(moved[a], moved[b], moved[c]) for a, b, c in self.repairs if moved[a] < moved[b]}
            fillers = {Filler(moved[a], moved[b], kind) for a, b, kind in self.fillers if moved[a] < moved[b]}
        places = tuple([self.places[index] for index in indexes])
        return Unit(
            tuple([self.words[index] for index in indexes]),
            places,
            self.speaker,
            outermost_first(repairs),
            in_opening_order(fillers),
            self.ending,
            None if self.probability is None else tuple(self.probability[index] for index in indexes),
            self.problems,
            self.unspaced and self.unspaced.intersection(places),
            self.origin,
        )

    def without_repairs_across(self, places: set[int]) -> Unit:
        """Without those that go on past one of these places before the repair proper begins."""
        kept = tuple(
            repair
            for repair, onset in zip(self.repairs, self.onsets, strict=True)
            if places.isdisjoint(self.places[repair.start : onset])
        )
        if kept == self.repairs:
            return self
        unit = replace(self, repairs=kept)
        flags = zip(self.probability or (), self.edited, unit.edited, strict=False)
        return replace(unit, probability=tuple(value if old == new else 0.0 for value, old, new in flags) or None)

    def flaw(self) -> str | None:
        """Why these labels cannot be written as well-formed markup, or None if they can."""
        if not self.words or any(word.split() != [word] for word in self.words):
            return "a unit needs at least one word, and a word cannot be empty or hold a space"
        if len(self.places) != len(self.words):
            return "every word needs a place"
        for start, interruption, end in self.repairs:
            if not 0 <= start <= interruption <= end <= len(self.words):
                return "a repair's edges must be in order and inside the unit"
            if start == interruption:
                return "a reparandum needs at least one word"
        for start, end, kind in self.fillers:
            if kind not in FILLER_NAMES or not 0 <= start < end <= len(self.words):
                return "a filler needs a kind (F, E, D, C or A) and at least one word inside the unit"
        sides = [side for a, b, c in outermost_first(self.repairs) for side in ((a, c), (a, b), (b, c))]
        if len(set(self.repairs)) < len(self.repairs) or not _nested(sides):
            return "repairs cannot cross: one must lie wholly inside the other's reparandum or repair"
        if len({(start, end) for start, _, end in self.repairs if _ < end}) < sum(b < c for _, b, c in self.repairs):
            return "two repairs cannot have the same brackets"
        if len(set(self.fillers)) < len(self.fillers):
            return "the same filler cannot be marked twice"
        if not _nested([(start, end) for start, end, _ in self.fillers]):
            return "fillers cannot cross each other"
        spans = [*((a, c) for a, _, c in self.repairs), *((a, b) for a, b, _ in self.fillers)]
        edges = sorted(edge for start, end in spans for edge in ((start, 1), (end, -1)))
        if max(accumulate(step for _, step in edges), default=0) > MAX_DEPTH:
            return f"markup is nested past the limit of {MAX_DEPTH} levels"
        return None


def _repair_type(reparandum: list[str], repair: list[str]) -> RepairType:
    if not repair:
        return "restart"
    return (
        "repetition" if len(reparandum) == len(repair) and all(map(is_same_word, reparandum, repair)) else "correction"
    )


def _nested(spans: list[Span]) -> bool:
    open_ends: list[int] = []
    for start, end in sorted((span for span in spans if span[0] < span[1]), key=lambda span: (span[0], -span[1])):
        while open_ends and open_ends[-1] <= start:
            open_ends.pop()
        if open_ends and end > open_ends[-1]:
            return False
        open_ends.append(end)
    return True


def join_units(units: Sequence[Unit]) -> Unit:
    """One speaker's consecutive units as one, with all their labels."""
    if len(units) == 1:
        return units[0]
    shifted = list(zip(accumulate((len(unit.words) for unit in units), initial=0), units, strict=False))
    scored = all(unit.probability is not None for unit in units)
    return Unit(
        tuple(word for unit in units for word in unit.words),
        tuple(place for unit in units for place in unit.places),
        units[0].speaker,
        tuple(Repair(a + by, b + by, c + by) for by, unit in shifted for a, b, c in unit.repairs),
        tuple(Filler(a + by, b + by, kind) for by, unit in shifted for a, b, kind in unit.fillers),
        units[-1].ending,
        tuple(value for unit in units for value in unit.probability or ()) if scored else None,
        tuple(problem for unit in units for problem in unit.problems),
        frozenset().union(*(unit.unspaced for unit in units)),
        min((unit.origin for unit in units), key=("unlabelled", "suggested", "imported", "confirmed").index),
    )
