"""The answers to the editor's requests."""

import json
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any
from urllib.parse import quote

from starlette.responses import Response

from disfl_core import models
from disfl_core.annotation.bookmarks import set_bookmark
from disfl_core.annotation.database import Database, Unavailable
from disfl_core.annotation.documents import get_document, list_documents
from disfl_core.annotation.entries import Entry, Record, checked_entries, entry_record, unit_record
from disfl_core.annotation.export import export_document, export_formats
from disfl_core.annotation.history import Change, changes_since, history, open_conflicts
from disfl_core.annotation.labels import get_labels
from disfl_core.annotation.layers import SHARED, in_order
from disfl_core.annotation.operations import Edit, Outcome, Side, save
from disfl_core.annotation.people import Person, checked_name
from disfl_core.errors import DisflError
from disfl_core.formats import FORMATS
from disfl_core.formats.markup_lexer import escape
from disfl_core.ui import workspace
from disfl_core.ui.studio.tokens import token_holder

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
    outcomes, as_painted = [], True
    for edit in parsed:
        outcome = edit if isinstance(edit, Outcome) else next(saved)
        after = edit.after if isinstance(edit, Edit) and outcome.status == "stored" else ()
        as_painted = as_painted and bool(after)
        types = [entry.unit.repair_types for entry in after]
        outcomes.append(
            {"status": outcome.status, "reason": outcome.reason, "types": types, "escapes": _escapes(after)}
        )
    view = None
    if request.has("view"):
        try:
            view = _view(database, person, _Fields(request.values["view"]), request.name("client"), as_painted)
        except Unavailable:
            raise
        except DisflError as error:
            view = {"error": f"This document cannot be shown: {error}."}
    return _json({"outcomes": outcomes, "view": view})


def _view(database: Database, person: Person, wanted: _Fields, client: str, as_painted: bool) -> Record:
    """The units are sent only if the browser's own copy may differ from them."""
    document, layer = get_document(database, person, wanted.number("document")), wanted.text("layer")
    document.require_sight(layer)
    if wanted.has("place"):
        set_bookmark(database, document, wanted.number("place"))
    since = wanted.number("since") if wanted.has("since") else None
    revision, clients = changes_since(database, document, layer, since or 0)
    is_merged = layer == SHARED and document.assignees
    if since is not None and as_painted and not (clients if is_merged else clients - {client}):
        return {"revision": revision}
    entries = in_order(get_labels(database, document, layer).current())
    about = {
        "person": person.name,
        "blind": document.is_blind(layer),
        "suggested_by": None if document.is_blind(layer) else document.suggested_by,
        "speakers": list(dict.fromkeys(entry.unit.speaker for entry in entries)),
        "formats": [(name, FORMATS[name].suffixes[0]) for name in export_formats(document)],
    }
    return {
        "revision": revision,
        "about": about,
        "entries": [{**entry_record(entry), "by": entry.by, "types": entry.unit.repair_types} for entry in entries],
        "escapes": _escapes(entries),
        "conflicts": [_change_record(change) for change in open_conflicts(database, document, layer)],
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
    from disfl_core.annotation.doubts import doubt_queue

    document, layer = get_document(database, person, request.number("document")), request.text("layer")
    if request.text("model") not in models.bundled_models():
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
