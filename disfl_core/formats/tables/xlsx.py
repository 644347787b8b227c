"""Excel workbooks."""

import io
import warnings
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from typing import Any
from zipfile import BadZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.styles import Font
from openpyxl.utils import get_column_letter

from disfl_core.errors import DisflError
from disfl_core.formats.archives import check_office_file
from disfl_core.formats.questions import Ambiguous
from disfl_core.formats.safe_xml import xml_text
from disfl_core.formats.tables.columns import named_header
from disfl_core.formats.tables.table import ADDED, Value, changed_cells, new_rows, read_rows, source_rows, with_cells
from disfl_core.transcript import Source, Transcript

_LONGEST_CELL = 32_767
_WIDE_COLUMNS, _WIDTH = ("text", *ADDED[:2]), 60


@contextmanager
def _opened(data: bytes, file: str, values_only: bool) -> Iterator[Workbook]:
    check_office_file(data, file, "an Excel workbook")
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions that openpyxl passes over
            yield load_workbook(
                io.BytesIO(data), read_only=values_only, data_only=values_only, rich_text=not values_only
            )
    except (KeyError, ValueError, TypeError, OSError, SyntaxError, BadZipFile, zlib.error) as error:
        raise DisflError(f"{file}: this is not an Excel workbook, or it is damaged") from error


def _shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else str(value)


def _sheets(data: bytes, file: str, wanted: str) -> dict[str, list[list[str]]]:
    """The rows of the wanted sheet or, if there is none by that name, of each sheet that has any."""
    with _opened(data, file, values_only=True) as workbook:
        sheets = {}
        for sheet in [sheet for sheet in workbook.worksheets if sheet.title == wanted] or workbook.worksheets:
            sheet.reset_dimensions()
            rows = [list(map(_shown, row)) for row in sheet.iter_rows()]
            width = max(map(len, rows), default=0)
            sheets[sheet.title] = [row + [""] * (width - len(row)) if row else row for row in rows]
    return {title: rows for title, rows in sheets.items() if any(map(any, rows))}


def read(data: bytes, file: str, sheet: str = "", **columns: str) -> list[Transcript]:
    sheets = _sheets(data, file, sheet)
    if not sheets:
        raise DisflError(f"{file}: the workbook is empty")
    titles = [title for title, rows in sheets.items() if named_header(rows, columns.get("text_column", ""))[0]]
    titles = [sheet] if sheet else titles or list(sheets)
    if len(titles) > 1 or titles[0] not in sheets:
        cause = f"there is no sheet {sheet!r}" if sheet else "several sheets could hold the transcript"
        raise Ambiguous(file, cause, "Which sheet holds the transcript?", "sheet", list(sheets))
    return read_rows(sheets[titles[0]], file, Source("xlsx", data, options={**columns, "sheet": titles[0]}))


def rows_of(source: Source, file: str) -> list[list[str]]:
    return _sheets(source.data, file, source.options["sheet"])[source.options["sheet"]]


def _put(sheet: Any, row: int, column: int, value: Value) -> None:
    cell = sheet.cell(row + 1, column + 1)
    if isinstance(value, str) and len(value) > _LONGEST_CELL:
        raise DisflError(f"row {row + 1} needs more than the {_LONGEST_CELL:,} characters of an Excel cell; use CSV")
    cell.value = xml_text(value) or None if isinstance(value, str) else value
    if isinstance(cell.value, str):
        cell.data_type = "s"  # never a formula


def _saved(workbook: Workbook) -> bytes:
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()


def _new_workbook(rows: Sequence[Sequence[Value]]) -> bytes:
    workbook = Workbook()
    sheet = workbook.worksheets[0]
    for index, row in enumerate(rows):
        for column, value in enumerate(row):
            _put(sheet, index, column, value)
    for heading in sheet[1]:
        heading.font = Font(bold=True)
        sheet.column_dimensions[heading.column_letter].width = _WIDTH if heading.value in _WIDE_COLUMNS else 14
    sheet.freeze_panes = "A2"
    return _saved(workbook)


def write(transcript: Transcript, drop_markers: bool = False) -> bytes:
    rows, source = source_rows(transcript), transcript.source
    if rows is None or source is None:
        return _new_workbook(new_rows([transcript], drop_markers))
    cells = changed_cells(transcript, rows, drop_markers)
    if source.format != "xlsx":
        return _new_workbook(with_cells(rows, cells))
    with _opened(source.data, transcript.name, values_only=False) as workbook:
        sheet = workbook[source.options["sheet"]]
    for (row, column), value in cells.items():
        _put(sheet, row, column, value)
        if value in ADDED:
            sheet.cell(row + 1, column + 1).font = copy(sheet.cell(row + 1, column).font)
            sheet.column_dimensions[get_column_letter(column + 1)].width = _WIDTH if value in _WIDE_COLUMNS else 14
    return _saved(workbook)


def write_many(transcripts: Iterable[Transcript], drop_markers: bool = False) -> Iterator[bytes]:
    yield _new_workbook(new_rows(transcripts, drop_markers))
