"""Join lines, cues and intervals where speech runs on, since a repair is found only within one passage."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache
from textwrap import shorten

from disfl_core.transcript import Source, Transcript, Turn, Unit, join_units
from disfl_core.transcript.words import split_punctuation

LONGEST_PAUSE = 5.0
ONLY_SPEAKER, UNKNOWN_SPEAKER = "A", "Unknown"


@lru_cache(maxsize=1 << 16)
def ends_sentence(word: str) -> bool:
    trail = split_punctuation(word)[2]
    return ".." not in trail and any(mark in trail for mark in ".?!。？！")


def speech_runs_on(earlier: Turn, later: Turn, longest_pause: float = LONGEST_PAUSE) -> bool:
    """For two timed turns of one speaker: the first stops in mid-sentence, and the second follows soon."""
    if earlier.end is None or later.start is None or ends_sentence(earlier.words[-1]):
        return False
    return later.start - earlier.end <= longest_pause


def _runs_back(earlier: Turn, later: Turn) -> bool:
    """A clock that runs back has begun another recording."""
    return earlier.start is not None and later.start is not None and later.start < earlier.start


def quoted(text: str) -> str:
    """The beginning of a text, for a warning that names it."""
    return repr(shorten(" ".join(text.split()), 60, placeholder=" …") or text[:60])


def names_speakers(transcript: Transcript) -> bool:
    return any(turn.speaker != ONLY_SPEAKER for turn in transcript.turns)


def with_speakers(turns: Sequence[Turn]) -> list[Turn]:
    """Name the speaker of the turns that have none."""
    default = UNKNOWN_SPEAKER if any(turn.speaker for turn in turns) else ONLY_SPEAKER
    return [turn if turn.speaker else replace(turn, speaker=default) for turn in turns]


def in_passages(name: str, turns: Sequence[Turn], source: Source, runs_on: Callable[[int, int], bool]) -> Transcript:
    """Unlabelled text, its words divided. `runs_on` is given the indexes of a speaker's last turn and of their next."""
    turns = [turn.divided() for turn in with_speakers(turns)]
    whole = Transcript.of_turns(name, turns, source)
    passages: list[list[Unit]] = []
    latest: dict[str, tuple[int, list[Unit]]] = {}
    for index, unit in zip((index for index, turn in enumerate(turns) if turn.words), whole.units, strict=True):
        earlier, passage = latest.get(unit.speaker, (0, []))
        if not passage or _runs_back(turns[earlier], turns[index]) or not runs_on(earlier, index):
            passages.append(passage := [])
        passage.append(unit)
        latest[unit.speaker] = index, passage
    return replace(whole, units=tuple(map(join_units, passages)))


def turns_as_units(transcript: Transcript) -> Transcript:
    """Each line, row, cue or interval as exactly one unit, unless the file gives its own units."""
    if transcript.segmented:
        return transcript
    return replace(transcript, units=Transcript.of_turns(transcript.name, transcript.turns).units, segmented=True)
