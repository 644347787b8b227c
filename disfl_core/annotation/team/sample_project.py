"""A project to try the team pages on: an invented conversation, which a language model has labelled in two ways."""

from dataclasses import replace

from disfl_core import sample
from disfl_core.annotation.entries import Entry
from disfl_core.annotation.layers import in_order
from disfl_core.annotation.people import OPERATOR, Person
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import add_documents
from disfl_core.annotation.store.operations import Edit, writing
from disfl_core.annotation.store.projects import create_project
from disfl_core.annotation.store.schema import documents
from disfl_core.annotation.team.assignment import assign
from disfl_core.annotation.team.members import set_roles
from disfl_core.formats import read_bytes
from disfl_core.transcript import Transcript

TITLE = "Sample (invented, model-labelled)"
_LABELS = {"Model labels A": "a.dff", "Model labels B": "b.dff"}


def create_sample_project(database: Database, person: Person) -> int:
    """Returns the id of the new project, which this person owns."""
    versions = {
        name: read_bytes((sample.FOLDER / "team" / file).read_bytes(), file)[0] for name, file in _LABELS.items()
    }
    first = next(iter(versions.values()))
    bare = Transcript("choir-trip", first.turns, tuple(unit.annotated() for unit in first.units))
    project = create_project(database, person, TITLE).id
    [document] = add_documents(database, person, project, [(bare.with_origin("unlabelled"), None)])
    with database.transaction() as connection:
        connection.execute(documents.update().where(documents.c.id == document).values(is_sample=True))
    for name in versions:
        set_roles(database, OPERATOR, project, name, annotates=True)
    assign(database, OPERATOR, project, len(versions))
    for name, version in versions.items():
        with writing(database, Person(name), document, name) as writer:
            for entry in in_order(writer.labels.current()):
                units = (replace(unit, problems=()) for unit in version.units if unit.places[0] in entry.unit.places)
                labelled = tuple(Entry(unit.places[0], unit, confirmed=True) for unit in units)
                writer.apply(Edit(document, name, "label", (entry,), labelled))
    return project
