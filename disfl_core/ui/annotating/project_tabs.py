"""The parts of the Projects page."""

from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from disfl_core.annotation.layers import SHARED
from disfl_core.annotation.store.deletion import delete_documents, delete_project
from disfl_core.annotation.store.documents import StoredDocument
from disfl_core.annotation.store.export import export_project
from disfl_core.annotation.store.projects import Project
from disfl_core.annotation.team.assignment import assign
from disfl_core.annotation.team.members import set_blind_share, set_roles
from disfl_core.annotation.team.progress import progress
from disfl_core.errors import DisflError
from disfl_core.formats.label_origins import origins_in_words
from disfl_core.transcript.words import counted
from disfl_core.ui import workspace
from disfl_core.ui.annotating.importing import import_form
from disfl_core.ui.annotating.opening import open_in_editor
from disfl_core.ui.widgets.messages import literal, show_error

_BARS = {"Reviewed": st.column_config.ProgressColumn(min_value=0, max_value=1, format="percent")}


@st.dialog("Delete for good?")
def _confirm_deletion(what: str, delete: Callable[[], None]) -> None:
    st.write(f"This removes {literal(what)}, with all labels, comments and history. It cannot be undone.")
    st.caption("The files that you imported are not touched.")
    with st.container(horizontal=True):
        if st.button("Delete for good", type="primary"):
            try:
                delete()
            except DisflError as error:
                show_error(error)
            else:
                st.rerun()
        if st.button("Cancel"):
            st.rerun()


def documents_tab(project: Project, documents: Sequence[StoredDocument]) -> None:
    if not documents:
        st.info("This project has no documents yet.")
        return
    reviewed = progress(workspace.database(), project)
    rows = []
    for document in documents:
        layers = document.assignees or (SHARED,)
        done = sum(reviewed.get((document.id, layer), 0) for layer in layers)
        rows.append(
            {
                "Document": document.name,
                "Units": document.units,
                "Reviewed": done / (document.units * len(layers)),
                "Assigned to": ", ".join(document.assignees),
                "Labels came from": document.suggested_by or "the file",
                "Malformed at import": document.malformed,
            }
        )
    table = st.dataframe(
        pd.DataFrame(rows),
        hide_index=True,
        on_select="rerun",
        # A selection is by row number, so it must not outlive the rows.
        key=f"documents_{hash(tuple(document.id for document in documents))}",
        column_config=_BARS,
    )
    chosen = [documents[row] for row in table["selection"]["rows"]]
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Open in the editor", disabled=len(chosen) != 1 or chosen[0].own_layer is None):
            open_in_editor(chosen[0].id)
        if project.may_manage and st.button("Delete documents", disabled=not chosen):
            ids = [document.id for document in chosen]
            what = chosen[0].name if len(chosen) == 1 else counted(len(chosen), "document")
            _confirm_deletion(what, lambda: delete_documents(workspace.database(), project.viewer, project.id, ids))
        st.caption(f"{counted(len(documents), 'document')}. Tick rows to choose them.")


def files_tab(project: Project, documents: Sequence[StoredDocument]) -> None:
    if added := import_form(lambda: project, project.name):
        new = len(set(added) - {document.id for document in documents})
        already = f"; {len(added) - new:,} already in the project" if new < len(added) else ""
        st.session_state["added_documents"] = f"Added {counted(new, 'document')}{already}."
        st.rerun()
    if "added_documents" in st.session_state:
        st.success(st.session_state.pop("added_documents"))


def team_tab(project: Project, documents: Sequence[StoredDocument]) -> None:
    settings, workload = st.columns(2, gap="large")
    with settings.form(f"team_{project.id}", border=False):
        known = sorted({*project.owners, *project.annotators})
        hint = "Type an e-mail address" if project.viewer.signed_in else "Type a name"
        annotators, owners = (
            st.multiselect(
                label, known, names, accept_new_options=True, placeholder=hint, disabled=not project.may_manage
            )
            for label, names in (("Annotators", project.annotators), ("Owners", project.owners))
        )
        blind = st.toggle(
            "Blind: hide suggestions, imported labels and other people's labels",
            project.blind,
            disabled=not project.may_manage,
        )
        if st.form_submit_button("Save the team", disabled=not project.may_manage):
            set_blind_share(workspace.database(), project.viewer, project.id, 100 if blind else 0)
            for name in [*owners, *annotators, *known]:
                roles = {"owns": name in owners, "annotates": name in annotators}
                set_roles(
                    workspace.database(),
                    project.viewer,
                    project.id,
                    name,
                    owns=roles["owns"],
                    annotates=roles["annotates"],
                )
            st.rerun()
    with workload:
        _assignment(project, documents)


def _assignment(project: Project, documents: Sequence[StoredDocument]) -> None:
    if not project.annotators:
        st.info("Until documents are assigned to annotators, everyone edits the same labels.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        most = len(project.annotators)
        overlap = st.number_input(
            "Annotators for each document", 1, most, min(project.overlap, most), disabled=not project.may_manage
        )
        if st.button("Assign documents", disabled=not (project.may_manage and documents)):
            assign(workspace.database(), project.viewer, project.id, overlap)
            st.rerun()
    reviewed = progress(workspace.database(), project)
    rows = []
    for name in project.annotators:
        theirs = [document for document in documents if name in document.assignees]
        units, done = sum(one.units for one in theirs), sum(reviewed.get((one.id, name), 0) for one in theirs)
        rows.append({"Annotator": name, "Documents": len(theirs), "Units": units, "Reviewed": done / max(units, 1)})
    st.dataframe(pd.DataFrame(rows), hide_index=True, column_config=_BARS)
    if waiting := sum(not document.assignees for document in documents):
        st.caption(f"Not assigned yet: {counted(waiting, 'document')}.")


def export_tab(project: Project, documents: Sequence[StoredDocument]) -> None:
    names = sorted({name for document in documents for name in document.assignees})
    layers = [SHARED, *names] if project.may_see_others else [project.viewer.name]
    with st.form(f"export_{project.id}", border=False, width=480):
        layer = st.selectbox("Labels", layers, format_func=lambda name: f"By {name}" if name else "Final")
        formats = {"dff": ".dff", None: "As imported (text and captions come out cleaned)"}
        format_name = st.selectbox("Format", formats, format_func=formats.__getitem__)
        gold_only = st.checkbox("Leave out suggestions that nobody has reviewed")
        wanted = st.form_submit_button("Make the zip", disabled=not documents)
    if wanted:
        with st.spinner("Writing the files…"):
            export = export_project(workspace.database(), project, format_name, layer, gold_only)
        st.write(f"Units: {origins_in_words(export.origins)}.")
        st.download_button(
            f"Download {literal(export.name)}", export.data, export.name, type="primary", on_click="ignore"
        )


def delete_tab(project: Project, documents: Sequence[StoredDocument]) -> None:
    st.write("To keep the labels, export the project first.")
    if st.button("Delete this project"):
        what = f"the project {project.name} and its {counted(len(documents), 'document')}"
        _confirm_deletion(what, lambda: delete_project(workspace.database(), project.viewer, project.id))
