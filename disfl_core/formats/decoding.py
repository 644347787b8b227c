"""Bytes to text."""

import codecs
import logging
import re

from disfl_core.errors import DisflError

BOM = "\ufeff"
LINE_END = re.compile(r"\r\n?|\n")

logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # it would warn of what `decode` then refuses


def decode(data: bytes, name: str) -> tuple[str, str]:
    """The text and its encoding. A byte-order mark stays in the text, so that encoding it gives `data` again."""
    from bs4.dammit import UnicodeDammit

    decoded = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = decoded.unicode_markup or ""
    encoding = codecs.lookup(decoded.original_encoding or "utf-8").name
    mark = BOM if len(decoded.markup) < len(data) else ""
    is_mark_wrong = mark and (mark + text).encode(encoding, "replace") != data
    if "\0" in text or decoded.contains_replacement_characters or is_mark_wrong:
        raise DisflError(f"{name}: this is not a text file (it holds binary data)")
    if not text.strip():
        raise DisflError(f"{name}: the input is empty")
    return mark + text, encoding


def decode_lines(data: bytes, name: str) -> tuple[list[str], str]:
    """The lines, without a byte-order mark or their ends, and the encoding."""
    text, encoding = decode(data, name)
    return LINE_END.split(text.removeprefix(BOM)), encoding


def newline_of(text: str) -> str:
    """The line end that a file uses."""
    first = LINE_END.search(text)
    return first[0] if first else "\n"
