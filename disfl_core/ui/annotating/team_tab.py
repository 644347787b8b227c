"""A project's members and what they are shown. Each control stores its change at once, and shows what is stored."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from disfl_core.annotation.store.documents import StoredDocument
from disfl_core.annotation.store.projects import Project
from disfl_core.annotation.team.assignment import assign
from disfl_core.annotation.team.members import set_blind_share, set_roles
from disfl_core.errors import DisflError
from disfl_core.transcript.words import counted
from disfl_core.ui import workspace
from disfl_core.ui.access import current_person, sign_in
from disfl_core.ui.annotating.controls import named_person, reporting, show_failure
from disfl_core.ui.widgets.messages import literal, show_error

_SHARES = (0, 10, 20, 30, 50, 100)


def team_tab(project: Project, documents: Sequence[StoredDocument]) -> None:
    people, work = st.columns(2, gap="large")
    with people:
        _members(project)
    with work:
        _blind_share(project)
        _assignment(project, documents)


def _set_role(project: Project, name: str, role: str, has_it: bool) -> None:
    settings = sign_in()
    is_allowed = settings.allows if settings else bool
    set_roles(workspace.database(), named_person(), project.id, name, is_allowed=is_allowed, **{role: has_it})


def _members(project: Project) -> None:
    st.subheader("Members", anchor=False)
    for name in sorted({*project.owners, *project.annotators}, key=str.casefold):
        with st.container(horizontal=True, vertical_alignment="center", key=f"member_{project.id}_{name}"):
            st.markdown(literal(name), width="stretch")
            for label, role, holders in (
                ("Annotator", "annotates", project.annotators),
                ("Owner", "owns", project.owners),
            ):
                key = f"{role}_{project.id}_{name}"
                st.session_state[key] = name in holders
                change = reporting("team", partial(_set_role, project, name, role, name not in holders))
                st.checkbox(label, key=key, on_change=change, disabled=not project.may_manage)
    show_failure("team")
    if not project.may_manage:
        return

    def add(role: str) -> None:
        _set_role(project, st.session_state["new_member"], role, True)
        st.session_state["new_member"] = ""

    with st.form("new_member_form", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        st.text_input("New member", key="new_member", placeholder="E-mail address" if sign_in() else "Name")
        st.form_submit_button("Add annotator", on_click=reporting("team", partial(add, "annotates")))
        st.form_submit_button("Add owner", on_click=reporting("team", partial(add, "owns")))
    st.caption("Changes are saved at once. Someone with neither role leaves the team, and their labels stay.")


def _blind_share(project: Project) -> None:
    st.subheader("Blind units", anchor=False)
    key = f"blind_share_{project.id}"
    st.session_state[key] = share = 100 if project.blind else project.blind_share

    def store() -> None:
        set_blind_share(workspace.database(), current_person(), project.id, st.session_state[key])

    st.segmented_control(
        "Share of each annotator's units that start as bare words",
        sorted({*_SHARES, share}),
        format_func=lambda option: {0: "None", 100: "All"}.get(option, f"{option}%"),
        required=True,
        key=key,
        on_change=reporting("blind", store),
        disabled=not project.may_manage,
    )
    show_failure("blind")
    if share == 100:
        st.caption("This project is blind: annotators see no suggestions, no imported labels and nobody else's labels.")
    elif share:
        st.caption("Annotators see nobody else's labels. Progress compares their blind units with the rest.")
    else:
        st.caption("Suggestions sway those who review them. Make a share blind to see by how much.")


def _assignment(project: Project, documents: Sequence[StoredDocument]) -> None:
    st.subheader("Assignment", anchor=False)
    waiting = sum(not document.assignees for document in documents)
    if waiting < len(documents):
        assigned = counted(len(documents) - waiting, "document")
        st.write(f"{assigned} assigned, to {counted(project.overlap, 'annotator')} each.")
    if waiting:
        rule = "Annotators cannot open those" if project.hides_labels else "Everyone edits the same labels in those"
        st.write(f"{counted(waiting, 'document')} not assigned. {rule}.")
    if project.may_manage and st.button("Assign documents", disabled=not (documents and project.annotators)):
        _ask_for_overlap(project, project.overlap if waiting < len(documents) else 2)
    if not (documents and project.annotators):
        st.caption("Add annotators and files first.")


@st.dialog("Assign documents")
def _ask_for_overlap(project: Project, usual: int) -> None:
    most = len(project.annotators)
    with st.form("assignment", border=False):
        overlap = st.number_input("Annotators for each document", 1, most, min(usual, most))
        st.caption("Agreement needs two or more. Nobody loses a document that they have begun.")
        if st.form_submit_button("Assign", type="primary"):
            try:
                assign(workspace.database(), current_person(), project.id, overlap)
            except DisflError as error:
                show_error(error)
            else:
                st.rerun()
