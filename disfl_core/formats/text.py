"""Plain text: each line is a turn. It has no markup, so every run of characters is a word."""

from pathlib import PurePath

from disfl_core.formats.decoding import BOM, decode
from disfl_core.transcript import Source, Transcript, Turn


def from_text(text: str, name: str = "text", source: Source | None = None) -> Transcript:
    lines = text.removeprefix(BOM).splitlines()
    return Transcript.of_turns(name, (Turn("A", tuple(line.split())) for line in lines), source)


def read(data: bytes, file: str) -> list[Transcript]:
    text, encoding = decode(data, file)
    return [from_text(text, PurePath(file).stem, Source("text", data, encoding))]
