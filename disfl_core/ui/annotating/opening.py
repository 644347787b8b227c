"""Which document the Annotate page opens."""

from contextlib import suppress
from dataclasses import replace
from urllib.parse import urlencode

import streamlit as st

from disfl_core.annotation.store.bookmarks import places_stopped_at
from disfl_core.annotation.store.documents import (
    StoredDocument,
    add_documents,
    find_document,
    get_document,
    list_documents,
)
from disfl_core.annotation.store.originals import read_original
from disfl_core.annotation.store.projects import Project, default_project, list_projects
from disfl_core.errors import DisflError
from disfl_core.ui import state, workspace
from disfl_core.ui.access import current_person
from disfl_core.ui.annotating.component import Opening

_KEY, _LINK = "opening", "opening_link"


def choose(document: int, place: int | None = None, final: bool = False) -> None:
    st.session_state[_KEY] = Opening.at(document, place, final=final)


def open_in_editor(document: int, place: int | None = None, final: bool = False) -> None:
    choose(document, place, final)
    st.session_state.pop(_LINK, None)
    st.switch_page(state.page_path("annotate"))


def workable(project: Project) -> list[StoredDocument]:
    return [document for document in list_documents(workspace.database(), project) if document.own_layer is not None]


def _take_request() -> None:
    if request := state.take_annotate_request():
        st.session_state.pop(_LINK, None)
        database, person = workspace.database(), current_person()
        if found := find_document(database, person, request.transcript, request.suggested_by):
            place = read_original(database, found.id).place_for(request.transcript, request.place)
            choose(found.id, place, final=bool(found.assignees) and not found.project.hides_labels)
        else:
            project = default_project(database, person).id
            [added] = add_documents(database, person, project, [(request.transcript, request.suggested_by)])
            choose(added, request.place)


def _show_link(link: dict[str, str]) -> None:
    """Each document is a step in the browser's history, but arriving on the page must not be two."""
    is_arrival = "document" not in st.query_params and st.session_state.get(_LINK, link) == link
    st.session_state[_LINK] = link
    if not is_arrival and st.query_params.to_dict() != link:
        st.query_params.from_dict(link)
    script = f'history.replaceState(history.state, "", "?{urlencode(link)}")' if is_arrival else ""
    st.html(f'<span class="unseen"></span><script>{script}</script>', unsafe_allow_javascript=True)


def current_opening() -> tuple[StoredDocument, Opening] | None:
    """What another page sent here, else what this tab had open, else where the person stopped, else any document."""
    _take_request()
    database, person = workspace.database(), current_person()
    stops = places_stopped_at(database, person)
    candidates = [st.session_state[_KEY]] if _KEY in st.session_state else []
    if (linked := st.query_params.get("document", "")).isdecimal() and len(linked) < 10:
        # A link other than the one that this page wrote comes from Back or Forward.
        navigated = st.query_params.to_dict() != st.session_state.get(_LINK)
        candidates.insert(0 if navigated else 1, Opening(int(linked), final="final" in st.query_params))
    for opening in [*candidates, *map(Opening, stops)]:
        with suppress(DisflError):
            document = get_document(database, person, opening.document)
            if document.own_layer is not None:
                break
    else:
        first = next((one for project in list_projects(database, person) for one in workable(project)), None)
        if first is None:
            return None
        document, opening = first, Opening(first.id)
    st.session_state[_KEY] = opening
    if candidates and candidates[0].document != document.id:
        st.toast("That document is deleted, or is not assigned to you. This is another of yours.", duration="long")
    link = {"document": str(document.id), **({"final": "1"} if opening.final and document.assignees else {})}
    _show_link(link)
    return document, opening if opening.jump else replace(opening, place=stops.get(document.id))
