"""What a project's annotators have done."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

import sqlalchemy as sa

from disfl_core.annotation.agreement import Annotation
from disfl_core.annotation.layers import units_of
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import list_documents, reviewed_counts
from disfl_core.annotation.store.projects import Project
from disfl_core.annotation.store.schema import documents, operations
from disfl_core.annotation.team.review import review_of
from disfl_core.transcript import Unit


def progress(database: Database, project: Project) -> dict[tuple[int, str], int]:
    """Reviewed units by document and layer."""
    with database.transaction() as connection:
        return reviewed_counts(connection, project.id)


def last_edits(database: Database, project: Project) -> dict[str, datetime]:
    """When each person last changed anything in the project."""
    latest = sa.select(operations.c.person, sa.func.max(operations.c.at)).join(documents).group_by(operations.c.person)
    with database.transaction() as connection:
        return {row[0]: row[1] for row in connection.execute(latest.where(documents.c.project == project.id))}


def confirmed_annotations(database: Database, project: Project) -> dict[str, Annotation]:
    """Each annotator's confirmed units. Two people who both left a suggestion unread do not thereby agree."""
    project.require_sight("agreement")
    found: dict[str, dict[str, Sequence[Unit]]] = defaultdict(dict)
    for document in list_documents(database, project):
        for name, entries in review_of(database, document).confirmed.items():
            if entries and len(document.assignees) > 1:
                found[name][document.name] = units_of(entries)
    return dict(sorted(found.items()))
