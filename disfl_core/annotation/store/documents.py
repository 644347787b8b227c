"""Add, list, find and delete a project's documents."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

import sqlalchemy as sa

from disfl_core.annotation.layers import SHARED
from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database, insert_one
from disfl_core.annotation.store.originals import fingerprint, original_row, read_original
from disfl_core.annotation.store.projects import (
    TEAMS,
    Project,
    list_projects,
    lock_project,
    read_project,
    unused_name,
    visible_projects,
)
from disfl_core.annotation.store.schema import assignments, documents, labels, originals
from disfl_core.errors import DisflError
from disfl_core.paths import safe_name
from disfl_core.transcript import Transcript
from disfl_core.workspace import current_workspace

MOST_UNITS = 20_000
_NUMBERED = re.compile(r"( \(\d+\))+$")


@dataclass(frozen=True)
class StoredDocument:
    id: int
    project: Project
    name: str
    fingerprint: str
    format: str | None
    suggested_by: str | None
    units: int
    malformed: int
    """In the file as it was imported."""
    edited: bool
    assignees: tuple[str, ...]
    is_sample: bool = False
    """Its annotators' labels were made by a model."""

    @property
    def own_layer(self) -> str | None:
        """The layer that the viewer works in, if they may work on this document."""
        name = self.project.viewer.name
        return name if name in self.assignees else SHARED if self.may_edit(SHARED) else None

    @property
    def standing(self) -> str:
        """Changes with anything that decides which labels the viewer gets, so that an open editor can follow."""
        project = self.project
        facts = project.blind, project.blind_share, project.overlap, project.may_manage, self.assignees
        return hashlib.sha256(ascii(facts).encode()).hexdigest()[:10]

    def may_edit(self, layer: str) -> bool:
        if layer == SHARED:
            return self.project.may_manage or not (self.assignees or self.project.hides_labels)
        return layer == self.project.viewer.name and layer in self.assignees

    def require_sight(self, layer: str) -> None:
        if layer != SHARED and layer not in self.assignees:
            raise DisflError(f"{self.name} is not assigned to {layer}")
        if not self.may_edit(layer):
            self.project.require_sight("other people's labels")

    def is_blind(self, layer: str) -> bool:
        return self.project.blind and layer != SHARED

    def hides(self, layer: str, unit: int) -> bool:
        """Whether an annotator gets this unit as bare words. Each has a draw of their own, which never changes."""
        if self.is_blind(layer) or layer == SHARED or not self.project.blind_share:
            return self.is_blind(layer)
        draw = hashlib.blake2b(f"{self.id} {unit} {layer}".encode(), digest_size=4).digest()
        return int.from_bytes(draw) % 100 < self.project.blind_share


_ROWS = (
    sa.select(documents, assignments.c.person)
    .outerjoin_from(documents, assignments)
    .order_by(documents.c.edited_at.desc().nulls_last(), documents.c.id)
)
# Every saved key reads these two, and building a query takes longer than running it.
_ROWS_OF_ONE = _ROWS.where(documents.c.id == sa.bindparam("document"))
_TEAM_OF_ONE = TEAMS.join(documents).where(documents.c.id == sa.bindparam("document"))


def _documents(rows: Iterable[sa.Row], visible: Iterable[Project]) -> list[StoredDocument]:
    projects, found = {project.id: project for project in visible}, []
    for _, group in groupby(rows, key=lambda row: row.id):
        row, *others = group
        assignees = tuple(sorted(one.person for one in (row, *others) if one.person))
        facts = row.name, row.fingerprint, row.format, row.suggested_by, row.units, row.malformed
        found.append(
            StoredDocument(row.id, projects[row.project], *facts, row.edited_at is not None, assignees, row.is_sample)
        )
    return found


def read_documents(
    connection: sa.Connection, visible: Sequence[Project], *where: sa.ColumnElement[bool]
) -> list[StoredDocument]:
    """The most recently edited come first."""
    rows = _ROWS.where(documents.c.project.in_([project.id for project in visible]), *where)
    return _documents(connection.execute(rows), visible)


def read_document(connection: sa.Connection, person: Person, document: int) -> StoredDocument:
    visible = visible_projects(connection.execute(_TEAM_OF_ONE, {"document": document}), person)
    found = _documents(connection.execute(_ROWS_OF_ONE, {"document": document}), visible) if visible else []
    if not found:
        raise DisflError("that document was deleted, or you are not a member of its project")
    return found[0]


def get_document(database: Database, person: Person, document: int) -> StoredDocument:
    with database.transaction() as connection:
        return read_document(connection, person, document)


def list_documents(database: Database, project: Project) -> list[StoredDocument]:
    with database.transaction() as connection:
        return sorted(read_documents(connection, [project]), key=lambda document: document.id)


def document_named(database: Database, project: Project, name: str) -> StoredDocument:
    for document in list_documents(database, project):
        if document.name == name:
            return document
    raise DisflError(f"the project {project.name} has no document {name!r}; `disfl export` alone lists them")


class Copies:
    """Finds the stored copy of a transcript among some documents. Of several, the first is found."""

    def __init__(self, database: Database, among: Sequence[StoredDocument]) -> None:
        self._database = database
        self._by_fingerprint = {document.fingerprint: document for document in reversed(among)}
        self._by_name: dict[str, list[StoredDocument]] = defaultdict(list)
        for document in among:
            self._by_name[_NUMBERED.sub("", document.name)].append(document)

    def of(self, transcript: Transcript, suggested_by: str | None = None) -> StoredDocument | None:
        if found := self._by_fingerprint.get(fingerprint(transcript, suggested_by)):
            return found
        for namesake in self._by_name.get(_NUMBERED.sub("", safe_name(transcript.name)), ()):
            same_labels = namesake.suggested_by == _suggester(transcript, suggested_by)
            if same_labels and read_original(self._database, namesake.id).is_earlier_reading_of(transcript):
                return namesake
        return None

    def with_the_words_of(self, transcript: Transcript) -> StoredDocument | None:
        """A copy of the same name and turns, whoever labelled it."""
        for namesake in self._by_name.get(_NUMBERED.sub("", safe_name(transcript.name)), ()):
            if read_original(self._database, namesake.id).transcript.turns == transcript.turns:
                return namesake
        return None


def _suggester(transcript: Transcript, model: str | None) -> str | None:
    return model or ("a model" if any(unit.origin == "suggested" for unit in transcript.units) else None)


def find_document(
    database: Database, person: Person, transcript: Transcript, suggested_by: str | None = None
) -> StoredDocument | None:
    """The copy of this transcript that the person can work on."""
    visible = list_projects(database, person)
    with database.transaction() as connection:
        workable = [document for document in read_documents(connection, visible) if document.own_layer is not None]
    return Copies(database, workable).of(transcript, suggested_by)


def add_documents(
    database: Database, person: Person, project: int, transcripts: Iterable[tuple[Transcript, str | None]]
) -> list[int]:
    """Add transcripts, each with the model that suggested its labels, if one did. Returns their ids.

    One that the project already has keeps its work, and another file of the same name is renamed.
    """
    ids = []
    with database.transaction() as connection:
        present = read_documents(connection, [read_project(connection, person, project)])
    copies = Copies(database, present)
    known: dict[str, int] = {}
    taken = {document.name.lower() for document in present}
    for transcript, suggested_by in transcripts:
        if not 0 < len(transcript.units) <= MOST_UNITS:
            raise DisflError(
                f"{transcript.name}: it has {len(transcript.units):,} units, and a document takes 1 to {MOST_UNITS:,}"
            )
        if not transcript.labelled:
            raise DisflError(f"{transcript.name}: it has no labels yet; let a model suggest them first")
        mark = fingerprint(transcript, suggested_by)
        if copy := copies.of(transcript, suggested_by):
            known[mark] = copy.id
        elif mark not in known:
            name = unused_name(safe_name(transcript.name), taken)
            taken.add(name.lower())
            row = {
                "project": project,
                "name": name,
                "fingerprint": mark,
                "format": transcript.source.format if transcript.source else None,
                "suggested_by": _suggester(transcript, suggested_by),
                "units": len(transcript.units),
                "malformed": sum(bool(unit.problems) for unit in transcript.units),
            }
            # A transaction for each document, so that a long import does not hold up other people's edits.
            with database.transaction() as connection:
                lock_project(connection, person, project, "add documents")
                known[mark] = insert_one(connection, documents, row)
                connection.execute(originals.insert(), original_row(known[mark], transcript))
        ids.append(known[mark])
    return ids


def recording_folder(database: Database, document: int) -> Path:
    """Where a document's recording is kept. All that is in it goes with the document."""
    return current_workspace().recordings / database.identity / str(document)


def reviewed_counts(connection: sa.Connection, project: int) -> dict[tuple[int, str], int]:
    """For each document and layer that has any work in it, how many of the imported units have been reviewed."""
    counts = (
        sa.select(labels.c.document, labels.c.layer, sa.func.count().filter(labels.c.reviewed))
        .join(documents)
        .where(documents.c.project == project)
        .group_by(labels.c.document, labels.c.layer)
    )
    return {(document, layer): number for document, layer, number in connection.execute(counts)}
