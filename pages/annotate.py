import streamlit as st

from disfl_core.annotation.layers import SHARED
from disfl_core.annotation.store.documents import StoredDocument
from disfl_core.annotation.store.projects import default_project, list_projects
from disfl_core.ui import workspace
from disfl_core.ui.access import current_person
from disfl_core.ui.annotating.component import editor
from disfl_core.ui.annotating.controls import identity, project_names, remember_project, require_name
from disfl_core.ui.annotating.importing import import_form
from disfl_core.ui.annotating.opening import choose, current_opening, workable


def add_files(beside: StoredDocument | None) -> None:
    """To the open document's project, or else to the person's own."""
    if beside and beside.project.may_manage:
        added = import_form(lambda: beside.project, beside.project.name)
    else:
        added = import_form(lambda: default_project(workspace.database(), current_person()), "your documents")
    if added:
        choose(added[0])
        st.session_state["adding_files"] = False
        st.rerun()


def pickers(document: StoredDocument, siblings: list[StoredDocument]) -> None:
    projects = {project.id: project for project in list_projects(workspace.database(), current_person())}
    names = {sibling.id: sibling.name for sibling in siblings}
    st.session_state.update(editor_project=document.project.id, editor_document=document.id)

    def open_project() -> None:
        if documents := workable(projects[st.session_state["editor_project"]]):
            choose(documents[0].id)
        else:
            st.toast("That project has no documents for you yet.")

    st.selectbox(
        "Project",
        projects,
        format_func=project_names(projects).__getitem__,
        key="editor_project",
        on_change=open_project,
    )
    st.selectbox(
        "Document",
        names,
        format_func=names.__getitem__,
        key="editor_document",
        on_change=lambda: choose(st.session_state["editor_document"]),
    )


require_name()
found = current_opening()
if found is None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.header("Annotate", anchor=False)
        identity()
    if any(not project.may_manage for project in list_projects(workspace.database(), current_person())):
        st.info("No document is assigned to you at present.")
    st.write("Open transcripts to correct their labels. Text without labels gets a model's suggestions to review.")
    add_files(None)
    st.stop()

document, opening = found
remember_project(document.project.id)
layer = SHARED if opening.final and document.may_edit(SHARED) else document.own_layer or SHARED
siblings = [sibling for sibling in workable(document.project) if layer == SHARED or sibling.own_layer == layer]
with st.container(horizontal=True, vertical_alignment="bottom"):
    pickers(document, workable(document.project))
    if document.own_layer and document.may_edit(SHARED):
        st.toggle("Final labels", layer == SHARED, on_change=choose, args=(document.id, None, layer != SHARED))
    adding = st.session_state.get("adding_files", False)
    st.button("Close" if adding else "Add files", on_click=st.session_state.update, kwargs={"adding_files": not adding})
    identity()
with st.container():
    if adding:
        with st.container(border=True):
            add_files(document)
    if document.assignees:
        whose = "the final labels: an edit here overrules the annotators" if layer == SHARED else "your own labels"
        blind = ""
        if document.project.hides_labels and layer != SHARED:
            blind = (
                "This project is blind."
                if document.project.blind
                else "Some units are blind: they start as bare words."
            )
        st.caption(f"You are editing {whose}. {blind}")

following = next((sibling for sibling in siblings if sibling.id > document.id), None)
final = layer == SHARED and bool(document.assignees)
editor(document, layer, opening, following=following, on_open=lambda other, place: choose(other, place, final))
