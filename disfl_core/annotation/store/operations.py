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
from disfl_core.annotation.layers import SHARED, Entries, check_replacement, overwriting, still_holds
from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database, Unavailable, now, upsert
from disfl_core.annotation.store.documents import read_document
from disfl_core.annotation.store.labels import Labels, read_labels
from disfl_core.annotation.store.originals import read_original
from disfl_core.annotation.store.schema import documents, labels, operations
from disfl_core.errors import DisflError

DECIDE = "adjudicate"
Side = Literal["before", "after"]

_TOUCH = documents.update().where(documents.c.id == sa.bindparam("key"))
_APPEND = operations.insert().returning(operations.c.id)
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
            with writing(database, person, document, layer) as writer:
                outcomes += [writer.attempt(edit) for edit in run]
        except Unavailable:
            raise
        except DisflError as error:
            outcomes += [Outcome("refused", str(error))] * len(run)
    return outcomes


@contextmanager
def writing(database: Database, person: Person, document: int, layer: str) -> Iterator["Writer"]:
    """A transaction that has the document to itself."""
    original = read_original(database, document)
    with database.transaction() as connection:
        connection.execute(_TOUCH, {"key": document, "edited_at": now()})
        found = read_document(connection, person, document)
        if layer == SHARED and not found.may_edit(layer):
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
            start = self.labels.start(edit.layer)
            wanted = tuple(
                entry if entry.confirmed else replace(entry, unit=start.get(entry.id, entry).unit)
                for entry in sides[edit.restores[1]]
            )
            before, after = overwriting(current, wanted, last_place)
            edit = replace(edit, before=before, after=after)
        elif edit.settles:
            self._log(edit, self._earlier(edit.settles).unit)
            return True
        if not edit.before:
            raise DisflError("the edit names no unit")
        if not still_holds(current, edit.before):
            # Checked against what its author saw, so that the log holds nothing that could not be restored.
            seen = {entry.id: entry for entry in edit.before}
            check_replacement(seen, self.labels.start(edit.layer), edit.before, edit.after)
            self._log(edit, edit.before[0].id, conflict=True)
            return False
        check_replacement(current, self.labels.start(edit.layer), edit.before, edit.after)
        self._write(edit, self._log(edit, edit.before[0].id))
        return True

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
        return self.connection.execute(_APPEND, row).scalar_one()

    def _write(self, edit: Edit, operation: int) -> None:
        old = {entry.id: entry for entry in edit.before}
        written: dict[int, Entry | None] = {}
        if self.labels.is_merged:
            # A decision is on a whole region, or the annotators' boundaries could cut across it.
            for region in self.labels.regions():
                if any(entry.id in old for entry in region.final):
                    written |= {entry.id: None for entry in region.shared} | {entry.id: entry for entry in region.final}
        written |= dict.fromkeys(old) | {entry.id: entry for entry in edit.after}

        changes = self.labels.changes[edit.layer]
        rows = []
        for key, entry in written.items():
            stored = changes.get(key)
            by, changed = self.person.name, operation
            if entry and edit.action != DECIDE:
                if stored and (stored.unit, stored.confirmed) == (entry.unit, entry.confirmed):
                    by, changed = stored.by, stored.changed
                elif not stored and not entry.confirmed:
                    changed = 0
            changes[key] = entry and replace(entry, by=by, changed=changed)
            reviewed = key in self.labels.original.layer and (entry is None or entry.confirmed)
            facts = {"entry": entry and entry_record(entry), "reviewed": reviewed, "person": by, "changed": changed}
            rows.append({"document": edit.document, "layer": edit.layer, "unit": key, "revision": operation, **facts})
        upsert(self.connection, labels, rows)
