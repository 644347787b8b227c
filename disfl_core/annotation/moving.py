"""Back up, restore and copy a whole workspace: its database, on either kind of server, and its files."""

import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import sqlalchemy as sa

from disfl_core.annotation.store import schema
from disfl_core.annotation.store.database import Database, open_existing
from disfl_core.errors import DisflError
from disfl_core.workspace import Workspace

_NUMBERED = (schema.projects, schema.documents, schema.operations)
_ROWS_AT_ONCE = 200


def copy_workspace(source: Workspace, target: Workspace) -> None:
    """The target must have no project yet, and no file of the source's. The source stays as it is."""
    if source.database == target.database:
        raise DisflError("that is the same database; name another folder or another database")
    files = list(_files(source)) if source.folder != target.folder else []
    if taken := next((file for file in files if (target.folder / file).exists()), None):
        raise DisflError(f"{target.folder / taken}: this file exists; choose an empty workspace")
    with closing(_opened(source)) as old, closing(Database(target.database)) as new, new.transaction() as writing:
        if writing.scalar(sa.select(schema.projects.c.id).limit(1)):
            raise DisflError(f"the workspace {new.title} has projects, which this would replace; choose an empty one")
        _copy_tables(old, writing)
        # Inside the transaction, so that a full disk leaves an empty workspace and never half of one.
        _copy_files(files, source, target)


def _opened(workspace: Workspace) -> Database:
    """A workspace may hold models or corpora and no labels."""
    if not workspace.may_hold_labels and any(_files(workspace)):
        return Database(workspace.database)
    return open_existing(workspace)


def _files(workspace: Workspace) -> Iterator[Path]:
    """Cached predictions are made again, and a lock is nothing without its process."""
    found = (file for part in workspace.lasting_parts for file in [part, *sorted(part.rglob("*"))])
    return (file.relative_to(workspace.folder) for file in found if file.is_file() and file.suffix != ".lock")


def _copy_files(files: list[Path], source: Workspace, target: Workspace) -> None:
    try:
        for file in files:
            target.make(*(target.folder / folder for folder in reversed(file.parents)))
            shutil.copyfile(source.folder / file, target.folder / file)
    except BaseException:
        for file in files:
            (target.folder / file).unlink(missing_ok=True)
        raise


def _copy_tables(old: Database, writing: sa.Connection) -> None:
    with old.snapshot() as reading:
        for table in schema.metadata.sorted_tables:
            writing.execute(table.delete())
            for rows in reading.execute(table.select().execution_options(yield_per=_ROWS_AT_ONCE)).partitions():
                writing.execute(table.insert(), [row._asdict() for row in rows])
        for table in _NUMBERED:
            _continue_numbering(table.name, reading, writing)
    # Someone may have signed out since, and a restored backup must not let them back in.
    writing.execute(schema.sessions.update().values(ended=True))


def _continue_numbering(table: str, reading: sa.Connection, writing: sa.Connection) -> None:
    """No id is used twice, not even that of a deleted row."""
    if reading.dialect.name == "sqlite":
        last = reading.scalar(sa.text("SELECT seq FROM sqlite_sequence WHERE name = :table"), {"table": table})
    else:
        last = reading.scalar(sa.text(f"SELECT last_value FROM {table}_id_seq"))
    values = {"table": table, "last": last or 1}
    if writing.dialect.name == "sqlite":
        writing.execute(sa.text("DELETE FROM sqlite_sequence WHERE name = :table"), values)
        writing.execute(sa.text("INSERT INTO sqlite_sequence VALUES (:table, :last)"), values)
    else:
        writing.execute(sa.text("SELECT setval(pg_get_serial_sequence(:table, 'id'), :last)"), values)


def back_up(workspace: Workspace, file: Path) -> None:
    """Write a zip that is a workspace's folder, with the labels as SQLite. The app may go on running."""
    if not file.parent.is_dir():
        raise DisflError(f"{file.parent}: there is no such folder")
    with TemporaryDirectory(dir=file.parent, prefix=".disfl-") as scratch:
        labels, draft = Workspace(Path(scratch)), Path(scratch, "backup.zip")
        with (
            closing(_opened(workspace)) as old,
            closing(Database(labels.database)) as new,
            new.transaction() as writing,
        ):
            _copy_tables(old, writing)
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive:
            archive.write(labels.embedded, labels.embedded.name, zipfile.ZIP_DEFLATED, compresslevel=1)
            for name in _files(workspace):
                archive.write(workspace.folder / name, name)
        draft.replace(file)


def restore(file: Path, workspace: Workspace) -> None:
    """Fill an empty workspace from a backup, which may be of an earlier version."""
    try:
        with zipfile.ZipFile(file) as archive:
            if workspace.embedded.name not in archive.namelist():
                raise DisflError(f"{file}: this is not a backup of a workspace; add an export on the Projects page")
            workspace.make()
            with TemporaryDirectory(dir=workspace.folder, prefix=".restoring-") as scratch:
                archive.extractall(scratch)
                copy_workspace(Workspace(Path(scratch)), workspace)
    except (zipfile.BadZipFile, zlib.error) as error:
        raise DisflError(f"{file}: this is not a whole backup ({error})") from error
