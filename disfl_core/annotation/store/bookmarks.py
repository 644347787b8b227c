"""Where each annotator stopped."""

import sqlalchemy as sa

from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database, now, upsert
from disfl_core.annotation.store.documents import StoredDocument
from disfl_core.annotation.store.schema import bookmarks


def set_bookmark(connection: sa.Connection, document: StoredDocument, place: int) -> None:
    row = {"document": document.id, "person": document.project.viewer.name, "place": place, "at": now()}
    upsert(connection, bookmarks, [row])


def places_stopped_at(database: Database, person: Person) -> dict[int, int]:
    """By document, with the latest first."""
    rows = sa.select(bookmarks).where(bookmarks.c.person == person.name).order_by(bookmarks.c.at.desc())
    with database.transaction() as connection:
        return {row.document: row.place for row in connection.execute(rows)}
