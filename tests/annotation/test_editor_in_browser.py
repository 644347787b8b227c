import itertools
import json
import re
import time
from contextlib import closing

import pytest
from itsdangerous import URLSafeTimedSerializer
from playwright.sync_api import expect
from running_app import RunningApp, settle
from workspace_steps import CALL, add, entries, exported, mark, transcript_of

from disfl_core.annotation.layers import SHARED
from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import get_document
from disfl_core.annotation.store.history import history
from disfl_core.annotation.store.projects import create_project

ME = Person("me")
NUMBERS = itertools.count()


@pytest.fixture(scope="module")
def server(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    (folder / "annotator.json").write_text(json.dumps({"name": ME.name}))
    with closing(Database(folder / "workspace.sqlite")) as database, RunningApp(folder) as running:
        running.database = database
        yield running


@pytest.fixture
def page(tab):
    return tab


class Editor:
    def __init__(self, page, server, data, suffix="dff"):
        self.page, self.database = page, server.database
        self.document = add(self.database, transcript_of(data, f"call{next(NUMBERS)}.{suffix}"), ME)
        self.url = f"{server.url}/annotate?document={self.document}"
        self.line, self.status, self.notice = (page.locator(f".editor .{name}") for name in ("dff", "status", "notice"))
        page.goto(self.url)
        expect(self.status).to_have_text("All saved")

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press({">": "ArrowRight", "<": "ArrowLeft", "v": "ArrowDown"}.get(key, key))

    def check(self, keys, line):
        self.press(keys)
        expect(self.line).to_have_text(line)

    def type(self, text):
        self.page.keyboard.insert_text(text)
        self.press("Enter")

    def click(self, name):
        self.page.locator(".editor").get_by_role("button", name=name, exact=True).first.click()

    def stored(self):
        expect(self.status).to_have_text("All saved")
        return exported(self.database, self.document, ME).data


@pytest.fixture
def open_editor(page, server):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    yield lambda data=CALL: Editor(page, server, data)
    assert errors == []


def test_a_typed_sentence_is_corrected_and_downloaded(page, server):
    hosts = set()
    page.on("request", lambda request: hosts.add(re.match(r"(?:blob:)?(\w+:(?://[^/]+)?)", request.url)[1]))
    page.goto(f"{server.url}/detect")
    text = page.get_by_label("Text", exact=True)
    text.fill("we saw the the zebra in C++")
    text.press("Control+Enter")
    expect(page.locator(".disfl", has_text="zebra").first).to_be_visible()
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    page.get_by_role("button", name="Annotate", exact=True).first.click()
    expect(page.locator(".editor .dff")).to_contain_text("[ the + the")
    expect(page.locator(".editor .badge")).to_contain_text("Suggested by")
    for key in ("Home", "x", "ArrowRight", "r"):
        page.keyboard.press(key)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download .dff").click()
    data = download.value.path().read_bytes()
    [unit] = transcript_of(data, download.value.suggested_filename).units
    assert (unit.text, unit.repairs) == ("we saw the the zebra in C++", ((1, 2, 3),))
    assert b"1 confirmed by a person, 0 as imported, 0 suggested" in data
    assert hosts - {"data:"} == {server.url}


def test_keys_mark_move_nest_and_refuse(open_editor):
    editor = open_editor(b"A.1:  I I I I I I I left on Monday, uh, on Friday /\n")
    chain = "[ [ [ [ [ [ I + I ] + I ] + I ] + I ] + I ] + I ] left"
    editor.check("r > " * 6 + "> >", f"{chain} on Monday, uh, on Friday /")
    editor.check("2", f"{chain} [ on Monday, + uh, on Friday ] /")
    editor.check("> > f", f"{chain} [ on Monday, + {{F uh, }} on Friday ] /")
    expect(editor.page.locator(".editor .type")).to_have_text("correction")
    editor.check(", g > g > Enter", f"{chain} on [ Monday, {{F uh, }} + on ] Friday /")
    editor.check("g < < <", f"{chain[:-4]}[ left on Monday, {{F uh, }} + on ] Friday /")
    expect(editor.notice).to_contain_text("Refused: repairs cannot cross")
    editor.check("Escape z z y End x", "I I I I I I I left on Monday, {F uh, } on Friday /")
    editor.check("Home [ > + ] -", "[ I I + ] I I I I I left on Monday, {F uh, } on Friday -/")
    assert editor.stored() == b"A.1:  [ I I + ] I I I I I left on Monday, {F uh, } on Friday -/\n"
    editor.press("?")
    expect(editor.page.get_by_role("region", name="Keys and guide")).to_contain_text("Restart")


def test_units_words_notes_and_mending(open_editor, page):
    editor = open_editor()
    expect(page.locator(".editor .later")).to_contain_text("Uh-huh.")
    editor.check("> > s", "we painted the shed. /")
    editor.check("ArrowUp j", "{D Well, } we we painted the shed. /")
    editor.press("v End < w")
    editor.type("<b>shut</b> up")
    expect(editor.line).to_have_text(r"{C And } the door never did [ cl-, + \<b>shut\<\/b> up ] properly. /")
    editor.press("s")
    expect(editor.notice).to_have_text("Refused: a unit cannot end inside a repair.")
    editor.press("! ;")
    editor.type("check the recording")
    page.get_by_role("tab", name="Flagged").click()
    expect(page.locator(".editor .list")).to_contain_text("check the recording")
    page.get_by_role("tab", name="Malformed").click()
    page.locator(".editor .item").click()
    editor.check("> , ,", "I [ like + like ] that colour. /")
    expect(page.locator(".editor .list")).to_have_text("All the markup is well-formed.")
    stored = transcript_of(editor.stored())
    assert stored.problems == () and stored.units[1].words[-3:] == ("<b>shut</b>", "up", "properly.")

    page.get_by_role("tab", name="History").click()
    expect(page.locator(".editor .item")).to_have_count(2)
    page.get_by_role("button", name="Restore what was before").last.click()
    expect(page.locator(".editor .badge")).to_have_text("Malformed")
    page.reload()
    expect(page.locator(".editor .cursor")).to_have_text("like")


def test_the_mouse_does_the_same(open_editor):
    editor = open_editor(b"A.1:  um take the red the blue one now /\n")

    def word(index):
        return editor.page.locator(".editor .words .word").nth(index)

    word(2).drag_to(word(3))
    editor.click("Repair")
    expect(editor.line).to_have_text("um take [ the red + the blue ] one now /")
    editor.page.locator(".editor .words .bracket", has_text="]").drag_to(word(6))
    editor.click("Move the start left")
    word(0).click()
    editor.click("Pause")
    word(7).dblclick()
    editor.type("today")
    assert editor.stored() == b"A.1:  {F um } [ take the red + the blue one ] today /\n"


def test_typed_text_is_saved_by_a_click_elsewhere(open_editor, page):
    editor = open_editor()
    for keys, text, leave in (
        ("End w", "barn.", lambda: editor.click("Accept")),
        (";", "hard to hear", lambda: page.locator(".editor .later .row").first.click()),
        ("w", "Mm-hm.", lambda: page.get_by_role("button", name="Add files").click()),
    ):
        editor.press(keys)
        page.keyboard.insert_text(text)
        leave()
    page.locator(".editor .later .row").first.click()
    editor.press("Home w")
    page.keyboard.insert_text("never mind")
    editor.press("Escape")
    assert editor.stored() == CALL.replace(b"shed.", b"barn.").replace(b"Uh-huh.", b"Mm-hm.")
    door = entries(editor.database, editor.document, ME)[1]
    assert (door.comment, door.confirmed) == ("hard to hear", False)


def test_a_refusal_stays_in_sight_until_it_is_dismissed(open_editor, page):
    editor = open_editor()
    refusal = {"outcomes": [{"status": "refused", "reason": "it is not yours"}]}

    def refuse(route):
        edits = route.request.post_data_json["edits"]
        answer = route.fetch(post_data=route.request.post_data_json | {"edits": []}).json()
        route.fulfill(json=answer | refusal if edits else answer)

    page.route("**/api/sync", refuse)
    editor.press(";")
    editor.type("worth keeping")
    expect(editor.status).to_have_text("1 edit not saved")
    page.unroute_all(behavior="wait")
    editor.check("> r", "{D Well, } [ we + we ] painted the shed. /")
    page.reload()
    expect(page.locator(".editor .refused")).to_contain_text("worth keeping")
    expect(editor.status).to_have_text("1 edit not saved")
    editor.click("Dismiss")
    expect(editor.status).to_have_text("All saved")


def test_a_correction_that_chat_cannot_hold_is_counted_beside_the_download(page, server):
    chat = b"@UTF8\n@Begin\n@Participants:\tPAR Participant\n*PAR:\tum we we left early .\n*PAR:\tso it goes .\n@End\n"
    editor = Editor(page, server, chat, "cha")
    editor.press("f > r v a")
    expect(page.locator(".editor .warnings")).to_contain_text("cannot hold all of the corrections to 1 unit")
    with page.expect_download() as download:
        editor.click(".cha")
    assert b"&-um we [/] we left early .\n*PAR:\tso it goes ." in download.value.path().read_bytes()


def test_the_queue_leads_to_a_missed_repair_and_offers_the_models_labels(open_editor):
    editor = open_editor(b"A.1:  It rained. /  We saw the the dog. /\n")
    expect(editor.page.locator(".editor .item").first).to_contain_text("We saw the the dog.")
    editor.press("n m")
    assert b"[ the + the" in editor.stored()


def test_a_projects_queue_leads_into_another_document(page, server):
    project = create_project(server.database, ME, "Two calls").id
    fluent, doubled = (
        add(server.database, transcript_of(data), ME, project=project)
        for data in (b"A.1:  It rained. /\n", b"A.1:  It snowed. /  We saw the the dog. /\n")
    )
    page.goto(f"{server.url}/annotate?document={fluent}")
    expect(page.locator(".editor .dff")).to_have_text("It rained. /")
    page.get_by_role("link", name="Models").click()
    settle(page)
    page.get_by_role("link", name="Annotate").click()
    expect(page).to_have_url(f"{server.url}/annotate?document={fluent}")
    page.locator(".editor").get_by_role("button", name="Project").click()
    expect(page.locator(".editor .item").first).to_contain_text("We saw the the dog.")
    page.keyboard.press("n")
    expect(page.locator(".editor .cursor")).to_have_text("the")
    expect(page).to_have_url(f"{server.url}/annotate?document={doubled}")
    expect(page.locator(".editor .note", has_text="Take")).to_be_visible()
    page.go_back()
    expect(page.locator(".editor .dff")).to_have_text("It rained. /")
    page.go_back()
    expect(page).to_have_title("Models")


def test_a_conflict_is_shown_and_either_side_can_be_kept(open_editor, page):
    editor = open_editor()
    page.route("**/api/sync", lambda route: route.abort())
    editor.check("> r", "{D Well, } [ we + we ] painted the shed. /")
    expect(editor.status).to_contain_text("1 edit not saved yet")
    mark(editor.database, editor.document, 0, (1, 3, 3), person=Person("colleague"))
    page.unroute("**/api/sync")
    expect(page.locator(".editor .conflict")).to_contain_text("colleague changed this unit")
    expect(editor.line).to_contain_text("[ we we + ]")
    page.reload()
    editor.click("Use mine")
    expect(editor.line).to_contain_text("[ we + we ]")
    assert b"[ we + we ]" in editor.stored()


def test_an_edit_that_a_released_editor_left_unsent_is_saved(page, server):
    document = add(server.database, transcript_of(b"A.1:  go go on /\n", "left.dff"), ME)
    unit = {"id": 0, "words": ["go", "go", "on"], "places": [0, 1, 2], "speaker": "A", "repairs": [], "fillers": []}
    unit |= {"ending": "complete", "problems": [], "confirmed": False, "flagged": False, "comment": "", "by": ""}
    edit = {"document": document, "layer": "", "action": "mark repair", "client": "old", "seq": 1, "at": 1}
    edit |= {"before": [unit | {"types": []}], "after": [unit | {"repairs": [[0, 1, 2]], "confirmed": True}]}
    token = URLSafeTimedSerializer(server.database.secret).dumps(["me", False])
    edit |= {"owner": f"{server.database.identity}/me", "token": token}
    page.goto(f"{server.url}/_stcore/health")
    page.evaluate("(edit) => localStorage.setItem('disfl.outbox.old.1', edit)", json.dumps(edit))
    with page.expect_response("**/api/sync"):
        page.goto(f"{server.url}/history")
    assert exported(server.database, document, ME).data == b"A.1:  [ go + go ] on /\n"


def test_200_edits_survive_a_reload_a_page_switch_a_second_tab_and_a_killed_server(page, server):
    editor = Editor(page, server, b"A.1:  " + b"go go on / " * 201)
    made = 0

    def edit(tab, count):
        nonlocal made
        expect(tab.locator(".editor .position")).to_have_text(f"Unit {made + 1} of 201")
        for _ in range(count):
            began = time.monotonic()
            tab.keyboard.press("r")
            tab.keyboard.press("ArrowDown")
            time.sleep(max(0, 0.05 - (time.monotonic() - began)))
        made += count

    def strand_edits(tab):
        """Otherwise the server keeps up, and there is nothing left to lose."""
        tab.route("**/api/sync", lambda route: route.abort())

    def stored_edits():
        return history(server.database, get_document(server.database, ME, editor.document), SHARED)

    edit(page, 25)
    strand_edits(page)
    edit(page, 15)
    page.reload()
    page.unroute("**/api/sync")

    edit(page, 25)
    strand_edits(page)
    edit(page, 15)
    page.get_by_role("link", name="Inspect").click()
    waiting = page.get_by_text("unsaved edits")
    expect(waiting).to_be_visible()
    page.unroute("**/api/sync")
    expect(waiting).to_be_hidden()
    assert len(stored_edits()) == 80
    page.get_by_role("link", name="Annotate").click()

    edit(page, 25)
    strand_edits(page)
    edit(page, 15)
    with page.expect_popup() as opened:
        page.evaluate("window.open(location.href)")
    second = opened.value
    edit(second, 20)
    page.unroute("**/api/sync")

    edit(second, 15)
    server.kill()
    edit(second, 25)
    expect(second.locator(".editor .status")).to_contain_text("not saved yet")
    server.start()
    edit(second, 20)

    for tab in (second, page):
        tab.bring_to_front()
        expect(tab.locator(".editor .tally")).to_contain_text("200 confirmed")
        expect(tab.locator(".editor .status")).to_have_text("All saved")
    assert [change.conflict for change in stored_edits()] == [False] * 200
    assert [entry.unit.repairs for entry in entries(server.database, editor.document, ME)] == [((0, 1, 2),)] * 200 + [
        ()
    ]
    assert page.evaluate("Object.keys(localStorage).filter((key) => key.startsWith('disfl.outbox'))") == []


def test_a_new_browser_reopens_where_the_annotator_stopped(open_editor, browser, server):
    editor = open_editor()
    editor.check("v v v > f", "It {F was } green, no, blue. /")
    editor.stored()
    with closing(browser.new_context()) as context:
        fresh = context.new_page()
        fresh.goto(f"{server.url}/annotate")
        expect(fresh.locator(".editor .cursor")).to_have_text("was")
