"""The workspace's tables. A change here needs a migration, and a new `VERSION`."""

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    UniqueConstraint,
    false,
)

VERSION = "0002"
metadata = MetaData()


def _belongs_to(table: str, primary_key: bool = True) -> Column:
    parent = ForeignKey(f"{table}s.id", ondelete="CASCADE")
    return Column(table, Integer, parent, primary_key=primary_key, nullable=False)


def _flag(name: str) -> Column:
    return Column(name, Boolean, nullable=False, server_default=false())


sessions = Table(
    "sessions",
    metadata,
    Column("login", Text, primary_key=True),
    Column("browser", Text, nullable=False, unique=True),
    Column("person", Text, nullable=False),
    Column("ended", Boolean, nullable=False),
)

settings = Table(
    "settings",
    metadata,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

# Ids are never used twice, so an edit that waited in a browser cannot land in the successor of a deleted document.
projects = Table(
    "projects",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False, unique=True),
    Column("blind", Boolean, nullable=False),
    Column("overlap", Integer, nullable=False),
    Column("default_of", Text, unique=True),
    # What its members call it, where a project that they cannot see has taken that name.
    Column("title", Text),
    Column("blind_share", Integer, nullable=False, server_default="0"),
    sqlite_autoincrement=True,
)

members = Table(
    "members",
    metadata,
    _belongs_to("project"),
    Column("person", Text, primary_key=True),
    Column("owns", Boolean, nullable=False),
    Column("annotates", Boolean, nullable=False),
)

documents = Table(
    "documents",
    metadata,
    Column("id", Integer, primary_key=True),
    _belongs_to("project", primary_key=False),
    Column("name", Text, nullable=False),
    Column("fingerprint", Text, nullable=False),
    Column("format", Text),
    Column("suggested_by", Text),
    Column("units", Integer, nullable=False),
    Column("malformed", Integer, nullable=False),
    Column("edited_at", DateTime),
    _flag("is_sample"),
    UniqueConstraint("project", "name"),
    UniqueConstraint("fingerprint", "project"),
    sqlite_autoincrement=True,
)

# Written once, at import.
originals = Table(
    "originals",
    metadata,
    _belongs_to("document"),
    Column("transcript", LargeBinary, nullable=False),
    Column("source", LargeBinary),
)

assignments = Table(
    "assignments",
    metadata,
    _belongs_to("document"),
    Column("person", Text, primary_key=True),
)

# Only ever appended to.
operations = Table(
    "operations",
    metadata,
    Column("id", Integer, primary_key=True),
    _belongs_to("document", primary_key=False),
    Column("layer", Text, nullable=False),
    Column("unit", Integer, nullable=False),
    Column("client", Text, nullable=False),
    Column("seq", Integer, nullable=False),
    Column("person", Text, nullable=False),
    Column("at", DateTime, nullable=False),
    Column("action", Text, nullable=False),
    Column("conflict", Boolean, nullable=False),
    Column("settles", Integer),
    Column("before", JSON, nullable=False),
    Column("after", JSON, nullable=False),
    UniqueConstraint("client", "seq"),
    Index("operations_of_document", "document", "id"),
    sqlite_autoincrement=True,
)

# What the operations add up to: a row for each unit that one has touched. `revision` is the last to do so.
labels = Table(
    "labels",
    metadata,
    _belongs_to("document"),
    Column("layer", Text, primary_key=True),
    Column("unit", Integer, primary_key=True),
    Column("entry", JSON(none_as_null=True)),
    Column("reviewed", Boolean, nullable=False),
    Column("person", Text, nullable=False),
    Column("changed", Integer, nullable=False),
    Column("revision", Integer, nullable=False),
    _flag("decided"),
    _flag("unaided"),
    Index("labels_by_revision", "document", "revision"),
)

bookmarks = Table(
    "bookmarks",
    metadata,
    _belongs_to("document"),
    Column("person", Text, primary_key=True),
    Column("place", Integer, nullable=False),
    Column("at", DateTime, nullable=False),
)
