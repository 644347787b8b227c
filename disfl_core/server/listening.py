"""The answers to the player's requests. Whoever may see a document may hear it."""

from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct
from starlette.responses import Response

from disfl_core.annotation.people import Person
from disfl_core.annotation.store import recordings
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import StoredDocument, get_document
from disfl_core.annotation.store.originals import read_original
from disfl_core.errors import DisflError
from disfl_core.recordings import waveform
from disfl_core.recordings.timeline import timeline
from disfl_core.server.answers import Actions, Number, as_json

_Seconds = Annotated[float, Meta(ge=0, le=1e6)]


class _Recording(Struct):
    document: Number


class _Peaks(_Recording):
    start: _Seconds
    end: _Seconds
    count: Annotated[int, Meta(ge=1, le=4000)]


def required_sound(database: Database, document: StoredDocument) -> Path:
    """Raises `DisflError` if none is ready."""
    if path := recordings.sound_path(database, document):
        return path
    raise DisflError(f"{document.name} has no recording")


def _describe(database: Database, person: Person, request: _Recording) -> Response:
    document = get_document(database, person, request.document)
    preparing = recordings.preparation(database, document)
    about: dict[str, object] = {"may_change": document.project.may_manage, "preparing": preparing, "sound": None}
    if (path := recordings.sound_path(database, document)) and not (preparing and not preparing.failure):
        seconds = waveform.duration(path)
        about["sound"] = {
            "name": recordings.recording_name(database, document),
            "seconds": seconds,
            "version": str(path.stat().st_mtime_ns),
            **timeline(read_original(database, document.id).transcript, seconds)._asdict(),
        }
    return as_json(about)


def _peaks(database: Database, person: Person, request: _Peaks) -> Response:
    sound = required_sound(database, get_document(database, person, request.document))
    return as_json(waveform.peaks(sound, request.start, request.end, request.count))


def _remove(database: Database, person: Person, request: _Recording) -> Response:
    recordings.remove_recording(database, get_document(database, person, request.document))
    return as_json({})


ACTIONS: Actions = {
    "recording": (_Recording, _describe),
    "peaks": (_Peaks, _peaks),
    "remove-recording": (_Recording, _remove),
}
