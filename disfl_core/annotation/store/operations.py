"""The log of operations, through which every label is changed.

An operation replaces a run of one speaker's units. It carries them both as they were and as they become, so a change
that someone else made in between shows as a conflict, and undo is one more operation.
"""

import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal

import sqlalchemy as sa

from disfl_core.annotation.entries import Entry, entry_from, entry_record
from disfl_core.annotation.layers import (
    SHARED,
    Entries,
    check_replacement,
    overwriting,
    same_labels,
    still_holds,
    with_notes,
)
from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database, Unavailable, insert_one, now, upsert
from disfl_core.annotation.store.documents import read_document
from disfl_core.annotation.store.labels import Labels, read_labels
from disfl_core.annotation.store.originals import read_original
from disfl_core.annotation.store.schema import documents, labels, operations
from disfl_core.errors import DisflError
from disfl_core.transcript import Unit

DECIDE = "adjudicate"
Side = Literal["before", "after"]

_TOUCH = documents.update().where(documents.c.id == sa.bindparam("key"))
_SENT_BEFORE = sa.select(operations.c.conflict).where(
    operations.c.client == sa.bindparam("client"), operations.c.seq == sa.bindparam("seq")
)


@dataclass(frozen=True)
class Edit:
    document: int
    layer: str
    action: str
    before: Entries = ()
    after: Entries = ()
    restores: tuple[int, Side] | None = None
    """In place of `before` and `after`: bring back one side of an earlier operation."""
    settles: int | None = None
    """The conflict that this answers. With nothing to restore, the other person's labels stay."""
    client: str = field(default_factory=lambda: uuid.uuid4().hex)
    seq: int = 0


@dataclass(frozen=True)
class Outcome:
    status: Literal["stored", "conflict", "refused"]
    reason: str = ""


def save(database: Database, person: Person, edits: Sequence[Edit]) -> list[Outcome]:
    """Store the edits in order. One that was sent before is answered as it was then, and not stored again."""
    outcomes = []
    for (document, layer), group in groupby(edits, key=lambda edit: (edit.document, edit.layer)):
        run = list(group)
        try:
            with writing(database, person, document, layer, or_own_layer=True) as writer:
                outcomes += [writer.attempt(replace(edit, layer=writer.labels.layer)) for edit in run]
        except Unavailable:
            raise
        except DisflError as error:
            outcomes += [Outcome("refused", str(error))] * len(run)
    return outcomes


@contextmanager
def writing(
    database: Database, person: Person, document: int, layer: str, *, or_own_layer: bool = False
) -> Iterator["Writer"]:
    """A transaction that has the document to itself.

    `or_own_layer` is for edits that may have been made before their author heard that the document was assigned.
    """
    original = read_original(database, document)
    with database.transaction() as connection:
        connection.execute(_TOUCH, {"key": document, "edited_at": now()})
        found = read_document(connection, person, document)
        if or_own_layer and layer == SHARED and not found.may_edit(layer) and found.own_layer:
            layer = found.own_layer
        elif layer == SHARED and not found.may_edit(layer):
            found.project.require_owner("change the final labels of its assigned or blind documents")
        if not found.may_edit(layer):
            raise DisflError(f"{found.name} is not assigned to you")
        yield Writer(connection, person, read_labels(connection, found, layer, original))


@dataclass
class Writer:
    connection: sa.Connection
    person: Person
    labels: Labels

    def attempt(self, edit: Edit) -> Outcome:
        conflict = self.connection.scalar(_SENT_BEFORE, {"client": edit.client, "seq": edit.seq})
        try:
            if conflict is None:
                conflict = not self.apply(edit)
        except DisflError as error:
            return Outcome("refused", str(error))
        return Outcome("conflict", "someone else changed this unit first") if conflict else Outcome("stored")

    def apply(self, edit: Edit) -> bool:
        """False if the edit is in conflict. It is logged either way, so that its author can still have it."""
        current = self.labels.current()
        if edit.restores:
            earlier = self._earlier(edit.restores[0])
            sides = {side: tuple(map(entry_from, getattr(earlier, side))) for side in ("before", "after")}
            last_place = max(entries[-1].unit.places[-1] for entries in sides.values() if entries)
            before, after = overwriting(current, self._as_now_shown(sides[edit.restores[1]]), last_place)
            edit = replace(edit, before=before, after=after)
        elif edit.settles:
            self._log(edit, self._earlier(edit.settles).unit)
            return True
        if not edit.before:
            raise DisflError("the edit names no unit")
        if (before := self._as_now_shown(edit.before)) != edit.before:
            edit = replace(edit, before=before, after=self._as_now_shown(edit.after))
        if not still_holds(current, edit.before):
            # Checked against what its author saw, so that the log holds nothing that could not be restored.
            seen = {entry.id: entry for entry in edit.before}
            check_replacement(seen, self.labels.start(edit.layer), edit.before, edit.after)
            self._log(edit, edit.before[0].id, conflict=True)
            return False
        check_replacement(current, self.labels.start(edit.layer), edit.before, edit.after)
        self._write(edit, self._log(edit, edit.before[0].id))
        return True

    def _as_now_shown(self, entries: Entries) -> Entries:
        """Unreviewed units may have been made blind, or the opposite, since these were read."""
        start = self.labels.start(self.labels.layer)
        return tuple(e if e.confirmed else replace(e, unit=start.get(e.id, e).unit) for e in entries)

    def _earlier(self, operation: int) -> sa.Row:
        here = (operations.c.document == self.labels.document.id) & (operations.c.layer == self.labels.layer)
        row = self.connection.execute(sa.select(operations).where(here, operations.c.id == operation)).first()
        if row is None or not row.after:
            raise DisflError("the history of these labels has no such change")
        return row

    def _log(self, edit: Edit, unit: int, conflict: bool = False) -> int:
        row = {
            "document": edit.document,
            "layer": edit.layer,
            "unit": unit,
            "client": edit.client,
            "seq": edit.seq,
            "person": self.person.name,
            "at": now(),
            "action": edit.action,
            "conflict": conflict,
            "settles": edit.settles,
            "before": [entry_record(entry) for entry in edit.before],
            "after": [entry_record(entry) for entry in edit.after],
        }
        return insert_one(self.connection, operations, row)

    def _write(self, edit: Edit, operation: int) -> None:
        changes = self.labels.changes[edit.layer]
        only_notes = edit.action != DECIDE and _labels_of(edit.before) == _labels_of(edit.after)
        before, after, decided = self._replacement(edit, only_notes)
        unaided = all(self._is_unaided(entry) for entry in edit.before)
        rows = []
        for key, entry in (dict.fromkeys(entry.id for entry in before) | {entry.id: entry for entry in after}).items():
            stored = changes.get(key)
            if entry and only_notes:
                kept = stored or Entry(key, entry.unit, by=self.person.name)
                entry = replace(kept, flagged=entry.flagged, comment=entry.comment)
            elif entry:
                entry = replace(entry, by=self.person.name, changed=operation, unaided=unaided)
                entry = replace(entry, decided=decided and entry.confirmed)
            changes[key] = entry
            rows.append(
                {"document": edit.document, "layer": edit.layer, "unit": key, **self._row(key, entry, operation)}
            )
        upsert(self.connection, labels, rows)

    def _row(self, key: int, entry: Entry | None, operation: int) -> dict[str, object]:
        return {
            "entry": entry and entry_record(entry),
            "reviewed": key in self.labels.original.layer and (entry is None or entry.confirmed),
            "person": entry.by if entry else self.person.name,
            "changed": entry.changed if entry else operation,
            "decided": bool(entry and entry.decided),
            "unaided": bool(entry and entry.unaided),
            "revision": operation,
        }

    def _is_unaided(self, entry: Entry) -> bool:
        stored = self.labels.changes[self.labels.layer].get(entry.id)
        return (
            stored.unaided if stored and stored.confirmed else self.labels.document.hides(self.labels.layer, entry.id)
        )

    def _replacement(self, edit: Edit, only_notes: bool) -> tuple[Entries, Entries, bool]:
        """What is stored in place of what, and whether that is a decision.

        It is one if an owner adjudicates, settles a dispute, or makes the labels other than they would have been.
        """
        if not self.labels.is_merged:
            start = self.labels.original.layer
            by_owner = edit.layer == SHARED and self.labels.document.project.may_manage
            imported = tuple(start[entry.id] for entry in edit.after if entry.id in start)
            return edit.before, edit.after, by_owner and not same_labels(edit.after, imported)
        # A decision is on a whole region, or the annotators' boundaries could cut across it.
        old = {entry.id for entry in edit.before}
        regions = [region for region in self.labels.regions() if any(entry.id in old for entry in region.final)]
        shared = tuple(entry for region in regions for entry in region.shared)
        untouched = (entry for region in regions for entry in region.final if entry.id not in old)
        final = tuple(sorted((*untouched, *edit.after), key=lambda entry: entry.id))
        if only_notes:
            return shared, with_notes(shared, final), False
        otherwise = tuple(entry for region in regions for entry in region.agreed or region.imported)
        settles = edit.action == DECIDE or any(region.disputed for region in regions)
        return shared, final, settles or not same_labels(final, otherwise)


def _labels_of(entries: Entries) -> list[tuple[int, Unit, bool]]:
    return [(entry.id, entry.unit, entry.confirmed) for entry in entries]
