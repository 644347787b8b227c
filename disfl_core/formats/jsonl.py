"""JSON Lines: an object for each unit."""

import json
from dataclasses import replace
from itertools import groupby
from pathlib import PurePath
from typing import Any

from disfl_core.errors import DisflError
from disfl_core.formats.decoding import BOM, decode
from disfl_core.transcript import Filler, Repair, Source, Transcript, Unit


def unit_record(document: str, unit: Unit) -> dict[str, Any]:
    record: dict[str, Any] = {"document": document, "speaker": unit.speaker, "words": unit.words, "edited": unit.edited}
    if unit.probability is not None:
        record["probability"] = [round(value, 4) for value in unit.probability]
    record["repairs"] = [
        {"type": repair_type, **dict(zip(("reparandum", "interregnum", "repair"), unit.spans(repair), strict=True))}
        for repair, repair_type in zip(unit.repairs, unit.repair_types, strict=True)
    ]
    record["fillers"] = [{"kind": kind, "span": [start, end]} for start, end, kind in unit.fillers]
    record["ending"] = unit.ending
    return record


def write(transcript: Transcript) -> bytes:
    lines = (json.dumps(unit_record(transcript.name, unit), ensure_ascii=False) for unit in transcript.units)
    return "".join(f"{line}\n" for line in lines).encode()


def _unit(record: dict[str, Any]) -> Unit:
    unit = Unit.of(record["words"], speaker=str(record.get("speaker") or "A")).annotated(
        (Repair(*repair["reparandum"], repair["repair"][1]) for repair in record.get("repairs", ())),
        (Filler(filler["span"][0], filler["span"][1], filler["kind"]) for filler in record.get("fillers", ())),
    )
    if flaw := unit.flaw():
        raise ValueError(flaw)
    probability = tuple(map(float, record["probability"])) if record.get("probability") else None
    return replace(unit, probability=probability, ending=record.get("ending", "complete"))


def read(data: bytes, file: str) -> list[Transcript]:
    text, encoding = decode(data, file)
    units = []
    for number, line in enumerate(text.removeprefix(BOM).split("\n"), 1):
        if line.strip():
            try:
                record = json.loads(line)
                units.append((str(record.get("document") or PurePath(file).stem), _unit(record)))
            except (ValueError, TypeError, KeyError, IndexError, AttributeError) as error:
                raise DisflError(f"{file}:{number}: not a unit in disfl's JSON Lines form ({error})") from error
    source = Source("jsonl", data, encoding)
    return [
        Transcript.of_units(name, (unit for _, unit in group), source)
        for name, group in groupby(units, key=lambda pair: pair[0])
    ]
