import pytest
from streamlit.testing.v1 import AppTest
from workspace_steps import CALL, FIRST, OWNER, SECOND, add, exported, mark, team_document, transcript_of

from disfl_core.annotation.store.documents import list_documents
from disfl_core.annotation.store.projects import list_projects
from disfl_core.formats.prose.text import from_text
from disfl_core.ui import state
from disfl_core.ui.workspace import corrected_gold


def visit(name, **session):
    page = AppTest.from_file(str(state.page_path(name)), default_timeout=120)
    for key, value in {"annotator": OWNER.name, **session}.items():
        page.session_state[key] = value
    return checked(page.run())


def checked(page):
    assert not page.exception
    return page


def click(page, label):
    return checked(next(button for button in page.button if button.label.startswith(label)).click().run())


@pytest.fixture
def disputed(embedded):
    document = team_document(embedded)
    mark(embedded, document, 0, (1, 2, 3), person=FIRST)
    mark(embedded, document, 0, (1, 3, 3), person=SECOND)
    return document


@pytest.mark.parametrize("name", ["projects", "agreement", "adjudicate", "history"])
def test_an_empty_workspace_says_what_to_do(name):
    assert "project" in visit(name).info[0].value


def test_looking_for_corrections_creates_no_workspace(workspace):
    gold = transcript_of()
    assert corrected_gold([gold]) == ([gold], 0)
    assert not workspace.exists()


def test_files_are_added_and_unlabelled_ones_get_suggestions(embedded, monkeypatch):
    corpus = state.Corpus("two files", (transcript_of(), from_text("we saw the the dog", "typed")), "key")
    monkeypatch.setattr(state, "corpus", lambda: corpus)
    click(visit("annotate"), "Add 2 documents")
    call, typed = list_documents(embedded, list_projects(embedded, OWNER)[0])
    assert (call.suggested_by, typed.suggested_by) == (None, state.model_names()[0])
    assert b"[ the + the" in exported(embedded, typed.id).data


def test_suggestions_for_another_script_come_with_a_warning(embedded, monkeypatch):
    corpus = state.Corpus("a file", (from_text("мы мы ушли домой", "typed"),), "key")
    monkeypatch.setattr(state, "corpus", lambda: corpus)
    assert "Cyrillic" in visit("annotate").warning[0].value


def test_an_error_opens_the_unit_in_the_copy_that_has_the_work(embedded):
    document = add(embedded)
    add(embedded, transcript_of(file="other.dff"))
    page = visit("annotate", annotate_request=state.AnnotateRequest(transcript_of(), 12))
    assert (page.session_state["opening"].document, page.session_state["opening"].place) == (document, 12)


def test_the_agreement_page_shows_each_measure(disputed):
    assert [metric.value for metric in visit("agreement").metric] == ["66.7", "0.571", "0.593", "0.0"]


def test_a_decision_is_taken_flagged_and_kept(embedded, disputed):
    page = click(visit("adjudicate"), "Take first")
    assert exported(embedded, disputed).data == CALL.replace(b"we we", b"[ we + we ]")
    mark(embedded, disputed, 0, person=SECOND)
    assert "changed their labels since 1" in page.run().warning[0].value
    page.segmented_control[0].set_value("Changed since the decision").run()
    assert "0 changed since the decision" in click(page, "Keep the decision").caption[0].value


def test_the_history_says_who_changed_what(embedded):
    mark(embedded, add(embedded), 0, (1, 2, 3))
    [row] = visit("history").dataframe[0].value.to_dict("records")
    assert (row["Who"], row["After"]) == (OWNER.name, "{D Well, } [ we + we ] painted the shed. /")
