"""Clean text. A text or Word file keeps its lines, labels and stamps; anything else gets a line for each turn."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from disfl_core.cleaning import clean_turns
from disfl_core.cutting import Cutting, recut
from disfl_core.formats.prose.dialogue import find_speech, turn_heads
from disfl_core.formats.prose.text import from_text, text_lines
from disfl_core.transcript import Transcript


def write(transcript: Transcript, drop_markers: bool = False) -> bytes:
    source, texts = transcript.source, clean_turns(transcript, drop_markers)
    if source and source.format == "docx":
        from disfl_core.formats.prose.docx import lines_for_clean_text

        lines, speech = lines_for_clean_text(source, transcript.name)
    elif source and source.format == "text":
        speech = find_speech(lines := text_lines(source.text), source)
    else:
        headed = zip(turn_heads(transcript), texts, strict=True)
        return "".join(f"{head}{text}\n" for head, text in headed if text or not head).encode()
    for one, clean in reversed(list(zip(speech, texts, strict=True))):
        line = lines[one.line]
        old = line[one.start : one.end]
        indent = old[: len(old) - len(old.lstrip())] if clean else ""
        lines[one.line] = f"{line[: one.start]}{indent}{clean} {line[one.end :]}".rstrip()
    return "".join(f"{line}\n" for line in lines).encode()


def write_many(transcripts: Iterable[Transcript], drop_markers: bool = False) -> Iterator[bytes]:
    for at, one in enumerate(transcripts):
        gap = "\n" if at else ""
        yield f"{gap}==> {one.name} <==\n".encode() + write(one, drop_markers)


def clean_strings(
    texts: Sequence[str], label_each: Callable[[Iterable[Transcript]], Iterable[Transcript]], cutting: Cutting
) -> list[str]:
    """Each text as its file would be written, but with a line break at its end only if it had one."""
    written = (write(recut(one, cutting), cutting.drop_markers).decode() for one in label_each(map(from_text, texts)))
    return [new if old.endswith("\n") else new.removesuffix("\n") for old, new in zip(texts, written, strict=True)]
