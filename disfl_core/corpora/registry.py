"""Add corpora to the workspace, and remove them. A folder stays where it is; an archive is unpacked."""

import json
import os
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from disfl_core.errors import DisflError
from disfl_core.formats.archives import is_archive
from disfl_core.formats.questions import Ambiguous
from disfl_core.inputs.corpus import InputFile, OnFailure, corpus_files, read_files, unpacked
from disfl_core.inputs.registered import Registered, registered_corpora
from disfl_core.paths import write_whole
from disfl_core.progress import Progress, no_progress, tracked
from disfl_core.workspace import current_workspace

_NAME = re.compile(r"\w[\w-]{0,59}")
# Beside its calls, a release holds manuals and the same calls in other forms, which would count twice.
_CALLS_OF_RELEASE = {
    "treebank-3": re.compile(r"(?:^|/)dysfl/dff/swbd/\d/sw\d{4}\.dff$", re.IGNORECASE),
    "swda": re.compile(r"(?:^|/)sw\d\dutt/sw_\d{4}_\d{4}\.utt(?:\.csv)?$", re.IGNORECASE),
}


def check_name_is_free(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise DisflError(f"{name!r} cannot name a corpus: use up to 60 letters, digits, - and _")
    if name.casefold() in map(str.casefold, registered_corpora()):
        raise DisflError(f"there is already a corpus called {name}; choose another --name, or remove that one first")


def add_corpus(
    path: Path,
    name: str | None,
    on_failure: OnFailure,
    *,
    progress: Progress = no_progress,
    terms: str = "",
    release: str = "",
) -> Registered:
    """Nothing is left behind if it fails. With `release`, the files must be that release's."""
    path = path.expanduser().absolute()
    is_packed = is_archive(path.name) and path.is_file()
    found, files = _calls_if_a_release(unpacked(map(InputFile.at, [path] if is_packed else corpus_files([path]))))
    if release and found != release:
        raise DisflError(f"{path.name}: it does not hold the calls of {release}")
    name = name or found or re.sub(r"[^\w-]+", "-", path.resolve().name.lstrip(".").partition(".")[0]).strip("-")
    check_name_is_free(name)
    if not is_packed and found and all(Path(file.name).is_file() for file in files):
        path = Path(os.path.commonpath([Path(file.name).parent for file in files]))
    elif found and not is_packed:
        # The folder holds nothing but the release's archive.
        is_packed = True
    places = [_place_inside(file.name, path) for file in files] if is_packed else []
    documents, words = _measure(tracked(files, "Reading", progress), path, on_failure)
    current_workspace().make(current_workspace().corpora)
    if is_packed:
        _unpack(files, places, current_workspace().corpora / name)
    entry = {"path": name if is_packed else str(path.resolve()), "documents": documents, "words": words, "terms": terms}
    write_whole(current_workspace().corpora / f"{name}.json", json.dumps(entry, indent=1).encode())
    return registered_corpora()[name]


def _calls_if_a_release(files: list[InputFile]) -> tuple[str, list[InputFile]]:
    for release, pattern in _CALLS_OF_RELEASE.items():
        if calls := [file for file in files if pattern.search(file.name.replace("\\", "/"))]:
            return release, calls
    return "", files


def _place_inside(member: str, archive: Path) -> PurePosixPath:
    inner = member.replace("\\", "/").removeprefix(f"{archive.as_posix()}/")
    place = PurePosixPath(inner)
    if place.is_absolute() or ".." in place.parts or re.match(r"[A-Za-z]:", inner):
        raise DisflError(f"{archive}: its file {inner!r} would land outside the corpus, so nothing was unpacked")
    return place


def _measure(files: Iterable[InputFile], path: Path, on_failure: OnFailure) -> tuple[int, int]:
    failures: list[DisflError] = []
    sizes = [sum(len(turn.words) for turn in one.turns) for one in read_files(files, on_failure=failures.append)]
    # A file that only asks for its tier or column can be opened, once somebody answers.
    broken = [failure for failure in failures if not isinstance(failure, Ambiguous)]
    asking = len(failures) - len(broken)
    if not sizes and not asking:
        raise DisflError(f"{path}: none of its files can be read ({broken[0]})")
    for failure in broken:
        on_failure(failure)
    return len(sizes) + asking, sum(sizes)


def _unpack(files: Sequence[InputFile], places: Sequence[PurePosixPath], folder: Path) -> None:
    if folder.exists():
        raise DisflError(f"{folder}: it already exists; choose another --name, or move that away")
    with TemporaryDirectory(prefix=".unpacking-", dir=folder.parent) as scratch:
        draft = Path(scratch, folder.name)
        for file, place in zip(files, places, strict=True):
            (draft / place).parent.mkdir(parents=True, exist_ok=True)
            (draft / place).write_bytes(file.load())
        draft.rename(folder)


def is_our_copy(corpus: Registered) -> bool:
    """Whether disfl unpacked it. A folder of the user's is recorded by its whole path, wherever it lies."""
    return json.loads((current_workspace().corpora / f"{corpus.name}.json").read_bytes())["path"] == corpus.name


def remove_corpus(name: str) -> bool:
    """Says whether files were deleted. A folder that was added by its path is only forgotten."""
    corpora = registered_corpora()
    if name not in corpora:
        raise DisflError(f"there is no corpus {name!r}; the workspace has {', '.join(corpora) or 'none'}")
    ours = is_our_copy(corpora[name])
    if ours and corpora[name].path.exists():
        shutil.rmtree(corpora[name].path)
    (current_workspace().corpora / f"{name}.json").unlink()
    return ours
