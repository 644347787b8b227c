"""A document's recording. It is converted in the background, and only the converted sound is kept."""

import secrets
import shutil
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import StoredDocument, recording_folder
from disfl_core.errors import DisflError
from disfl_core.paths import write_whole
from disfl_core.recordings.pairing import SoundFile
from disfl_core.workspace import current_workspace

_SOUND, _NAME = "sound.wav", "name.txt"


@dataclass
class Preparation:
    """A conversion that is under way, or has failed."""

    name: str
    done: float = 0
    failure: str = ""


_preparations: dict[Path, Preparation] = {}
# A folder of recordings must not take every core from the pages.
_converters = ThreadPoolExecutor(2, "recordings")


def sound_path(database: Database, document: StoredDocument) -> Path | None:
    """None until a recording is ready to play."""
    path = recording_folder(database, document.id) / _SOUND
    return path if path.is_file() else None


def recording_name(database: Database, document: StoredDocument) -> str:
    """What the file was called; empty if there is none."""
    with suppress(OSError):
        return (recording_folder(database, document.id) / _NAME).read_text(encoding="utf-8")
    return ""


def preparation(database: Database, document: StoredDocument) -> Preparation | None:
    """Of the recording that was last added, unless that is ready."""
    return _preparations.get(recording_folder(database, document.id))


def add_recording(database: Database, document: StoredDocument, file: SoundFile) -> Future[None]:
    """Refuses a file that cannot be played, or else starts to convert it. It replaces any other when it is ready."""
    from disfl_core.recordings.decoding import check_playable

    document.project.require_owner("add a recording")
    check_playable(file)
    folder = recording_folder(database, document.id)
    current_workspace().make(folder.parent.parent, folder.parent, folder)
    _preparations[folder] = Preparation(file.name)
    return _converters.submit(_prepare, file, folder, _preparations[folder])


def _prepare(file: SoundFile, folder: Path, state: Preparation) -> None:
    from disfl_core.recordings.decoding import convert

    def note(_: str, done: float) -> None:
        if _preparations.get(folder) is not state:
            raise DisflError("it was replaced or removed")
        state.done = done

    partial = folder / f"{secrets.token_hex(4)}.part"
    try:
        # What an interrupted conversion left.
        for old in folder.glob("*.part"):
            with suppress(OSError):
                old.unlink()
        convert(file, partial, progress=note)
        note("", 1)
        partial.replace(folder / _SOUND)
        write_whole(folder / _NAME, file.name.encode(errors="replace"))
        _preparations.pop(folder, None)
    except (DisflError, OSError) as error:
        state.failure = str(error)
    finally:
        partial.unlink(missing_ok=True)


def remove_recording(database: Database, document: StoredDocument) -> None:
    """The document and its labels stay."""
    document.project.require_owner("remove a recording")
    folder = recording_folder(database, document.id)
    _preparations.pop(folder, None)
    shutil.rmtree(folder, ignore_errors=True)
    if (folder / _SOUND).exists():
        raise DisflError(f"the recording in {folder} could not be deleted")


def offer_recording(database: Database, document: StoredDocument, file: SoundFile) -> Future[None] | None:
    """Add a file that came with the transcript, unless the document has it, or the person may not."""
    under_way = preparation(database, document)
    known = under_way.name if under_way and not under_way.failure else recording_name(database, document)
    is_wanted = not known or (known != file.name and file.is_upload)
    return add_recording(database, document, file) if is_wanted and document.project.may_manage else None
