"""Where `detect` and `convert` put their documents, and in which format."""

import os
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from pathlib import Path

from disfl_core.cli.streams import STANDARD_STREAM, refuse_overwriting, write_output
from disfl_core.errors import DisflError
from disfl_core.formats import FORMATS, format_of, write_bytes, write_parts
from disfl_core.formats.outputs import check_writable, file_name, own_format, what_is_lost
from disfl_core.paths import write_whole
from disfl_core.transcript import Transcript

SAME = "same"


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
        # The first documents decide these.
        self.several, self.file_format = False, ""
        self.folder: Path | None = None
        refuse_overwriting(self.path, self.inputs)

    def is_folder(self, several: bool) -> bool:
        return self.names_folder or bool(several and self.path and not self.path.suffix and not self.path.exists())

    def check(self, transcripts: Sequence[Transcript]) -> None:
        """Refuse now what could not be written after the work is done."""
        self.several = self.several or len(transcripts) > 1
        self.folder = self.folder or (self.path if self.is_folder(self.several) else None)
        formats = [self._format_for(transcript) for transcript in transcripts]
        self.file_format = self.file_format or formats[0]
        if not self.folder and set(formats) != {self.file_format}:
            raise DisflError("files of several formats need a folder for --to same: give -o FOLDER/")
        for transcript, name in zip(transcripts, formats, strict=True):
            check_writable(transcript, FORMATS[name], self.several and not self.folder)
        if self.folder:
            refuse_overwriting([self.folder / name for name in map(file_name, transcripts, formats)], self.inputs)
        elif self.path and not self.path.parent.is_dir():
            raise DisflError(f"{self.path}: there is no folder {self.path.parent}")
        elif not self.path and FORMATS[self.file_format].is_binary and sys.stdout.isatty():
            suffix = FORMATS[self.file_format].suffixes[0]
            raise DisflError(f"{suffix} cannot be shown in a terminal; give -o a file name")

    def write(self, transcripts: Iterable[Transcript]) -> None:
        """Each document must have been checked by the time that it comes."""
        notes: dict[str, None] = {}

        def noted(transcript: Transcript) -> Transcript:
            if lost := what_is_lost(transcript, name := self._format_for(transcript)):
                notes[f"note: {name}: {lost}"] = None
            return transcript

        if self.folder:
            self.folder.mkdir(parents=True, exist_ok=True)
            for transcript in map(noted, transcripts):
                name = self._format_for(transcript)
                write_whole(
                    self.folder / file_name(transcript, name), write_bytes([transcript], name, self.drop_markers)
                )
        else:
            write_output(
                write_parts(map(noted, transcripts), self.file_format, self.drop_markers, self.several), self.path
            )
        for note in notes:
            print(note, file=sys.stderr)

    def _format_for(self, transcript: Transcript) -> str:
        return (own_format(transcript) or "dff") if self.format == SAME else self.format
