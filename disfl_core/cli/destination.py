"""Where `detect` and `convert` put their documents, and in which format."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from disfl_core.cli.streams import STANDARD_STREAM, refuse_overwriting, write_output
from disfl_core.errors import DisflError
from disfl_core.formats import FORMATS, format_of, write_bytes
from disfl_core.formats.outputs import check_writable, file_name, own_format, what_is_lost
from disfl_core.transcript import Transcript

SAME = "same"
_NOT_TEXT = ("docx", "xlsx")


def _format_named(name: str) -> str:
    """A suffix will do for a name, as in ``--to cha``."""
    entry = FORMATS.get(name.lower()) or format_of(f".{name}", writing=True)
    return entry.name if entry else name


def add_output(parser: ArgumentParser, default: str | None) -> None:
    writable = [*(name for name, entry in FORMATS.items() if entry.writes), SAME]
    fallback = f", or else {default}" if default else ""
    parser.add_argument(
        "--to",
        type=_format_named,
        choices=writable,
        metavar="FORMAT",
        help=f"{', '.join(writable)} (default: by the suffix of -o{fallback})",
    )
    parser.add_argument("-o", "--output", metavar="PATH", help="a file, or FOLDER/ for a file for each document")
    parser.add_argument("--drop-markers", action="store_true", help='also cut "you know" and "well" from clean text')


def _format_by_suffix(path: str, txt_means: str) -> str | None:
    if entry := format_of(path, writing=True):
        return txt_means if entry.name == "text" else entry.name
    if entry := format_of(path):
        raise DisflError(f"{path}: disfl reads {entry.title} but does not write it; choose a format with --to")
    return None


class Destination:
    def __init__(self, options: Namespace, default: str | None, txt_means: str = "clean") -> None:
        typed = "" if options.output in (None, STANDARD_STREAM) else options.output
        self.path = Path(typed).expanduser() if typed else None
        self.inputs, self.drop_markers = options.inputs, options.drop_markers
        self.names_folder = bool(self.path and (typed.endswith(("/", os.sep)) or self.path.is_dir()))
        chosen = options.to or (None if self.names_folder else _format_by_suffix(typed, txt_means)) or default
        if not chosen:
            raise DisflError("choose a format with --to, or give -o a suffix such as .dff or .jsonl")
        self.format: str = chosen
        refuse_overwriting(self.path, self.inputs)

    def is_folder(self, documents: int) -> bool:
        return self.names_folder or bool(
            documents > 1 and self.path and not self.path.suffix and not self.path.exists()
        )

    def _format_for(self, transcript: Transcript) -> str:
        return (own_format(transcript) or "dff") if self.format == SAME else self.format

    def _files(self, transcripts: Sequence[Transcript]) -> list[tuple[Path | None, str, Sequence[Transcript]]]:
        formats = [self._format_for(transcript) for transcript in transcripts]
        if self.path and self.is_folder(len(transcripts)):
            return [
                (self.path / file_name(one, name), name, [one]) for one, name in zip(transcripts, formats, strict=True)
            ]
        if len(set(formats)) > 1:
            raise DisflError("files of several formats need a folder for --to same: give -o FOLDER/")
        return [(self.path, formats[0], transcripts)]

    def check(self, transcripts: Sequence[Transcript]) -> None:
        """Refuse now what could not be written after the work is done."""
        files = self._files(transcripts)
        for path, name, documents in files:
            check_writable(documents, FORMATS[name])
            if path is None and name in _NOT_TEXT and sys.stdout.isatty():
                raise DisflError(f"{FORMATS[name].suffixes[0]} cannot be shown in a terminal; give -o a file name")
        refuse_overwriting([path for path, _, _ in files if path], self.inputs)
        if self.path and not self.is_folder(len(transcripts)) and not self.path.parent.is_dir():
            raise DisflError(f"{self.path}: there is no folder {self.path.parent}")

    def write(self, transcripts: Sequence[Transcript]) -> None:
        files = self._files(transcripts)
        if self.path and self.is_folder(len(transcripts)):
            self.path.mkdir(parents=True, exist_ok=True)
        notes: dict[str, None] = {}
        for path, name, documents in files:
            write_output(write_bytes(documents, name, self.drop_markers), path)
            notes |= {f"note: {name}: {lost}": None for one in documents if (lost := what_is_lost(one, name))}
        for note in notes:
            print(note, file=sys.stderr)
