"""The gold as a stream of words, in each order and grouping that a system may have been given."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from disfl_core.errors import DisflError
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.labels import NONE
from disfl_core.evaluation.protocols import PROTOCOLS, Protocol
from disfl_core.evaluation.system import Alignment, Difference
from disfl_core.transcript.alignment import Pairing, spelling
from disfl_core.transcript.words import UH_AND_UM, is_partial

_QUOTED_WORDS = 8


class Stream(NamedTuple):
    """A system's words, and the spellings of those that are neither partial nor bare punctuation."""

    words: list[str]
    lines: np.ndarray
    """For each word, the number of its unit or line, from 1."""
    keys: list[str]
    word_of: np.ndarray

    @classmethod
    def of(cls, lines: Iterable[tuple[int, Iterable[str]]]) -> "Stream":
        numbered = [(number, word) for number, words in lines for word in words]
        compared = [at for at, (_, word) in enumerate(numbered) if spelling(word) and not is_partial(word)]
        keys, word_of = [spelling(numbered[at][1]) for at in compared], np.array(compared, dtype=int)
        return cls([word for _, word in numbered], np.array([number for number, _ in numbered], int), keys, word_of)


class Grouping(NamedTuple):
    name: str
    order: np.ndarray
    """Indexes of the reference's words."""
    group: np.ndarray
    """For each of those, the line that it would stand on."""
    size: int


class Reference:
    def __init__(self, gold: Gold) -> None:
        self.gold = gold
        keys: list[str] = []
        tables = []
        first_word = first_place = first_unit = 0
        self._first_places = []
        for document in gold.documents:
            units = document.transcript.units
            rows = []
            for serial, (unit, numbers) in enumerate(zip(units, document.numbers_of(units), strict=True), first_unit):
                for word, place, number in zip(unit.words, unit.places, numbers, strict=True):
                    if spelling(word):
                        keys.append(spelling(word))
                        number = NONE if number is None else first_word + number
                        rows.append((number, first_place + place, serial, is_partial(word)))
            tables.append(np.array(rows, dtype=np.int32).reshape(-1, 4))
            self._first_places.append(first_place)
            first_word += document.size
            first_place += sum(len(turn.words) for turn in document.transcript.turns)
            first_unit += len(units)
        self.keys = np.array(keys, dtype=object)
        self.number, self.place, self._unit, partial = np.concatenate(tables).T
        self.partial = partial.astype(bool)
        self.words = [word for unit in gold.units for word in unit.words]
        self.is_pause = np.array([word in UH_AND_UM for word in self.words])
        self._places, self._units = first_place, first_unit
        self._views: dict[str, Grouping] = {}

    def groupings(self) -> Iterator[Grouping]:
        """The likeliest first."""
        yield self._view(self.gold.protocol)
        yield self._grouped("scored unit", np.append(self.gold.unit_of, NONE)[self.number], len(self.gold.units))
        yield self._grouped("gold unit", self._unit, self._units)
        lengths = [len(turn.words) for document in self.gold.documents for turn in document.transcript.turns]
        spoken = [length for length in lengths if length]
        yield self._grouped("turn", np.repeat(np.arange(len(spoken)), spoken)[self.place], len(spoken), self.place)
        for name in ("raw", "words", "wang-2016"):
            if name != self.gold.protocol.name:
                yield self._view(PROTOCOLS[name])

    def _view(self, protocol: Protocol) -> Grouping:
        if protocol.name not in self._views:
            self._views[protocol.name] = self._viewed(protocol)
        return self._views[protocol.name]

    def _viewed(self, protocol: Protocol) -> Grouping:
        group_at = np.full(self._places, NONE)
        size = 0
        for document, first_place in zip(self.gold.documents, self._first_places, strict=True):
            known = protocol is self.gold.protocol and not protocol.grouping
            units = (
                document.transcript.with_units(document.units) if known else protocol.view(document.transcript)
            ).units
            places = np.array([place for unit in units for place in unit.places], dtype=int)
            group_at[first_place + places] = np.repeat(size + np.arange(len(units)), [len(u.words) for u in units])
            size += len(units)
        return self._grouped(f"unit of the {protocol.name} protocol", group_at[self.place], size)

    @staticmethod
    def _grouped(name: str, group: np.ndarray, size: int, order_by: np.ndarray | None = None) -> Grouping:
        order = np.argsort(group if order_by is None else order_by, kind="stable")
        order = order[group[order] != NONE]
        return Grouping(name, order, group[order], size)


class Match:
    """Which of a stream's words stands for each scored word."""

    def __init__(self, reference: Reference, order: np.ndarray, stream: Stream, pairing: Pairing) -> None:
        """`pairing` is of the reference's words in this `order`."""
        self.reference, self.stream = reference, stream
        size = len(reference.words)
        paired = (reference.number[order] != NONE) & (pairing.first != NONE)
        words, theirs = reference.number[order][paired], stream.word_of[pairing.last[paired]]
        self.word, self._last, self.changed = np.full(size, NONE), np.full(size, NONE), np.zeros(size, dtype=bool)
        self.word[words], self._last[words] = stream.word_of[pairing.first[paired]], theirs
        self.changed[words] = pairing.changed[paired]
        self.missing = self.word == NONE
        shared = np.bincount(self.word[~self.missing], minlength=len(stream.words) + 1)[self.word] > 1
        self.retokenised = ((self._last != self.word) | shared) & ~self.changed & ~self.missing
        self.invented = stream.word_of[pairing.inserted[:, 0]]
        """Indexes of the system's words."""
        word_before = np.zeros(len(stream.words), dtype=int)
        word_before[theirs] = words
        last_paired = np.zeros(len(stream.words), dtype=int)
        last_paired[theirs] = theirs
        self.beside = word_before[np.maximum.accumulate(last_paired)]
        """For each of the system's words, the scored word at or before it."""

    def alignment(self, method: str, deletes: bool = False) -> Alignment:
        """With `deletes`, a word that the system left out is its answer, and not a missing label."""
        gold, theirs = self.reference.words, self.stream.words
        differences = [
            Difference("changed", number, gold[number], " ".join(theirs[self.word[number] : self._last[number] + 1]))
            for number in np.flatnonzero(self.changed).tolist()
        ]
        differences += [Difference("invented", int(self.beside[at]), "", theirs[at]) for at in self.invented.tolist()]
        if not deletes:
            differences += [Difference("missing", at, gold[at], "") for at in np.flatnonzero(self.missing).tolist()]
        retokenised = int(self.retokenised.sum())
        same = int((~self.missing & ~self.changed).sum()) - retokenised
        deleted = int(self.missing.sum()) if deletes else 0
        return Alignment(method, same, retokenised, deleted, sorted(differences, key=lambda one: one.word))

    def lost_units(self, optional: np.ndarray) -> np.ndarray:
        """The first word of each unit of which nothing is left, though it has words that are not `optional`."""
        starts = self.reference.gold.unit_starts[:-1]
        return starts[np.logical_and.reduceat(self.missing, starts) & np.logical_or.reduceat(~optional, starts)]

    def refusal(self, file: str, line_word: str, number: int, cause: str, theirs: int | None = None) -> DisflError:
        """Quote both sides from the scored word `number`, and from the system's word there or the one given."""
        gold, stream = self.reference.gold, self.stream
        if theirs is None:
            earlier = self._last[:number][self._last[:number] != NONE]
            theirs = int(earlier[-1]) + 1 if len(earlier) else 0
        row = gold.unit_of[number]
        in_document = row - gold.document_starts[gold.document_of[row]] + 1
        wanted = " ".join(self.reference.words[number : number + _QUOTED_WORDS])
        where = f'the gold has "{wanted}" ({gold.transcript_of(row).name}, unit {in_document})'
        if not (stream.word_of >= theirs).any():
            last = stream.lines[-1] if len(stream.lines) else 0
            return DisflError(f"{file}: it is truncated: it ends after {line_word} {last}, where {where}")
        found = " ".join(stream.words[theirs : theirs + _QUOTED_WORDS])
        return DisflError(
            f'{file}: {cause}; it diverges at {line_word} {stream.lines[theirs]}, "{found}", where {where}'
        )

    def first_difference(self) -> tuple[int, int | None]:
        """The scored word, and the system's word if that is an invented one."""
        differing = np.flatnonzero(self.changed | (self.missing & ~self.reference.is_pause))
        if len(self.invented) and (not len(differing) or self.beside[self.invented[0]] < differing[0]):
            return self.after(int(self.invented[0])), int(self.invented[0])
        return int(differing[0]), None

    def after(self, theirs: int) -> int:
        """The scored word that was due where the system has this invented one."""
        if not (self.word[~self.missing] < theirs).any():
            return 0
        return min(int(self.beside[theirs]) + 1, len(self.word) - 1)


def first_run(indexes: np.ndarray, length: int) -> int | None:
    """The start of the first run of this many consecutive numbers."""
    starts = indexes[: max(len(indexes) - length + 1, 0)]
    runs = starts[indexes[length - 1 :] - starts == length - 1]
    return int(runs[0]) if len(runs) else None
