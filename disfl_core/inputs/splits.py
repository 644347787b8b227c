"""The standard Switchboard splits of Charniak and Johnson (2001), by the call number in a file's name."""

import re
from pathlib import PurePath

SPLITS = ("train", "dev", "test")
_CALL = re.compile(r"sw_?(?:(?P<serial>\d{4})_)?(?P<call>\d{4})(?!\d)", re.IGNORECASE)
_CALL_RANGES = {"train": range(2000, 4000), "test": range(4000, 4200), "dev": range(4500, 5000)}
_FIRST_UNANNOTATED_SERIAL = 1300


def call_number(name: str) -> int | None:
    match = _CALL.search(PurePath(name).name)
    return int(match["call"]) if match else None


def is_unannotated(name: str) -> bool:
    """SwDA's `sw13utt` calls have almost no disfluency markup, which does not make them fluent."""
    match = _CALL.search(PurePath(name).name)
    return bool(match and int(match["serial"] or 0) >= _FIRST_UNANNOTATED_SERIAL)


def split_of(name: str) -> str | None:
    call = call_number(name)
    if call is None or is_unannotated(name):
        return None
    return next((split for split, calls in _CALL_RANGES.items() if call in calls), None)
