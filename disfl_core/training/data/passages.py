"""The transformer's training examples: stretches of labelled speech, cut and written differently in each epoch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from disfl_core.evaluation.protocols import passages
from disfl_core.models.transformer.inputs import WINDOW, EncodedTexts, InputEncoder, heard_words
from disfl_core.models.transformer.sentences import ends_sentence
from disfl_core.training.data.made_up_repairs import stuttered, with_pause
from disfl_core.training.data.marked_passages import MarkedPassage
from disfl_core.training.data.styles import Style
from disfl_core.training.data.targets import ANY, Guess, full_targets, guesses, partial_targets
from disfl_core.transcript import Transcript, Unit
from disfl_core.transcript.words import plain_form

_GIVEN_UNITS, _GIVEN_SENTENCES = 0.5, 0.15
_LONE_WORDS_KEPT = 0.04
_MADE_UP_STUTTERS, _MADE_UP_PAUSES = 0.02, 0.2
# Corpora file these under filled pauses, but they carry meaning: "Oh no", "Mm-hmm."
_INTERJECTIONS = frozenset("oh ooh huh mm-hmm uh-huh uh-uh huh-uh".split())
_CLEAR_BEFORE, _CLEAR_AFTER = 4, 6


class Example(NamedTuple):
    words: list[str]
    targets: dict[str, list[int]]
    segmented: bool
    """Whether the model is told that this is exactly one unit."""
    is_conversation: bool = False
    """Only here is a teacher asked."""


def encoded(encoder: InputEncoder, examples: Sequence[Example]) -> EncodedTexts:
    return encoder([one.words for one in examples], [one.segmented for one in examples])


def as_heard(unit: Unit) -> Unit:
    """The words that the model reads, with interjections as markers or plain words."""
    indexes, words = heard_words(unit.words, unit.spaces)
    heard = replace(unit.keeping(indexes), words=words)
    fillers = []
    for filler in heard.fillers:
        if filler.kind != "F" or plain_form(words[filler.start]) not in _INTERJECTIONS:
            fillers.append(filler)
        elif words[filler.start].endswith(","):
            fillers.append(filler._replace(kind="D"))
    return replace(heard, fillers=tuple(fillers))


def example(
    units: Sequence[Unit],
    random: Random,
    *,
    segmented: bool,
    plain_share: float,
    guessed: Mapping[int, Guess] | None = None,
) -> Example:
    """The units in some style. With `guessed`, they are one stretch of a marked passage."""
    style = Style.drawn(random, plain_share)
    heard = [unit for unit in map(style.heard, units) if unit.words] or units
    targets = full_targets(heard) if guessed is None else partial_targets(heard[0], guessed)
    pieces = [style.pieces(word) for unit in heard for word in style.written(unit, random).words]
    if any(len(own) > 1 for own in pieces):
        targets = {name: _spread(name, values, pieces) for name, values in targets.items()}
    words = [piece for own in pieces for piece in own][:WINDOW]
    return Example(words, {name: values[:WINDOW] for name, values in targets.items()}, segmented, guessed is None)


def _spread(name: str, values: list[int], pieces: list[list[str]]) -> list[int]:
    """The targets of words that were written as several. Distances no longer hold."""
    spread = []
    for value, own in zip(values, pieces, strict=True):
        inner = value if name in ("edited", "taken_back", "filler") else ANY
        spread += [*[inner] * (len(own) - 1), ANY if name in ("start", "end") else value]
    return spread


class Conversations:
    """Fully labelled transcripts."""

    def __init__(self, transcripts: Sequence[Transcript], fluent_share: float) -> None:
        self.fluent_share = fluent_share
        self.speakers: list[list[list[Unit]]] = []
        for transcript in transcripts:
            turns: dict[str, list[list[Unit]]] = {}
            for units in passages(transcript):
                heard = [unit for unit in map(as_heard, units) if 0 < len(unit.words) <= WINDOW]
                turns.setdefault(units[0].speaker, []).append(heard)
            self.speakers += turns.values()

    def draw(self, random: Random, share: float) -> Iterator[Example]:
        for turns in self.speakers:
            at = 0
            while at < len(turns):
                # Half of the undivided text is whole turns; the rest runs on across turns, as a recogniser's does.
                taken = random.choice([1, 1, 1, 3, 5])
                units = [unit for turn in turns[at : at + taken] for unit in turn]
                at += taken
                segmented = random.random() < _GIVEN_UNITS
                if not segmented and taken > 1 and random.random() < 0.7:
                    units = [unit for unit in units if len(unit.words) > 1]
                plain_share = 0.85 if segmented else 0.55 if taken > 1 else 0.25
                for run in [[unit] for unit in units] if segmented else _runs(units, random):
                    kept = _LONE_WORDS_KEPT if sum(unit.word_count for unit in run) == 1 else self.fluent_share
                    if random.random() < share * (1 if any(unit.repairs for unit in run) else kept):
                        yield example(run, random, segmented=segmented, plain_share=plain_share)


def _runs(units: list[Unit], random: Random) -> Iterator[list[Unit]]:
    while units:
        run = units[: random.choices([2, 3, 4, 6, 14], [3, 4, 2, 1, 1])[0]]
        while sum(len(unit.words) for unit in run) > WINDOW:
            run.pop()
        units = units[len(run) :]
        yield run


def marked_examples(passage: MarkedPassage, random: Random) -> Iterator[Example]:
    """Short stretches cost less, since each one that is easy leaves the network early."""
    if random.random() < _MADE_UP_STUTTERS:
        passage = passage._replace(unit=stuttered(passage.unit, random))
    is_fluent = passage.marks_pauses and not passage.unit.repairs and not passage.unit.fillers
    if is_fluent and random.random() < _MADE_UP_PAUSES:
        passage = passage._replace(unit=with_pause(passage.unit, random))
    unit, guessed = passage.unit, guesses(passage)
    start = 0
    while start < len(unit.words):
        end = _stretch_end(unit, start, random.choices([14, 24, 40, WINDOW], [3, 3, 2, 1])[0])
        is_sentence = not any(ends_sentence(unit.words, at) for at in range(start, end - 1))
        segmented = is_sentence and random.random() < _GIVEN_SENTENCES
        stretch = unit.part(start, end)
        # Without its capitals or its number, a word such as "ER" cannot always be told from a pause.
        plain_share = 0.8 if segmented else 0.25 if passage.marks_pauses else 0.36
        yield example([stretch], random, segmented=segmented, plain_share=plain_share, guessed=guessed)
        start = end


def _stretch_end(unit: Unit, start: int, length: int) -> int:
    """After a sentence or at a comma if one is near, and never where it would hide what a repair needs."""
    last = min(len(unit.words), start + WINDOW)
    if last == len(unit.words) and last - start <= 1.5 * length:
        return last

    def cost(edge: int) -> float:
        is_stop = ends_sentence(unit.words, edge - 1)
        for first, interruption, end in unit.repairs:
            if first < edge < end + 1:
                return WINDOW * 2
            if not is_stop and first - _CLEAR_BEFORE < edge < end + max(_CLEAR_AFTER, interruption - first + 3):
                return WINDOW
        return abs(edge - start - length) + (0 if is_stop else 10 if unit.words[edge - 1].endswith(",") else 16)

    return min(range(start + 1, last + 1), key=cost)
