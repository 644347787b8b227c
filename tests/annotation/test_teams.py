from collections import Counter
from dataclasses import replace
from importlib import import_module

import pytest
from workspace_steps import (
    CALL,
    FIRST,
    OUTSIDER,
    OWNER,
    SECOND,
    add,
    entries,
    exported,
    halves,
    mark,
    relabelled,
    set_team,
    submit,
    team_document,
    transcript_of,
)

from disfl_core import models
from disfl_core.annotation.layers import SHARED
from disfl_core.annotation.people import OPERATOR
from disfl_core.annotation.store import migrations, schema
from disfl_core.annotation.store.deletion import delete_documents, delete_project
from disfl_core.annotation.store.documents import get_document, list_documents
from disfl_core.annotation.store.doubts import doubt_queue
from disfl_core.annotation.store.gold import with_corrections
from disfl_core.annotation.store.history import history
from disfl_core.annotation.store.originals import read_original
from disfl_core.annotation.store.projects import create_project, list_projects
from disfl_core.annotation.team.adjudication import decide, disputes
from disfl_core.annotation.team.assignment import assign
from disfl_core.annotation.team.members import set_blind_share
from disfl_core.annotation.team.progress import confirmed_annotations
from disfl_core.errors import DisflError
from disfl_core.formats.prose.text import from_text
from disfl_core.transcript import Transcript, join_units


def listed(database, document):
    return disputes(database, get_document(database, OWNER, document))


def disputed(database, blind=False):
    document = team_document(database, blind)
    mark(database, document, 0, (1, 2, 3), person=FIRST)
    mark(database, document, 0, (1, 3, 3), person=SECOND)
    return document


def test_assignment_is_even_and_takes_no_begun_document_away(database):
    project = create_project(database, OWNER, "Sheds").id
    set_team(database, OWNER, project, [OWNER.name], [FIRST.name, SECOND.name, OUTSIDER.name], blind=False)
    for number in range(6):
        add(database, transcript_of(file=f"{number}.dff"), project=project)

    def documents():
        return list_documents(database, list_projects(database, OWNER)[0])

    assign(database, OWNER, project, 2)
    assert sorted(Counter(document.assignees for document in documents()).values()) == [2, 2, 2]
    begun = next(document for document in documents() if SECOND.name in document.assignees)
    mark(database, begun.id, 0, person=SECOND)
    assign(database, OWNER, project, 1)
    assert get_document(database, OWNER, begun.id).assignees == (SECOND.name,)
    assert sorted(Counter(document.assignees for document in documents()).values()) == [2, 2, 2]
    with pytest.raises(DisflError, match="there are 3"):
        assign(database, OWNER, project, 4)


def test_labels_become_final_only_when_all_annotators_agree(database):
    document = team_document(database)
    mark(database, document, 0, (1, 2, 3), person=FIRST)
    assert exported(database, document).data == CALL
    assert not entries(database, document, SECOND, SECOND.name)[0].unit.repairs
    mark(database, document, 0, (1, 2, 3), person=SECOND)
    assert exported(database, document).data == CALL.replace(b"we we", b"[ we + we ]")
    assert listed(database, document) == []


def test_a_decision_survives_a_later_change_and_is_flagged(database):
    document = disputed(database)
    [dispute] = listed(database, document)
    decide(database, dispute, dispute.region.reviews[FIRST.name])
    theirs = entries(database, document, SECOND, SECOND.name)[0]
    submit(database, document, [theirs], [replace(theirs, comment="Fair enough")], SECOND, SECOND.name)
    assert not listed(database, document)[0].region.changed_since_decision

    mark(database, document, 0, (1, 3, 3), person=FIRST)
    [dispute] = listed(database, document)
    assert dispute.region.changed_since_decision
    assert exported(database, document).data == CALL.replace(b"we we", b"[ we + we ]")
    decide(database, dispute, dispute.region.shared)
    assert listed(database, document) == []


def test_a_decision_on_labels_that_have_just_changed_is_refused(database):
    document = disputed(database)
    [dispute] = listed(database, document)
    mark(database, document, 0, person=SECOND)
    with pytest.raises(DisflError, match="while you were looking"):
        decide(database, dispute, dispute.region.reviews[SECOND.name])


def test_neither_keeps_only_the_marks_that_both_made(database):
    document = disputed(database)
    [dispute] = listed(database, document)
    decide(database, dispute, dispute.region.common)
    export = exported(database, document)
    assert (export.data, export.origins["confirmed"]) == (CALL, 1)


def test_different_unit_boundaries_are_one_dispute_and_lose_no_word(database):
    document = team_document(database)
    first, door, *_ = entries(database, document)
    submit(database, document, [first], halves(first, 2), FIRST, FIRST.name)
    submit(database, document, [door], [relabelled(door)], FIRST, FIRST.name)
    joined = replace(first, unit=join_units([first.unit, door.unit]), confirmed=True)
    submit(database, document, [first, door], [joined], SECOND, SECOND.name)
    for name, count in ((SECOND.name, 4), (FIRST.name, 6)):
        [dispute] = listed(database, document)
        decide(database, dispute, dispute.region.reviews[name])
        final = entries(database, document)
        assert len(final) == count
        assert sorted(place for entry in final for place in entry.unit.places) == list(range(25))


def test_blind_annotators_see_no_labels_but_their_own(database):
    document = disputed(database, blind=True)
    own = entries(database, document, FIRST, FIRST.name)
    assert [entry.unit.repairs for entry in own] == [((1, 2, 3),), (), (), (), ()]
    assert b"never did cl-, close properly" in exported(database, document, FIRST, layer=FIRST.name).data
    assert with_corrections(database, FIRST, [transcript_of()])[1] == 0
    theirs = get_document(database, FIRST, document)
    for peek in (
        lambda: entries(database, document, FIRST, SECOND.name),
        lambda: exported(database, document, FIRST),
        lambda: history(database, theirs, SECOND.name),
        lambda: confirmed_annotations(database, theirs.project),
        lambda: doubt_queue(database, [(theirs, FIRST.name)], model=None),
    ):
        with pytest.raises(DisflError, match="is blind"):
            peek()


def test_only_owners_manage_and_only_members_see(database):
    document = disputed(database)
    theirs = get_document(database, FIRST, document)
    project, [dispute] = theirs.project.id, listed(database, document)
    for overstep in (
        lambda: disputes(database, theirs),
        lambda: decide(database, replace(dispute, document=theirs), dispute.region.reviews[FIRST.name]),
        lambda: delete_documents(database, FIRST, project, [document]),
        lambda: delete_project(database, FIRST, project),
        lambda: assign(database, FIRST, project, 1),
        lambda: set_team(database, FIRST, project, [FIRST.name], [], blind=False),
    ):
        with pytest.raises(DisflError, match="only an owner"):
            overstep()
    entry = entries(database, document)[1]
    for person, layer in ((FIRST, SECOND.name), (OUTSIDER, SHARED)):
        assert submit(database, document, [entry], [relabelled(entry)], person, layer).status == "refused"
    assert list_projects(database, OUTSIDER) == []
    with pytest.raises(DisflError, match="not a member"):
        get_document(database, OUTSIDER, document)


def agree(database, document, *repairs):
    for person in (FIRST, SECOND):
        mark(database, document, 0, *repairs, person=person)


def test_a_flag_or_comment_decides_nothing(database):
    document = team_document(database)
    agree(database, document, (1, 2, 3))
    agreed = entries(database, document)[0]
    assert submit(database, document, [agreed], [replace(agreed, flagged=True, comment="Sure?")]).status == "stored"
    agree(database, document, (1, 3, 3))
    final = entries(database, document)[0]
    assert (final.unit.repairs, final.flagged, final.comment) == (((1, 3, 3),), True, "Sure?")
    mark(database, document, 0, person=FIRST)
    assert [dispute.region.is_open for dispute in listed(database, document)] == [True]
    assert not entries(database, document)[0].confirmed


@pytest.mark.parametrize(
    ("person", "repairs", "stands"), [(OWNER, (), False), (FIRST, [(1, 3, 3)], False), (OWNER, [(1, 3, 3)], True)]
)
@pytest.mark.parametrize("migrated", [False, True])
def test_before_the_assignment_only_an_owners_change_decides(database, person, repairs, stands, migrated):
    project = create_project(database, OWNER, "Sheds").id
    set_team(database, OWNER, project, [OWNER.name], [FIRST.name, SECOND.name], blind=False)
    document = add(database, project=project)
    mark(database, document, 0, *repairs, person=person)
    if migrated:
        with database.transaction() as connection:
            connection.execute(schema.labels.update().values(decided=False))
            import_module(f"{migrations.__name__}.versions.0002_decisions_and_sessions")._mark_decisions(connection)
        read_original.cache_clear()
    assign(database, OWNER, project, 2)
    assert entries(database, document)[0].confirmed
    agree(database, document, (1, 2, 3))
    assert entries(database, document)[0].unit.repairs == (((1, 3, 3),) if stands else ((1, 2, 3),))


def test_undoing_an_owners_change_undoes_the_decision(embedded):
    document = team_document(embedded)
    agree(embedded, document, (1, 2, 3))
    mark(embedded, document, 0)
    mark(embedded, document, 0, (1, 2, 3))
    agree(embedded, document, (1, 3, 3))
    assert entries(embedded, document)[0].unit.repairs == ((1, 3, 3),)


def test_a_blind_share_hides_the_same_units_by_every_route(embedded):
    document = team_document(embedded, transcript=transcript_of(b"A.1:  " + b"[ the + the ] end / " * 200))
    set_blind_share(embedded, OWNER, get_document(embedded, OWNER, document).project.id, 30)
    first, second = (
        [not e.unit.repairs for e in entries(embedded, document, one, one.name)] for one in (FIRST, SECOND)
    )
    assert 40 < sum(first) < 80 and first != second
    units = transcript_of(exported(embedded, document, FIRST, layer=FIRST.name).data).units
    assert [not unit.repairs for unit in units] == first
    assert doubt_queue(embedded, [(get_document(embedded, FIRST, document), FIRST.name)], models.load()) == []
    with pytest.raises(DisflError, match="is blind"):
        exported(embedded, document, FIRST)


def test_a_model_does_not_contradict_its_own_suggestions(embedded):
    model = models.load()
    labelled = model.label(from_text("we saw the the dog", "typed"))
    sure, unsure = (replace(labelled.units[0].annotated(), probability=(0, 0, value, 0, 0)) for value in (0.01, 0.4))
    document = add(embedded, Transcript.of_units("typed", [sure, unsure]), suggested_by=model.card.name)
    [doubt] = doubt_queue(embedded, [(get_document(embedded, OWNER, document), SHARED)], model)
    assert (doubt.id, doubt.suspect.reasons) == (5, ("The model is not sure of its suggestion for “the”.",))


def test_a_name_that_only_strangers_use_is_free(database):
    team_document(database)
    assert create_project(database, OUTSIDER, "Sheds").name == "Sheds"
    assert [project.name for project in list_projects(database, OPERATOR)] == ["Sheds", "Sheds (2)"]
    with pytest.raises(DisflError, match="already a project"):
        create_project(database, FIRST, "sheds")
