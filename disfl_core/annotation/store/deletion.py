"""Delete documents and projects, with their recordings."""

import shutil
from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import recording_folder
from disfl_core.annotation.store.projects import lock_project
from disfl_core.annotation.store.schema import documents, projects
from disfl_core.errors import DisflError


def delete_documents(database: Database, person: Person, project: int, ids: Sequence[int]) -> None:
    chosen = (documents.c.project == project) & documents.c.id.in_(ids)
    with database.transaction() as connection:
        lock_project(connection, person, project, "delete documents")
        deleted = connection.scalars(sa.select(documents.c.id).where(chosen)).all()
        connection.execute(documents.delete().where(chosen))
    _remove_traces(database, deleted)


def delete_project(database: Database, person: Person, project: int) -> None:
    with database.transaction() as connection:
        lock_project(connection, person, project, "delete it")
        deleted = connection.scalars(sa.select(documents.c.id).where(documents.c.project == project)).all()
        connection.execute(projects.delete().where(projects.c.id == project))
    _remove_traces(database, deleted)


def _remove_traces(database: Database, deleted: Iterable[int]) -> None:
    database.forget_deleted()
    folders = [folder for document in deleted if (folder := recording_folder(database, document)).exists()]
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
    if left := [str(folder) for folder in folders if folder.exists()]:
        raise DisflError(f"the labels are deleted, but these recordings could not be: {', '.join(left)}")
