"""A team at one server without sign-in."""

import itertools
import zipfile
from contextlib import closing

import pytest
from playwright.sync_api import expect
from running_app import RunningApp, settle
from workspace_steps import add, entries, mark, set_team, transcript_of

from disfl_core import models
from disfl_core.annotation.people import OPERATOR, Person
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import get_document, recording_folder
from disfl_core.annotation.store.projects import create_project, list_projects
from disfl_core.annotation.team.assignment import assign
from disfl_core.annotation.team.members import set_blind_share
from disfl_core.cli import main
from disfl_core.evaluation.signature import opening_hash
from disfl_core.models.card import Card
from disfl_core.workspace import Workspace

LEAD, ANN, BO = map(Person, ("Lead", "Ann", "Bo"))
NUMBERS = itertools.count()


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("teamwork"))
    with closing(Database(workspace.database)) as database, RunningApp(workspace.folder) as running:
        running.database, running.workspace = database, workspace
        yield running


def new_document(server, transcript=None, *, assigned=True, blind=False):
    project = create_project(server.database, LEAD, f"Project {next(NUMBERS)}").id
    set_team(server.database, LEAD, project, [LEAD.name], [ANN.name, BO.name], blind)
    document = add(server.database, transcript, LEAD, project=project)
    if assigned:
        assign(server.database, LEAD, project, 2)
    return get_document(server.database, LEAD, document)


def click(page, name):
    page.get_by_role("button", name=name).first.click()


def visit(page, server, link, person):
    page.goto(f"{server.url}/{link}")
    expect(page.get_by_text("Who are you?")).to_be_visible()
    click(page, person.name)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator(".editor .status")).to_have_text("All saved")


def test_a_name_belongs_to_a_browser(tab, page, server):
    document = new_document(server, blind=True)
    link = f"annotate?document={document.id}"
    visit(tab, server, link, ANN)
    expect(tab.locator(".editor .dff")).to_have_text("Well, we we painted the shed. /")
    press(tab, "ArrowRight", "r")

    page.goto(f"{server.url}/{link}")
    page.get_by_label("Someone else").fill("lead")
    click(page, "Use this name")
    expect(page.get_by_text("Lead owns a project")).to_be_visible()
    page.get_by_label("Someone else").fill("BO")
    click(page, "Use this name")
    expect(page.locator(".editor .dff")).to_have_text("Well, we we painted the shed. /")
    expect(page.get_by_role("button", name="Bo", exact=True).first).to_be_visible()
    tab.reload()
    expect(tab.locator(".editor .dff")).to_have_text("Well, [ we + we ] painted the shed. /")


def test_a_setting_is_stored_at_once_and_an_open_editor_follows_the_assignment(tab, page, server):
    document = new_document(server, assigned=False)
    visit(page, server, f"annotate?document={document.id}", ANN)
    expect(page.locator(".editor .dff")).to_have_text("{D Well, } we we painted the shed. /")
    page.route("**/api/sync", lambda route: route.abort())
    for key in ("ArrowRight", "r", "ArrowDown"):
        page.keyboard.press(key)

    visit(tab, server, f"projects?project={document.project.id}&tab=Team", LEAD)
    tab.get_by_role("radio", name="All").click()
    expect(tab.get_by_text("This project is blind")).to_be_visible()
    click(tab, "Assign documents")
    tab.get_by_role("dialog").get_by_role("button", name="Assign").click()
    expect(tab.get_by_text("1 document assigned, to 2 annotators each.")).to_be_visible()

    page.unroute("**/api/sync")
    expect(page.get_by_text("You are editing your own labels. This project is blind.")).to_be_visible()
    expect(page.locator(".editor .dff")).to_have_text("And the door never did cl-, close properly. /")
    press(page, "Enter")
    assert [entry.confirmed for entry in entries(server.database, document.id, ANN, ANN.name)[:3]] == [
        True,
        True,
        False,
    ]
    assert not any(entry.confirmed for entry in entries(server.database, document.id, LEAD))

    with page.expect_download() as download:
        click(page, "Download .dff")
    units = transcript_of(download.value.path().read_bytes()).units
    assert [unit.words for unit in units] == [unit.words for unit in transcript_of().units]
    assert [(unit.origin, unit.repairs) for unit in units[2:]] == [("unlabelled", ())] * 3


def test_only_a_decision_settles_a_dispute(tab, server):
    document = new_document(server)
    mark(server.database, document.id, 0, (1, 2, 3), person=ANN)
    mark(server.database, document.id, 0, (1, 3, 3), person=BO)
    visit(tab, server, f"projects?project={document.project.id}&tab=Export", LEAD)
    click(tab, "Make the zip")
    expect(tab.get_by_text("1 dispute still open")).to_be_visible()
    with tab.expect_download() as download:
        click(tab, "Download")
    assert transcript_of(zipfile.ZipFile(download.value.path()).read("call.dff")).units[0].origin == "unlabelled"

    tab.goto(f"{server.url}/adjudicate?project={document.project.id}")
    for keys, tally in ((["!"], "1 open"), (["ArrowRight", "r"], "1 decided")):
        click(tab, "Edit")
        expect(tab.locator(".editor .badge").last).to_have_text("The annotators differ")
        expect(tab.get_by_text("[ we we + ]").first).to_be_visible()
        press(tab, *keys)
        click(tab, "Back to the disputes")
        expect(tab.get_by_text(tally)).to_be_visible()


def test_the_lead_sees_how_blind_units_differ(tab, server):
    document = new_document(server, transcript_of(b"A.1:  " + b"[ go + go ] on / " * 12))
    set_blind_share(server.database, LEAD, document.project.id, 50)
    shown = [entry.unit.repairs for entry in entries(server.database, document.id, ANN, ANN.name)]
    for index, repairs in enumerate(shown):
        mark(server.database, document.id, index, *repairs, person=ANN)
    blind = shown.count(())
    visit(tab, server, f"projects?project={document.project.id}", LEAD)
    expect(tab.get_by_text(f"removed 0% of their marks (0 of {12 - blind} words)")).to_be_visible()
    expect(tab.get_by_text(f"left 100% of the hidden marks out ({blind} of {blind})")).to_be_visible()
    expect(tab.get_by_test_id("stMetricValue").first).to_have_text("50%")


def test_deleting_names_the_models_that_remain(tab, server):
    talk = transcript_of(b"A.1:  The the kiln cracked. /\n")
    document = new_document(server, talk)
    for name, seen in (("kept", talk), ("doomed", talk), ("unrelated", transcript_of())):
        (server.workspace.models / name).mkdir(parents=True)
        card = Card.read(models.checkpoint_folder("crf"))
        card.name, card.data.openings = name, [opening_hash(seen)]
        card.write(server.workspace.models / name)
    with server.workspace.in_use():
        recording = recording_folder(server.database, document.id)
    recording.mkdir(parents=True)
    visit(tab, server, f"projects?project={document.project.id}&tab=Delete", LEAD)
    click(tab, "Delete this project")
    tab.get_by_text("Delete the model doomed too").click()
    settle(tab)
    expect(tab.get_by_role("dialog").get_by_role("checkbox")).to_have_count(2)
    assert document.project.id in [project.id for project in list_projects(server.database, OPERATOR)]
    click(tab, "Delete for good")
    expect(tab.get_by_text("The model kept remains")).to_be_visible()
    assert sorted(folder.name for folder in server.workspace.models.iterdir()) == ["kept", "unrelated"]
    assert not recording.exists()


def test_a_sample_project_takes_one_click_and_comes_back_from_a_backup(tab, tmp_path, workspace):
    backup, copy = str(tmp_path / "backup.zip"), tmp_path / "copy"
    with RunningApp(workspace) as app:
        tab.goto(f"{app.url}/adjudicate")
        click(tab, "Try a sample project")
        click(tab, "Take Model labels A")
        expect(tab.get_by_text("4 open")).to_be_visible()
        assert main(["workspace", "backup", backup]) == 0
    assert main(["workspace", "restore", backup, "--workspace", str(copy)]) == 0
    app.command[-1] = str(copy)
    with app:
        tab.reload()
        expect(tab.get_by_text("4 open · 0 changed since the decision · 1 decided")).to_be_visible()
