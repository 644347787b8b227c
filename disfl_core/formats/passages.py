"""Join lines, cues and intervals where speech runs on, since a repair is found only within one passage."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import accumulate, chain

from disfl_core.transcript import Source, Transcript, Turn, Unit
from disfl_core.transcript.words import split_punctuation

LONGEST_PAUSE = 5.0
ONLY_SPEAKER, UNKNOWN_SPEAKER = "A", "Unknown"


def ends_sentence(word: str) -> bool:
    trail = split_punctuation(word)[2]
    return ".." not in trail and any(mark in trail for mark in ".?!。？！")


def speech_runs_on(earlier: Turn, later: Turn, longest_pause: float = LONGEST_PAUSE) -> bool:
    """For two timed turns of one speaker: the first stops in mid-sentence, and the second follows soon."""
    if earlier.end is None or later.start is None or ends_sentence(earlier.words[-1]):
        return False
    return later.start - earlier.end <= longest_pause


def with_speakers(turns: Sequence[Turn]) -> list[Turn]:
    """Name the speaker of the turns that have none."""
    default = UNKNOWN_SPEAKER if any(turn.speaker for turn in turns) else ONLY_SPEAKER
    return [turn if turn.speaker else Turn(default, turn.words, turn.start, turn.end) for turn in turns]


def in_passages(name: str, turns: Sequence[Turn], source: Source, runs_on: Callable[[int, int], bool]) -> Transcript:
    """Unlabelled text. `runs_on` is given the indexes of a speaker's last turn and of their next."""
    turns = with_speakers(turns)
    passages: list[list[int]] = []
    latest: dict[str, list[int]] = {}
    for index, turn in enumerate(turns):
        passage = latest.get(turn.speaker)
        if turn.words and passage and runs_on(passage[-1], index):
            passage.append(index)
        elif turn.words:
            latest[turn.speaker] = [index]
            passages.append(latest[turn.speaker])
    starts = list(accumulate((len(turn.words) for turn in turns), initial=0))
    units = tuple(
        Unit(
            tuple(chain.from_iterable(turns[index].words for index in passage)),
            tuple(chain.from_iterable(range(starts[index], starts[index + 1]) for index in passage)),
            turns[passage[0]].speaker,
        )
        for passage in passages
    )
    return Transcript(name, tuple(turns), units, segmented=False, labelled=False, source=source)


def turns_as_units(transcript: Transcript) -> Transcript:
    """Each line, row, cue or interval as exactly one unit, unless the file gives its own units."""
    if transcript.segmented:
        return transcript
    return replace(transcript, units=Transcript.of_turns(transcript.name, transcript.turns).units, segmented=True)
