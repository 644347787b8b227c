"""Every word of the gold, scored or not, in each order and grouping that a system may have been given."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from disfl_core.evaluation.protocols import PROTOCOLS, Protocol
from disfl_core.transcript import Unit
from disfl_core.transcript.alignment import NONE, align, spelling, words_of
from disfl_core.transcript.words import SURE_PAUSES, UH_AND_UM, is_partial

if TYPE_CHECKING:
    from disfl_core.evaluation.gold import Document

FLUENT, EDITED, PARTIAL, PAUSE, EDITING_TERM, MARKER, UNCLASSED, IGNORED, ABSENT = range(9)
"""What a word is to the scores of text. A text may hold an IGNORED word or not, and is not meant to hold an ABSENT."""
DISFLUENT_CLASSES = {
    "edited word": EDITED,
    "partial word": PARTIAL,
    "filled pause": PAUSE,
    "editing term": EDITING_TERM,
    "discourse marker": MARKER,
    "unclassed": UNCLASSED,
}
_OF_FILLER: dict[str | None, int] = {"F": PAUSE, "E": EDITING_TERM, "D": MARKER}


class _Word(NamedTuple):
    text: str
    place: int
    kind: int
    number: int
    is_spoken: bool = True


class Grouping(NamedTuple):
    """One way to put the gold on lines."""

    name: str
    order: np.ndarray
    """Indexes of the reference's words."""
    group: np.ndarray
    """For each of those, the line that it would stand on."""
    size: int

    def only(self, wanted: np.ndarray) -> Grouping:
        """With the words that this flag for each word of the reference keeps."""
        return self._replace(order=self.order[wanted[self.order]], group=self.group[wanted[self.order]])


class Reference:
    """The documents' words, unit after unit. Each array has an entry for each word.

    `number` is that of the scored word, or NONE. `near` is the number of the closest scored word of the same unit.
    A word that only a pair's fluent version has is not `spoken`.
    """

    def __init__(self, documents: Sequence[Document], protocol: Protocol) -> None:
        self.documents, self.protocol = documents, protocol
        self.words: list[str] = []
        self._first_places = []
        tables = []
        first_word = self._places = self._units = 0
        for document in documents:
            rows = []
            for words in _units(document, protocol):
                near = next((word.number for word in words if word.number != NONE), NONE)
                for text, place, kind, number, is_spoken in words:
                    near = max(near, number)
                    self.words.append(text)
                    rows.append((number, near, self._places + place, self._units, kind, is_spoken, is_partial(text)))
                self._units += 1
            tables.append(np.array(rows, dtype=np.int32).reshape(-1, 7))
            tables[-1][:, :2][tables[-1][:, :2] != NONE] += first_word
            self._first_places.append(self._places)
            first_word += document.size
            self._places += sum(len(turn.words) for turn in document.transcript.turns)
        self.keys = np.array(list(map(spelling, self.words)), dtype=object)
        self.number, self.near, self._place, self.unit, self.kind, spoken, partial = np.concatenate(tables).T
        self.spoken, self.partial = spoken.astype(bool), partial.astype(bool)
        self.scored = np.flatnonzero(self.number != NONE)
        """For each scored word, its index here."""
        self.is_pause = np.fromiter((key in UH_AND_UM for key in self.keys), bool, len(self.keys))
        self._views: dict[str, Grouping] = {}

    def orders(self) -> Iterator[Grouping]:
        """The groupings that differ most in the order of the words: by unit as given, as in the file, and as said."""
        yield self.view(self.protocol)
        yield self._grouped("gold unit", self.unit, self._units)
        lengths = [len(turn.words) for document in self.documents for turn in document.transcript.turns if turn.words]
        yield self._grouped("turn", np.repeat(np.arange(len(lengths)), lengths)[self._place], len(lengths), self._place)

    def groupings(self) -> Iterator[Grouping]:
        """All of them, the likeliest first."""
        yield from self.orders()
        scored = np.unique(self.unit[self.scored])
        yield self._grouped(
            "scored unit", np.where(self.near == NONE, NONE, np.searchsorted(scored, self.unit)), len(scored)
        )
        documents = np.searchsorted(self._first_places, self._place, side="right") - 1
        yield self._grouped("document", documents, len(self.documents), self._place)
        yield from (self.view(PROTOCOLS[name]) for name in ("raw", "words", "wang-2016") if name != self.protocol.name)

    def view(self, protocol: Protocol) -> Grouping:
        """A line for each unit or passage that this protocol gives a system."""
        if protocol.name not in self._views:
            group_at, size = np.full(self._places, NONE), 0
            for document, first_place in zip(self.documents, self._first_places, strict=True):
                known = protocol is self.protocol and not protocol.grouping
                given = document.transcript.with_units(document.units) if known else protocol.view(document.transcript)
                places = np.fromiter(chain.from_iterable(unit.places for unit in given.units), int)
                lengths = [len(unit.words) for unit in given.units]
                group_at[first_place + places] = np.repeat(size + np.arange(len(lengths)), lengths)
                size += len(lengths)
            name = f"unit of the {protocol.name} protocol"
            self._views[protocol.name] = self._grouped(name, group_at[self._place], size)
        return self._views[protocol.name]

    @staticmethod
    def _grouped(name: str, group: np.ndarray, size: int, order_by: np.ndarray | None = None) -> Grouping:
        order = np.argsort(group if order_by is None else order_by, kind="stable")
        order = order[group[order] != NONE]
        return Grouping(name, order, group[order], size)


def _units(document: Document, protocol: Protocol) -> Iterator[list[_Word]]:
    transcript = document.transcript
    # Some corpora mark repairs alone, and "uh" is not meant there either.
    marks_fillers = transcript.fluent is not None or any(unit.fillers for unit in transcript.units)
    for unit, numbers in zip(transcript.units, document.numbers_of(transcript.units), strict=True):
        is_scored = any(number is not None for number in numbers)
        words = []
        for text, place, number, kind in zip(unit.words, unit.places, numbers, _kinds(unit), strict=True):
            if number is None and not spelling(text):
                continue
            if number is None and is_partial(text):
                kind = ABSENT if not protocol.as_typed else PARTIAL if is_scored else IGNORED
            elif number is None:
                kind = IGNORED
            elif kind == FLUENT and not marks_fillers and spelling(text) in UH_AND_UM:
                kind = PAUSE
            words.append(_Word(text, place, kind, NONE if number is None else number))
        fluent = transcript.fluent_version(unit) if is_scored else None
        yield words if fluent is None else list(_merged(words, fluent))


def _kinds(unit: Unit) -> list[int]:
    if not unit.repairs and not unit.fillers:
        return [FLUENT] * len(unit.words)
    pairs = zip(unit.edited, unit.filler_kinds, strict=True)
    return [EDITED if edited else _OF_FILLER.get(kind, FLUENT) for edited, kind in pairs]


def _merged(said: list[_Word], fluent: str) -> Iterator[_Word]:
    """For a pair without labels: the words of its fluent version, among the disfluent words that it deletes."""
    meant = [word for word in words_of(fluent) if spelling(word) and not is_partial(word)]
    whole = [at for at, word in enumerate(said) if word.kind == FLUENT]
    keys = [spelling(said[at].text) for at in whole]
    pairing = align(keys, list(map(spelling, meant)), disfluent=[key in SURE_PAUSES for key in keys])
    fates = dict(zip(whole, zip(pairing.first.tolist(), pairing.last.tolist(), strict=True), strict=True))
    done = 0
    for at, word in enumerate(said):
        first, last = fates.get(at, (None, NONE))
        if first is None:
            yield word
        elif first == NONE:
            yield word._replace(kind=PAUSE if spelling(word.text) in SURE_PAUSES else UNCLASSED)
        else:
            is_copy = first == last >= done and spelling(meant[first]) == spelling(word.text)
            yield from (_Word(new, word.place, FLUENT, NONE, False) for new in meant[done : last + (not is_copy)])
            yield word if is_copy else word._replace(kind=ABSENT)
            done = last + 1
    place = next(word.place for word in reversed(said) if word.number != NONE)
    yield from (_Word(new, place, FLUENT, NONE, False) for new in meant[done:])
