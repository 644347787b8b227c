"""Bytes to text."""

import codecs
import re

from disfl_core.errors import DisflError
from disfl_core.formats.questions import Ambiguous
from disfl_core.transcript import Source

BOM = "\ufeff"
LINE_END = re.compile(r"\r\n?|\n")

_CONTROLS = bytes.maketrans(bytes(range(1, 32)), b" " * 31)  # CHAT has some, which do not make it binary
_UTF_8_LETTER = re.compile(rb"[\xc2-\xc5][\x80-\xbf]|\xe2\x80[\x80-\xbf]|\A\xef\xbb\xbf")
_COMMON = ("utf-8", "cp1252", "cp1250", "cp1251", "cp1254", "mac-roman", "gb18030", "big5", "shift_jis", "euc-kr")


def _detected(data: bytes, file: str) -> str:
    """Unicode can be told for certain, and Windows-1252 where the likeliest encoding gives the same letters."""
    from chardet import EncodingEra, detect

    sample, eras = data if b"\0" in data else data.translate(_CONTROLS), EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO
    guess = detect(sample, encoding_era=eras, max_bytes=len(data), compat_names=False)["encoding"]
    if guess is None:
        raise DisflError(f"{file}: this is not a text file (it holds binary data)")
    if guess == "ascii" or guess.startswith("utf"):
        return "utf-8" if guess == "ascii" else guess
    is_same = data.decode(guess, "replace") == data.decode("cp1252", "ignore")
    if is_same and not _UTF_8_LETTER.search(data):
        return "cp1252"
    cause = "only a part of it is UTF-8" if is_same else f"it is not UTF-8, and its encoding is uncertain ({guess}?)"
    raise Ambiguous(file, cause, "Which encoding was it saved in?", "encoding", list(dict.fromkeys((guess, *_COMMON))))


def decode(data: bytes, file: str, encoding: str = "") -> tuple[str, str]:
    """The text and its encoding. A byte-order mark stays in the text, so that encoding it gives `data` again."""
    try:
        encoding = codecs.lookup(encoding or _detected(data, file)).name.removesuffix("-sig")
        if encoding in ("utf-16", "utf-32"):
            encoding += "-be" if data.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)) else "-le"
        text = data.decode(encoding)
    except LookupError as error:
        raise DisflError(f"there is no encoding {encoding!r}; common ones are {', '.join(_COMMON)}") from error
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise DisflError(f"{file}:{line}: this is not {encoding} text; name its encoding with --encoding") from error
    if "\0" in text:
        raise DisflError(f"{file}: this is not a text file (it holds binary data)")
    if not text.removeprefix(BOM).strip():
        raise DisflError(f"{file}: the input is empty")
    return text, encoding


def lines_of(source: Source) -> list[str]:
    """Without a byte-order mark or their ends."""
    return LINE_END.split(source.text.removeprefix(BOM))


def encode(text: str, source: Source) -> bytes:
    """In the source's encoding, unless a corrected word has a character that it lacks."""
    try:
        return text.encode(source.encoding)
    except UnicodeEncodeError:
        return text.encode()


def newline_of(text: str) -> str:
    """The line end that a file uses."""
    first = LINE_END.search(text)
    return first[0] if first else "\n"
