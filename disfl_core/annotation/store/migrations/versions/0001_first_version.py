"""The first version of the workspace."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _required(kind: type[sa.types.TypeEngine], *names: str) -> list[sa.Column]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _parent(name: str) -> sa.Column:
    return sa.Column(name, sa.Integer, sa.ForeignKey(f"{name}s.id", ondelete="CASCADE"), nullable=False)


def _numbered(table: str, *parts: sa.schema.SchemaItem) -> None:
    op.create_table(table, sa.Column("id", sa.Integer, primary_key=True), *parts, sqlite_autoincrement=True)


def upgrade() -> None:
    settings = op.create_table("settings", *_required(sa.Text, "name", "value"), sa.PrimaryKeyConstraint("name"))
    op.bulk_insert(settings, [{"name": name, "value": secrets.token_hex(32)} for name in ("identity", "secret")])
    _numbered(
        "projects",
        sa.Column("name", sa.Text, nullable=False, unique=True),
        *_required(sa.Boolean, "blind"),
        *_required(sa.Integer, "overlap"),
        sa.Column("default_of", sa.Text, unique=True),
    )
    op.create_table(
        "members",
        _parent("project"),
        *_required(sa.Text, "person"),
        *_required(sa.Boolean, "owns", "annotates"),
        sa.PrimaryKeyConstraint("project", "person"),
    )
    _numbered(
        "documents",
        _parent("project"),
        *_required(sa.Text, "name", "fingerprint"),
        sa.Column("format", sa.Text),
        sa.Column("suggested_by", sa.Text),
        *_required(sa.Integer, "units", "malformed"),
        sa.Column("edited_at", sa.DateTime),
        sa.UniqueConstraint("project", "name"),
        sa.UniqueConstraint("fingerprint", "project"),
    )
    op.create_table(
        "originals",
        _parent("document"),
        *_required(sa.LargeBinary, "transcript"),
        sa.Column("source", sa.LargeBinary),
        sa.PrimaryKeyConstraint("document"),
    )
    op.create_table(
        "assignments", _parent("document"), *_required(sa.Text, "person"), sa.PrimaryKeyConstraint("document", "person")
    )
    _numbered(
        "operations",
        _parent("document"),
        *_required(sa.Text, "layer", "client", "person", "action"),
        *_required(sa.Integer, "unit", "seq"),
        *_required(sa.DateTime, "at"),
        *_required(sa.Boolean, "conflict"),
        sa.Column("settles", sa.Integer),
        *_required(sa.JSON, "before", "after"),
        sa.UniqueConstraint("client", "seq"),
    )
    op.create_index("operations_of_document", "operations", ["document", "id"])
    op.create_table(
        "labels",
        _parent("document"),
        *_required(sa.Text, "layer", "person"),
        *_required(sa.Integer, "unit", "changed", "revision"),
        sa.Column("entry", sa.JSON),
        *_required(sa.Boolean, "reviewed"),
        sa.PrimaryKeyConstraint("document", "layer", "unit"),
    )
    op.create_index("labels_by_revision", "labels", ["document", "revision"])
    op.create_table(
        "bookmarks",
        _parent("document"),
        *_required(sa.Text, "person"),
        *_required(sa.Integer, "place"),
        *_required(sa.DateTime, "at"),
        sa.PrimaryKeyConstraint("document", "person"),
    )
