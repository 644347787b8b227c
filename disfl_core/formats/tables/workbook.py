"""The cells of an .xlsx file, read and changed in its XML.

Spreadsheet libraries take memory for a sheet's whole rectangle, and drop the saved values of formulas when they write.
"""

import io
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from zipfile import ZipFile

from lxml import etree
from openpyxl.styles.numbers import BUILTIN_FORMATS, is_date_format, is_timedelta_format
from openpyxl.utils import column_index_from_string, get_column_letter
from openpyxl.utils.datetime import from_excel

from disfl_core.formats.archives import zipped
from disfl_core.formats.clock import clock
from disfl_core.formats.safe_xml import Element, parse_xml, xml_text

Value = str | int | float | None
LAST_ROW, LAST_COLUMN = 1_048_576, 16_384
_ESCAPED = re.compile(r"_x(00[01][0-9A-Fa-f])_")
_CALCULATION_ORDER = re.compile(rb"<[^<>]*calcChain[^<>]*/>")


def _text(holder: Element) -> str:
    """Without the readings that are printed above Japanese."""
    if len(holder) == 1 and not len(holder[0]):
        text = holder[0].text or ""
    else:
        text = "".join(part.text or "" for part in holder.iter("{*}t") if not part.getparent().tag.endswith("rPh"))
    return _ESCAPED.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text


def _column(reference: str) -> int:
    return column_index_from_string(reference.rstrip("0123456789")) - 1


def _placed(parent: Element, is_row: bool) -> Iterator[tuple[int, Element]]:
    """Rows or cells with their indexes. One that does not say where it is follows the one before."""
    index = -1
    for child in parent.iterchildren("{*}row" if is_row else "{*}c"):
        reference = child.get("r")
        index = index + 1 if reference is None else int(reference) - 1 if is_row else _column(reference)
        if not 0 <= index < (LAST_ROW if is_row else LAST_COLUMN):
            raise ValueError("a cell lies outside the sheet")
        yield index, child


class Workbook:
    def __init__(self, data: bytes, file: str) -> None:
        self.archive, self.file = ZipFile(io.BytesIO(data)), file
        main = next(path for kind, path in self._related("").values() if kind == "officeDocument")
        related = self._related(main)
        self._parts = dict(related.values())
        self.sheets: dict[str, str] = {}
        """The path of each, by its title."""
        for sheet in self._xml(main).iterfind("{*}sheets/{*}sheet"):
            kind, path = related[next(value for key, value in sheet.attrib.items() if key.endswith("}id"))]
            if kind == "worksheet":
                self.sheets[sheet.attrib["name"]] = path

    def _xml(self, path: str) -> Element:
        return parse_xml(self.archive.read(path), self.file)

    def _related(self, part: str) -> dict[str, tuple[str, str]]:
        folder, name = posixpath.split(part)
        return {
            one.get("Id"): (
                posixpath.basename(one.attrib["Type"]),
                posixpath.normpath(posixpath.join(folder, one.attrib["Target"])).lstrip("/"),
            )
            for one in self._xml(posixpath.join(folder, "_rels", f"{name}.rels")).iterchildren("*")
        }

    @cached_property
    def _strings(self) -> list[str]:
        return list(map(_text, self._xml(self._parts["sharedStrings"]).iterchildren("{*}si")))

    @cached_property
    def _number_formats(self) -> list[str]:
        if "styles" not in self._parts:
            return []
        styles = self._xml(self._parts["styles"])
        codes = BUILTIN_FORMATS | {
            int(one.attrib["numFmtId"]): one.get("formatCode", "") for one in styles.iter("{*}numFmt")
        }
        return [codes.get(int(one.get("numFmtId", 0)), "") for one in styles.iterfind("{*}cellXfs/{*}xf")]

    def _shown(self, cell: Element) -> str:
        kind, last = cell.get("t", "n"), cell[-1]
        if kind == "inlineStr":
            return _text(last)
        value = (last.text if last.tag.endswith("}v") else cell.findtext("{*}v")) or ""
        if not value or kind not in ("n", "s", "b"):
            return value
        if kind != "n":
            return self._strings[int(value)] if kind == "s" else "TRUE" if value == "1" else "FALSE"
        number, style = float(value), int(cell.get("s", 0))
        code = self._number_formats[style] if 0 < style < len(self._number_formats) else ""
        if code and 0 <= number < 2e6 and is_date_format(code):
            return clock(number * 86_400) if number < 1 or is_timedelta_format(code) else str(from_excel(number))
        return str(int(number)).zfill(len(code) if set(code) == {"0"} else 0) if number.is_integer() else repr(number)

    def cells(self, title: str) -> tuple[dict[int, dict[int, str]], int, list[tuple[int, int]]]:
        """A sheet's values by row and column, how many columns its merged cells reach, and its unsaved formulas."""
        sheet = self._xml(self.sheets[title])
        rows, unsaved = {}, []
        for index, row in _placed(sheet.find("{*}sheetData"), True):
            values = {}
            for column, cell in _placed(row, False):
                if len(cell) and (value := self._shown(cell)):
                    values[column] = value
                elif len(cell) and cell.find("{*}f") is not None and cell.get("t") != "str":
                    unsaved.append((index, column))
            rows[index] = values
        merged = (
            _column(one.attrib["ref"].rpartition(":")[2]) + 1 for one in sheet.iterfind("{*}mergeCells/{*}mergeCell")
        )
        return {index: values for index, values in rows.items() if values}, max(merged, default=0), unsaved

    def changed(self, title: str, cells: Mapping[tuple[int, int], Value], headings: Mapping[int, int]) -> bytes:
        """The file with these cells set, and all else as it was. `headings` has the width of each new column."""
        sheet = self._xml(self.sheets[title])
        by_row = defaultdict(list)
        for (index, column), value in cells.items():
            by_row[index].append((column, value))
        data, rows, had_formula = sheet.find("{*}sheetData"), [], False
        # A row becomes text as soon as it is changed, since text takes far less memory than a tree.
        for index, row in _placed(data, True):
            for column, value in by_row.pop(index, ()):
                had_formula |= _put(row, index, column, value)
            rows.append(etree.tostring(row, encoding="UTF-8", xml_declaration=False))
            row.clear()
        data[:] = [etree.Comment("rows")]
        for dimension in sheet.findall("{*}dimension"):
            sheet.remove(dimension)
        _widen(sheet, headings)
        parts = {name: self.archive.read(name) for name in self.archive.namelist()}
        frame = etree.tostring(sheet, xml_declaration=True, encoding="UTF-8", standalone=True)
        parts[self.sheets[title]] = frame.replace(b"<!--rows-->", b"".join(rows), 1)
        if had_formula and parts.pop(self._parts.get("calcChain", ""), b""):  # Excel makes it anew
            parts |= {
                name: _CALCULATION_ORDER.sub(b"", data)
                for name, data in parts.items()
                if name.endswith((".rels", "].xml"))
            }
        return zipped(parts.items())


def _child(parent: Element, name: str, **attributes: str) -> Element:
    return etree.SubElement(parent, parent.tag[: parent.tag.find("}") + 1] + name, attributes)


def _put(row: Element, index: int, column: int, value: Value) -> bool:
    """Says whether a formula made way for it."""
    present = dict(_placed(row, False))
    row.attrib.pop("spans", None)
    if (cell := present.get(column)) is None:
        cell = _child(row, "c", r=f"{get_column_letter(column + 1)}{index + 1}")
        if later := [at for at in present if at > column]:
            present[min(later)].addprevious(cell)
    had_formula = cell.find("{*}f") is not None
    cell[:] = []
    cell.attrib.pop("t", None)
    if isinstance(value, str) and value:
        cell.set("t", "inlineStr")  # never a formula
        text = _child(_child(cell, "is"), "t")
        text.text = xml_text(value)
    elif value not in (None, ""):
        _child(cell, "v").text = str(value)
    return had_formula


def _widen(sheet: Element, widths: Mapping[int, int]) -> None:
    """Only past the columns that have a width, since the ranges must not overlap."""
    columns = sheet.find("{*}cols")
    last = 0 if columns is None else max((int(one.get("max", 0)) for one in columns), default=0)
    for column, width in sorted(widths.items()):
        if column >= last:
            if columns is None:
                sheet.find("{*}sheetData").addprevious(columns := _child(sheet, "cols"))
            _child(columns, "col", min=str(column + 1), max=str(column + 1), width=str(width), customWidth="1")
