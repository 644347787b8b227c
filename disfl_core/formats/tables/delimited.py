"""Rows of text between commas, semicolons or tabs. Every cell stays a string, as typed."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from disfl_core.errors import DisflError
from disfl_core.formats.decoding import BOM, LINE_END, newline_of
from disfl_core.formats.limits import MAX_FILE_BYTES
from disfl_core.formats.tables.columns import HEADER_ROWS, named_header
from disfl_core.transcript import Source

USUAL_DELIMITERS = {"csv": ",", "tsv": "\t"}
_DELIMITERS = ",;\t|"
_EXCEL_HINT = re.compile(r"sep=([,;\t|])(?:\r\n?|\n)")
_READS_AS_FORMULA = re.compile(r"'*[=+\-@\t\r]")

csv.field_size_limit(MAX_FILE_BYTES)


@dataclass(frozen=True)
class Delimited:
    rows: list[list[str]]
    delimiter: str
    encoding: str = "utf-8"
    newline: str = "\n"
    preamble: str = ""
    """A byte-order mark, or Excel's ``sep=;`` line."""

    def to_bytes(self, rows: Iterable[Sequence[str]]) -> bytes:
        """These rows in the same dialect."""
        lines = []
        for row in rows:
            # The writer quotes a line break only if it is part of the line end, so it is given both kinds.
            csv.writer(buffer := io.StringIO(), delimiter=self.delimiter, lineterminator="\r\n").writerow(row)
            lines.append(buffer.getvalue()[:-2] + self.newline)
        text = self.preamble + "".join(lines)
        try:
            return text.encode(self.encoding)
        except UnicodeEncodeError:  # a corrected word has a character that the file's old encoding lacks
            return text.encode("utf-8-sig")


def _fit(text: str, delimiter: str) -> tuple[int, float]:
    """Known column names, and failing those, how even the rows are."""
    reader = csv.reader(io.StringIO(text[:100_000], newline=""), delimiter=delimiter)
    rows = list(islice(filter(any, reader), HEADER_ROWS))
    widths = [len(row) for row in rows]
    names = named_header(rows)[0]
    return names, 0 if names else max((widths.count(width) / len(rows) for width in widths if width > 1), default=0)


def read_delimited(source: Source, file: str) -> Delimited:
    whole, encoding, usual_delimiter = source.text, source.encoding, USUAL_DELIMITERS.get(source.format, ",")
    text = whole.removeprefix(BOM)
    if hint := _EXCEL_HINT.match(text):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        fits = {delimiter: _fit(text, delimiter) for delimiter in usual_delimiter + _DELIMITERS}
        delimiter = max(fits, key=fits.__getitem__)
        delimiter = delimiter if fits[delimiter] >= (0, 0.6) else usual_delimiter
    # Typed by hand with a space after every comma, so that a quoted cell does not start with its quote.
    heads = LINE_END.split(text.lstrip(), maxsplit=1)[0].split(delimiter)[1:]
    is_spaced = bool(heads) and all(head.startswith(" ") for head in heads) and f'{delimiter} "' in text
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True, skipinitialspace=is_spaced)
    rows: list[list[str]] = []
    line = 0
    try:
        for row in reader:
            rows.append(row)
            line = reader.line_num
    except csv.Error as error:
        if delimiter != "\t":
            raise DisflError(
                f'{file}:{line + 1}: a quoted cell is not closed properly (a " inside one must be "")'
            ) from error
        rows = []
    # Many programs write tab-separated text without any quoting, and then a speaker's " would swallow the next rows.
    if delimiter == "\t" and (not rows or any("\t" in cell and LINE_END.search(cell) for row in rows for cell in row)):
        plain = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, quoting=csv.QUOTE_NONE))
        is_even = len({len(row) for row in plain[len(plain) // 2 :] if row}) == 1
        rows = plain if is_even or not rows else rows
    return Delimited(rows, delimiter, encoding, newline_of(text), whole[: len(whole) - len(text)])


def guarded(value: str) -> str:
    """With an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{value}" if _READS_AS_FORMULA.match(value) else value


def unguarded(value: str) -> str:
    return value[1:] if value.startswith("'") and _READS_AS_FORMULA.match(value) else value
