from collections import Counter
from dataclasses import replace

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

from disfl_core.annotation.layers import SHARED
from disfl_core.annotation.store.deletion import delete_documents, delete_project
from disfl_core.annotation.store.documents import get_document, list_documents
from disfl_core.annotation.store.doubts import doubt_queue
from disfl_core.annotation.store.gold import with_corrections
from disfl_core.annotation.store.history import history
from disfl_core.annotation.store.projects import create_project, list_projects
from disfl_core.annotation.team.adjudication import decide, disputes, neither
from disfl_core.annotation.team.assignment import assign
from disfl_core.annotation.team.progress import confirmed_annotations
from disfl_core.errors import DisflError
from disfl_core.transcript import join_units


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
    decide(database, dispute, neither(dispute.region))
    export = exported(database, document)
    assert (export.data, export.origins.confirmed) == (CALL, 1)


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
    assert b"cl-" not in exported(database, document, FIRST, layer=FIRST.name).data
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
