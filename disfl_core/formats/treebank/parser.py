"""From the turns of a marked-up text to units, remembering where each word and mark stands."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, cast

from disfl_core.errors import DisflError, Problem
from disfl_core.formats.treebank.lexer import PUNCTUATION, TOKEN, unescape, without_joiner
from disfl_core.transcript import (
    MAX_DEPTH,
    Ending,
    Filler,
    FillerKind,
    Repair,
    Span,
    Turn,
    Unit,
    in_opening_order,
    outermost_first,
)
from disfl_core.transcript.words import divided

ENDING_MARKS: dict[Ending, str] = {"complete": "/", "abandoned": "-/", "open": ""}
_ENDINGS = {mark: ending for ending, mark in ENDING_MARKS.items()}
_ASIDE_LOOKAHEAD = 40


class Stretch(NamedTuple):
    """Text by one speaker, as offsets into the file."""

    speaker: str
    start: int
    end: int
    continues_turn: bool = False


class Mark(NamedTuple):
    symbol: str
    start: int
    end: int
    gap: int
    """How many words its speaker has said before it."""


@dataclass
class Track:
    """All that one speaker says. Units, repairs and braces run on across the other speakers' turns."""

    words: list[str] = field(default_factory=list)
    places: list[int] = field(default_factory=list)
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    marks: list[Mark] = field(default_factory=list)
    detached: dict[int, Span] = field(default_factory=dict)
    """Punctuation that belongs to a word but stands apart from it, as in ``fine <laughter>.``"""
    inert: set[int] = field(default_factory=set)
    """Offsets of the slashes inside asides."""
    units: list[tuple[Unit, list[Mark]]] = field(default_factory=list)


class Markup:
    """A parsed file. Its words are the runs of text between spaces, unless it `divides` them."""

    def __init__(
        self, text: str, stretches: Iterable[Stretch], file: str, first_line: int = 1, divides: bool = False
    ) -> None:
        self.divides = divides
        self.unspaced: set[int] = set()
        self.text, self.file, self.first_line = text, file, first_line
        self.tracks: dict[str, Track] = defaultdict(Track)
        self.problems: list[Problem] = []
        self._turns: list[tuple[str, int, int]] = []
        self._place = 0
        for stretch in stretches:
            self._lex(stretch)
        for speaker, track in self.tracks.items():
            self._parse(speaker, track)
        self.problems.sort(key=lambda problem: problem.line)

    @property
    def turns(self) -> tuple[Turn, ...]:
        return tuple(self._turn(speaker, self.tracks[speaker], a, b) for speaker, a, b in self._turns)

    def _turn(self, speaker: str, track: Track, first: int, stop: int) -> Turn:
        inner = range(first, stop - 1) if self.unspaced else ()
        unspaced = frozenset(at - first for at in inner if track.places[at] in self.unspaced)
        line = self._line_at(track.starts[first]) if first < stop else 0
        return Turn(speaker, tuple(track.words[first:stop]), unspaced=unspaced, line=line)

    @property
    def units(self) -> tuple[Unit, ...]:
        units = (unit for track in self.tracks.values() for unit, _ in track.units)
        return tuple(sorted(units, key=lambda unit: unit.places[0]))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [match.end() for match in re.finditer(r"\r\n?|\n", self.text)]

    def _line_at(self, offset: int) -> int:
        return self.first_line + bisect_right(self._line_starts, offset)

    def warn(self, offset: int, message: str) -> Problem:
        problem = Problem(self.file, self._line_at(offset), message)
        self.problems.append(problem)
        return problem

    def _lex(self, stretch: Stretch) -> None:
        speaker = stretch.speaker
        track = self.tracks[speaker]
        # A label in mid-line may have begun another speaker's turn meanwhile.
        continues = stretch.continues_turn and self._turns[-1][0] == speaker
        turn_start = self._turns.pop()[1] if continues else len(track.words)
        position = stretch.start
        while match := TOKEN.match(self.text, position, stretch.end):
            kind = cast(str, match.lastgroup)
            start, position = match.span(kind)
            token = match[kind]
            if kind == "word":
                if token.isalpha() or token.strip(PUNCTUATION):
                    self._add_words(track, token, start)
                elif len(track.words) > turn_start and track.words[-1][-1].isalnum() and token[0] != "-":
                    track.words[-1] += token
                    track.detached[len(track.words) - 1] = start, position
            elif kind == "label":
                self.warn(start, f"the label {token} stands in mid-line; read as a new turn")
                self._turns.append((speaker, turn_start, len(track.words)))
                speaker, track = token[0], self.tracks[token[0]]
                turn_start = len(track.words)
            elif kind != "ignored":
                track.marks.append(Mark(token.replace(" ", "").upper(), start, position, len(track.words)))
        self._turns.append((speaker, turn_start, len(track.words)))

    def _add_words(self, track: Track, token: str, start: int) -> None:
        text, end = without_joiner(token) if token[-1] == "\\" else token, start + len(token)
        for word in divided(text) if self.divides else (text,):
            track.words.append(unescape(word))
            track.places.append(self._place)
            track.starts.append(start)
            track.ends.append(start := start + len(word))
            if start < end:
                self.unspaced.add(self._place)
            self._place += 1
        track.ends[-1] = end

    def _parse(self, speaker: str, track: Track) -> None:
        builder = _UnitBuilder(self, 0)
        for index, mark in enumerate(track.marks):
            if mark.symbol not in _ENDINGS:
                builder.add(mark)
            elif builder.aside_goes_on(track.marks, index):
                builder.marks.append(mark)
                track.inert.add(mark.start)
            else:
                builder.marks.append(mark)
                builder.finish(speaker, track, mark.gap, _ENDINGS[mark.symbol])
                builder = _UnitBuilder(self, mark.gap)
        builder.finish(speaker, track, len(track.words), "open")


class _UnitBuilder:
    """Brackets and braces have separate stacks, because real files sometimes cross them."""

    def __init__(self, markup: Markup, first: int) -> None:
        self.markup, self.first = markup, first
        self.marks: list[Mark] = []
        self.brackets: list[tuple[Mark, list[int]]] = []
        self.braces: list[Mark] = []
        self.repairs: list[Repair] = []
        self.fillers: list[Filler] = []
        self.faults: list[Problem] = []

    def fault(self, mark: Mark, message: str) -> None:
        self.faults.append(self.markup.warn(mark.start, message))

    def add(self, mark: Mark) -> None:
        self.marks.append(mark)
        symbol = mark.symbol
        if symbol == "[":
            self.brackets.append((mark, []))
        elif symbol[0] == "{":
            self.braces.append(mark)
        elif symbol == "}" and self.braces:
            self._close_brace(mark.gap)
        elif symbol == "}":
            self.markup.warn(mark.start, "} has no opening brace")
        elif not self.brackets:
            self.fault(mark, "+ stands outside brackets" if symbol == "+" else "] has no opening bracket")
        elif symbol == "+":
            self.brackets[-1][1].append(mark.gap)
        else:
            self._close_bracket(mark.gap)
        if len(self.brackets) + len(self.braces) > MAX_DEPTH or (self.brackets and self.brackets[-1][1][MAX_DEPTH:]):
            raise DisflError(
                str(self.markup.warn(mark.start, f"markup is nested past the limit of {MAX_DEPTH} levels"))
            )

    def aside_goes_on(self, marks: list[Mark], index: int) -> bool:
        """An aside may hold a ``/``, but one that is never closed must not swallow the units after it."""
        depth = next((len(self.braces) - at for at, brace in enumerate(self.braces) if brace.symbol == "{A"), 0)
        if depth:
            for later in marks[index : index + _ASIDE_LOOKAHEAD]:
                depth += (later.symbol[0] == "{") - (later.symbol == "}")
                if not depth:
                    return True
        return False

    def _close_brace(self, gap: int) -> None:
        opener = self.braces.pop()
        if opener.symbol == "{":
            self.fault(opener, "{ needs one of the letters F, E, D, C or A")
        elif opener.gap < gap:
            self.fillers.append(Filler(opener.gap - self.first, gap - self.first, cast(FillerKind, opener.symbol[1])))

    def _close_bracket(self, gap: int) -> None:
        opener, pluses = self.brackets.pop()
        points = sorted({plus for plus in pluses if plus > opener.gap})
        if not pluses:
            self.fault(opener, "[ has no +")
        elif len(pluses) > 1:
            self.markup.warn(opener.start, "several + in one bracket; read as a chain of repairs")
        elif not points:
            self.markup.warn(opener.start, "no words before +")
        for point, end in zip(points, [*points[1:], gap], strict=False):
            self.repairs.append(Repair(opener.gap - self.first, point - self.first, end - self.first))

    def finish(self, speaker: str, track: Track, gap: int, ending: Ending) -> None:
        while self.brackets:
            if self.brackets[-1][1]:
                self.fault(self.brackets[-1][0], "[ is not closed at the end of its unit")
            self._close_bracket(gap)
        while self.braces:
            self.fault(self.braces[-1], f"{self.braces[-1].symbol} is not closed at the end of its unit")
            self._close_brace(gap)
        if gap > self.first:
            unit = Unit(
                tuple(track.words[self.first : gap]),
                tuple(track.places[self.first : gap]),
                speaker,
                outermost_first(set(self.repairs)) if self.repairs else (),
                in_opening_order(set(self.fillers)) if self.fillers else (),
                ending,
                problems=tuple(self.faults),
                unspaced=frozenset(self.markup.unspaced.intersection(track.places[self.first : gap])),
            )
            track.units.append((unit, self.marks))
