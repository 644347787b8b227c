"""Clean text. A plain-text file keeps its lines, labels and time stamps; anything else gets a line for each turn."""

from collections.abc import Iterable, Iterator

from disfl_core.cleaning import clean_text, clean_turns
from disfl_core.formats.prose.dialogue import find_speech
from disfl_core.formats.prose.text import text_lines
from disfl_core.transcript import Transcript


def write(transcript: Transcript, drop_markers: bool = False) -> bytes:
    source = transcript.source
    if source is None or source.format != "text":
        return clean_text(transcript, drop_markers).encode()
    lines = text_lines(source.data.decode(source.encoding))
    speech = find_speech(lines, bool(source.options.get("lines")))
    for one, clean in reversed(list(zip(speech, clean_turns(transcript, drop_markers), strict=True))):
        line = lines[one.line]
        old = line[one.start : one.end]
        indent = old[: len(old) - len(old.lstrip())] if clean else ""
        lines[one.line] = f"{line[: one.start]}{indent}{clean} {line[one.end :]}".rstrip()
    return "".join(f"{line}\n" for line in lines).encode()


def write_many(transcripts: Iterable[Transcript], drop_markers: bool = False) -> Iterator[bytes]:
    for at, one in enumerate(transcripts):
        yield b"\n" * bool(at) + f"==> {one.name} <==\n".encode() + write(one, drop_markers)
