import shutil
import subprocess
import sys
from contextlib import closing

import pytest
from invented_talks import talks_folder
from playwright.sync_api import expect
from running_app import RunningApp
from streamlit.testing.v1 import AppTest
from workspace_steps import add, mark

import disfl_core
from disfl_core import models
from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database
from disfl_core.cli import main
from disfl_core.evaluation.signature import opening_hash
from disfl_core.formats import read_bytes
from disfl_core.jobs.background import cancel_run, list_runs
from disfl_core.jobs.comparison import unfairness
from disfl_core.jobs.plan import make_plan
from disfl_core.models.card import Card
from disfl_core.server.sign_in import SignIn
from disfl_core.ui import access, state
from disfl_core.ui.training import new_run, rights
from disfl_core.workspace import current_workspace

PATIENCE = 600


def opened(name, **choices):
    def script(path, choices):
        import runpy

        from disfl_core.ui import place, state

        state.set_corpus(choices.get("corpus"))
        place.choose(**{name: value for name, value in choices.items() if name != "corpus"})
        runpy.run_path(path)

    return AppTest.from_function(script, args=(str(state.page_path(name)), choices), default_timeout=PATIENCE)


def labels(elements):
    return [element.label for element in elements]


@pytest.fixture
def own_model():
    folder = shutil.copytree(models.checkpoint_folder("acnn"), current_workspace().models / "mine")
    card = Card.read(folder)
    card.name, card.data.documents = "mine", ["a-private-name"]
    card.write(folder)
    return folder


def test_an_unlabelled_corpus_gets_a_models_labels_and_says_so():
    corpus = state.Corpus("notes", tuple(read_bytes(b"We saw the the kite.", "notes.txt")), "notes")
    page = opened("corpus", corpus=corpus, model="acnn").run()
    assert "what the model acnn finds" in page.warning[0].value
    assert {metric.label: metric.value for metric in page.metric}["Edited words"] == "20.0%"


def test_the_models_and_train_pages_do_not_load_torch():
    script = (
        "import sys; from streamlit.testing.v1 import AppTest\n"
        f"page = AppTest.from_file(sys.argv[1], default_timeout={PATIENCE}).run()\n"
        "import disfl_core.ui.training.new_run, disfl_core.ui.training.run_view\n"
        "print(list(page.exception), list(page.dataframe[0].value['Model']), 'torch' in sys.modules)"
    )
    ran = subprocess.run([sys.executable, "-c", script, state.page_path("models")], capture_output=True, text=True)
    assert ran.stdout == f"[] {models.bundled_models()} False\n", ran.stderr


@pytest.mark.parametrize(
    ("trainers", "allowed"), [(None, False), (["lee@example.org"], False), (["@Example.org"], True)]
)
def test_under_sign_in_only_trainers_train_or_delete(own_model, monkeypatch, trainers, allowed):
    settings = SignIn(frozenset({"@example.org"}), "disfl.example.org")
    for module in (access, rights, new_run):
        monkeypatch.setattr(module, "sign_in", lambda: settings)
    monkeypatch.setattr(rights, "current_person", lambda: Person("kim@example.org", True))
    pages = opened("models", model="mine"), opened("train", labels="Annotated files")
    for page in pages:
        page.secrets["disfl"] = {"trainers": trainers} if trainers else {"allowed": []}
        assert not page.run().exception
    assert ("Delete" in labels(pages[0].button)) == allowed
    assert "a-private-name" not in pages[0].code[0].value
    assert labels(pages[1].text_input) == ["Name of the new model"] * allowed
    if allowed:
        next(one for one in pages[1].button_group if one.label == "Start from").set_value("Scratch").run()
        assert not next(one for one in pages[1].selectbox if one.label == "Encoder").proto.accept_new_options


def test_the_corpus_page_draws_every_tab_and_exports(page, app):
    page.goto(f"{app.url}/corpus")
    expect(page.get_by_text("invented, model-labelled")).to_be_visible()
    notes = {
        "Distances": "As in Figure 3",
        "Speakers": "a row for each document",
        "Fillers": "Conjunctions and asides",
        "Reparanda": "an inner repair",
        "Documents": "The disfluency rate",
    }
    for tab, note in notes.items():
        page.get_by_role("tab", name=tab).click()
        expect(page.get_by_role("tabpanel", name=tab).get_by_text(note)).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("tabpanel", name="Documents").get_by_role("button", name="Table (.csv)", exact=True).click()
    assert download.value.path().read_text("utf-8-sig").startswith("document,units,words,edited_percent")
    with page.expect_download() as download:
        page.get_by_role("tabpanel", name="Documents").get_by_role("button", name="Chart (.svg)").click()
    assert "allotment" in download.value.path().read_text("utf-8")


def choose(page, label, option):
    page.get_by_role("combobox", name=label).click()
    page.get_by_role("option", name=option, exact=True).click()


def test_a_run_outlives_the_app_and_its_model_can_be_deleted(page, workspace, tmp_path):
    assert main(["corpus", "add", str(talks_folder(tmp_path / "kites"))]) == 0
    server = RunningApp(workspace)
    try:
        with server:
            page.goto(f"{server.url}/train")
            page.get_by_text("Annotated files").click()
            choose(page, "Or a registered corpus", "kites")
            expect(page.get_by_text("which neither training nor")).to_be_visible()
            page.get_by_text("Scratch", exact=True).click()
            choose(page, "Kind of model", "crf")
            expect(page.get_by_placeholder("my-crf-1")).to_be_visible()
            page.get_by_role("button", name="Start training").click()
            expect(page.get_by_role("heading", name="my-crf-1")).to_be_visible()
            page.goto("about:blank")
        with server:
            page.goto(f"{server.url}/train")
            expect(page.get_by_text("a difference of")).to_be_visible(timeout=PATIENCE * 1000)
            page.goto(f"{server.url}/models")
            choose(page, "Show the card of", "my-crf-1")
            page.get_by_role("button", name="Delete").click()
            confirmation = page.get_by_role("button", name="Delete it")
            expect(confirmation).to_be_visible()
            assert "my-crf-1" in models.available_models()
            confirmation.click()
            expect(page.get_by_role("heading", name="my-crf-1")).to_have_count(0)
            assert (list_runs(), models.available_models()) == ([], models.bundled_models())
    finally:
        cancel_run("my-crf-1")


def test_corpus_counts_the_corrections_of_a_models_suggestions():
    (bare,) = read_bytes(b"We saw the the kite.", "notes.txt")
    with closing(Database(current_workspace().database)) as database:
        mark(database, add(database, bare.with_units(bare.units).as_suggested(), suggested_by="cnn"), 0, (0, 2, 2))
    page = opened("corpus", corpus=state.Corpus("notes", (bare,), "notes")).run()
    assert "1 unit corrected in the workspace" in page.caption[0].value
    assert {metric.label: metric.value for metric in page.metric}["Edited words"] == "40.0%"


def test_documents_that_the_old_model_knows_are_not_called_held_out(tmp_path):
    talks = disfl_core.read(talks_folder(tmp_path / "kites"))
    plan, card = make_plan(talks), Card("old", "crf", {})
    assert unfairness(card, plan) == ""
    card.data.openings = list(map(opening_hash, talks))
    assert "is no held-out score" in unfairness(card, plan)
