"""Plain text. It has no markup, so all but speaker labels and time stamps are words."""

import re
from dataclasses import replace
from pathlib import PurePath

from disfl_core.formats.decoding import BOM
from disfl_core.formats.limits import check_words
from disfl_core.formats.prose.dialogue import dialogue
from disfl_core.transcript import Source, Transcript

_DOCUMENT = re.compile(r"(?:\A|\n)==> (.+) <==\r?\n")


def text_lines(text: str) -> list[str]:
    return text.removeprefix(BOM).splitlines()


def from_text(text: str, name: str = "text", lines: bool = False) -> Transcript:
    """With `lines`, each non-empty line is exactly one unit."""
    source = Source("text", text.encode(errors="replace"), options={"lines": "yes"} if lines else {})
    transcript = dialogue(name, text_lines(text), source)
    check_words(transcript, name)
    return transcript


def read(source: Source, file: str) -> list[Transcript]:
    """Clean text of several documents has the name of each before it."""
    before, *named = _DOCUMENT.split(source.text.removeprefix(BOM))
    if before or not named:
        return [dialogue(PurePath(file).stem, text_lines(source.text), source, file)]
    parts = [replace(source, data=text.encode(), encoding="utf-8") for text in named[1::2]]
    return [dialogue(name, text_lines(part.text), part, file) for name, part in zip(named[::2], parts, strict=True)]


def write(transcript: Transcript) -> bytes:
    """Every word and nothing else, with a unit on each line."""
    return "".join(f"{unit.text}\n" for unit in transcript.units).encode()
