"""Projects, their members, and what each may do."""

from collections.abc import Container, Iterable
from dataclasses import dataclass
from itertools import count, groupby

import sqlalchemy as sa

from disfl_core.annotation.people import Person, checked_name, person_name
from disfl_core.annotation.store.database import Database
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

    @property
    def may_manage(self) -> bool:
        """Without sign-in, only someone who goes by an annotator's name is held to an annotator's rights."""
        name = self.viewer.name
        return name in self.owners or (not self.viewer.signed_in and name not in self.annotators)

    @property
    def may_open(self) -> bool:
        return self.may_manage or self.viewer.name in self.annotators

    @property
    def may_see_others(self) -> bool:
        return self.may_manage or not self.blind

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
        found.append(Project(rows[0].id, rows[0].name, rows[0].blind, rows[0].overlap, owners, annotators, viewer))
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


def _taken_names(connection: sa.Connection) -> set[str]:
    return {name.lower() for name in connection.scalars(sa.select(projects.c.name))}


def _insert(connection: sa.Connection, person: Person, name: str, default_of: str | None = None) -> Project:
    added = projects.insert().values(name=name, blind=False, overlap=1, default_of=default_of)
    project = connection.execute(added.returning(projects.c.id)).scalar_one()
    connection.execute(members.insert().values(project=project, person=person.name, owns=True, annotates=False))
    return read_project(connection, person, project)


def create_project(database: Database, person: Person, name: str) -> Project:
    name = checked_name(name, "a project")
    with database.transaction() as connection:
        if name.lower() in _taken_names(connection):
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
        return _insert(connection, person, unused_name(name, _taken_names(connection)), person.name)


def set_team(
    database: Database, person: Person, project: int, owners: Iterable[str], annotators: Iterable[str], blind: bool
) -> None:
    owning, annotating = ({person_name(name) for name in names} for names in (owners, annotators))
    if not owning:
        raise DisflError("a project needs at least one owner")
    if person.signed_in and (unreachable := sorted(name for name in owning | annotating if "@" not in name)):
        raise DisflError(f"{unreachable[0]}: name each member by the e-mail address that they sign in with")
    with database.transaction() as connection:
        lock_project(connection, person, project, "change its team")
        connection.execute(members.delete().where(members.c.project == project))
        rows = [
            {"project": project, "person": name, "owns": name in owning, "annotates": name in annotating}
            for name in owning | annotating
        ]
        connection.execute(members.insert(), rows)
        connection.execute(projects.update().where(projects.c.id == project).values(blind=blind))


def delete_project(database: Database, person: Person, project: int) -> None:
    with database.transaction() as connection:
        lock_project(connection, person, project, "delete it")
        connection.execute(projects.delete().where(projects.c.id == project))
    database.forget_deleted()
