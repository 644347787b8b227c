"""Open the workspace's database, on SQLite or PostgreSQL, at the version that this program knows."""

import os
import shutil
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from functools import cache
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import sqlalchemy as sa

from disfl_core.annotation.store import schema
from disfl_core.errors import DisflError
from disfl_core.extras import require
from disfl_core.workspace import DATABASE_VARIABLE, Workspace, current_workspace

MIGRATIONS = Path(__file__).with_name("migrations")
_MIGRATION_LOCK = int.from_bytes(b"disfl")
_PATIENCE_SECONDS = 30
# Alembic keeps its context in module globals.
_migrating = threading.Lock()
_opening = threading.Lock()
_opened: dict[str | Path, "Database"] = {}


class Unavailable(DisflError):
    """The database cannot be used now. What was asked of it may succeed later."""


def now() -> datetime:
    """UTC without a zone, which both databases store alike."""
    return datetime.now(UTC).replace(tzinfo=None)


def upsert(connection: sa.Connection, table: sa.Table, rows: list[dict[str, Any]]) -> None:
    """Insert the rows, each in place of any that has its primary key."""
    connection.execute(_upsert(connection.dialect.name, table), rows)


def insert_one(connection: sa.Connection, table: sa.Table, row: dict[str, Any]) -> int:
    """Returns the new row's id, without the RETURNING clause that SQLite lacks before 3.35."""
    return connection.execute(table.insert(), row).inserted_primary_key[0]  # type: ignore[index]


@cache
def _upsert(dialect: str, table: sa.Table) -> sa.Insert:
    insert = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    values = {column.name: insert.excluded[column.name] for column in table.columns if not column.primary_key}
    return insert.on_conflict_do_update(index_elements=table.primary_key.columns, set_=values)


class Database:
    def __init__(self, location: str | Path) -> None:
        self.engine = _engine(location)
        self.is_embedded = self.engine.dialect.name == "sqlite"
        self.title = self.engine.url.database if self.is_embedded else self.engine.url.set(query={}).render_as_string()
        try:
            self._migrate()
            with self.transaction() as connection:
                settings = {row.name: row.value for row in connection.execute(sa.select(schema.settings))}
        except DisflError:
            self.close()
            raise
        self.identity: str = settings["identity"][:16]
        self.secret: str = settings["secret"]

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        """SQLite begins it at the first write, so code that reads in order to write takes its lock by writing first."""
        try:
            with self.engine.begin() as connection:
                yield connection
        except sa.exc.IntegrityError as error:
            raise Unavailable("someone else changed the same thing at that moment; try again") from error
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            cause = str(getattr(error, "orig", error)).strip().partition("\n")[0]
            raise Unavailable(f"cannot use the workspace {self.title}: {cause}") from error

    @contextmanager
    def snapshot(self) -> Iterator[sa.Connection]:
        """For reading many tables as they were at one moment, while others go on writing."""
        with self.transaction() as connection:
            connection.exec_driver_sql(
                "BEGIN" if self.is_embedded else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            )
            yield connection

    def forget_deleted(self) -> None:
        """Deleted rows would otherwise stay readable in SQLite's write-ahead log."""
        if self.is_embedded:
            with self.transaction() as connection:
                connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()

    def _migrate(self) -> None:
        with self.transaction() as connection:
            versioned = sa.inspect(connection).has_table("alembic_version")
            version = connection.scalar(sa.text("SELECT version_num FROM alembic_version")) if versioned else None
        if version == schema.VERSION:
            return
        if version is not None and not any((MIGRATIONS / "versions").glob(f"{version}_*.py")):
            raise DisflError(f"the workspace {self.title} was made by a newer version of disfl; upgrade to open it")

        from alembic import command
        from alembic.config import Config

        with _migrating, self.transaction() as connection:
            if self.is_embedded:
                connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            else:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")


def current_database() -> Database:
    """The current workspace's, opened once for all the threads of a server."""
    workspace = current_workspace()
    with _opening:
        if workspace.database not in _opened:
            _opened[workspace.database] = _the_only_database(workspace)
        return _opened[workspace.database]


def open_existing(workspace: Workspace | None = None) -> Database:
    """For commands, where a mistyped folder should not become a new workspace."""
    workspace = workspace or current_workspace()
    if not workspace.may_hold_labels:
        raise DisflError(f"{workspace.folder}: there is no workspace here")
    writable = os.access(workspace.folder, os.W_OK) and os.access(workspace.embedded, os.W_OK)
    return (
        _PrivateCopy(workspace.embedded)
        if workspace.database == workspace.embedded and not writable
        else _the_only_database(workspace)
    )


class _PrivateCopy(Database):
    """To be read, SQLite needs to write beside its file, and an earlier version's file must be migrated."""

    def __init__(self, file: Path) -> None:
        self._folder = TemporaryDirectory()
        for part in (file, file.with_name(f"{file.name}-wal")):
            if part.exists():
                shutil.copyfile(part, Path(self._folder.name, part.name))
        super().__init__(Path(self._folder.name, file.name))
        # A change would vanish with the copy.
        self.title = str(file)
        self.engine.dispose()
        sa.event.listen(self.engine, "connect", lambda connection, _: connection.execute("PRAGMA query_only=ON"))

    def close(self) -> None:
        super().close()
        self._folder.cleanup()


def _the_only_database(workspace: Workspace) -> Database:
    """Refused if the user's settings name both a database and a folder that holds other projects."""
    database = Database(workspace.database)
    if workspace.is_named and workspace.database != workspace.embedded and workspace.embedded.exists():
        with closing(_PrivateCopy(workspace.embedded)) as other, other.transaction() as connection:
            has_projects = connection.scalar(sa.select(schema.projects.c.id).limit(1))
        if has_projects and other.identity != database.identity:
            database.close()
            raise DisflError(
                f"{workspace.folder} and {DATABASE_VARIABLE} ({database.title}) are two workspaces; drop one of the "
                f"settings, or unset {DATABASE_VARIABLE} and run `disfl workspace copy --to-database URL`"
            )
    return database


def _engine(location: str | Path) -> sa.Engine:
    if isinstance(location, Path):
        try:
            Workspace(location.parent).make()
            if not location.exists():
                location.touch(mode=0o600)
        except OSError as error:
            raise Unavailable(f"cannot use the workspace {location.parent}: {error.strerror}") from error
        url = sa.URL.create("sqlite", database=str(location))
        engine = sa.create_engine(url, connect_args={"timeout": _PATIENCE_SECONDS})
        sa.event.listen(engine, "connect", _set_up_sqlite)
        return engine
    try:
        url = sa.make_url(location)
        if url.get_backend_name() not in ("postgres", "postgresql"):
            raise ValueError
    except (sa.exc.ArgumentError, ValueError):
        raise DisflError(
            f"a database's URL, as in {DATABASE_VARIABLE}, must look like postgresql://user:password@host/database"
        ) from None
    require("psycopg")
    url = url.set(
        drivername="postgresql+psycopg", query={"connect_timeout": "10", "client_encoding": "utf8", **url.query}
    )
    return sa.create_engine(url, pool_size=10, pool_pre_ping=True)


def _set_up_sqlite(connection: Any, _: object) -> None:
    for setting in ("foreign_keys=ON", "synchronous=FULL", "secure_delete=ON"):
        connection.execute(f"PRAGMA {setting}")
