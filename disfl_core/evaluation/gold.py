"""Gold transcripts made ready for scoring: what counts under a protocol, and what was left out."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from sys import intern

import numpy as np

from disfl_core.errors import DisflError
from disfl_core.evaluation.alignment.reference import Reference
from disfl_core.evaluation.labels import LAST, NONE, REPAIR_END, Labels
from disfl_core.evaluation.protocols import Protocol
from disfl_core.evaluation.signature import data_hash
from disfl_core.progress import Progress, no_progress, tracked
from disfl_core.transcript import Transcript, Unit
from disfl_core.transcript.gold import usable_as_gold
from disfl_core.transcript.words import counted, is_partial, whole_form


@dataclass(frozen=True, eq=False)
class Document:
    """One gold transcript. Its scored words are numbered from 0, unit after unit."""

    transcript: Transcript
    units: tuple[Unit, ...]
    before_partial: np.ndarray
    labels: Labels

    @classmethod
    def of(cls, transcript: Transcript, protocol: Protocol) -> "Document":
        """Keep the units and words that the protocol scores."""
        units = protocol.scored(transcript).units
        cut_off = {place for unit in transcript.units for place in _cut_off(unit)}
        before_partial = np.array([place in cut_off for unit in units for place in unit.places], dtype=bool)
        return cls(transcript, units, before_partial, Labels.of(_with_numbers(units), before_partial))

    @property
    def size(self) -> int:
        """The number of scored words."""
        return len(self.before_partial)

    @property
    def text_only(self) -> np.ndarray:
        """For each unit, whether it is a pair without labels."""
        if not self.transcript.fluent:
            return np.zeros(len(self.units), dtype=bool)
        units = (unit for unit in self.transcript.units if self.transcript.fluent_version(unit) is not None)
        return np.isin([unit.places[0] for unit in self.units], [place for unit in units for place in unit.places])

    def numbered(self) -> Iterator[tuple[Unit, range]]:
        """Each unit, with the numbers of its words."""
        return _with_numbers(self.units)

    def numbers_of(self, units: Sequence[Unit]) -> Iterator[list[int | None]]:
        """For each word of another annotation of this transcript, its number, or None if it is not scored."""
        free: dict[tuple[int, str], list[int]] = {}
        for unit, numbers in self.numbered():
            for key, number in zip(zip(unit.places, unit.words, strict=True), numbers, strict=True):
                free.setdefault(key, []).append(number)
        # A word that was corrected into several shares its place with them, so the place alone is not enough.
        for unit in units:
            waiting = map(free.get, zip(unit.places, map(whole_form, unit.words), strict=True))
            yield [numbers.pop(0) if numbers else None for numbers in waiting]

    @cached_property
    def key(self) -> str:
        """Covers all that any protocol reads, turns and speakers included."""
        layout = [(unit.speaker, unit.places[0], unit.places[-1], not unit.problems) for unit in self.transcript.units]
        turns = [len(turn.words) for turn in self.transcript.turns]
        return hashlib.sha256(ascii((data_hash([self.transcript]), layout, turns)).encode()).hexdigest()[:24]


def _with_numbers(units: Sequence[Unit]) -> Iterator[tuple[Unit, range]]:
    edges = pairwise(accumulate((len(unit.words) for unit in units), initial=0))
    return ((unit, range(*edge)) for unit, edge in zip(units, edges, strict=True))


def _cut_off(unit: Unit) -> list[int]:
    return [place for place, following in zip(unit.places, unit.words[1:], strict=False) if is_partial(following)]


class Gold:
    """The scored words of all documents, numbered in one run."""

    def __init__(
        self,
        transcripts: Sequence[Transcript],
        protocol: Protocol,
        *,
        split: str | None = None,
        progress: Progress = no_progress,
        earlier: "Gold | None" = None,
        corrected_units: int = 0,
    ) -> None:
        """Documents that are the very same in an `earlier` gold under this protocol are not prepared again.

        `corrected_units` is how many units differ from the files' own, which every result will then say.
        """
        self.protocol, self.split, self.corrected_units = protocol, split, corrected_units
        if not transcripts:
            raise DisflError("there is no gold transcript to score against")
        usable, self.left_out = usable_as_gold(list(map(_with_text_only_pairs, transcripts)), "score against")
        ready = {id(document.transcript): document for document in earlier.documents} if earlier else {}
        self.documents: list[Document] = [
            ready.get(id(transcript)) or Document.of(transcript, protocol)
            for transcript in tracked(usable, "Preparing the gold labels", progress)
        ]
        self.units = [unit for document in self.documents for unit in document.units]
        if not self.units:
            raise DisflError(f"{usable[0].name}: the gold has no well-formed unit with words to score")
        self.labels = Labels.joined([document.labels for document in self.documents])
        self.unit_starts = np.cumsum([0, *(len(unit.words) for unit in self.units)])
        self.document_starts = np.cumsum([0, *(len(document.units) for document in self.documents)])
        self.unit_of = _owners(self.unit_starts)
        self.document_of = _owners(self.document_starts)
        """For each unit, where `unit_of` is for each word."""
        self.weights = np.fromiter((protocol.weight(word) for unit in self.units for word in unit.words), np.int8)
        """How much each word counts as an edited word. In a pair without labels, it does not."""
        self.text_only = np.concatenate([document.text_only for document in self.documents])
        self.weights[self.text_only[self.unit_of]] = 0
        self.hash = data_hash(usable)
        self.malformed = sum(bool(unit.problems) for transcript in transcripts for unit in transcript.units)
        self.unannotated = len(transcripts) - len(usable)

    @property
    def given(self) -> list[Transcript]:
        """What a system is to label: each document under the protocol, without its labels."""
        return [self.protocol.given(document.transcript) for document in self.documents]

    @cached_property
    def reference(self) -> Reference:
        """All its words, for lining up a system's with them."""
        return Reference(self.documents, self.protocol)

    def reference_span(self, row: int) -> range:
        """The indexes of the reference's words in this unit."""
        serial = self.reference.unit[self.reference.scored[self.unit_starts[row]]]
        return range(*np.searchsorted(self.reference.unit, [serial, serial + 1]))

    @cached_property
    def repair_of(self) -> np.ndarray:
        """For each word, the row of the innermost repair whose reparandum holds it, or else whose repair does."""
        rows = np.full(len(self.unit_of), NONE, dtype=np.int32)
        for row, (last, end) in enumerate(self.labels.repairs[:, [LAST, REPAIR_END]].tolist()):
            rows[last + 1 : end + 1] = row
        return np.where(self.labels.edited, self.labels.owner, rows)

    @property
    def has_pairs(self) -> bool:
        """Whether any of it is pairs of a disfluent text and a fluent one."""
        return any(document.transcript.fluent is not None for document in self.documents)

    def place_of(self, row: int) -> str:
        """Where a unit is, for a message."""
        return f"{self.transcript_of(row).name}, unit {row - self.document_starts[self.document_of[row]] + 1}"

    @cached_property
    def frequencies(self) -> np.ndarray:
        """For each word, how often it occurs in the gold."""
        times = Counter(word for unit in self.units for word in unit.words)
        return np.fromiter((times[word] for unit in self.units for word in unit.words), np.int32)

    @cached_property
    def texts(self) -> list[str]:
        """The scored words of each unit."""
        return [" ".join(unit.words) for unit in self.units]

    @cached_property
    def speakers(self) -> list[str]:
        """For each unit, who says it. One label in two documents is two people, unless the files say otherwise."""
        several = len(self.documents) > 1
        return [
            intern(document.transcript.person(unit.speaker)) if several else unit.speaker
            for document in self.documents
            for unit in document.units
        ]

    def transcript_of(self, row: int) -> Transcript:
        """The document that holds this unit."""
        return self.documents[self.document_of[row]].transcript

    def typed_unit(self, row: int) -> Unit:
        """The unit as it stands in its file, with its capitals, punctuation and partial words."""
        place = self.units[row].places[0]
        return next(unit for unit in self.transcript_of(row).units if place in unit.places)

    @property
    def summary(self) -> str:
        """Its size, for a reader."""
        sizes = counted(len(self.documents), "document"), counted(len(self.units), "unit")
        edited = int(self.weights[self.labels.edited].sum())
        return f"{', '.join(sizes)}, {counted(self.word_count, 'word')}, {edited:,} of them edited"

    @property
    def word_count(self) -> int:
        """The words that are scored, as edited words or as text."""
        return int(np.maximum(self.weights, 1).sum())

    @property
    def warnings(self) -> list[str]:
        """What changes the meaning of every score."""
        if not self.corrected_units:
            return []
        return [f"The gold is not the original: it has corrections in {counted(self.corrected_units, 'unit')}."]

    @property
    def notes(self) -> list[str]:
        """What must be said of the gold beside any score."""
        notes = list(self.left_out)
        if self.has_pairs:
            failed = int(self.text_only.sum())
            notes.append(
                f"Labels and types were derived for {len(self.units) - failed:,} of {counted(len(self.units), 'pair')}."
            )
            if failed:
                notes[-1] += f" That failed for {failed:,}, which count in the scores of text alone."
        if not len(self.labels.repairs):
            notes.append("The gold marks no repair, so the recall and F1 of edited words mean nothing.")
        return notes


def _with_text_only_pairs(transcript: Transcript) -> Transcript:
    """A pair whose labels could not be derived is gold all the same, for the scores of text."""
    if not transcript.fluent:
        return transcript
    units = (
        unit if transcript.fluent_version(unit) is None else replace(unit, origin="imported")
        for unit in transcript.units
    )
    return replace(transcript, units=tuple(units))


def _owners(starts: np.ndarray) -> np.ndarray:
    return np.repeat(np.arange(len(starts) - 1, dtype=np.int32), np.diff(starts))
