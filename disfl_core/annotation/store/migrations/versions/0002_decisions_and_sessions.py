"""Tell an owner's decisions from other changes, keep sessions, and let a share of a project be blind."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("projects", sa.Column("title", sa.Text))
    op.add_column("projects", sa.Column("blind_share", sa.Integer, nullable=False, server_default="0"))
    for table, name in (("documents", "is_sample"), ("labels", "decided"), ("labels", "unaided")):
        op.add_column(table, sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "sessions",
        sa.Column("login", sa.Text, primary_key=True),
        sa.Column("browser", sa.Text, nullable=False, unique=True),
        sa.Column("person", sa.Text, nullable=False),
        sa.Column("ended", sa.Boolean, nullable=False),
    )
    op.execute(
        "UPDATE labels SET unaided = true WHERE layer <> '' AND document IN "
        "(SELECT documents.id FROM documents JOIN projects ON projects.id = documents.project WHERE blind)"
    )
    _mark_decisions(op.get_bind())


def _mark_decisions(connection: sa.Connection) -> None:
    """Every confirmed unit of the shared labels used to count as one, also after a flag or a mere Enter."""
    by_no_mere_annotator = sa.text(
        "SELECT o.id, o.document, o.action, o.before, o.after FROM operations o JOIN documents d ON d.id = o.document "
        "LEFT JOIN members m ON m.project = d.project AND m.person = o.person "
        "WHERE o.layer = '' AND (m.person IS NULL OR m.owns OR o.action = 'adjudicate')"
    ).columns(before=sa.JSON, after=sa.JSON)
    decisions = [
        {"id": row.id, "document": row.document}
        for row in connection.execute(by_no_mere_annotator)
        if row.action == "adjudicate" or _labels(row.before) != _labels(row.after)
    ]
    if decisions:
        mark = (
            "UPDATE labels SET decided = true WHERE document = :document AND layer = '' AND reviewed AND changed = :id"
        )
        connection.execute(sa.text(mark), decisions)


def _labels(entries: list[dict[str, Any]]) -> list[list[Any]]:
    return [[entry[name] for name in ("words", "repairs", "fillers", "ending")] for entry in entries]
