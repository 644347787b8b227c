"""Who changed what and when, and going back to it."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

import sqlalchemy as sa

from disfl_core.annotation.entries import entry_from
from disfl_core.annotation.layers import Entries
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import StoredDocument
from disfl_core.annotation.store.operations import Edit, Side, writing
from disfl_core.annotation.store.schema import operations

_OF_DOCUMENT = operations.c.document == sa.bindparam("document")
_LATEST = sa.select(sa.func.max(operations.c.id)).where(_OF_DOCUMENT)
_CONFLICTS_AND_ANSWERS = (
    sa.select(operations)
    .where(_OF_DOCUMENT, operations.c.layer == sa.bindparam("layer"), operations.c.person == sa.bindparam("person"))
    .where(operations.c.conflict | operations.c.settles.is_not(None))
    .order_by(operations.c.id)
)


@dataclass(frozen=True)
class Change:
    id: int
    unit: int
    person: str
    at: datetime
    action: str
    conflict: bool
    """It did not take effect, because someone else had changed the unit first."""
    before: Entries
    after: Entries


def _of(document: int, layer: str) -> sa.ColumnElement[bool]:
    return (operations.c.document == document) & (operations.c.layer == layer)


def _change(row: sa.Row) -> Change:
    before, after = (tuple(map(entry_from, records)) for records in (row.before, row.after))
    return Change(row.id, row.unit, row.person, row.at.replace(tzinfo=UTC), row.action, row.conflict, before, after)


def history(
    database: Database, document: StoredDocument, layer: str, limit: int | None = None, up_to_place: int | None = None
) -> list[Change]:
    """The newest comes first."""
    document.require_sight(layer)
    rows = sa.select(operations).where(_of(document.id, layer)).order_by(operations.c.id.desc())
    if up_to_place is not None:
        rows = rows.where(operations.c.unit <= up_to_place)
    with database.transaction() as connection:
        changes = [_change(row) for row in connection.execute(rows.limit(limit))]
    return [_without_hidden_labels(change, document, layer) for change in changes]


def _without_hidden_labels(change: Change, document: StoredDocument, layer: str) -> Change:
    """From before a unit was made blind, its first change still holds the labels that it began with."""
    before, after = (
        tuple(
            replace(entry, unit=entry.unit.annotated())
            if document.hides(layer, entry.id) and not entry.confirmed
            else entry
            for entry in side
        )
        for side in (change.before, change.after)
    )
    return replace(change, before=before, after=after)


def latest_revision(connection: sa.Connection, document: StoredDocument) -> int:
    return connection.scalar(_LATEST, {"document": document.id}) or 0


def open_conflicts(connection: sa.Connection, document: StoredDocument, layer: str) -> list[Change]:
    """For each unit, the viewer's last edit that was in conflict, until they choose between it and the other."""
    whose = {"document": document.id, "layer": layer, "person": document.project.viewer.name}
    found = connection.execute(_CONFLICTS_AND_ANSWERS, whose).all()
    settled = {row.settles for row in found}
    latest = {row.unit: row for row in found if row.conflict}
    return [_change(row) for row in latest.values() if row.id not in settled]


def restore(database: Database, document: StoredDocument, layer: str, operation: int, side: Side) -> None:
    with writing(database, document.project.viewer, document.id, layer) as writer:
        writer.apply(Edit(document.id, layer, "restore", restores=(operation, side)))


def roll_back(database: Database, document: StoredDocument, layer: str, operation: int) -> None:
    """Undo this operation and all later ones, by appending their opposites."""
    later = sa.select(operations).where(_of(document.id, layer), operations.c.id >= operation, ~operations.c.conflict)
    with writing(database, document.project.viewer, document.id, layer) as writer:
        for row in writer.connection.execute(later.order_by(operations.c.id.desc())).all():
            if row.before:
                writer.apply(Edit(document.id, layer, "roll back", restores=(row.id, "before")))
