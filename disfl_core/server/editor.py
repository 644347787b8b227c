"""The answers to the editor's requests."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import lru_cache
from typing import Any
from urllib.parse import quote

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
from disfl_core.server.tokens import token_holder
from disfl_core.ui import workspace

_LARGEST_INTEGER = 2**31 - 1
# The pages' loader draws a spinner, which only a page can do.
_load_model = lru_cache(maxsize=1)(models.load)


def answer(action: str, token: str, body: bytes) -> Response:
    try:
        database = workspace.database()
        person = token_holder(database, token)
        if person is None:
            return _json({"error": "your session has ended; reload the page"}, 401)
        if action not in _ACTIONS:
            return _json({"error": "there is no such request"}, 404)
        return _ACTIONS[action](database, person, _Fields.parse(body))
    except DisflError as error:
        return _json({"error": str(error)}, 503 if isinstance(error, Unavailable) else 400)


def _json(content: object, status: int = 200) -> Response:
    return Response(json.dumps(content, separators=(",", ":")), status, media_type="application/json")


class _Fields:
    """A JSON object from a browser, read by type."""

    def __init__(self, values: Any) -> None:
        if not isinstance(values, dict):
            raise DisflError("the request is not a JSON object")
        self.values = values

    @classmethod
    def parse(cls, body: bytes) -> "_Fields":
        try:
            return cls(json.loads(body))
        except (ValueError, RecursionError) as error:
            raise DisflError("the request is not JSON") from error

    def has(self, name: str) -> bool:
        return self.values.get(name) is not None

    def number(self, name: str) -> int:
        value = self.values.get(name)
        if type(value) is not int or not 0 <= value <= _LARGEST_INTEGER:
            raise DisflError(f"{name} must be a whole number")
        return value

    def text(self, name: str) -> str:
        value = self.values.get(name)
        if not isinstance(value, str):
            raise DisflError(f"{name} must be text")
        return value

    def name(self, name: str) -> str:
        return checked_name(self.text(name), f"the {name}")

    def items(self, name: str) -> list:
        value = self.values.get(name) or []
        if not isinstance(value, list):
            raise DisflError(f"{name} must be a list")
        return value


def _edit(values: Any) -> Edit:
    fields = _Fields(values)
    restores = _Fields(dict(zip(("change", "side"), fields.items("restores"), strict=False)))
    side: Side = "before" if restores.values.get("side") == "before" else "after"
    return Edit(
        fields.number("document"),
        fields.text("layer"),
        fields.name("action"),
        checked_entries(fields.items("before")),
        checked_entries(fields.items("after")),
        (restores.number("change"), side) if restores.values else None,
        fields.number("settles") if fields.has("settles") else None,
        fields.name("client"),
        fields.number("seq"),
    )


def _escapes(entries: Iterable[Entry]) -> list[tuple[str, str]]:
    words = {word for entry in entries for word in entry.unit.words}
    return [(word, escaped) for word in words if (escaped := escape(word)) != word]


def _sync(database: Database, person: Person, request: _Fields) -> Response:
    parsed: list[Edit | Outcome] = []
    for values in request.items("edits"):
        try:
            parsed.append(_edit(values))
        except DisflError as error:
            # Answered like any other, or the browser would send it for ever.
            parsed.append(Outcome("refused", str(error)))
    saved = iter(save(database, person, [edit for edit in parsed if isinstance(edit, Edit)]))
    outcomes = [asdict(edit if isinstance(edit, Outcome) else next(saved)) for edit in parsed]
    view = None
    if request.has("view"):
        try:
            view = _view(database, person, _Fields(request.values["view"]))
        except Unavailable:
            raise
        except DisflError as error:
            view = {"error": f"This document cannot be shown: {error}."}
    return _json({"outcomes": outcomes, "view": view})


def _view(database: Database, person: Person, wanted: _Fields) -> Record:
    """All the units, with `about`, or else only what has changed since the revision that the browser has."""
    layer, since = wanted.text("layer"), wanted.number("since") if wanted.has("since") else None
    original = read_original(database, wanted.number("document"))
    with database.transaction() as connection:
        document = read_document(connection, person, wanted.number("document"))
        document.require_sight(layer)
        # Read first: labels that are newer than the revision are merely sent twice.
        revision = latest_revision(connection, document)
        if revision != since:
            labels = read_labels(connection, document, layer, original)
            conflicts = open_conflicts(connection, document, layer)
        if wanted.has("place"):
            set_bookmark(connection, document, wanted.number("place"))
    if revision == since:
        return {"revision": revision}
    view: Record = {"revision": revision, "conflicts": [_change_record(change) for change in conflicts]}
    current = labels.current()
    if since is None or labels.is_merged:
        entries, view["about"] = in_order(current), _about(labels)
    else:
        touched = labels.touched_since(since)
        entries = [current[key] for key in touched if key in current]
        view["removed"] = [key for key in touched if key not in current]
    view["entries"] = [{**entry_record(entry), "by": entry.by, "types": entry.unit.repair_types} for entry in entries]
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


def _history(database: Database, person: Person, request: _Fields) -> Response:
    document = get_document(database, person, request.number("document"))
    first, last, speaker = request.number("first"), request.number("last"), request.text("speaker")
    touching = [
        _change_record(change)
        for change in history(database, document, request.text("layer"), up_to_place=last)
        if change.after and change.after[0].unit.speaker == speaker and change.after[-1].unit.places[-1] >= first
    ]
    return _json({"changes": touching})


def _doubts(database: Database, person: Person, request: _Fields) -> Response:
    from disfl_core.annotation.store.doubts import doubt_queue

    document, layer = get_document(database, person, request.number("document")), request.text("layer")
    if request.text("model") not in models.available_models():
        raise DisflError("there is no such model")
    work = [(document, layer)]
    if request.text("scope") == "project":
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
        for doubt in doubt_queue(database, work, _load_model(request.text("model")))
    ]
    return _json({"doubts": doubts})


def _export(database: Database, person: Person, request: _Fields) -> Response:
    document = get_document(database, person, request.number("document"))
    gold_only = bool(request.values.get("gold_only"))
    export = export_document(database, document, request.text("format"), request.text("layer"), gold_only)
    if export is None:
        raise DisflError("no unit is confirmed yet")
    headers = {"X-File-Name": quote(export.name), "X-Label-Origins": str(export.origins)}
    return Response(export.data, headers=headers, media_type="application/octet-stream")


_ACTIONS: dict[str, Callable[[Database, Person, _Fields], Response]] = {
    "sync": _sync,
    "history": _history,
    "doubts": _doubts,
    "export": _export,
}
