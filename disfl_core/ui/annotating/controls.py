"""Controls that the Annotate page and the team pages share."""

import streamlit as st

from disfl_core.annotation.store.projects import Project, list_projects
from disfl_core.errors import DisflError
from disfl_core.ui import workspace
from disfl_core.ui.access import choose_name, current_person
from disfl_core.ui.widgets.messages import literal


def identity() -> None:
    """Whose name the edits carry."""
    person = current_person()
    with st.popover(literal(person.name), help="The name that your edits carry"):
        if person.signed_in:
            st.button("Sign out", on_click=st.logout)
            return
        with st.form("identity", border=False):
            name = st.text_input("Annotate as", person.name)
            if st.form_submit_button("Change name"):
                try:
                    choose_name(name)
                except DisflError as error:
                    st.error(literal(error))
                else:
                    st.rerun()


def remember_project(project: int) -> None:
    st.session_state["project"] = project


def project_picker() -> Project | None:
    """The choice holds across pages."""
    projects = {project.id: project for project in list_projects(workspace.database(), current_person())}
    if not projects:
        return None
    chosen = st.session_state.get("project")
    st.session_state["project_widget"] = chosen = chosen if chosen in projects else max(projects)
    st.selectbox(
        "Project",
        projects,
        format_func=lambda key: projects[key].name,
        key="project_widget",
        on_change=lambda: remember_project(st.session_state["project_widget"]),
        width=320,
    )
    return projects[chosen]


def team_header(title: str) -> Project:
    """Stops the page if there is no project to show."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.header(title, anchor=False)
        project = project_picker()
        identity()
    if project is None:
        st.info("You are in no project yet. Create one on the Projects page.")
        st.stop()
    return project
