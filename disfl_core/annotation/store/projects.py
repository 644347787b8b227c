"""Projects, their members, and what each may do."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from itertools import count, groupby

import sqlalchemy as sa

from disfl_core.annotation.people import OPERATOR, Person, checked_name
from disfl_core.annotation.store.database import Database, insert_one
from disfl_core.annotation.store.schema import members, projects
from disfl_core.errors import DisflError


@dataclass(frozen=True)
class Project:
    """As one person sees it."""

    id: int
    name: str
    blind: bool
    overlap: int
    owners: tuple[str, ...]
    annotators: tuple[str, ...]
    viewer: Person
    blind_share: int = 0
    """The percentage of each annotator's units that they get as bare words."""

    @property
    def may_manage(self) -> bool:
        """Without sign-in, a project that has no annotators is anyone's."""
        if self.viewer == OPERATOR or not (self.viewer.signed_in or self.annotators):
            return True
        return self.viewer.name in self.owners and not self.viewer.is_assumed

    @property
    def may_open(self) -> bool:
        return self.may_manage or (self.viewer.name in self.annotators and not self.viewer.is_assumed)

    @property
    def hides_labels(self) -> bool:
        """Whether it is blind, wholly or in part."""
        return self.blind or self.blind_share > 0

    @property
    def may_see_others(self) -> bool:
        return self.may_manage or not self.hides_labels

    def require_owner(self, in_order_to: str) -> None:
        if not self.may_manage:
            raise DisflError(f"only an owner of the project {self.name} can {in_order_to}")

    def require_sight(self, of: str) -> None:
        if not self.may_see_others:
            raise DisflError(f"the project {self.name} is blind, so only its owners can see {of}")


TEAMS = sa.select(projects, members).join_from(projects, members).order_by(projects.c.id)


def visible_projects(teams: Iterable[sa.Row], viewer: Person) -> list[Project]:
    """From rows of `TEAMS`."""
    found = []
    for _, group in groupby(teams, key=lambda row: row.id):
        rows = list(group)
        owners = tuple(sorted(row.person for row in rows if row.owns))
        annotators = tuple(sorted(row.person for row in rows if row.annotates))
        row = rows[0]
        name = row.name if viewer == OPERATOR else row.title or row.name
        found.append(Project(row.id, name, row.blind, row.overlap, owners, annotators, viewer, row.blind_share))
    return [project for project in found if project.may_open]


def _read(connection: sa.Connection, person: Person, *where: sa.ColumnElement[bool]) -> list[Project]:
    return visible_projects(connection.execute(TEAMS.where(*where)), person)


def list_projects(database: Database, person: Person) -> list[Project]:
    with database.transaction() as connection:
        return _read(connection, person)


def read_project(connection: sa.Connection, person: Person, project: int) -> Project:
    found = _read(connection, person, projects.c.id == project)
    if not found:
        raise DisflError("that project was deleted, or you are not a member of it")
    return found[0]


def lock_project(connection: sa.Connection, person: Person, project: int, in_order_to: str) -> Project:
    connection.execute(projects.update().where(projects.c.id == project).values(overlap=projects.c.overlap))
    found = read_project(connection, person, project)
    found.require_owner(in_order_to)
    return found


def project_named(database: Database, person: Person, name: str) -> Project:
    found = {project.name: project for project in list_projects(database, person)}
    if name not in found:
        raise DisflError(f"there is no project {name!r}; the workspace has {', '.join(map(repr, found)) or 'none'}")
    return found[name]


def unused_name(name: str, taken: Container[str]) -> str:
    """`taken` is in lower case, since names become file names."""
    candidates = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(candidate for candidate in candidates if candidate.lower() not in taken)


def _taken_names(connection: sa.Connection, person: Person) -> set[str]:
    return {project.name.lower() for project in _read(connection, person)}


def _insert(connection: sa.Connection, person: Person, name: str, default_of: str | None = None) -> Project:
    """The command line sees all projects, and so knows each by a name that no other has."""
    names = {"name": unused_name(name, _taken_names(connection, OPERATOR)), "title": name}
    project = insert_one(connection, projects, {**names, "blind": False, "overlap": 1, "default_of": default_of})
    connection.execute(members.insert().values(project=project, person=person.name, owns=True, annotates=False))
    return read_project(connection, person, project)


def create_project(database: Database, person: Person, name: str) -> Project:
    name = checked_name(name, "a project")
    with database.transaction() as connection:
        if name.lower() in _taken_names(connection, person):
            raise DisflError(f"there is already a project called {name}")
        return _insert(connection, person, name)


def default_project(database: Database, person: Person) -> Project:
    """Where a document goes when nobody has named a project for it."""
    with database.transaction() as connection:
        found = _read(connection, person, projects.c.default_of == person.name)
        if found and found[0].may_manage:
            return found[0]
        connection.execute(projects.update().where(projects.c.default_of == person.name).values(default_of=None))
        name = f"Documents of {person.name}" if person.signed_in else "My documents"
        return _insert(connection, person, unused_name(name, _taken_names(connection, person)), person.name)
