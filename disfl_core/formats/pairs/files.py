"""Files that hold both sides of each pair: a table, JSON records, or Disfl-QA's JSON (Gupta et al. 2021)."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath

from disfl_core.errors import DisflError
from disfl_core.formats import FORMATS
from disfl_core.formats.decoding import lines_of
from disfl_core.formats.pairs.pairing import paired_turns
from disfl_core.formats.questions import Ambiguous
from disfl_core.formats.tables.columns import Row, cell, find_columns
from disfl_core.transcript import Source, Transcript, Turn

_DISFLUENT_COLUMNS = ("disfluent", "disfluent question", "verbatim", "source", "input")


def read(source: Source, file: str) -> list[Transcript]:
    """JSON or JSON Lines. Each of Disfl-QA's questions has one repair, so only one deletion counts as that."""
    rows, columns = json_rows(source, file), source.options
    reference_column = columns.get("reference_column", "")
    if not reference_column and {"disfluent", "original"} <= set(rows[0]):
        return [_transcript(rows, file, "original", columns, most_deletions=1)]
    return [_transcript(rows, file, reference_column, columns)]


def read_table(source: Source, file: str) -> list[Transcript]:
    """A table in any format, with the `reference_column` among the options."""
    options, module = source.options, FORMATS[source.format].module
    reference = options["reference_column"]
    try:
        # Reading it finds the sheet.
        source = module.read(replace(source, options={**options, "text_column": reference, "time_unit": "none"}), file)[
            0
        ].source
    except Ambiguous as question:
        raise _about_reference(question) if question.option == "text_column" else question from None
    return [_transcript(module.rows_of(source, file), file, reference, options)]


def json_rows(source: Source, file: str) -> list[list[str]]:
    """A header and a row for each record of a list, of an object by id, or of JSON Lines."""
    lines = [line for line in lines_of(source) if line.strip()]
    try:
        found = list(map(json.loads, lines)) if file.lower().endswith(".jsonl") else json.loads("\n".join(lines))
        records = list(found.values() if isinstance(found, dict) else found)
        names = list(dict.fromkeys(name for record in records for name in record))
        return [
            names,
            *([value if isinstance(value := record.get(name), str) else "" for name in names] for record in records),
        ]
    except (ValueError, TypeError, AttributeError, RecursionError) as error:
        raise DisflError(f"{file}: pairs in JSON are records with a field for each text ({error})") from error


def _about_reference(question: Ambiguous) -> Ambiguous:
    asked = "Which column holds the fluent versions?"
    return Ambiguous(question.file, question.cause, asked, "reference_column", question.choices)


def _transcript(
    rows: Sequence[Row], file: str, reference: str, options: Mapping[str, str], most_deletions: int | None = None
) -> Transcript:
    try:
        theirs = find_columns(rows, file, reference)
    except Ambiguous as question:
        raise _about_reference(question) from None
    names = [name for at, name in enumerate(theirs.names) if at != theirs.text]
    wanted = options.get("text_column") or next((name for name in names if name.lower() in _DISFLUENT_COLUMNS), "")
    others = [["" if at == theirs.text else value for at, value in enumerate(row)] for row in rows]
    ours = find_columns(
        others, file, wanted or (names[0] if len(names) == 1 else ""), options.get("speaker_column", "")
    )
    if ours.text == theirs.text:
        raise DisflError(f"{file}: the disfluent texts and their fluent versions must be in two columns")
    first = 0 if theirs.header is None else theirs.header + 1
    spoken = [(line, row) for line, row in enumerate(rows[first:], first + 1) if cell(row, ours.text)]
    turns = [
        Turn(cell(row, ours.speaker) or "A", tuple(cell(row, ours.text).split()), line=line) for line, row in spoken
    ]
    transcript = Transcript.of_turns(PurePath(file).stem, (turn.divided() for turn in turns))
    return paired_turns(
        transcript, [cell(row, theirs.text) or None for _, row in spoken], most_deletions=most_deletions
    )
