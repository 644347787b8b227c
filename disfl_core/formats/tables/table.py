"""What CSV, TSV and XLSX share: a row is a turn, and the labels go in added columns."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from pathlib import PurePath

from disfl_core.cleaning import clean_turns, clean_unit
from disfl_core.errors import DisflError, Problem
from disfl_core.formats import FORMATS
from disfl_core.formats.by_place import by_turn, markup_by_place, words_by_place
from disfl_core.formats.label_origins import statement, with_origins
from disfl_core.formats.passages import in_passages, quoted, speech_runs_on
from disfl_core.formats.recognisers.turns import both
from disfl_core.formats.tables.columns import Columns, Row, cell, find_columns, unit_named
from disfl_core.formats.tables.delimited import USUAL_DELIMITERS, Delimited, guarded, read_delimited, unguarded
from disfl_core.formats.time_units import require_seconds, time_of
from disfl_core.formats.treebank.embedded import with_markup
from disfl_core.formats.treebank.writer import unit_markup
from disfl_core.transcript import Source, Transcript, Turn
from disfl_core.transcript.words import counted

Value = str | int | float | None
Cells = dict[tuple[int, int], Value]

MARKUP, ORIGIN = "disfl_markup", "disfl_origin"
ADDED = ("disfl_clean", MARKUP, "disfl_repairs", "disfl_types", ORIGIN)
NEW_HEADER = ("document", "speaker", "start", "end", "text", *ADDED)
NEW_ROW = -1
"""A table without a header gets one, so that the added columns can be read back."""
_WHISPER_HEADER = ["start", "end", "text"]


def source_columns(rows: Sequence[Row], file: str, source: Source) -> Columns:
    return find_columns(rows, file, source.options.get("text_column", ""), source.options.get("speaker_column", ""))


def _spoken_rows(rows: Sequence[Row], columns: Columns, file: str) -> Iterator[tuple[int, str]]:
    """The index and text of each row that has any."""
    width = len(columns.names)
    for index in range(0 if columns.header is None else columns.header + 1, len(rows)):
        row = rows[index]
        text = cell(row, columns.text)
        if any(value.strip() for value in row[width:]):
            if columns.text != width - 1:
                raise DisflError(f"{file}: row {index + 1} has more cells than the header; put its text in quotes")
            text = ",".join(row[columns.text :]).rstrip(", ")
        if text and (columns.header is None or width == 1 or row != rows[columns.header]):
            yield index, unguarded(text) if MARKUP in columns.names else text


def _turns(
    rows: Sequence[Row], spoken: list[tuple[int, str]], columns: Columns, source: Source, file: str
) -> list[Turn]:
    edges = columns.start, columns.end
    times = [[cell(rows[index], at) for index, _ in spoken] for at in edges]
    named = next(filter(None, (unit_named(columns.names[at]) for at in edges if at is not None)), "")
    # Whisper's own .tsv counts in milliseconds without saying so.
    is_whisper = source.format == "tsv" and columns.names[:3] == _WHISPER_HEADER and all(map(str.isdecimal, times[1]))
    unit = source.options.get("time_unit") or named or ("milliseconds" if is_whisper else "")
    turns, speaker = [], ""
    for (index, text), start, end in zip(spoken, *times, strict=True):
        speaker = unguarded(cell(rows[index], columns.speaker)) or speaker
        edge_times = time_of(start, unit, file), time_of(end, unit, file)
        words = tuple(text.split())
        own = (both(*edge_times),) if len(words) == 1 and _is_word_list(columns) else ()
        turns.append(Turn(speaker, words, edge_times[0], edge_times[1], own, line=index + 1))
    if not unit and MARKUP not in columns.names and all(":" not in time for time in times[0]):
        require_seconds(turns, file)
    return turns


def _is_word_list(columns: Columns) -> bool:
    return columns.names[columns.text].lower() == "word"


def _problems(rows: Sequence[Row], turns: list[Turn], columns: Columns, source: Source, file: str) -> Iterator[Problem]:
    """All that may be speech or a time, and was not read as such."""
    for line, row in enumerate(rows[: columns.header or 0], 1):
        if any(map(str.strip, row)):
            yield Problem(file, line, f"this is above the header, and is not read: {quoted(' '.join(row))}")
    if not columns.is_speaker_named and columns.speaker is not None:
        yield Problem(
            file, 0, f"the speakers are read from {columns.names[columns.speaker]!r}; change that with --speaker-column"
        )
    read = {turn.line - 1 for turn in turns}
    after = columns.text + 1
    is_spaced = all(row[after].startswith(" ") for row in rows[columns.header or 0 :] if row[after:])
    is_comma_separated = source.format == "csv" and after < len(columns.names) and not is_spaced
    speakers = {turn.speaker for turn in turns}
    for index in range(0 if columns.header is None else columns.header + 1, len(rows)):
        row = rows[index]
        if index not in read:
            stray = [value for value in row if any(map(str.isalpha, value)) and value.strip() not in speakers]
            if stray and len(row) < len(columns.names) and row != rows[columns.header or 0]:
                yield Problem(file, index + 1, f"this row lacks cells, and is not read: {quoted(' '.join(row))}")
        elif is_comma_separated and row[after:] and row[after].startswith(" ") and any(map(str.isalpha, row[after])):
            yield Problem(
                file,
                index + 1,
                f"{quoted(row[after])} is read as another column; if it is speech, put the text in quotes",
            )
        elif "\n" in row[columns.text] and any(f"\n{speaker}," in row[columns.text] for speaker in speakers if speaker):
            yield Problem(file, index + 1, 'a " in this row has taken the next rows into its text')
    untimed = [turn for turn in turns if turn.start is None and cell(rows[turn.line - 1], columns.start)]
    if untimed and not source.options.get("time_unit"):
        example = cell(rows[untimed[0].line - 1], columns.start)
        yield Problem(
            file, untimed[0].line, f"{quoted(example)} is not read as a time ({counted(len(untimed), 'row')} in all)"
        )


def _transcript(rows: Sequence[Row], name: str, file: str, source: Source) -> Transcript:
    columns = source_columns(rows, file, source)
    spoken = list(_spoken_rows(rows, columns, file))
    turns = _turns(rows, spoken, columns, source, file)
    recordings = [[cell(rows[index], at) for at in columns.recording] for index, _ in spoken]

    def runs_on(earlier: int, later: int) -> bool:
        """Rows without times may well be unrelated sentences."""
        if recordings[earlier] != recordings[later]:
            return False
        return _is_word_list(columns) if turns[earlier].end is None else speech_runs_on(turns[earlier], turns[later])

    problems = tuple(_problems(rows, turns, columns, source, file))
    transcript = replace(in_passages(name, turns, source, runs_on), problems=problems)
    if MARKUP not in columns.names:
        return transcript
    markups = [unguarded(cell(rows[index], columns.names.index(MARKUP))) for index, _ in spoken]
    transcript = with_markup(transcript, markups, file, f"the column {MARKUP}")
    origin = columns.names.index(ORIGIN) if ORIGIN in columns.names else None
    return with_origins(transcript, [word for index, _ in spoken for word in cell(rows[index], origin).split()])


def read_rows(rows: Sequence[Row], file: str, source: Source) -> list[Transcript]:
    """One document, unless this is a table that `new_rows` made of several."""
    if rows and tuple(rows[0]) in (NEW_HEADER, NEW_HEADER[:-1]):
        documents = [(name, [rows[0], *group]) for name, group in groupby(filter(any, rows[1:]), lambda row: row[0])]
        if len(documents) > 1:
            return [
                _transcript(part, unguarded(name), file, Source("csv", Delimited([], ",").to_bytes(part)))
                for name, part in documents
            ]
    return [_transcript(rows, PurePath(file).stem, file, source)]


def source_rows(transcript: Transcript) -> list[list[str]] | None:
    source = transcript.source
    if source is None or not FORMATS[source.format].is_table:
        return None
    return FORMATS[source.format].module.rows_of(source, transcript.name)


def changed_cells(transcript: Transcript, rows: Sequence[Row], drop_markers: bool) -> Cells:
    """By row and column: the added columns, and the text cells whose words were corrected."""
    assert transcript.source
    columns = source_columns(rows, transcript.name, transcript.source)
    spoken = [index for index, _ in _spoken_rows(rows, columns, transcript.name)]
    cells: Cells = {}
    for index, turn, text in zip(
        spoken, transcript.turns, by_turn(transcript, words_by_place(transcript)), strict=True
    ):
        overflow = range(len(columns.names), len(rows[index]))
        if text != turn.text or any(cell(rows[index], at) for at in overflow):
            cells |= {(index, columns.text): text} | {(index, at): None for at in overflow}
    if not transcript.labelled:
        return cells
    # Where every label is as imported, there is no origin to state.
    wanted = ADDED if statement(transcript) or ORIGIN in columns.names else ADDED[:-1]
    names = [*columns.names, *(name for name in wanted if name not in columns.names)]
    added = [names.index(name) for name in wanted]
    if columns.header is None:
        known = {columns.text: "text", columns.speaker: "speaker", columns.start: "start", columns.end: "end"}
        cells |= {(NEW_ROW, at): known.get(at, name) for at, name in enumerate(columns.names)}
    header = NEW_ROW if columns.header is None else columns.header
    cells |= {(header, at): name for at, name in zip(added, wanted, strict=True)}
    ends = list(accumulate(len(turn.words) for turn in transcript.turns))
    types: list[list[str]] = [[] for _ in transcript.turns]
    origins: list[list[str]] = [[] for _ in transcript.turns]
    for unit in transcript.units:
        origins[bisect_right(ends, unit.places[0])].append(unit.origin)
        for repair, kind in zip(unit.repairs, unit.repair_types, strict=True):
            types[bisect_right(ends, unit.places[repair.start])].append(kind)
    markups = by_turn(transcript, markup_by_place(transcript))
    cleaned = clean_turns(transcript, drop_markers)
    for index, clean, markup, kinds, made in zip(spoken, cleaned, markups, types, origins, strict=True):
        values: tuple[Value, ...] = clean, markup, len(kinds), " ".join(kinds), " ".join(made)
        cells |= {(index, at): value for at, value in zip(added, values, strict=False)}
    return cells


def with_cells(rows: Sequence[Sequence[Value]], cells: Mapping[tuple[int, int], Value]) -> list[list[Value]]:
    if (NEW_ROW, 0) in cells:
        return with_cells([[None], *rows], {(index + 1, column): value for (index, column), value in cells.items()})
    changed = [list(row) for row in rows]
    width = max((column + 1 for _, column in cells), default=0)
    first = min((index for index, _ in cells), default=0)
    for row in filter(None, changed[first:]):
        row += [None] * (width - len(row))
    for (index, column), value in cells.items():
        changed[index][column] = value
    return changed


def new_rows(transcripts: Iterable[Transcript], drop_markers: bool) -> list[list[Value]]:
    """A row for each unit."""
    rows: list[list[Value]] = [list(NEW_HEADER)]
    for transcript in transcripts:
        for unit, times in zip(transcript.units, transcript.unit_times(), strict=True):
            labels: list[Value] = [None] * len(ADDED)
            if transcript.labelled:
                types = " ".join(unit.repair_types)
                labels = [clean_unit(unit, drop_markers), unit_markup(unit), len(unit.repairs), types, unit.origin]
            rows.append([transcript.name, unit.speaker, *times, unit.text, *labels])
    return rows


def _text(value: Value) -> str:
    return guarded(value) if isinstance(value, str) else "" if value is None else str(value)


def read(source: Source, file: str) -> list[Transcript]:
    return read_rows(rows_of(source, file), file, source)


def rows_of(source: Source, file: str) -> list[list[str]]:
    return read_delimited(source, file).rows


def write_many(transcripts: Iterable[Transcript], format_name: str, drop_markers: bool = False) -> Iterator[bytes]:
    yield new_text_table(new_rows(transcripts, drop_markers), USUAL_DELIMITERS[format_name])


def write(transcript: Transcript, format_name: str, drop_markers: bool = False) -> bytes:
    delimiter = USUAL_DELIMITERS[format_name]
    rows, source = source_rows(transcript), transcript.source
    if rows is None or source is None:
        return new_text_table(new_rows([transcript], drop_markers), delimiter)
    cells = changed_cells(transcript, rows, drop_markers)
    if source.format != format_name:
        return new_text_table(with_cells(rows, cells), delimiter)
    # The user's own cells are left exactly as they are.
    changed = with_cells(rows, {at: _text(value) for at, value in cells.items()})
    dialect = read_delimited(source, transcript.name)
    return dialect.to_bytes([str(value or "") for value in row] for row in changed)


def new_text_table(rows: Iterable[Sequence[Value]], delimiter: str) -> bytes:
    lines = [list(map(_text, row)) for row in rows]
    dialect = Delimited([], delimiter)
    # Excel takes a file without a byte-order mark for the local code page.
    is_ascii = all(value.isascii() for line in lines for value in line)
    return (dialect if is_ascii else replace(dialect, encoding="utf-8-sig")).to_bytes(lines)
