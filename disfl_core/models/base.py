"""The one model interface, and what a model may offer to show."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

import numpy as np

from disfl_core.brackets import bracketed
from disfl_core.errors import DisflError
from disfl_core.formats.text import from_text
from disfl_core.models.card import Card
from disfl_core.models.filler_tags import uncrossed
from disfl_core.transcript import Filler, Repair, Transcript, Unit
from disfl_core.words import main_script, plain_form

_STEP_WORDS = 3000
_PAUSE_MARKS = ",-–—…"


class Model(ABC):
    def __init__(self, card: Card) -> None:
        self.card = card

    @property
    def name(self) -> str:
        return self.card.name

    @property
    def threshold(self) -> float:
        return self.card.decision.get("threshold", 0.5)

    @abstractmethod
    def annotate(self, units: Sequence[Unit]) -> list[Unit]:
        """The same units with predicted repairs, fillers and per-word probabilities. Old labels are not read."""

    @abstractmethod
    def divide(self, passages: Sequence[Unit]) -> list[Unit]:
        """Find the units in each passage, and annotate them."""

    def label(self, transcript: Transcript) -> Transcript:
        """Annotate a transcript, finding its units first if nobody has."""
        return self.label_all([transcript])[0]

    def label_in_steps(
        self, transcripts: Sequence[Transcript], report: Callable[[float], object], step_words: int = _STEP_WORDS
    ) -> list[Transcript]:
        """The same as `label_all`, reporting the share that is done after about every `step_words` words."""
        found: list[list[Unit]] = [[] for _ in transcripts]
        total, done = sum(len(unit.words) for transcript in transcripts for unit in transcript.units), 0
        for step in _steps(transcripts, step_words):
            parts = [replace(transcripts[index], units=tuple(units)) for index, units in step.items()]
            for index, part in zip(step, self.label_all(parts), strict=True):
                found[index] += part.units
                done += sum(len(unit.words) for unit in part.units)
            report(done / total)
        return [replace(one.with_units(units), problems=()) for one, units in zip(transcripts, found, strict=True)]

    def label_all(self, transcripts: Sequence[Transcript]) -> list[Transcript]:
        """The same as `label` on each, and faster, since short documents fill batches together."""
        annotated = iter(self.annotate([unit for one in transcripts if one.segmented for unit in one.units]))
        passages = [unit for one in transcripts if not one.segmented for unit in one.units]
        divided = iter(self.divide(passages) if passages else ())
        labelled = []
        for transcript in transcripts:
            units, words_left = [], sum(len(unit.words) for unit in transcript.units)
            while words_left:
                units.append(next(annotated if transcript.segmented else divided))
                words_left -= len(units[-1].words)
            labelled.append(replace(transcript.with_units(units), problems=()))
        return labelled

    def notice(self, transcript: Transcript) -> str | None:
        """A warning if the text is in a script that this model was not trained on, where silence would mean nothing."""
        known = self.card.data.get("script", "Latin")
        script = main_script(word for unit in transcript.units for word in unit.words)
        if script in (known, None):
            return None
        return (
            f"{self.name} was trained on {known} script and this text is in {script}. It cannot judge this text, "
            "so finding no repairs does not mean that there are none. Train a model on this language with disfl train."
        )

    def detect(self, text: str, lines: bool = False) -> Transcript:
        """Find the repairs in plain text. With `lines`, each non-empty line is exactly one unit."""
        transcript = from_text(text, lines=lines)
        if not transcript.units:
            raise DisflError("the text is empty")
        return self.label(transcript)


def _steps(transcripts: Sequence[Transcript], step_words: int) -> Iterator[dict[int, list[Unit]]]:
    """Units by the index of their document: short documents share a batch, and a long one fills several."""
    batch: dict[int, list[Unit]] = {}
    words = 0
    for index, transcript in enumerate(transcripts):
        for unit in transcript.units:
            batch.setdefault(index, []).append(unit)
            words += len(unit.words)
            if words >= step_words:
                yield batch
                batch, words = {}, 0
    yield from [batch] if batch else []


def widen(unit: Unit, heard: Sequence[int], labelled: Unit) -> Unit:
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


@dataclass(frozen=True)
class Embeddings:
    indexes: list[int]
    """Which of the given words the model reads. Bare punctuation and ``[laughs]`` are not among them."""
    vectors: np.ndarray
    unknown: list[bool]


@dataclass(frozen=True)
class PointerTrace:
    indexes: list[int]
    """Which of the given words the model reads. Columns are those words and then the end."""
    attention: np.ndarray
    """Shape (steps, words + 1), and NaN outside the step's window."""
    chosen: list[int]
    """The column that each step points at. Those between two choices are skipped, which is to say edited."""


@runtime_checkable
class ShowsEmbeddings(Protocol):
    def embeddings(self, words: tuple[str, ...]) -> Embeddings: ...


@runtime_checkable
class ShowsPointer(Protocol):
    def pointer_trace(self, words: tuple[str, ...]) -> PointerTrace: ...


@dataclass(frozen=True)
class LayerTrace:
    indexes: list[int]
    states: np.ndarray
    """Shape (layers + 1, words, size): each word's vector before the first layer and after each."""
    attention: np.ndarray
    """Shape (layers, heads, words, words). What a row lacks of 1 went to the tokens that open and close the text."""


@runtime_checkable
class ShowsLayers(Protocol):
    def layer_trace(self, words: tuple[str, ...]) -> LayerTrace: ...


@dataclass(frozen=True)
class CorrelationShare:
    indexes: list[int]
    log_odds: np.ndarray
    log_odds_without: np.ndarray
    """Each word's log odds of being edited, with the comparisons between words set to zero."""


@runtime_checkable
class ShowsCorrelation(Protocol):
    def correlation_share(self, words: tuple[str, ...]) -> CorrelationShare: ...


@runtime_checkable
class Searches(Protocol):
    beam: int

    def alternatives(self, unit: Unit, count: int) -> list[tuple[float, Unit]]:
        """The likeliest readings of a unit with their probabilities, the best first."""
