"""The transformer's training examples: one or more units, written in one of the ways that people write them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from disfl_core.evaluation.protocols import passages
from disfl_core.models.transformer.inputs import WINDOW, heard_words
from disfl_core.transcript import Transcript, Unit
from disfl_core.transcript.words import is_partial, plain_form, split_punctuation

_GIVEN_UNITS = 0.5
_LONE_WORDS_KEPT = 0.04


class Passage(NamedTuple):
    units: Sequence[Unit]
    segmented: bool
    """Whether the model is told that this is exactly one unit."""
    complete_labels: bool = True
    """False where a sentence's inner unit boundaries and its discourse markers were never marked."""
    repair_ends: bool = True
    is_conversation: bool = False
    """Only here is a teacher asked. Made-up labels are exact."""

    @property
    def words(self) -> list[str]:
        return [word for unit in self.units for word in unit.words]


def as_heard(unit: Unit) -> Unit:
    indexes, words = heard_words(unit.words)
    return replace(unit.keeping(indexes), words=words)


def restyled(passage: Passage, random: Random, plain_share: float) -> Passage:
    """As a recogniser prints it, as a hurried typist writes it, or as it is."""
    plain = random.random() < plain_share
    lower, bare = plain or random.random() < 0.1, plain or random.random() < 0.06
    commas_kept = random.choices([1, 0.5, 0], [70, 15, 15])[0]
    dashes = random.choices(["", "—", "..."], [86, 9, 5])[0]
    partial_kept = random.random() < (0.12 if plain else 0.9)
    dropped = ("uh", "um") if random.random() < 0.06 else ()
    shouted = random.random() < 0.01
    units = []
    for unit in passage.units:
        breaks = {repair.interruption - 1 for repair in unit.repairs}
        if unit.ending == "abandoned":
            breaks.add(len(unit.words) - 1)
        words = []
        for index, word in enumerate(unit.words):
            lead, core, trail = split_punctuation(word)
            if trail == "," and dashes and index in breaks and random.random() < 0.7:
                trail = dashes
            elif trail == "," and random.random() >= commas_kept:
                trail = ""
            word = core if bare else lead + core + trail
            words.append(word.upper() if shouted else word.lower() if lower else word)
        kept = [
            i
            for i, word in enumerate(words)
            if (partial_kept or not is_partial(word)) and plain_form(word) not in dropped
        ]
        if kept:
            units.append(replace(unit, words=tuple(words)).keeping(kept))
    return passage._replace(units=units)


class Conversations:
    """Annotated transcripts, cut differently for each epoch."""

    def __init__(self, transcripts: Sequence[Transcript], fluent_share: float) -> None:
        self.fluent_share = fluent_share
        self.speakers: list[list[list[Unit]]] = []
        for transcript in transcripts:
            turns: dict[str, list[list[Unit]]] = {}
            for units in passages(transcript):
                heard = [unit for unit in map(as_heard, units) if 0 < len(unit.words) <= WINDOW]
                turns.setdefault(units[0].speaker, []).append(heard)
            self.speakers += turns.values()

    def draw(self, random: Random) -> Iterator[Passage]:
        for turns in self.speakers:
            at = 0
            while at < len(turns):
                # Half of the undivided text is whole turns; the rest runs on across turns, as a recogniser's does.
                taken = random.choice([1, 1, 1, 3, 5])
                units = [unit for turn in turns[at : at + taken] for unit in turn]
                at += taken
                if random.random() < _GIVEN_UNITS:
                    drawn = [Passage([unit], segmented=True, is_conversation=True) for unit in units]
                else:
                    if taken > 1 and random.random() < 0.7:
                        units = [unit for unit in units if len(unit.words) > 1]
                    drawn = [Passage(run, segmented=False, is_conversation=True) for run in _runs(units, random)]
                for passage in drawn:
                    share = _LONE_WORDS_KEPT if len(passage.words) == 1 else self.fluent_share
                    if any(unit.repairs for unit in passage.units) or random.random() < share:
                        yield restyled(passage, random, 0.72 if passage.segmented else 0.55 if taken > 1 else 0.25)


def _runs(units: list[Unit], random: Random) -> Iterator[list[Unit]]:
    while units:
        run = units[: random.choices([2, 3, 4, 6, 14], [3, 4, 2, 1, 1])[0]]
        while sum(len(unit.words) for unit in run) > WINDOW:
            run.pop()
        units = units[len(run) :]
        yield run
