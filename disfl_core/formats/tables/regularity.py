"""What a column holds, by its values and whatever its heading."""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise

from disfl_core.formats.clock import seconds

_FEW_ROWS = 4
_MOST_SPEAKERS = 30
_SENTENCE = re.compile(r"[?!]|[a-z]{3}[.,]\Z|(?:\s\S+){4}|\s[a-z]{4}")
_NOT_A_NAME = re.compile(r"true|false|yes|no|[mf]|(?:fe)?male|[\d.,:/ -]*[.,:/-][\d.,:/ -]*", re.IGNORECASE)


def are_short(values: Sequence[str]) -> bool:
    return any(values) and not any(len(value) > 60 or _SENTENCE.search(value) for value in set(values))


def may_name_speakers(values: Sequence[str], may_be_numbers: bool = False) -> bool:
    """A few short values that recur. In a very short table they need not, unless they look like ids."""
    filled = [value for value in values if value]
    distinct = set(filled)
    if not values or not values[0] or len(distinct) < 2 or not are_short(filled):
        return False
    if all(map(_NOT_A_NAME.fullmatch, distinct)) or (all(map(str.isdecimal, distinct)) and not may_be_numbers):
        return False
    if len(distinct) == len(filled):
        return len(filled) <= _FEW_ROWS and not any(re.fullmatch(r"\D{0,3}\d+", value) for value in filled)
    return len(distinct) <= min(_MOST_SPEAKERS, max(_FEW_ROWS, len(filled) / 2))


def is_in_blocks(values: Sequence[str]) -> bool:
    """Each value has one run of rows, as the name of a recording would."""
    runs = [value for value, _ in groupby(filter(None, values))]
    return all(values) and 1 < len(runs) == len(set(runs)) <= len(values) / 2


def time_columns(columns: Mapping[int, Sequence[str]], has_no_header: bool) -> tuple[int | None, int | None]:
    """Two columns side by side in which a start mostly rises and never passes its end, or else one of clock times."""
    times = {}
    for at, values in columns.items():
        if values and seconds(values[0]) is not None:
            parsed = [time for value in values if (time := seconds(value)) is not None]
            if len(parsed) == len(values) and 5 * sum(b < a for a, b in pairwise(parsed)) <= len(parsed):
                times[at] = parsed
    for at, starts in times.items():
        ends = times.get(at + 1)
        counts_rows = starts == [starts[0] + step for step in range(len(starts))] and starts[0] <= 1 and starts[2:]
        looks_timed = has_no_header or not all(map(str.isdecimal, columns[at]))
        if ends and looks_timed and not counts_rows and ends != starts and all(map(float.__le__, starts, ends)):
            return at, at + 1
    return next((at for at in times if all(":" in value for value in columns[at])), None), None
