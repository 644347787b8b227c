"""JSON Lines: an object for each unit."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePath
from typing import Any, NamedTuple, get_args

from disfl_core.errors import DisflError, Problem
from disfl_core.formats.decoding import lines_of
from disfl_core.formats.verbatim import with_filled_pauses
from disfl_core.transcript import Ending, Filler, Origin, Repair, Source, Transcript, Turn, Unit
from disfl_core.transcript.brackets import bracketed


def unit_record(document: str, unit: Unit) -> dict[str, Any]:
    record: dict[str, Any] = {"document": document, "speaker": unit.speaker, "words": unit.words, "edited": unit.edited}
    if unit.probability is not None:
        record["probability"] = [round(value, 4) for value in unit.probability]
    record["repairs"] = [
        {"type": repair_type, **dict(zip(("reparandum", "interregnum", "repair"), spans, strict=True))}
        for spans, repair_type in zip(unit.repair_spans, unit.repair_types, strict=True)
    ]
    record["fillers"] = [{"kind": kind, "span": [start, end]} for start, end, kind in unit.fillers]
    record["ending"] = unit.ending
    if unit.unspaced:
        record["unspaced"] = [at for at, space in enumerate(unit.spaces) if not space]
    if unit.origin != "imported":
        record["origin"] = unit.origin
    if unit.problems:
        record["malformed"] = unit.problems[0].message
    return record


def _records(transcript: Transcript) -> Iterator[dict[str, Any]]:
    word_times = transcript.word_times()
    for unit, (start, end) in zip(transcript.units, transcript.unit_times(), strict=True):
        record = unit_record(transcript.name, unit)
        times = {"start": start, "end": end}
        record |= {edge: time for edge, time in times.items() if time is not None}
        if any(own := [word_times[place] for place in unit.places]):
            record["times"] = own
        record |= {"language": transcript.language} if transcript.language else {}
        yield record if transcript.labelled else record | {"labelled": False, "segmented": transcript.segmented}


def write(transcript: Transcript) -> bytes:
    return "".join(f"{json.dumps(record, ensure_ascii=False)}\n" for record in _records(transcript)).encode()


def write_many(transcripts: Iterable[Transcript]) -> Iterator[bytes]:
    return map(write, transcripts)


class _Record(NamedTuple):
    line: str
    unit: Unit
    turn: Turn
    labelled: bool
    segmented: bool
    language: str | None


def _per_word(record: dict[str, Any], key: str) -> list[Any] | None:
    values = record.get(key)
    if values is None:
        return None
    if not isinstance(values, list) or len(values) != len(record["words"]):
        raise ValueError(f'"{key}" needs one value for each word')
    if not all(isinstance(value, int | float) and 0 <= value <= 1 for value in values):
        raise ValueError(f'"{key}" may hold only true, false or numbers from 0 to 1')
    return values


def _unit(record: dict[str, Any]) -> Unit:
    words = record["words"]
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise ValueError('"words" must be a list of strings')
    "".join(words).encode()  # JSON can spell half of a surrogate pair, which nothing could write out again
    spans = [(repair["reparandum"], repair["repair"]) for repair in record.get("repairs") or ()]
    repairs = [Repair(start, interruption, end) for (start, interruption), (_, end) in spans]
    fillers = [Filler(filler["span"][0], filler["span"][1], filler["kind"]) for filler in record.get("fillers") or ()]
    if not all(isinstance(edge, int) for span in (*repairs, *(filler[:2] for filler in fillers)) for edge in span):
        raise ValueError("spans must be whole numbers")
    speaker = record.get("speaker")
    unit = Unit.of(words, speaker="A" if speaker in (None, "") else str(speaker)).annotated(repairs, fillers)
    if flaw := unit.flaw():
        raise ValueError(flaw)
    edited, probability = _per_word(record, "edited"), _per_word(record, "probability")
    if edited is None and probability is not None and "repairs" not in record:
        edited = probability
    # An outside system often fills in "edited" and passes the exported "repairs" through, so "edited" decides.
    if edited is not None and (flags := [value >= 0.5 for value in edited]) != unit.edited:
        unit = bracketed(unit if "fillers" in record else with_filled_pauses(unit), flags)
    ending: Ending = record.get("ending") or "complete"
    if ending not in get_args(Ending):
        raise ValueError(f'"ending" must be one of {", ".join(get_args(Ending))}')
    origin: Origin = record.get("origin") or ("suggested" if probability else "imported")
    if origin not in get_args(Origin):
        raise ValueError(f'"origin" must be one of {", ".join(get_args(Origin))}')
    unspaced = frozenset(unit.places).intersection(record.get("unspaced") or ())
    chances = tuple(map(float, probability)) if probability else None
    return replace(unit, probability=chances, ending=ending, origin=origin, unspaced=unspaced)


def _record(line: str, record: dict[str, Any], file: str, number: int) -> _Record:
    unit = _unit(record)
    if record.get("malformed"):
        unit = replace(unit, problems=(Problem(file, number, str(record["malformed"])),))
    start, end = (None if record.get(edge) is None else float(record[edge]) for edge in ("start", "end"))
    has_labels = any(key in record for key in ("edited", "repairs", "probability"))
    labelled = bool(unit.repairs or unit.probability) or (has_labels and record.get("labelled") is not False)
    times = tuple(pair and (float(pair[0]), float(pair[1])) for pair in record.get("times") or ())
    if len(times) not in (0, len(unit.words)):
        raise ValueError('"times" needs one value for each word')
    turn = Turn(unit.speaker, unit.words, start, end, times, unit.unspaced - {len(unit.words) - 1}, number)
    language = str(record.get("language") or "").lower() or None
    return _Record(line, unit, turn, labelled, labelled or record.get("segmented") is not False, language)


def _transcript(name: str, records: list[_Record]) -> Transcript:
    source = Source("jsonl", "".join(f"{record.line}\n" for record in records).encode())
    return replace(
        Transcript.of_units(name, (record.unit for record in records), source),
        turns=tuple(record.turn for record in records),
        language=records[0].language,
        labelled=any(record.labelled for record in records),
        segmented=any(record.segmented for record in records),
        problems=tuple(problem for record in records for problem in record.unit.problems),
    )


def read(source: Source, file: str) -> list[Transcript]:
    documents = defaultdict(list)
    stem = PurePath(file).stem
    for number, line in enumerate(lines_of(source), 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
            if record["words"] != []:
                documents[str(record.get("document") or stem)].append(_record(line, record, file, number))
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError, OverflowError) as error:
            cause = f"it has no {error}" if isinstance(error, KeyError) else error
            raise DisflError(f"{file}:{number}: not a unit in disfl's JSON Lines form ({cause})") from error
    return [_transcript(name, records) for name, records in documents.items()]
