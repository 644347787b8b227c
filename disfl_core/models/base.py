"""The one model interface, and how documents of any length go through it."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import accumulate, chain, groupby
from typing import Any, Self

from disfl_core.errors import DisflError
from disfl_core.formats.prose.text import from_text
from disfl_core.models import Reference, reloaded
from disfl_core.models.card import Card
from disfl_core.models.features.filler_tags import uncrossed
from disfl_core.models.languages import turns_not_in_english
from disfl_core.models.threads import mapped_ahead
from disfl_core.progress import Progress, no_progress
from disfl_core.transcript import Filler, Repair, Transcript, Unit, in_groups
from disfl_core.transcript.brackets import bracketed
from disfl_core.transcript.words import counted, main_script, plain_form

_STEP_WORDS = 8000
_WATCHED_STEP_WORDS = 2000
_STRETCH, _LOOK = 4000, 40
_PAUSE_MARKS = ",-–—…"


class _Waiting:
    """The documents that have gone into a model, until all their units have come out."""

    def __init__(self) -> None:
        self.documents: deque[tuple[Transcript, int]] = deque()
        self.units: deque[Unit] = deque()
        self.words = 0

    def added(self, transcript: Transcript) -> Transcript:
        self.documents.append((transcript, transcript.word_count))
        return transcript

    def completed_by(self, units: list[Unit]) -> Iterator[Transcript]:
        self.units += units
        self.words += sum(unit.word_count for unit in units)
        while self.documents and self.documents[0][1] <= self.words:
            transcript, words_left = self.documents.popleft()
            self.words -= words_left
            own = []
            while words_left:
                own.append(self.units.popleft())
                words_left -= own[-1].word_count
            yield transcript.with_units(own)


class Model(ABC):
    steps_at_once = 1
    """More, for a model that can be used from several threads and mostly works outside Python."""

    def __init__(self, card: Card) -> None:
        self.card = card
        self.is_scored = False
        self.source: Reference | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process gets only a reference to the checkpoint, and loads that once."""
        if not self.source:
            raise DisflError(f"{self.name} can be sent to another process only if disfl_core.load gave it")
        return reloaded, (self.source, self.card.checkpoint_hash, self.is_scored)

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    @property
    def name(self) -> str:
        return self.card.name

    @property
    def threshold(self) -> float:
        return self.card.decision.threshold or 0.5

    def for_scoring(self) -> Self:
        """This model under the Treebank's meaning of edited, at the threshold that is best for F1, in any language."""
        scored = copy(self)
        scored.is_scored = True
        return scored

    @abstractmethod
    def annotate(self, units: Sequence[Unit]) -> list[Unit]:
        """The same units with predicted repairs, fillers and per-word probabilities. Old labels are not read."""

    @abstractmethod
    def divide(self, passages: Sequence[Unit]) -> list[Unit]:
        """Find the units in each passage, and annotate them."""

    def label(self, transcript: Transcript) -> Transcript:
        """Annotate a transcript, finding its units first if nobody has."""
        return self.label_all([transcript])[0]

    def label_all(self, transcripts: Iterable[Transcript]) -> list[Transcript]:
        """The same as `label` on each, and faster, since short documents fill batches together."""
        return list(self.label_each(transcripts))

    def label_each(
        self, transcripts: Iterable[Transcript], *, progress: Progress = no_progress
    ) -> Iterator[Transcript]:
        """Yields each document when it is done. To tell `progress`, it reads them all first and takes smaller steps."""
        step_words, done, total = _STEP_WORDS, 0, 0
        if progress is not no_progress:
            transcripts, step_words = list(transcripts), _WATCHED_STEP_WORDS
            total = sum(transcript.word_count for transcript in transcripts)
        progress(f"Running {self.name}", 0)
        waiting = _Waiting()
        steps = self._steps(map(waiting.added, transcripts), step_words)
        for units in mapped_ahead(self._take_step, steps, self.steps_at_once):
            done += sum(unit.word_count for unit in units)
            progress(f"Running {self.name}", done / max(total, 1))
            yield from map(self._finished, waiting.completed_by(units))
        yield from map(self._finished, waiting.completed_by([]))

    def _steps(self, transcripts: Iterable[Transcript], step_words: int) -> Iterator[tuple[bool, list[Unit]]]:
        """Units, or else passages, and which of the two they are. A step may pass from one document to the next."""
        for segmented, alike in groupby(transcripts, lambda transcript: transcript.segmented):
            units = (unit for transcript in alike for unit in transcript.units)
            for step in in_groups(units if segmented else chain.from_iterable(map(self._stretches, units)), step_words):
                yield segmented, step

    def _take_step(self, step: tuple[bool, list[Unit]]) -> list[Unit]:
        segmented, units = step
        return self.annotate(units) if segmented else self.divide(units)

    def _stretches(self, passage: Unit) -> Iterator[Unit]:
        """A long passage in parts that can be labelled side by side, each cut where a first look finds a unit's end."""
        start = 0
        while passage.word_count - start > _STRETCH + _LOOK:
            seen = self.divide([passage.part(start + _STRETCH - _LOOK, start + _STRETCH + _LOOK)])
            ends = accumulate((unit.word_count for unit in seen), initial=_STRETCH - _LOOK)
            end = start + min(ends, key=lambda at: abs(at - _STRETCH))
            yield passage.part(start, end)
            start = end
        yield passage.part(start, passage.word_count)

    def notice(self, transcript: Transcript) -> str | None:
        """A warning if the text is in a script or language that this model cannot judge."""
        known = self.card.data.script
        script = main_script(word for unit in transcript.units for word in unit.words)
        advice = "Train a model on this language with disfl train."
        if known and script not in (known, None):
            return (
                f"{self.name} was trained on {known} script and this text is in {script}. It cannot judge this text, "
                f"so finding no repairs does not mean that there are none. {advice}"
            )
        if not (others := self._turns_left_whole(transcript)):
            return None
        if len(others) == len(transcript.turns):
            return (
                f"This text is not in English, the only language that {self.name} knows, so it is left whole. {advice}"
            )
        opening = " ".join(transcript.turns[min(others)].words[:6])
        return (
            f"{self.name} knows only English, so it leaves {counted(len(others), 'turn')} whole, such as “{opening}”."
        )

    def _turns_left_whole(self, transcript: Transcript) -> set[int]:
        return turns_not_in_english(transcript) if self.card.data.english and not self.is_scored else set()

    def _finished(self, labelled: Transcript) -> Transcript:
        """In another language, "um" and "er" are words, and a repeat may be grammar."""
        if others := self._turns_left_whole(labelled):
            units = (
                unit.annotated(probability=(0.0,) * unit.word_count) if turns[0] in others else unit
                for unit, turns in zip(labelled.units, labelled.turn_indexes(), strict=True)
            )
            labelled = labelled.with_units(units)
        return replace(labelled.as_suggested(), problems=())

    def detect(self, text: str, lines: bool = False) -> Transcript:
        """Find the repairs in plain text. With `lines`, each non-empty line is exactly one unit."""
        transcript = from_text(text, lines=lines)
        if not transcript.units:
            raise DisflError("the text is empty")
        return self.label(transcript)


def on_all_words(unit: Unit, heard: Sequence[int], labelled: Unit) -> Unit:
    """Carry the labels of the words that a model `heard` back to the whole unit.

    A symbol between two edited words lies inside their reparandum. A bracketed ``[laughs]`` is never edited, so where
    a reparandum spans one, the brackets are found again from the other words.
    """
    if len(heard) == len(unit.words):
        return uncrossed(labelled)
    probability = [0.0] * len(unit.words)
    for index, value in zip(heard, labelled.probability or (), strict=True):
        probability[index] = value
    heard_set = set(heard)

    def after(count: int) -> int:
        """The edge after this many heard words, and after a dash or comma that was typed apart from the last."""
        edge = heard[count - 1] + 1
        return edge + (edge < len(unit.words) and not unit.words[edge].strip(_PAUSE_MARKS))

    repairs = [Repair(heard[a], after(b), after(c)) for a, b, c in labelled.repairs]
    fillers = [Filler(heard[a], after(b), kind) for a, b, kind in labelled.fillers]
    widened = unit.annotated(repairs, fillers)
    is_note = [
        at not in heard_set and (word[0] in "[<" or bool(plain_form(word))) for at, word in enumerate(unit.words)
    ]
    spared = [flag and not note for flag, note in zip(widened.edited, is_note, strict=True)]
    if spared != widened.edited:
        widened = bracketed(widened, spared)
    for index, owner in enumerate(widened.owners):
        if owner and index not in heard_set:
            probability[index] = probability[index - 1]
    return replace(uncrossed(widened), probability=tuple(probability), ending=labelled.ending)
