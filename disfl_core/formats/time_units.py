"""The unit of times that a file gives as bare numbers or in frames. It is never guessed."""

import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from disfl_core.formats.clock import seconds
from disfl_core.formats.questions import Ambiguous
from disfl_core.transcript import Turn

UNITS = {"seconds": 1.0, "milliseconds": 0.001, "minutes": 60.0}
FRAME_RATES = {"24fps": 24.0, "25fps": 25.0, "30fps": 30.0, "50fps": 50.0, "60fps": 60.0}
NO_TIMES = "none"
_TIME_CODE = re.compile(r"(\d{1,3}:\d\d:\d\d)[:;](\d\d)")
_SLOWEST, _SLOWEST_WITH_PAUSES, _FASTEST = 12.0, 60.0, 0.02
_QUESTION = "What do its times count?"


def time_of(text: str, unit: str, file: str) -> float | None:
    """`unit` is the user's answer or the heading's, and says nothing about a clock time."""
    if not text or unit == NO_TIMES:
        return None
    if code := _TIME_CODE.fullmatch(text):
        if unit not in FRAME_RATES:
            rates = [name for name, rate in FRAME_RATES.items() if rate > int(code[2])]
            raise Ambiguous(file, f"the time {text} ends in frames", _QUESTION, "time_unit", [*rates, NO_TIMES])
        return round((seconds(code[1]) or 0) + int(code[2]) / FRAME_RATES[unit], 3)
    time = seconds(text)
    is_bare = ":" not in text and text[-1].isdigit()
    return round(time * UNITS.get(unit, 1), 6) if time and is_bare else time


def require_seconds(turns: Sequence[Turn], file: str) -> None:
    """Ask, unless the bare numbers that were read as seconds give a pace that people speak at."""
    timed = [(turn.start, turn.end, len(turn.words)) for turn in turns if turn.start is not None and turn.words]
    paces = [(end - start) / size for start, end, size in timed if end is not None and end > start]
    slowest = _SLOWEST if paces else _SLOWEST_WITH_PAUSES
    if not paces and all(one[0] <= later[0] for one, later in pairwise(timed)):
        paces = [(b[0] - a[0]) / a[2] for a, b in pairwise(timed) if b[0] > a[0]]
    if paces and (median(paces) > slowest or (median(paces) < _FASTEST and len(paces) > 2)):
        cause = f"if its times were in seconds, each word would take {median(paces):.3g} s"
        raise Ambiguous(file, cause, _QUESTION, "time_unit", ["milliseconds", "seconds", "minutes", NO_TIMES])
