"""The answers to the editor's requests."""

from collections.abc import Iterable
from dataclasses import asdict
from functools import lru_cache
from typing import Any, Literal
from urllib.parse import quote

import msgspec
from msgspec import Struct
from starlette.responses import Response

from disfl_core import models
from disfl_core.annotation.entries import Entry, Record, checked_entries, entry_record, unit_record
from disfl_core.annotation.layers import in_order
from disfl_core.annotation.people import Person, checked_name
from disfl_core.annotation.store.bookmarks import set_bookmark
from disfl_core.annotation.store.database import Database, Unavailable
from disfl_core.annotation.store.documents import get_document, list_documents, read_document
from disfl_core.annotation.store.export import export_document
from disfl_core.annotation.store.history import Change, history, latest_revision, open_conflicts
from disfl_core.annotation.store.labels import Labels, read_labels
from disfl_core.annotation.store.operations import Edit, Outcome, Side, save
from disfl_core.annotation.store.originals import read_original
from disfl_core.errors import DisflError
from disfl_core.formats import FORMATS
from disfl_core.formats.outputs import own_format, what_is_lost
from disfl_core.formats.treebank.lexer import escape
from disfl_core.server.answers import Actions, Number, as_json

# The pages' loader draws a spinner, which only a page can do.
_load_model = lru_cache(maxsize=1)(models.load)


class _Labels(Struct):
    """Which labels a request is about."""

    document: Number
    layer: str


class _SentEdit(_Labels):
    action: str
    client: str
    seq: Number
    before: list[Record] = []
    after: list[Record] = []
    restores: tuple[Number, Side] | None = None
    settles: Number | None = None


class _View(_Labels):
    since: Number | None = None
    place: Number | None = None


class _Sync(Struct):
    edits: list[Any] = []
    view: _View | None = None


class _History(_Labels):
    first: Number
    last: Number
    speaker: str


class _Doubts(_Labels):
    model: str
    scope: Literal["document", "project"]


class _Export(_Labels):
    format: str
    gold_only: bool = False


def _edit(values: Any) -> Edit:
    sent = msgspec.convert(values, _SentEdit)
    action, client = checked_name(sent.action, "the action"), checked_name(sent.client, "the client")
    before, after = checked_entries(sent.before), checked_entries(sent.after)
    return Edit(sent.document, sent.layer, action, before, after, sent.restores, sent.settles, client, sent.seq)


def _escapes(entries: Iterable[Entry]) -> list[tuple[str, str]]:
    words = {word for entry in entries for word in entry.unit.words}
    return [(word, escaped) for word in words if (escaped := escape(word)) != word]


def _sync(database: Database, person: Person, request: _Sync) -> Response:
    parsed: list[Edit | Outcome] = []
    for values in request.edits:
        try:
            parsed.append(_edit(values))
        except (DisflError, msgspec.ValidationError) as error:
            # Answered like any other, or the browser would send it for ever.
            parsed.append(Outcome("refused", str(error)))
    saved = iter(save(database, person, [edit for edit in parsed if isinstance(edit, Edit)]))
    outcomes = [asdict(edit if isinstance(edit, Outcome) else next(saved)) for edit in parsed]
    view = None
    if request.view is not None:
        try:
            view = _view(database, person, request.view)
        except Unavailable:
            raise
        except DisflError as error:
            view = {"error": f"This document cannot be shown: {error}."}
    return as_json({"outcomes": outcomes, "view": view})


def _view(database: Database, person: Person, wanted: _View) -> Record:
    """All the units, with `about`, or else only what has changed since the revision that the browser has."""
    layer, since = wanted.layer, wanted.since
    original = read_original(database, wanted.document)
    with database.transaction() as connection:
        document = read_document(connection, person, wanted.document)
        document.require_sight(layer)
        # Read first: labels that are newer than the revision are merely sent twice.
        revision = latest_revision(connection, document)
        if revision != since:
            labels = read_labels(connection, document, layer, original)
            conflicts = open_conflicts(connection, document, layer)
        if wanted.place is not None:
            set_bookmark(connection, document, wanted.place)
    if revision == since:
        return {"revision": revision, "standing": document.standing}
    view: Record = {
        "revision": revision,
        "standing": document.standing,
        "conflicts": list(map(_change_record, conflicts)),
    }
    current = labels.current()
    if since is None or labels.is_merged:
        entries, view["about"] = in_order(current), _about(labels)
    else:
        touched = labels.touched_since(since)
        entries = [current[key] for key in touched if key in current]
        view["removed"] = [key for key in touched if key not in current]
    disputed = {entry.id for region in labels.open_disputes() for entry in region.final}
    view["entries"] = [
        entry_record(entry)
        | {
            "by": entry.by,
            "types": entry.unit.repair_types,
            "origin": "disputed" if entry.id in disputed else entry.unit.origin,
        }
        for entry in entries
    ]
    return view | {"escapes": _escapes(entries)}


def _about(labels: Labels) -> Record:
    document, blind = labels.document, labels.document.is_blind(labels.layer)
    transcript = labels.original.transcript
    formats = dict.fromkeys(["dff", own_format(transcript) or "dff"])
    return {
        "person": document.project.viewer.name,
        "blind": blind,
        "suggested_by": None if blind else document.suggested_by,
        "speakers": list(dict.fromkeys(turn.speaker for turn in transcript.turns)),
        "formats": [(name, FORMATS[name].suffixes[0], what_is_lost(transcript, name)) for name in formats],
    }


def _change_record(change: Change) -> Record:
    facts = {"id": change.id, "person": change.person, "action": change.action, "conflict": change.conflict}
    return {**facts, "at": change.at.isoformat(), "after": [entry_record(entry) for entry in change.after]}


def _history(database: Database, person: Person, request: _History) -> Response:
    document = get_document(database, person, request.document)
    first, last, speaker = request.first, request.last, request.speaker
    touching = [
        _change_record(change)
        for change in history(database, document, request.layer, up_to_place=last)
        if change.after and change.after[0].unit.speaker == speaker and change.after[-1].unit.places[-1] >= first
    ]
    return as_json({"changes": touching})


def _doubts(database: Database, person: Person, request: _Doubts) -> Response:
    from disfl_core.annotation.store.doubts import doubt_queue

    document, layer = get_document(database, person, request.document), request.layer
    if request.model not in models.available_models():
        raise DisflError("there is no such model")
    work = [(document, layer)]
    if request.scope == "project":
        others = (other for other in list_documents(database, document.project) if other.id != document.id)
        work += [(other, layer) for other in others if other.may_edit(layer)]
    doubts = [
        {
            "document": doubt.document.id,
            "name": doubt.document.name,
            "id": doubt.id,
            "place": doubt.place,
            "reasons": doubt.suspect.reasons,
            "predicted": unit_record(doubt.suspect.predicted),
        }
        for doubt in doubt_queue(database, work, _load_model(request.model))
    ]
    return as_json({"doubts": doubts})


def _export(database: Database, person: Person, request: _Export) -> Response:
    document = get_document(database, person, request.document)
    export = export_document(database, document, request.format, request.layer, request.gold_only)
    if export is None:
        raise DisflError("no unit is confirmed yet")
    headers = {"X-File-Name": quote(export.name), "X-Summary": quote(export.summary)}
    return Response(export.data, headers=headers, media_type="application/octet-stream")


ACTIONS: Actions = {
    "sync": (_Sync, _sync),
    "history": (_History, _history),
    "doubts": (_Doubts, _doubts),
    "export": (_Export, _export),
}
