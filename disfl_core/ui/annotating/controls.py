"""Controls that the Annotate page and the team pages share."""

from collections.abc import Callable

import streamlit as st

from disfl_core.annotation.people import Person, person_name
from disfl_core.annotation.store.projects import Project, list_projects
from disfl_core.annotation.team.members import spelled_as_in, team_roles
from disfl_core.errors import DisflError
from disfl_core.ui import place, workspace
from disfl_core.ui.access import choose_name, current_person
from disfl_core.ui.widgets.messages import literal, show_error


def reporting(where: str, action: Callable[[], object]) -> Callable[[], None]:
    """A widget's callback, whose error `show_failure` draws in that place."""

    def attempt() -> None:
        try:
            action()
        except DisflError as error:
            st.session_state[f"failure_in_{where}"] = error

    return attempt


def show_failure(where: str) -> None:
    if error := st.session_state.pop(f"failure_in_{where}", None):
        show_error(error)


def named_person() -> Person:
    """The visitor. A browser keeps its assumed name from here on, as it must before it starts a team."""
    person = current_person()
    if person.is_assumed:
        choose_name(person.name)
    return current_person()


def require_name() -> None:
    """Where there is a team, stop the page until this browser has said whose it is."""
    if current_person().is_assumed and (team := team_roles(workspace.database())):
        with st.container(horizontal_alignment="center"), st.container(border=True, width=420):
            st.subheader("Who are you?", anchor=False)
            st.write("Your labels are kept under your name. This browser will remember it.")
            _name_chooser(team)
        st.stop()


def _name_chooser(team: dict[str, bool]) -> None:
    for name, owns in team.items():
        st.button(literal(f"{name} (owner)" if owns else name), on_click=choose_name, args=(name,), width="stretch")

    def take_typed_name() -> None:
        name = spelled_as_in(team, person_name(st.session_state["typed_name"]))
        if team.get(name):
            raise DisflError(f"{name} owns a project; if that is you, choose the name above")
        choose_name(name)

    with st.form("identity", border=False):
        st.text_input("Someone else" if team else "Annotate as", key="typed_name", placeholder="Your name")
        st.form_submit_button("Use this name", on_click=reporting("name", take_typed_name))
    show_failure("name")


def identity() -> None:
    """Whose name the edits carry."""
    person = current_person()
    with st.popover(literal(person.name), help="The name that your edits carry"):
        if person.signed_in:
            st.button("Sign out", on_click=st.logout, help="In every tab and browser")
        else:
            _name_chooser(team_roles(workspace.database()))


def remember_project(project: int) -> None:
    st.session_state["project"] = project


def project_picker() -> Project | None:
    """The choice holds across pages, and is in the link."""
    projects = {project.id: project for project in list_projects(workspace.database(), current_person())}
    if not projects:
        return None
    linked = place.chosen("project", max(projects), projects)
    chosen = st.session_state["project"] if st.session_state.get("project") in projects else linked
    remember_project(chosen)
    place.choose(project=chosen)
    place.write_link()
    st.session_state["project_widget"] = chosen
    st.selectbox(
        "Project",
        projects,
        format_func=project_names(projects).__getitem__,
        key="project_widget",
        on_change=lambda: remember_project(st.session_state["project_widget"]),
        width=320,
    )
    return projects[chosen]


def project_names(projects: dict[int, Project]) -> dict[int, str]:
    """Two teams may have given theirs the same name."""
    names = [project.name for project in projects.values()]
    return {key: f"{one.name} (#{key})" if names.count(one.name) > 1 else one.name for key, one in projects.items()}


def offer_sample() -> None:
    """For a visitor who is in no project."""
    from disfl_core.annotation.team.sample_project import create_sample_project

    st.caption("The sample is an invented conversation with two sets of labels, both made by a language model.")
    add = reporting("sample", lambda: remember_project(create_sample_project(workspace.database(), named_person())))
    st.button("Try a sample project", type="primary", on_click=add)
    show_failure("sample")


def team_header(title: str) -> Project:
    """Stops the page if there is no project to show."""
    require_name()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.header(title, anchor=False)
        project = project_picker()
        identity()
    if project is None:
        st.info("You are in no project yet. Create one on the Projects page, or ask an owner to add you to theirs.")
        offer_sample()
        st.stop()
    return project
