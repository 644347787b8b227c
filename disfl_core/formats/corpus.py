"""Read files and folders as one corpus."""

from collections.abc import Iterable
from pathlib import Path

from disfl_core.errors import DisflError
from disfl_core.formats import format_of, read_bytes
from disfl_core.formats.splits import split_of
from disfl_core.transcript import Transcript


def corpus_files(paths: Iterable[str | Path], split: str | None = None) -> list[Path]:
    """The files named, and those of a known format in the folders named."""
    files = []
    for path in (Path(path).expanduser() for path in paths):
        if not path.is_dir():
            files.append(path)
            continue
        found = sorted(file for file in path.rglob("[!.]*") if format_of(file.name) and file.is_file())
        if not found:
            raise DisflError(f"{path}: the folder holds no transcript files")
        files += found
    chosen = [file for file in files if split is None or split_of(file.name) == split]
    if not chosen:
        raise DisflError(f"no file is in the {split} split, which goes by Switchboard call numbers such as sw4519.dff")
    return chosen


def read_file(path: Path, format_name: str | None = None) -> list[Transcript]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise DisflError(f"{path}: {error.strerror}") from error
    return read_bytes(data, str(path), format_name)


def read_corpus(paths: Iterable[str | Path], split: str | None = None) -> list[Transcript]:
    return [transcript for file in corpus_files(paths, split) for transcript in read_file(file)]
