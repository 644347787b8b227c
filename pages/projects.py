import streamlit as st

from disfl_core.annotation.store.documents import list_documents
from disfl_core.annotation.store.projects import create_project
from disfl_core.errors import DisflError
from disfl_core.ui import place, workspace
from disfl_core.ui.access import current_person
from disfl_core.ui.annotating import project_tabs
from disfl_core.ui.annotating.controls import identity, offer_sample, project_picker, remember_project, require_name
from disfl_core.ui.annotating.deleting import show_what_was_deleted
from disfl_core.ui.annotating.progress_tab import progress_tab
from disfl_core.ui.annotating.team_tab import team_tab
from disfl_core.ui.widgets.messages import show_error


@st.dialog("New project")
def new_project() -> None:
    with st.form("new_project", border=False):
        name = st.text_input("Name")
        if st.form_submit_button("Create", type="primary"):
            try:
                remember_project(create_project(workspace.database(), current_person(), name).id)
            except DisflError as error:
                show_error(error)
            else:
                st.rerun()


require_name()
with st.container(horizontal=True, vertical_alignment="bottom"):
    st.header("Projects", anchor=False)
    project = project_picker()
    if st.button("New project"):
        new_project()
    identity()
with st.container():
    show_what_was_deleted()
if project is None:
    st.info("A project holds documents, and the people who annotate them. Create the first one.")
    offer_sample()
    st.stop()

documents = list_documents(workspace.database(), project)
tabs = {
    "Progress": progress_tab,
    "Documents": project_tabs.documents_tab,
    "Add files": project_tabs.files_tab,
    "Team": team_tab,
    "Export": project_tabs.export_tab,
    "Delete": project_tabs.delete_tab,
}
shown = [title for title in tabs if project.may_manage or title not in ("Add files", "Delete")]
first = "Progress" if any(document.assignees for document in documents) else "Documents"
place.choose(tab=place.chosen("tab", first, shown))
for title, tab in zip(shown, st.tabs(shown, **place.kept("tab", first, shown)), strict=True):
    if tab.open:
        with tab:
            try:
                tabs[title](project, documents)
            except DisflError as error:
                show_error(error)
