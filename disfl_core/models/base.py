"""The one model interface, and how documents of any length go through it."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import accumulate, chain, groupby
from typing import Self

from disfl_core.errors import DisflError
from disfl_core.formats.prose.text import from_text
from disfl_core.models.card import Card
from disfl_core.models.features.filler_tags import uncrossed
from disfl_core.models.languages import turns_not_in_english
from disfl_core.progress import Progress, no_progress
from disfl_core.transcript import Filler, Repair, Transcript, Unit, in_groups
from disfl_core.transcript.brackets import bracketed
from disfl_core.transcript.words import counted, main_script, plain_form

_STEP_WORDS = 20_000
_WATCHED_STEP_WORDS = 2000
_STRETCH, _STRETCH_OVERLAP = 4000, 60
_PAUSE_MARKS = ",-–—…"


class Model(ABC):
    def __init__(self, card: Card) -> None:
        self.card = card
        self.is_scored = False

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

        def reported(steps: Iterable[list[Unit]]) -> Iterator[Unit]:
            nonlocal done
            for units in steps:
                done += sum(unit.word_count for unit in units)
                progress(f"Running {self.name}", done / max(total, 1))
                yield from units

        for group in in_groups(transcripts, step_words):
            given = (unit for one in group if one.segmented for unit in one.units)
            passages = (unit for one in group if not one.segmented for unit in one.units)
            annotated = reported(map(self.annotate, in_groups(given, step_words)))
            divided = reported(self._divided(passages, step_words))
            for transcript in group:
                units, words_left = [], transcript.word_count
                while words_left:
                    units.append(next(annotated if transcript.segmented else divided))
                    words_left -= units[-1].word_count
                yield self._finished(transcript.with_units(units))

    def _divided(self, passages: Iterable[Unit], step_words: int) -> Iterator[list[Unit]]:
        for step in in_groups(passages, step_words):
            for is_long, alike in groupby(step, lambda passage: passage.word_count > _STRETCH):
                run = list(alike)
                yield from chain.from_iterable(map(self._stretches, run)) if is_long else [self.divide(run)]

    def _stretches(self, passage: Unit) -> Iterator[list[Unit]]:
        """A long passage goes on from the end of a unit that was found with enough words after it."""
        start = 0
        while start < passage.word_count:
            units = self.divide([passage.part(start, start + _STRETCH)])
            if start + _STRETCH < passage.word_count:
                ends = list(accumulate(unit.word_count for unit in units))
                units = units[: bisect_right(ends, _STRETCH - _STRETCH_OVERLAP)] or units
            start += sum(unit.word_count for unit in units)
            yield units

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
                replace(unit.annotated(), probability=(0.0,) * unit.word_count) if turns[0] in others else unit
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
