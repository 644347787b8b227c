"""Short ways to do in a test what the editor and the pages do."""

from dataclasses import replace

from disfl_core.annotation.layers import SHARED, in_order
from disfl_core.annotation.people import Person
from disfl_core.annotation.store.documents import add_documents, get_document
from disfl_core.annotation.store.export import export_document
from disfl_core.annotation.store.labels import get_labels
from disfl_core.annotation.store.operations import Edit, save
from disfl_core.annotation.store.projects import create_project, default_project
from disfl_core.annotation.team.assignment import assign
from disfl_core.annotation.team.members import set_blind_share, set_roles
from disfl_core.formats import read_bytes
from disfl_core.transcript import Filler, Repair

CALL = b"""A.1:  {D Well, } we we painted the shed. /  {C And } the door --

B.2:  Uh-huh. /

A.3:  -- never did [ cl-, + close ] properly. /  It was <laughter> green, no, blue. /

B.4:  I [ like + like that colour. /
"""
OWNER, FIRST, SECOND, OUTSIDER = (
    Person(f"{name}@example.org", signed_in=True) for name in ("owner", "first", "second", "outsider")
)


def transcript_of(data=CALL, file="call.dff"):
    return read_bytes(data, file)[0]


def add(database, transcript=None, person=OWNER, suggested_by=None, project=None):
    project = project or default_project(database, person).id
    return add_documents(database, person, project, [(transcript or transcript_of(), suggested_by)])[0]


def set_team(database, person, project, owners, annotators, blind):
    set_blind_share(database, person, project, 100 if blind else 0)
    for name in [*owners, *annotators]:
        set_roles(database, person, project, name, owns=name in owners, annotates=name in annotators)


def team_document(database, blind=False, transcript=None, owner=OWNER, name="Sheds"):
    """A document that is assigned to both annotators."""
    project = create_project(database, owner, name).id
    set_team(database, owner, project, [owner.name], [FIRST.name, SECOND.name], blind)
    document = add(database, transcript, owner, project=project)
    assign(database, owner, project, 2)
    return document


def entries(database, document, person=OWNER, layer=SHARED):
    return in_order(get_labels(database, get_document(database, person, document), layer).current())


def relabelled(entry, *repairs, fillers=None):
    fillers = entry.unit.fillers if fillers is None else [Filler(*filler) for filler in fillers]
    return replace(entry, unit=entry.unit.annotated([Repair(*repair) for repair in repairs], fillers), confirmed=True)


def halves(entry, at):
    parts = entry.unit.keeping(range(at)), entry.unit.keeping(range(at, len(entry.unit.words)))
    return [replace(entry, id=part.places[0], unit=part, confirmed=True) for part in parts]


def submit(database, document, before, after, person=OWNER, layer=SHARED, **fields):
    return save(database, person, [Edit(document, layer, "edit", tuple(before), tuple(after), **fields)])[0]


def mark(database, document, index, *repairs, person=OWNER, layer=None):
    """Give the unit at this index these repairs, in the layer that the person works in."""
    layer = get_document(database, person, document).own_layer if layer is None else layer
    entry = entries(database, document, person, layer)[index]
    outcome = submit(database, document, [entry], [relabelled(entry, *repairs)], person, layer)
    assert outcome.status == "stored", outcome.reason


def exported(database, document, person=OWNER, **options):
    return export_document(database, get_document(database, person, document), **options)
