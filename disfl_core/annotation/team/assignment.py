"""Share a project's documents out among its annotators."""

from collections import Counter

from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import read_documents, reviewed_counts
from disfl_core.annotation.store.projects import lock_project
from disfl_core.annotation.store.schema import assignments, projects
from disfl_core.errors import DisflError


def assign(database: Database, person: Person, project: int, overlap: int) -> None:
    """Give each document to `overlap` annotators, balancing their units. Nobody loses one that they have begun."""
    with database.transaction() as connection:
        found = lock_project(connection, person, project, "assign documents")
        team = found.annotators
        if not 1 <= overlap <= len(team):
            raise DisflError(f"an overlap of {overlap} needs at least as many annotators, and there are {len(team)}")
        begun = reviewed_counts(connection, project)
        longest_first = sorted(read_documents(connection, [found]), key=lambda document: (-document.units, document.id))
        load: Counter[str] = Counter()
        for document in longest_first:
            load.update({name: document.units for name in document.assignees if (document.id, name) in begun})
        pairings: Counter[tuple[str, str]] = Counter()
        for document in longest_first:
            kept = [name for name in document.assignees if (document.id, name) in begun]
            # Someone who has left the team still counts for the documents that they finished.
            chosen = [name for name in kept if name in team or begun[document.id, name] == document.units]
            while len(chosen) < overlap:
                # Among equals, mix the pairs, so that agreement is measured between all of them.
                *_, name = min(
                    (load[name], sum(pairings[name, other] for other in chosen), name)
                    for name in team
                    if name not in chosen
                )
                load[name] += document.units
                chosen.append(name)
            pairings.update((one, other) for one in chosen for other in chosen)
            connection.execute(assignments.delete().where(assignments.c.document == document.id))
            rows = [{"document": document.id, "person": name} for name in {*kept, *chosen}]
            connection.execute(assignments.insert(), rows)
        connection.execute(projects.update().where(projects.c.id == project).values(overlap=overlap))
