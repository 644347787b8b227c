"""Where each annotator stopped."""

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from disfl_core.annotation.database import Database, now
from disfl_core.annotation.documents import Document
from disfl_core.annotation.people import Person
from disfl_core.annotation.schema import bookmarks


def set_bookmark(database: Database, document: Document, place: int) -> None:
    insert = (sqlite.insert if database.is_embedded else postgresql.insert)(bookmarks)
    stop = {"place": place, "at": now()}
    row = insert.values(document=document.id, person=document.project.viewer.name, **stop)
    with database.transaction() as connection:
        connection.execute(row.on_conflict_do_update(index_elements=["document", "person"], set_=stop))


def places_stopped_at(database: Database, person: Person) -> dict[int, int]:
    """By document, with the latest first."""
    rows = sa.select(bookmarks).where(bookmarks.c.person == person.name).order_by(bookmarks.c.at.desc())
    with database.transaction() as connection:
        return {row.document: row.place for row in connection.execute(rows)}
