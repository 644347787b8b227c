"""Plain text. It has no markup, so all but speaker labels and time stamps are words."""

from pathlib import PurePath

from disfl_core.formats.decoding import BOM, decode
from disfl_core.formats.limits import check_words
from disfl_core.formats.prose.dialogue import dialogue
from disfl_core.transcript import Source, Transcript


def text_lines(text: str) -> list[str]:
    return text.removeprefix(BOM).splitlines()


def from_text(text: str, name: str = "text", lines: bool = False) -> Transcript:
    """With `lines`, each non-empty line is exactly one unit."""
    source = Source("text", text.encode(errors="replace"), options={"lines": "yes"} if lines else {})
    transcript = dialogue(name, text_lines(text), source, lines)
    check_words(transcript, name)
    return transcript


def read(data: bytes, file: str, lines: str = "") -> list[Transcript]:
    text, encoding = decode(data, file)
    source = Source("text", data, encoding, {"lines": lines} if lines else {})
    return [dialogue(PurePath(file).stem, text_lines(text), source, bool(lines))]


def write(transcript: Transcript) -> bytes:
    """Every word and nothing else, with a unit on each line."""
    return "".join(f"{unit.text}\n" for unit in transcript.units).encode()
