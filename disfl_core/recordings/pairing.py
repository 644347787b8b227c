"""Which recording goes with which transcript."""

import shutil
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import BinaryIO
from urllib.parse import unquote

from disfl_core.transcript import Transcript

SUFFIXES = (".wav", ".flac", ".m4a", ".mp3", ".ogg", ".oga", ".opus", ".aac", ".aif", ".aiff", ".mp4", ".mov", ".webm")
"""Of several files with one name, the earlier suffix is taken."""


@dataclass(frozen=True)
class SoundFile:
    """A recording as its user gave it."""

    name: str
    path: Path
    _folder: TemporaryDirectory | None = field(default=None, repr=False)

    @property
    def is_upload(self) -> bool:
        return self._folder is not None

    @classmethod
    def temporary(cls, name: str) -> "SoundFile":
        """An empty place for an upload, which is deleted with this object."""
        folder = TemporaryDirectory(prefix="disfl-", ignore_cleanup_errors=True)
        return cls(PureWindowsPath(name).name, Path(folder.name) / "upload", folder)

    @classmethod
    def uploaded(cls, name: str, content: BinaryIO) -> "SoundFile":
        """A temporary copy on disk."""
        file = cls.temporary(name)
        with file.path.open("wb") as copy:
            shutil.copyfileobj(content, copy)
        return file


def is_recording(name: str) -> bool:
    """By its suffix."""
    return name.lower().endswith(SUFFIXES)


def _stem(name: str) -> str:
    """Without its folders, of either kind of slash, or a recording's suffix. macOS spells accents in its own way."""
    path = PureWindowsPath(name)
    return unicodedata.normalize("NFC", path.stem if is_recording(name) else path.name).casefold()


def paired(transcript: Transcript, files: Iterable[SoundFile]) -> SoundFile | None:
    """The file that the transcript's media link names, or else the one with its name, as in ``talk.en.vtt``."""
    ranked = sorted(files, key=lambda file: SUFFIXES.index(Path(file.name).suffix.lower()), reverse=True)
    by_stem = {_stem(file.name): file for file in ranked}
    names = [unquote(transcript.media or ""), transcript.name, transcript.name.rpartition(".")[0]]
    return next((by_stem[stem] for stem in map(_stem, filter(None, names)) if stem in by_stem), None)


def folders_near(transcript: Transcript, path: Path) -> list[Path]:
    """Where the recording of a transcript on disk may be: beside it, in ``media``, or where a relative link points."""
    link = PureWindowsPath(unquote(transcript.media or ""))
    folders = [path.parent, path.parent / "media"]
    if not link.anchor and ":" not in str(link):
        folders.append(path.parent.joinpath(*link.parent.parts))
    return list(dict.fromkeys(folders))


def recordings_in(folder: Path) -> list[SoundFile]:
    """None, if there is no such folder."""
    return [SoundFile(file.name, file) for file in folder.glob("[!.]*") if is_recording(file.name) and file.is_file()]
