"""Comma-separated tables, and those with semicolons that Excel saves under the same suffix."""

from collections.abc import Sequence

from disfl_core.formats.delimited import read_delimited
from disfl_core.formats.table import read_text_table, write_text_table
from disfl_core.transcript import Source, Transcript


def read(data: bytes, file: str, **columns: str) -> list[Transcript]:
    return read_text_table(data, file, "csv", ",", columns)


def rows_of(source: Source, file: str) -> list[list[str]]:
    return read_delimited(source.data, file, ",").rows


def write(transcript: Transcript, drop_markers: bool = False) -> bytes:
    return write_many([transcript], drop_markers)


def write_many(transcripts: Sequence[Transcript], drop_markers: bool = False) -> bytes:
    return write_text_table(transcripts, "csv", ",", drop_markers)
