"""Read files, folders and archives as one corpus."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePath
from typing import NamedTuple

from disfl_core.collector import collector_paused
from disfl_core.errors import DisflError
from disfl_core.formats import format_of, read_bytes
from disfl_core.formats.archives import is_archive, members, zipped
from disfl_core.formats.limits import MAX_FILE_BYTES, check_size
from disfl_core.formats.sniffing import HEAD_BYTES, is_markup
from disfl_core.formats.switchboard import split_named
from disfl_core.inputs.registered import path_or_corpus
from disfl_core.transcript import Transcript

OnFailure = Callable[[DisflError], None]

_NXT_LAYER = re.compile(r"(?P<meeting>[^.]+)\.[A-Z]\.(?:words|disfluency|dialog-act)\.xml")
_HIDDEN = re.compile(r"\.[^.]|~\$|__MACOSX")
_ABOUT_THE_CORPUS = re.compile(
    r"\d*(?:readme|licen[cs]e|copying|changelog)(?![a-z])|swda-metadata|label-origins\.json", re.IGNORECASE
)


class InputFile(NamedTuple):
    """A file on disk, an upload or a member of an archive."""

    name: str
    load: Callable[[], bytes]

    @classmethod
    def holding(cls, name: str, data: bytes) -> "InputFile":
        return cls(name, lambda: data)

    @classmethod
    def at(cls, path: Path) -> "InputFile":
        return cls(str(path), partial(_load, path))


def stop(error: DisflError) -> None:
    raise error


def _load(path: Path, limit: int = MAX_FILE_BYTES + 1) -> bytes:
    try:
        check_size(path.stat().st_size, str(path))
        with path.open("rb") as stream:
            return stream.read(limit)
    except OSError as error:
        raise DisflError(f"{path}: {error.strerror}") from error


def _may_be_transcript(name: str) -> bool:
    """Whether a path inside a folder or an archive is worth opening."""
    path = PurePath(name)
    if any(_HIDDEN.match(part) for part in path.parts) or _ABOUT_THE_CORPUS.match(path.name):
        return False
    return bool(format_of(name) or _NXT_LAYER.fullmatch(path.name) or not path.suffix)


def transcripts_among(files: Iterable[InputFile]) -> list[InputFile]:
    """Of the content of a folder or an archive, named by their paths inside it."""
    likely = (file for file in files if _may_be_transcript(file.name))
    return [file for file in likely if PurePath(file.name).suffix or is_markup(file.load())]


def _is_marked_up(path: Path) -> bool:
    try:
        return is_markup(_load(path, HEAD_BYTES))
    except DisflError:
        return False


def _folder_files(folder: Path) -> list[Path]:
    files = sorted(file for file in folder.rglob("*") if _may_be_transcript(str(file.relative_to(folder))))
    found = [file for file in files if file.is_file() and (file.suffix or _is_marked_up(file))]
    # An archive beside its unpacked files would count each of them twice.
    found = found or sorted(file for file in folder.glob("[!.]*") if is_archive(file.name))
    if not found:
        raise DisflError(f"{folder}: the folder holds no transcript files")
    return found


def _in_split(name: str, split: str | None) -> bool:
    return split is None or is_archive(name) or split_named(name) == split


def _no_file_in(split: str | None) -> DisflError:
    return DisflError(f"no file is in the {split} split, which goes by Switchboard call numbers such as sw4519.dff")


def corpus_files(paths: Iterable[str | Path], split: str | None = None, on_failure: OnFailure = stop) -> list[Path]:
    """The files named, and the transcripts in the folders named."""
    files = []
    for path in map(path_or_corpus, paths):
        try:
            path.stat()
            files += _folder_files(path) if path.is_dir() else [path]
        except OSError as error:
            on_failure(DisflError(f"{path}: {error.strerror}"))
        except DisflError as error:
            on_failure(error)
    chosen = [file for file in dict.fromkeys(files) if _in_split(file.name, split)]
    if files and not chosen:
        raise _no_file_in(split)
    return chosen


def _archive_files(archive: InputFile) -> list[InputFile]:
    data = archive.load()
    check_size(len(data), archive.name)
    listed = members(data, archive.name, _may_be_transcript)
    inside = transcripts_among(InputFile.holding(name, content) for name, content in listed)
    found = [file._replace(name=f"{archive.name}/{file.name}") for file in inside]
    if not found:
        raise DisflError(f"{archive.name}: the archive holds no transcript files")
    return found


def _meeting(layers: list[InputFile]) -> bytes:
    return zipped((PurePath(layer.name).name, layer.load()) for layer in layers)


def unpacked(files: Iterable[InputFile], split: str | None = None, on_failure: OnFailure = stop) -> list[InputFile]:
    """Archives give way to their members, and the many files of an AMI meeting become one."""
    loose: list[InputFile] = []
    for file in files:
        try:
            loose += _archive_files(file) if is_archive(file.name) else [file]
        except DisflError as error:
            on_failure(error)
    found, meetings = [], defaultdict(list)
    for file in loose:
        if layer := _NXT_LAYER.fullmatch(PurePath(file.name).name):
            meetings[layer["meeting"]].append(file)
        else:
            found.append(file)
    found += [InputFile(f"{name}.nxt", partial(_meeting, layers)) for name, layers in sorted(meetings.items())]
    chosen = [file for file in found if _in_split(file.name, split)]
    if found and not chosen:
        raise _no_file_in(split)
    return chosen


def read_files(
    files: Iterable[InputFile],
    format_name: str | None = None,
    options: Mapping[str, str] | None = None,
    on_failure: OnFailure = stop,
) -> Iterator[Transcript]:
    """The documents of `unpacked` files. A file that cannot be read goes to `on_failure`."""
    for file in files:
        try:
            yield from read_bytes(file.load(), file.name, format_name, options)
        except DisflError as error:
            on_failure(error)


def named_apart(transcripts: Iterable[Transcript]) -> Iterator[Transcript]:
    """A second "talk" becomes "talk-2", so that two documents never share a name, or an output file."""
    taken: set[str] = set()
    for transcript in transcripts:
        name, number = transcript.name, 1
        while name.casefold() in taken:
            number += 1
            name = f"{transcript.name}-{number}"
        taken.add(name.casefold())
        yield transcript if number == 1 else replace(transcript, name=name)


def read_file(path: Path, format_name: str | None = None) -> list[Transcript]:
    return list(read_files(unpacked([InputFile.at(path)]), format_name))


@collector_paused()
def read_corpus(
    paths: Iterable[str | Path], split: str | None = None, options: Mapping[str, str] | None = None
) -> list[Transcript]:
    """Every document, or an error at the first file that cannot be read."""
    files = unpacked(map(InputFile.at, corpus_files(paths, split)), split)
    return list(named_apart(read_files(files, options=options)))
