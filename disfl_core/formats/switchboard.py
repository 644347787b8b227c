"""Which documents are Switchboard calls, and their standard splits (Charniak and Johnson 2001)."""

import re
from dataclasses import replace
from pathlib import PurePath

from disfl_core.transcript import CorpusPart, Participant, Transcript

SPLITS = ("train", "dev", "test")
_NAME = re.compile(r"sw(?:_(?P<serial>\d{4})_|0?)(?P<call>[234]\d{3})", re.IGNORECASE)
_HEADER = re.compile(rb"FILENAME:\s*([234]\d{3})_(\d{4})_(\d{4})\s")
_CALLS = {"train": range(2000, 4000), "test": range(4000, 4200), "dev": range(4500, 5000)}
_FIRST_UNANNOTATED_SERIAL = 1300


def _call(number: int, is_annotated: bool = True) -> CorpusPart:
    split = next((split for split, calls in _CALLS.items() if number in calls and is_annotated), None)
    return CorpusPart("switchboard", number, split, is_annotated)


def call_named(file: str) -> CorpusPart | None:
    """By a whole name as the releases spell it. SwDA's `sw13utt` calls have almost no markup, yet are not fluent."""
    match = _NAME.fullmatch(PurePath(file).name.partition(".")[0])
    return _call(int(match["call"]), int(match["serial"] or 0) < _FIRST_UNANNOTATED_SERIAL) if match else None


def split_named(file: str) -> str | None:
    """So that the files of a split can be chosen without reading them."""
    return call.split if (call := call_named(file)) else None


def recognised(transcript: Transcript) -> Transcript:
    """With its call and its callers, if its name or its Treebank header says that it is one."""
    source = transcript.source
    header = _HEADER.search(source.data, 0, 2000) if source and source.format in ("dff", "utt", "dps") else None
    call = call_named(transcript.name) or (_call(int(header[1])) if header else None)
    if call is None or not {turn.speaker for turn in transcript.turns} <= {"A", "B"}:
        return transcript
    callers = zip("AB", map(bytes.decode, header.groups()[1:]), strict=True) if header else ()
    people = {side: Participant({}, f"caller {number}") for side, number in callers}
    return replace(transcript, corpus=call, participants=people)
