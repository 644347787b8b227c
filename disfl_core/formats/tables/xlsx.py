"""Excel workbooks."""

import io
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple
from zipfile import BadZipFile

import openpyxl
from openpyxl.styles import Font

from disfl_core.errors import DisflError, Problem
from disfl_core.formats.archives import check_office_file
from disfl_core.formats.passages import quoted
from disfl_core.formats.questions import Ambiguous
from disfl_core.formats.safe_xml import xml_text
from disfl_core.formats.tables.columns import named_header
from disfl_core.formats.tables.table import (
    ADDED,
    NEW_ROW,
    Value,
    changed_cells,
    new_rows,
    read_rows,
    source_columns,
    source_rows,
    with_cells,
)
from disfl_core.formats.tables.workbook import LAST_COLUMN, Workbook
from disfl_core.transcript import Source, Transcript

_LONGEST_CELL = 32_767
_WIDE_COLUMNS, _WIDTH, _NARROW = ("text", *ADDED[:2]), 60, 14
_NEAR_COLUMNS, _MOST_CELLS = 100, 20_000_000
_DAMAGE = (LookupError, ValueError, TypeError, AttributeError, StopIteration, OverflowError, OSError, EOFError)


class _Sheet(NamedTuple):
    rows: list[list[str]]
    columns: list[int]
    """Where each is in the sheet. Empty ones far to the right are left out."""
    unsaved: list[tuple[int, int]]


@contextmanager
def _opened(data: bytes, file: str) -> Iterator[Workbook]:
    check_office_file(data, file, "an Excel workbook")
    try:
        yield Workbook(data, file)
    except (*_DAMAGE, RuntimeError, BadZipFile, zlib.error) as error:
        raise DisflError(f"{file}: this is not an Excel workbook, or it is damaged") from error


def _sheet(workbook: Workbook, title: str) -> _Sheet:
    values, merged_width, unsaved = workbook.cells(title)
    used = (
        {column for row in values.values() for column in row} | {column for _, column in unsaved} | {merged_width - 1}
    )
    near = max(column for column in {*used, -1} if column < _NEAR_COLUMNS)
    columns = [*range(near + 1), *sorted(column for column in used if column > near)]
    if len(values) * len(columns) > _MOST_CELLS:
        raise DisflError(f"{workbook.file}: the sheet {title!r} spans more than the limit of {_MOST_CELLS:,} cells")
    empty: list[str] = []
    rows = [empty] * (max(values, default=-1) + 1)
    for index, row in values.items():
        rows[index] = [row.get(column, "") for column in columns]
    return _Sheet(rows, columns, unsaved)


def read(source: Source, file: str) -> list[Transcript]:
    wanted = source.options.get("sheet", "")
    with _opened(source.data, file) as workbook:
        sheets = {
            title: _sheet(workbook, title)
            for title in workbook.sheets
            if title == wanted or wanted not in workbook.sheets
        }
    sheets = {title: sheet for title, sheet in sheets.items() if sheet.rows}
    if not sheets:
        raise DisflError(f"{file}: the workbook is empty")
    titles = [
        title for title, one in sheets.items() if named_header(one.rows, source.options.get("text_column", ""))[0]
    ]
    titles = [wanted] if wanted else titles or list(sheets)
    if len(titles) > 1 or titles[0] not in sheets:
        cause = f"there is no sheet {wanted!r}" if wanted else "several sheets could hold the transcript"
        raise Ambiguous(file, cause, "Which sheet holds the transcript?", "sheet", list(sheets))
    sheet, source = sheets.pop(titles[0]), replace(source, options={**source.options, "sheet": titles[0]})
    first, *others = read_rows(sheet.rows, file, source)
    text_column = sheet.columns[source_columns(sheet.rows, file, source).text] if sheet.unsaved else None
    unsaved = "a formula here has no saved value, and is not read; open the workbook in Excel and save it"
    problems = [Problem(file, row + 1, unsaved) for row, column in sheet.unsaved if column == text_column]
    for title, other in sheets.items():
        if text := next((value for row in other.rows for value in row if value.count(" ") > 1), None):
            problems.append(
                Problem(file, 0, f"the sheet {title!r} is not read ({quoted(text)}); choose it with --sheet")
            )
    return [replace(first, problems=(*first.problems, *problems)), *others]


def rows_of(source: Source, file: str) -> list[list[str]]:
    with _opened(source.data, file) as workbook:
        return _sheet(workbook, source.options["sheet"]).rows


def _check_length(row: int, value: Value) -> None:
    if isinstance(value, str) and len(value) > _LONGEST_CELL:
        raise DisflError(f"row {row + 1} needs more than the {_LONGEST_CELL:,} characters of an Excel cell; use CSV")


def _put(sheet: Any, row: int, column: int, value: Value) -> None:
    cell = sheet.cell(row + 1, column + 1)
    _check_length(row, value)
    cell.value = xml_text(value) or None if isinstance(value, str) else value
    if isinstance(cell.value, str):
        cell.data_type = "s"  # never a formula


def _new_workbook(rows: Sequence[Sequence[Value]]) -> bytes:
    workbook = openpyxl.Workbook()
    sheet = workbook.worksheets[0]
    for index, row in enumerate(rows):
        for column, value in enumerate(row):
            _put(sheet, index, column, value)
    for heading in sheet[1]:
        heading.font = Font(bold=True)
        sheet.column_dimensions[heading.column_letter].width = _WIDTH if heading.value in _WIDE_COLUMNS else _NARROW
    sheet.freeze_panes = "A2"
    workbook.save(buffer := io.BytesIO())
    return buffer.getvalue()


def write(transcript: Transcript, drop_markers: bool = False) -> bytes:
    source = transcript.source
    if source is None or source.format != "xlsx":
        rows = source_rows(transcript)
        table = rows and with_cells(rows, changed_cells(transcript, rows, drop_markers))
        return _new_workbook(table or new_rows([transcript], drop_markers))
    with _opened(source.data, transcript.name) as workbook:
        sheet = _sheet(workbook, title := source.options["sheet"])
        changed = changed_cells(transcript, sheet.rows, drop_markers)
        if (NEW_ROW, 0) in changed:  # rows cannot be moved down where they stand
            return _new_workbook(with_cells(sheet.rows, changed))
        columns = [*sheet.columns, *range(sheet.columns[-1] + 1, sheet.columns[-1] + 1 + len(ADDED))]
        cells = {(row, columns[at]): value for (row, at), value in changed.items()}
        for (row, column), value in cells.items():
            _check_length(row, value)
            if column >= LAST_COLUMN:
                raise DisflError(f"{transcript.name}: the sheet has no room for more columns; use CSV")
        widths = {
            at: _WIDTH if value in _WIDE_COLUMNS else _NARROW for (_, at), value in cells.items() if value in ADDED
        }
        return workbook.changed(title, cells, widths)


def write_many(transcripts: Iterable[Transcript], drop_markers: bool = False) -> Iterator[bytes]:
    yield _new_workbook(new_rows(transcripts, drop_markers))
