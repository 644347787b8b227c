"""What is trained on and held out, and the command from end to end."""

from contextlib import closing
from dataclasses import replace

import pytest
from invented_talks import talk, talks, talks_folder
from streamlit.testing.v1 import AppTest
from workspace_steps import set_team

import disfl_core
from disfl_core.annotation.layers import SHARED, in_order
from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import add_documents, get_document
from disfl_core.annotation.store.labels import get_labels
from disfl_core.annotation.store.operations import Edit, save
from disfl_core.annotation.store.projects import create_project, list_projects
from disfl_core.annotation.team.assignment import assign
from disfl_core.cli import main
from disfl_core.errors import DisflError
from disfl_core.formats import read_bytes
from disfl_core.jobs.own_labels import confirmed_labels
from disfl_core.jobs.plan import each_once, make_plan
from disfl_core.ui.state import page_path
from disfl_core.workspace import current_workspace

OWNER, FIRST, SECOND = map(Person, ("owner", "first", "second"))


@pytest.fixture
def database():
    with closing(Database(current_workspace().database)) as opened:
        yield opened


def confirm(database, document, indexes, person=OWNER, layer=SHARED, change=lambda unit: unit):
    entries = in_order(get_labels(database, get_document(database, person, document), layer).current())
    edits = [
        Edit(document, layer, "edit", (entry,), (replace(entry, unit=change(entry.unit), confirmed=True),))
        for entry in (entries[index] for index in indexes)
    ]
    assert {outcome.status for outcome in save(database, person, edits)} == {"stored"}


def units_in(transcripts):
    return [(one.name, unit.places) for one in transcripts for unit in one.units]


def names(transcripts):
    return [one.name for one in transcripts]


@pytest.mark.parametrize(("documents", "units"), [(30, 30), (6, 30), (20, 10), (1, 300), (2, 100)])
def test_every_unit_has_exactly_one_use(documents, units):
    gold = talks(documents, units)
    plan = make_plan(gold)
    assert sorted(units_in([*plan.data.train, *plan.data.dev, *plan.test])) == sorted(units_in(gold))
    assert "neither training nor the choice" in plan.comparison_note
    assert ("the end of" in plan.comparison_note) == (documents < 3)


def test_with_little_data_the_comparison_is_on_dev_and_says_so():
    plan = make_plan(talks(3, 26))
    assert (plan.test, plan.compared_on) == ((), plan.data.dev)
    assert f"dev data: {plan.data.dev[0].name}" in plan.comparison_note


def test_the_old_model_is_not_tested_on_what_it_was_trained_on():
    gold = talks(20)
    for seed in range(5):
        assert {*names(make_plan(gold, known_to_old=names(gold[:16]), seed=seed).test)} < {*names(gold[16:])}


def test_a_standard_split_is_kept_and_its_test_calls_stay_unscored():
    plan = make_plan([talk(name) for name in ("sw2001", "sw2002", "sw3001", "sw3002", "sw4001", "sw4601")])
    assert (len(plan.data.train), names(plan.compared_on)) == (4, ["sw4601"])


def test_copies_of_a_conversation_count_once_and_given_test_data_is_not_trained_on():
    gold = talks(6)
    corrected = replace(gold[0], name="again", units=(gold[0].units[1].annotated(),))
    (merged,) = each_once([corrected, gold[0]])
    assert merged.units == (gold[0].units[0], *corrected.units, *gold[0].units[2:])
    plan = make_plan(gold, test=[replace(gold[0], name="renamed")])
    assert "talk0" not in names([*plan.data.train, *plan.data.dev])


@pytest.mark.parametrize(
    ("gold", "message"),
    [
        (talks(1, 20), "too little to train on: 20 units with 10 repairs"),
        (talks(3, 18), "once the dev data is held out"),
        ([talk("sw4601", 99)], "dev or test calls"),
        (read_bytes(b"we we left", "bare.txt"), "bare: it has no labels"),
        (
            [talk("a", 99).with_origin("suggested")],
            "unreviewed suggestions",
        ),
    ],
)
def test_unusable_data_is_refused_before_anything_starts(gold, message):
    with pytest.raises(DisflError, match=message):
        make_plan(gold)


def test_unreviewed_suggestions_are_never_training_data(database):
    project = create_project(database, OWNER, "Kites")
    documents = [(talk("suggested"), "some-model"), (talk("unread"), "some-model"), (talk("imported"), None)]
    suggested, _, imported = add_documents(database, OWNER, project.id, documents)
    confirm(database, suggested, [0, 3])
    confirm(database, imported, [1], change=lambda unit: unit.annotated())
    found = {one.name: one.units for one in confirmed_labels(database, [project])}
    assert found == {"suggested": talk("suggested").units[:4:3], "imported": (talk("imported").units[1].annotated(),)}
    with_imported = confirmed_labels(database, [project], with_imported=True)
    assert {one.name: len(one.units) for one in with_imported} == {"suggested": 2, "imported": 30}


def test_of_a_teams_labels_only_the_agreed_ones_are_training_data(database):
    project = create_project(database, OWNER, "Kites").id
    set_team(database, OWNER, project, [OWNER.name], [FIRST.name, SECOND.name], False)
    (document,) = add_documents(database, OWNER, project, [(talk("shared"), None)])
    assign(database, OWNER, project, 2)
    confirm(database, document, [1, 3, 5], FIRST, FIRST.name)
    confirm(database, document, [1], SECOND, SECOND.name)
    confirm(database, document, [3], SECOND, SECOND.name, lambda unit: unit.annotated())
    assert [one.units for one in confirmed_labels(database, list_projects(database, OWNER))] == [
        talk("shared").units[1:2]
    ]


def test_confirmed_labels_become_a_model_that_is_known_by_name(database, workspace, capsys):
    project = create_project(database, OWNER, "Kites").id
    other = create_project(database, OWNER, "Other").id
    for document in add_documents(database, OWNER, project, [(one, "some-model") for one in talks(6)]):
        confirm(database, document, range(24))
    confirm(database, add_documents(database, OWNER, other, [(talk("other"), None)])[0], range(30))
    command = ["train", f"--workspace={workspace}", "--project", "Kites", "--model", "crf", "--against", "acnn"]
    assert main([*command, "--name", "kites"]) == 0
    printed = capsys.readouterr()
    assert "train: 4 documents, 96 units, 48 repairs" in printed.err
    assert all(part in printed.out for part in ("acnn (old)", "kites (new)", "95% interval", "neither training"))
    assert "trained on" not in printed.out
    assert "too few held-out repairs" in printed.out
    card = disfl_core.load("kites").card
    assert card.scores["held-out/words"]["f1"] > 80
    assert str(workspace) not in card.command


def test_the_train_page_offers_the_confirmed_labels_once_there_are_enough(database):
    project = create_project(database, OWNER, "Kites").id
    documents = add_documents(database, OWNER, project, [(one, "some-model") for one in talks(6)])
    page = AppTest.from_file(str(page_path("train")), default_timeout=600)
    confirm(database, documents[0], range(24))
    assert "too little to train on" in page.run().error[0].value
    assert not page.button
    for document in documents[1:]:
        confirm(database, document, range(24))
    assert page.run().dataframe[0].value["units"].tolist() == [96, 24, 24]
    assert [button.label for button in page.button] == ["Start training"]


def test_given_enough_test_data_the_comparison_names_the_better_model(tmp_path, capsys):
    fluent_repeats = "A.1:  " + "we took the the kite / [ old + ] barn flew / " * 40
    for name in ("train", "dev", "test"):
        (tmp_path / f"{name}.dff").write_text(f"{fluent_repeats} {name} /")
    files = [str(tmp_path / "train.dff"), "--dev", str(tmp_path / "dev.dff"), "--test", str(tmp_path / "test.dff")]
    assert main(["train", *files, "--model", "crf", "--against", "acnn", "-o", str(tmp_path / "mine")]) == 0
    assert "mine is better than acnn: F1 100.0 against" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--name", "mine"], "there is no workspace here"),
        (["talks", "--name", "ACNN"], "the name of a bundled model"),
        (["talks", "--name", "../up"], "cannot name a model"),
        (["talks", "--name", "mine", "--against", "absent"], "absent: not a bundled model"),
        (["talks/talk0.dff", "--name", "mine"], "too little to train on"),
    ],
)
def test_a_mistake_stops_the_command_before_it_trains(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(talks_folder(tmp_path / "talks").parent)
    assert main(["train", *arguments, "--model", "crf"]) == 1
    assert message in capsys.readouterr().err
    assert not current_workspace().models.exists()
