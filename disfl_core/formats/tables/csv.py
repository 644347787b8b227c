"""Comma-separated tables, and those with semicolons that Excel saves under the same suffix."""

from collections.abc import Iterable, Iterator

from disfl_core.formats.tables.delimited import read_delimited
from disfl_core.formats.tables.table import new_rows, new_text_table, read_text_table, write_text_table
from disfl_core.transcript import Source, Transcript


def read(data: bytes, file: str, **columns: str) -> list[Transcript]:
    return read_text_table(data, file, "csv", ",", columns)


def rows_of(source: Source, file: str) -> list[list[str]]:
    return read_delimited(source.data, file, ",").rows


def write(transcript: Transcript, drop_markers: bool = False) -> bytes:
    return write_text_table(transcript, "csv", ",", drop_markers)


def write_many(transcripts: Iterable[Transcript], drop_markers: bool = False) -> Iterator[bytes]:
    yield new_text_table(new_rows(transcripts, drop_markers), ",")
