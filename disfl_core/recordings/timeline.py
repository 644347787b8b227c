"""Where each word stands in the recording, as finely as its file says."""

from itertools import groupby
from typing import Literal, NamedTuple

from disfl_core.transcript import Transcript, Turn

Stretch = tuple[float, float]


class Timeline(NamedTuple):
    """By place. A word without times of its own has those of the stretch that it lies in, or None."""

    finest: Literal["words", "turns", "none"]
    stretches: list[Stretch | None]
    is_exact: list[bool]


def _turn_stretches(turns: tuple[Turn, ...], length: float) -> list[Stretch | None]:
    """A turn with only a start runs up to the next time. One with no time lies between its neighbours'."""
    if all(turn.start is None for turn in turns):
        return [None] * len(turns)
    limits, following = [], length
    for turn in reversed(turns):
        limits.append(following)
        following = following if turn.start is None else turn.start
    stretches: list[Stretch | None] = []
    reached = begun = 0.0
    for turn, limit in zip(turns, reversed(limits), strict=True):
        start = turn.start if turn.start is not None else reached if reached < limit else begun
        stretches.append((start, max(start, limit if turn.end is None else turn.end)))
        begun, reached = start, start if turn.end is None else turn.end
    return stretches


def timeline(transcript: Transcript, length: float) -> Timeline:
    """`length` is the recording's, in seconds."""
    stretches: list[Stretch | None] = []
    is_exact: list[bool] = []
    for turn, whole in zip(transcript.turns, _turn_stretches(transcript.turns, length), strict=True):
        own = turn.times or (None,) * len(turn.words)
        is_exact += [times is not None for times in own]
        for has_times, group in groupby(range(len(own)), lambda at, own=own: own[at] is not None):  # type: ignore[misc]
            run = list(group)
            if has_times:
                stretches += own[run[0] : run[-1] + 1]
                continue
            before, after = own[run[0] - 1] if run[0] else None, own[run[-1] + 1] if run[-1] + 1 < len(own) else None
            start = before[1] if before else whole[0] if whole else after[0] if after else None
            end = after[0] if after else whole[1] if whole else start
            stretches += [None if start is None or end is None else (start, max(start, end))] * len(run)
    return Timeline("words" if any(is_exact) else "turns" if any(stretches) else "none", stretches, is_exact)
