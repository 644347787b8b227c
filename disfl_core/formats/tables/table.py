"""What CSV, TSV and XLSX share: a row is a turn, and the labels go in added columns."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from pathlib import PurePath

from disfl_core.cleaning import clean_turns, clean_unit
from disfl_core.errors import DisflError
from disfl_core.formats import FORMATS
from disfl_core.formats.by_place import by_turn, markup_by_place, words_by_place
from disfl_core.formats.clock import seconds
from disfl_core.formats.label_origins import statement, with_origins
from disfl_core.formats.passages import in_passages, speech_runs_on
from disfl_core.formats.tables.columns import Columns, Row, cell, find_columns
from disfl_core.formats.tables.delimited import Delimited, guarded, read_delimited, unguarded
from disfl_core.formats.treebank.embedded import with_markup
from disfl_core.formats.treebank.writer import unit_markup
from disfl_core.transcript import Source, Transcript, Turn

Value = str | int | float | None
Cells = dict[tuple[int, int], Value]

_DELIMITERS = {"csv": ",", "tsv": "\t"}
MARKUP, ORIGIN = "disfl_markup", "disfl_origin"
ADDED = ("disfl_clean", MARKUP, "disfl_repairs", "disfl_types", ORIGIN)
NEW_HEADER = ("document", "speaker", "start", "end", "text", *ADDED)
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
        if text and (columns.header is None or row != rows[columns.header]):
            yield index, unguarded(text) if MARKUP in columns.names else text


def _time(row: Row, columns: Columns, column: int | None, is_whisper: bool) -> float | None:
    if column is None or (time := seconds(cell(row, column))) is None:
        return None
    return time / 1000 if is_whisper or columns.names[column].lower().rstrip(")").endswith("ms") else time


def _transcript(rows: Sequence[Row], name: str, file: str, source: Source) -> Transcript:
    columns = source_columns(rows, file, source)
    spoken = list(_spoken_rows(rows, columns, file))
    # Whisper's own .tsv counts in milliseconds without saying so.
    is_whisper = source.format == "tsv" and columns.names[:3] == _WHISPER_HEADER
    is_whisper = is_whisper and all(cell(rows[index], 1).isdecimal() for index, _ in spoken)
    turns, speaker = [], ""
    for index, text in spoken:
        row = rows[index]
        speaker = unguarded(cell(row, columns.speaker)) or speaker
        start, end = (_time(row, columns, column, is_whisper) for column in (columns.start, columns.end))
        turns.append(Turn(speaker, tuple(text.split()), start, end, line=index + 1))
    is_word_list = columns.names[columns.text].lower() == "word"

    def runs_on(earlier: int, later: int) -> bool:
        """Rows without times may well be unrelated sentences."""
        return is_word_list if turns[earlier].end is None else speech_runs_on(turns[earlier], turns[later])

    transcript = in_passages(name, turns, source, runs_on)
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
    return FORMATS[source.format].call("rows_of", source, transcript.name)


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
    if columns.header is not None:
        cells |= {(columns.header, at): name for at, name in zip(added, wanted, strict=True)}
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
        for unit, turns in zip(transcript.units, transcript.turn_indexes(), strict=True):
            times = transcript.turns[turns[0]].start, transcript.turns[turns[-1]].end
            labels: list[Value] = [None] * len(ADDED)
            if transcript.labelled:
                types = " ".join(unit.repair_types)
                labels = [clean_unit(unit, drop_markers), unit_markup(unit), len(unit.repairs), types, unit.origin]
            rows.append([transcript.name, unit.speaker, *times, unit.text, *labels])
    return rows


def _text(value: Value) -> str:
    return guarded(value) if isinstance(value, str) else "" if value is None else str(value)


def read(data: bytes, file: str, format_name: str, **options: str) -> list[Transcript]:
    table = read_delimited(data, file, _DELIMITERS[format_name])
    return read_rows(table.rows, file, Source(format_name, data, table.encoding, options))


def rows_of(source: Source, file: str, format_name: str) -> list[list[str]]:
    return read_delimited(source.data, file, _DELIMITERS[format_name]).rows


def write_many(transcripts: Iterable[Transcript], format_name: str, drop_markers: bool = False) -> Iterator[bytes]:
    yield new_text_table(new_rows(transcripts, drop_markers), _DELIMITERS[format_name])


def write(transcript: Transcript, format_name: str, drop_markers: bool = False) -> bytes:
    delimiter = _DELIMITERS[format_name]
    rows, source = source_rows(transcript), transcript.source
    if rows is None or source is None:
        return new_text_table(new_rows([transcript], drop_markers), delimiter)
    cells = changed_cells(transcript, rows, drop_markers)
    if source.format != format_name:
        return new_text_table(with_cells(rows, cells), delimiter)
    # The user's own cells are left exactly as they are.
    changed = with_cells(rows, {at: _text(value) for at, value in cells.items()})
    dialect = read_delimited(source.data, transcript.name, delimiter)
    return dialect.to_bytes([str(value or "") for value in row] for row in changed)


def new_text_table(rows: Iterable[Sequence[Value]], delimiter: str) -> bytes:
    lines = [list(map(_text, row)) for row in rows]
    dialect = Delimited([], delimiter)
    # Excel takes a file without a byte-order mark for the local code page.
    is_ascii = all(value.isascii() for line in lines for value in line)
    return (dialect if is_ascii else replace(dialect, encoding="utf-8-sig")).to_bytes(lines)
