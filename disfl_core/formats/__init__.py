"""The one list of formats. A format's module, and so its library, is imported only when it is used."""

from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath
from types import ModuleType

from disfl_core.errors import DisflError
from disfl_core.transcript import Transcript


@dataclass(frozen=True)
class Format:
    """A module with ``read(data, file) -> list[Transcript]``, ``write(transcript) -> bytes``, or both."""

    name: str
    title: str
    suffixes: tuple[str, ...]
    reads: bool = True
    writes: bool = True

    @property
    def module(self) -> ModuleType:
        return import_module(f"{__name__}.{self.name}")


FORMATS = {
    entry.name: entry
    for entry in (
        Format("dff", "Treebank disfluency markup", (".dff",)),
        Format("utt", "SwDA transcript", (".utt",)),
        Format("text", "Plain text", (".txt",), writes=False),
        Format("conllu", "CoNLL-U", (".conllu",), writes=False),
        Format("jsonl", "JSON Lines", (".jsonl",)),
        Format("clean", "Clean text", (".txt",), reads=False),
    )
}


def format_of(file: str) -> Format | None:
    name = PurePath(file).name.lower()
    return next((entry for entry in FORMATS.values() if entry.reads and name.endswith(entry.suffixes)), None)


def read_bytes(data: bytes, file: str, format_name: str | None = None) -> list[Transcript]:
    """The documents in a file, whose format is taken from its name unless one is given."""
    entry = FORMATS[format_name] if format_name else format_of(file) or FORMATS["text"]
    return entry.module.read(data, file)


def write_bytes(transcripts: Sequence[Transcript], format_name: str) -> bytes:
    entry = FORMATS.get(format_name)
    if entry is None or not entry.writes:
        known = ", ".join(name for name, entry in FORMATS.items() if entry.writes)
        raise DisflError(f"cannot write the format {format_name!r}; choose from {known}")
    return b"".join(entry.module.write(transcript) for transcript in transcripts)
