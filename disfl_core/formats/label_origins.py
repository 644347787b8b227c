"""A line in a file that says who made its labels, so that a model's guesses do not pass for gold."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

from disfl_core.transcript import Origin, Transcript

_WORDING: dict[Origin, str] = {
    "confirmed": "confirmed by a person",
    "imported": "as imported",
    "suggested": "suggested by a model and not reviewed",
    "unlabelled": "without labels",
}
_BY_LETTER = {origin[0]: origin for origin in _WORDING}
_STATEMENT = re.compile(r"LABEL ORIGINS:[ \t]+\d[\w ,;:]*")
_COUNT = re.compile(r"(\d[\d,]{0,12}) (?:as |without )?([cisl])")
_RUN = re.compile(r" (\d{1,9})([cisu])\b")


def origins_in_words(counts: Counter[Origin]) -> str:
    """How many units have labels of each origin."""
    told = (origin for origin in _WORDING if origin != "unlabelled" or counts[origin])
    return ", ".join(f"{counts[origin]:,} {_WORDING[origin]}" for origin in told)


def _stated(text: str, units: int) -> list[Origin]:
    if not (statement := _STATEMENT.search(text)):
        return []
    runs = [(int(size), _BY_LETTER[letter]) for size, letter in _RUN.findall(statement[0])]
    if runs and sum(size for size, _ in runs) == units:
        return [origin for size, origin in runs for _ in range(size)]
    found = [_BY_LETTER.get(letter, "unlabelled") for size, letter in _COUNT.findall(statement[0]) if size != "0"]
    return [max(found, key=list(_WORDING).index)] if found else []


def with_origins(transcript: Transcript, origins: Sequence[str]) -> Transcript:
    """Given one for each unit. Where units were split or joined since, all are trusted as little as the least."""
    known = [_BY_LETTER.get(origin[0].lower(), "suggested") for origin in origins]
    if set(known) <= {"imported"}:
        return transcript
    if len(known) != len(transcript.units):
        return transcript.with_origin(max(known, key=list(_WORDING).index))
    units = (replace(unit, origin=origin) for unit, origin in zip(transcript.units, known, strict=True))
    return replace(transcript, units=tuple(units))


def as_stated(transcript: Transcript, text: str) -> Transcript:
    """With the origins that a line of this text states, if one does."""
    return with_origins(transcript, _stated(text, len(transcript.units)))


def statement(transcript: Transcript) -> str:
    """The line for a file; empty where all labels are as imported."""
    origins = [unit.origin for unit in transcript.units]
    if not transcript.labelled or set(origins) <= {"imported"}:
        return ""
    runs = [f"{len(list(run))}{origin[0]}" for origin, run in groupby(origins)]
    order = f"; in order: {' '.join(runs)}" if runs[1:] else ""
    return f"LABEL ORIGINS:\t{origins_in_words(Counter(origins))}{order}"


def with_statement(text: str, transcript: Transcript, at: int, before: str = "", after: str = "") -> str:
    """The text with its statement brought up to date, or with a new one at an offset."""
    line = statement(transcript)
    stated = _stated(text, len(transcript.units))
    if not line or (len(stated) == 1 and {unit.origin for unit in transcript.units} == set(stated)):
        return text
    if before:  # a tab is a separator in most formats
        line = line.replace("\t", " ")
    return _STATEMENT.sub(line, text, 1) if _STATEMENT.search(text) else text[:at] + before + line + after + text[at:]


def reviewed(transcript: Transcript) -> Transcript:
    """On the user's word that a person has been through the file."""
    if not statement(transcript):
        return transcript
    return transcript.with_units(replace(unit, origin="confirmed", probability=None) for unit in transcript.units)
