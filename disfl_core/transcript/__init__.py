"""The central types. Gold, predicted and corrected annotations are all a `Transcript`."""
# ruff: noqa: F401

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import accumulate
from typing import NamedTuple, TypeVar

from disfl_core.errors import Problem
from disfl_core.transcript.unit import (
    FILLER_NAMES,
    MAX_DEPTH,
    REPAIR_TYPES,
    Ending,
    Filler,
    FillerKind,
    Origin,
    Repair,
    RepairType,
    Span,
    Unit,
    in_opening_order,
    join_units,
    outermost_first,
)
from disfl_core.transcript.words import divided_text, joined

Times = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Turn:
    """One speaker's stretch of talk, with its words as they were read. Times are in seconds."""

    speaker: str
    words: tuple[str, ...]
    start: float | None = None
    end: float | None = None
    times: tuple[Times | None, ...] = ()
    """Each word's start and end, where the file has any. Words that it timed as one share those times."""
    unspaced: frozenset[int] = frozenset()
    """The indexes of the words that no space follows."""
    line: int = field(default=0, compare=False)
    """The line, row or paragraph of the source where it begins, from 1; 0 in a format that has none."""
    gaps: frozenset[int] = frozenset()
    """The indexes of the words after which something was said that nobody could make out."""

    @property
    def text(self) -> str:
        """The words as they were typed."""
        return joined(self.words, [at not in self.unspaced for at in range(len(self.words))])

    def divided(self) -> Turn:
        """From a turn whose words are still the runs of text between spaces."""
        tokens = divided_text(self.words)
        if tokens is None:
            return self
        words = tuple(word for token in tokens for word in token)
        lasts = {end - 1 for end in accumulate(map(len, tokens))}
        times = tuple(times for times, token in zip(self.times, tokens, strict=False) for _ in token)
        return replace(self, words=words, times=times, unspaced=frozenset(range(len(words))) - lasts)


class Participant(NamedTuple):
    """What a file says of a speaker."""

    details: dict[str, str]
    """Such as name, role, age and sex."""
    identity: str = ""
    """The same in every document that this person speaks in; empty unless the file says who they are."""


class CorpusPart(NamedTuple):
    """Where a document belongs in a corpus that has standard splits."""

    name: str
    number: int
    split: str | None
    is_annotated: bool = True


@dataclass(frozen=True, slots=True)
class Source:
    """The bytes that a transcript was read from, so that a writer can keep all that we do not interpret."""

    format: str
    data: bytes = field(repr=False)
    encoding: str = "utf-8"
    options: Mapping[str, str] = field(default_factory=dict, hash=False)
    is_stale: bool = False
    """Whether an earlier version read it, which may have found other words and speakers in the same bytes."""

    @property
    def text(self) -> str:
        """With its byte-order mark, if it has one, so that encoding it gives `data` again."""
        return self.data.decode(self.encoding)


@dataclass(frozen=True, slots=True)
class Transcript:
    """Turns of words as typed, divided into units. Units are in the order of their first word."""

    name: str
    turns: tuple[Turn, ...] = field(repr=False)
    units: tuple[Unit, ...]
    segmented: bool = True
    """False while nobody has found the units: each is then a whole passage, for a model to divide."""
    labelled: bool = True
    """False for text that has no labels, which is not the same as text labelled fluent."""
    source: Source | None = field(default=None, repr=False)
    problems: tuple[Problem, ...] = ()
    participants: Mapping[str, Participant] = field(default_factory=dict, hash=False, repr=False)
    corpus: CorpusPart | None = None
    language: str | None = None
    """The file's own word on its main language, in lower case: ``en``, ``eng``, ``en-us`` or ``english``."""
    media: str | None = None
    """The recording that the file names, as it names it. CHAT gives no suffix."""
    fluent: Mapping[int, str] | None = field(default=None, hash=False, repr=False)
    """Only for pairs of texts. By its first place, the fluent version of each unit that labels cannot describe."""

    @classmethod
    def of_turns(cls, name: str, turns: Iterable[Turn], source: Source | None = None) -> Transcript:
        """Unlabelled text, with each turn as one passage."""
        turns = tuple(turns)
        starts = accumulate((len(turn.words) for turn in turns), initial=0)
        units = tuple(
            Unit(turn.words, tuple(range(at, at + len(turn.words))), turn.speaker, unspaced=_moved(turn.unspaced, at))
            for at, turn in zip(starts, turns, strict=False)
            if turn.words
        )
        return cls(name, turns, units, segmented=False, labelled=False, source=source)

    @classmethod
    def of_units(cls, name: str, units: Iterable[Unit], source: Source | None = None) -> Transcript:
        """Labelled units, each as a turn of its own. Their places are numbered anew."""
        placed, turns, start = [], [], 0
        for unit in units:
            unspaced = unit.unspaced and frozenset(at for at, space in enumerate(unit.spaces[:-1]) if not space)
            places = tuple(range(start, start + len(unit.words)))
            placed.append(replace(unit, places=places, unspaced=_moved(unspaced, start)))
            turns.append(Turn(unit.speaker, unit.words, unspaced=unspaced))
            start += len(unit.words)
        return cls(name, tuple(turns), tuple(placed), source=source)

    @property
    def split(self) -> str | None:
        """The standard split that it is in, if any."""
        return self.corpus.split if self.corpus else None

    def person(self, speaker: str) -> str:
        """Who a speaker is across documents. ``PAR`` in two files is two people, unless the files say otherwise."""
        known = self.participants.get(speaker)
        return known.identity if known and known.identity else f"{self.name} {speaker}"

    def fluent_version(self, unit: Unit) -> str | None:
        """The text that stands in for this unit's labels, unless it has any."""
        return self.fluent.get(unit.places[0]) if self.fluent and unit.origin != "confirmed" else None

    def word_times(self) -> list[Times | None]:
        """By place, each word's start and end where the file has them."""
        return [times for turn in self.turns for times in turn.times or [None] * len(turn.words)]

    def respaced(self) -> Transcript:
        """With the spacing of its turns, which units that were made by hand or in a browser do not know."""
        starts = accumulate((len(turn.words) for turn in self.turns), initial=0)
        unspaced = {at + index for at, turn in zip(starts, self.turns, strict=False) for index in turn.unspaced}
        if not unspaced:
            return self
        found = ((unit, frozenset(unspaced.intersection(unit.places))) for unit in self.units)
        units = (unit if own == unit.unspaced else replace(unit, unspaced=own) for unit, own in found)
        return replace(self, units=tuple(units))

    def unit_times(self) -> list[tuple[float | None, float | None]]:
        """Each unit's start and end: those of its words where they have any, and else of its first and last turn."""
        by_place, found = self.word_times(), []
        for unit, turns in zip(self.units, self.turn_indexes(), strict=True):
            first, last = by_place[unit.places[0]], by_place[unit.places[-1]]
            found.append(
                (first[0] if first else self.turns[turns[0]].start, last[1] if last else self.turns[turns[-1]].end)
            )
        return found

    def gaps(self) -> set[int]:
        """The places of the words after which something was said that nobody could make out."""
        starts = accumulate((len(turn.words) for turn in self.turns), initial=0)
        return {at + index for at, turn in zip(starts, self.turns, strict=False) for index in turn.gaps}

    def as_suggested(self) -> Transcript:
        """A model's labels. It did not hear what was said in a gap, so it cannot know of a repair across one."""
        gaps = self.gaps()
        units = (unit.without_repairs_across(gaps) for unit in self.units) if gaps else self.units
        return replace(self, units=tuple(units)).with_origin("suggested")

    def with_origin(self, origin: Origin) -> Transcript:
        """The same labels, all said to be of this origin."""
        units = (unit if unit.origin == origin else replace(unit, origin=origin) for unit in self.units)
        return replace(self, units=tuple(units))

    @property
    def word_count(self) -> int:
        return sum(len(unit.words) for unit in self.units)

    def with_units(self, units: Iterable[Unit]) -> Transcript:
        """The same turns under another annotation."""
        ordered = tuple(sorted(units, key=lambda unit: unit.places[0]))
        return replace(self, units=ordered, segmented=True, labelled=True)

    def turn_indexes(self) -> list[list[int]]:
        """For each word of each unit, the index of its turn."""
        ends = list(accumulate(len(turn.words) for turn in self.turns))
        turn_of = partial(bisect_right, ends)
        return [list(map(turn_of, unit.places)) for unit in self.units]

    def _repr_html_(self) -> str:
        from disfl_core.transcript.drawing import transcript_html

        return transcript_html(self)


def _moved(indexes: frozenset[int], by: int) -> frozenset[int]:
    return indexes and frozenset(index + by for index in indexes)


_Worded = TypeVar("_Worded", Unit, Transcript)


def in_groups(items: Iterable[_Worded], words: int, fewest: int = 1) -> Iterator[list[_Worded]]:
    """In order. Each group but the last has at least this many words, and the `fewest` items."""
    group: list[_Worded] = []
    count = 0
    for item in items:
        group.append(item)
        count += item.word_count
        if count >= words and len(group) >= fewest:
            yield group
            group, count = [], 0
    yield from [group] if group else []
