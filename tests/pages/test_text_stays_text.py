"""Words that look like HTML, Markdown, mathematics or a formula, as text, speaker, file, project and person."""

import io
from contextlib import closing
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect
from running_app import RunningApp, settle
from workspace_steps import set_team

from disfl_core.annotation.layers import in_order
from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import add_documents, get_document
from disfl_core.annotation.store.labels import get_labels
from disfl_core.annotation.store.operations import Edit, save
from disfl_core.annotation.store.projects import create_project
from disfl_core.annotation.team.assignment import assign
from disfl_core.formats import read_bytes, write_bytes
from disfl_core.transcript import Repair, Transcript, Unit
from disfl_core.ui.shell import PAGES

ODD = "=1+1 <img src=x> **zed** $x$ :red[zed] www.example.org :streamlit:"
RENDERED = (
    'img[src="x"], .katex, a[href*="example.org"], img[alt*="Streamlit"], strong:text-is("zed"), span:text-is("zed")'
)
UNITS = [
    Unit.of([*ODD.split(), *ODD.split(), "then"], speaker=speaker).annotated([Repair(0, 8, 16)])
    for speaker in (ODD, "B") * 3
]
TALK = Transcript.of_units(ODD, UNITS)


def fill_workspace(folder):
    """Two annotators who disagree."""
    people = [Person(ODD), Person(f"{ODD} 2")]
    with closing(Database(folder / "workspace.sqlite")) as database:
        project = create_project(database, people[0], ODD).id
        set_team(database, people[0], project, [ODD], [person.name for person in people], False)
        (document,) = add_documents(database, people[0], project, [(TALK, None)])
        assign(database, people[0], project, 2)
        for point, person in enumerate(people, 1):
            entry = in_order(get_labels(database, get_document(database, person, document), person.name).current())[0]
            after = replace(entry, unit=entry.unit.annotated([Repair(0, point, 9)]), confirmed=True, comment=ODD)
            assert (
                save(database, person, [Edit(document, person.name, "edit", (entry,), (after,))])[0].status == "stored"
            )


def go_to(page, section, title):
    """By the menu, so that the open files stay open."""
    if section:
        page.get_by_test_id("stTopNavSection").filter(has_text=section).locator("visible=true").first.click()
    page.get_by_role("menuitem" if section else "link", name=title, exact=True).locator("visible=true").first.click()
    expect(page).to_have_title(title)


def assert_only_text(page, where):
    settle(page)
    assert page.locator(RENDERED).count() == page.get_by_test_id("stException").count() == 0, where


def test_every_page_shows_them_as_text_and_asks_no_other_host_for_anything(page, tmp_path):
    fill_workspace(tmp_path)
    addresses = set()
    page.on("request", lambda request: addresses.add(urlsplit(request.url)))
    page.on("websocket", lambda socket: addresses.add(urlsplit(socket.url)))
    with RunningApp(tmp_path) as app:
        page.goto(app.url)
        page.get_by_label("Text", exact=True).fill(UNITS[0].text)
        page.keyboard.press("Control+Enter")
        expect(page.locator(".clean", has_text="**zed**")).to_have_count(1)
        page.get_by_text("Open files").click()
        files = {f"{ODD}.dff": write_bytes([TALK], "dff") + b"B.9: ] /", f"{ODD}.vtt": b"no cues"}
        page.locator("input[type=file]").set_input_files(
            [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files.items()]
        )
        expect(page.get_by_role("alert")).to_contain_text(f"{ODD}.vtt")
        for section, titles in PAGES.items():
            for title in titles.values():
                go_to(page, section, title)
                if title == "Annotate":
                    expect(page.get_by_text("Who are you?")).to_be_visible()
                    assert_only_text(page, "the choice of a name")
                    page.get_by_role("button", name="(owner)").click()
                assert_only_text(page, title)
                for number in range(page.get_by_role("tab").count()):
                    if (tab := page.get_by_role("tab").nth(number)).count():
                        tab.click()
                        assert_only_text(page, f"{title}, tab {number}")
    assert {address.netloc for address in addresses} - {""} == {urlsplit(app.url).netloc}
    assert "/x" not in {address.path for address in addresses}


@pytest.mark.parametrize("name", ["csv", "tsv", "xlsx"])
def test_no_spreadsheet_holds_a_formula_and_the_words_read_back(name):
    data = write_bytes([TALK], name)
    if name == "xlsx":
        assert {cell.data_type for row in load_workbook(io.BytesIO(data)).active for cell in row} <= {
            "s",
            "n",
            "inlineStr",
        }
    else:
        assert data.count(b"=1+1") and not any(edge + b"=" in data for edge in (b",", b"\t", b"\n", b'"'))
    (again,) = read_bytes(data, f"talk.{name}")
    assert [(unit.speaker, unit.words) for unit in again.units] == [(unit.speaker, unit.words) for unit in UNITS]
