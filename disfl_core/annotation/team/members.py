"""Who is on a project's team, and what its annotators are shown."""

from collections.abc import Callable, Iterable

import sqlalchemy as sa

from disfl_core.annotation.people import OPERATOR, Person, person_name
from disfl_core.annotation.store.database import Database, upsert
from disfl_core.annotation.store.projects import list_projects, lock_project
from disfl_core.annotation.store.schema import assignments, members, projects, sessions
from disfl_core.errors import DisflError


def set_roles(
    database: Database,
    person: Person,
    project: int,
    name: str,
    *,
    owns: bool | None = None,
    annotates: bool | None = None,
    is_allowed: Callable[[str], bool] = bool,
) -> None:
    """A role that is not given stays as it is, and someone with neither role leaves the team.

    `is_allowed` says whether an address is on the server's allow-list.
    """
    with database.transaction() as connection:
        found = lock_project(connection, person, project, "change its team")
        on_team = [*found.owners, *found.annotators]
        anyone = connection.scalars(sa.union(sa.select(members.c.person), sa.select(assignments.c.person)))
        if name not in on_team:
            name = person_name(name) if person.signed_in else spelled_as_in([*on_team, *anyone], person_name(name))
        if person.signed_in and name not in on_team and not is_allowed(name):
            raise DisflError(f"{name} cannot sign in: name each member by an e-mail address that is on the allow-list")
        roles = {
            "owns": name in found.owners if owns is None else owns,
            "annotates": name in found.annotators if annotates is None else annotates,
        }
        if name in found.owners and not roles["owns"]:
            _require_a_way_in(connection, person, set(found.owners) - {name}, is_allowed)
        upsert(connection, members, [{"project": project, "person": name, **roles}])
        connection.execute(members.delete().where(~members.c.owns, ~members.c.annotates))
        # Until now the project was anyone's, and whoever starts its team must not lose it by that.
        if not found.annotators and annotates and person != OPERATOR and person.name not in found.owners:
            role = {"owns": True, "annotates": name == person.name}
            upsert(connection, members, [{"project": project, "person": person.name, **role}])


def _require_a_way_in(
    connection: sa.Connection, person: Person, owners: set[str], is_allowed: Callable[[str], bool]
) -> None:
    if not owners:
        raise DisflError("a project needs at least one owner; add another first")
    seen = {person.name, *connection.scalars(sa.select(sessions.c.person).where(sessions.c.person.in_(owners)))}
    if person.signed_in and not any(map(is_allowed, owners & seen)):
        raise DisflError(
            f"a project needs an owner who can get in, and {' and '.join(sorted(owners))} may not: "
            "check the address, and let them sign in once first"
        )


def spelled_as_in(names: Iterable[str], name: str) -> str:
    """A name in another letter case is the same name."""
    alike = [known for known in names if known.casefold() == name.casefold()]
    return name if name in alike or not alike else alike[0]


def team_roles(database: Database) -> dict[str, bool]:
    """Everyone in a project that has annotators, and whether they own such a project. Owners come last."""
    teams = [project for project in list_projects(database, OPERATOR) if project.annotators]
    owners = {name for project in teams for name in project.owners}
    annotators = {name for project in teams for name in project.annotators} - owners
    return dict.fromkeys(sorted(annotators), False) | dict.fromkeys(sorted(owners), True)


def set_blind_share(database: Database, person: Person, project: int, share: int) -> None:
    """The percentage of each annotator's units that they get as bare words. At 100, the project is blind."""
    if not 0 <= share <= 100:
        raise DisflError("a share is a percentage from 0 to 100")
    with database.transaction() as connection:
        lock_project(connection, person, project, "change what its annotators see")
        connection.execute(
            projects.update().where(projects.c.id == project).values(blind=share == 100, blind_share=share)
        )
