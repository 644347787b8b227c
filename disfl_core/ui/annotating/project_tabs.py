"""The tabs of the Projects page that list, add, export and delete documents."""

from collections.abc import Sequence

import pandas as pd
import streamlit as st

from disfl_core.annotation.layers import SHARED
from disfl_core.annotation.store.deletion import delete_documents, delete_project
from disfl_core.annotation.store.documents import StoredDocument
from disfl_core.annotation.store.export import export_project
from disfl_core.annotation.store.projects import Project, read_project
from disfl_core.annotation.team.progress import progress
from disfl_core.formats.label_origins import origins_in_words
from disfl_core.transcript.words import counted
from disfl_core.ui import workspace
from disfl_core.ui.annotating.deleting import ask_to_delete
from disfl_core.ui.annotating.importing import import_form
from disfl_core.ui.annotating.opening import open_in_editor
from disfl_core.ui.annotating.progress_tab import REVIEWED
from disfl_core.ui.widgets.messages import literal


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
        column_config={"Reviewed": REVIEWED},
    )
    chosen = [documents[row] for row in table["selection"]["rows"]]
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Open in the editor", disabled=len(chosen) != 1 or chosen[0].own_layer is None):
            open_in_editor(chosen[0].id)
        if project.may_manage and st.button("Delete documents", disabled=not chosen):
            ids = [document.id for document in chosen]
            what = chosen[0].name if len(chosen) == 1 else counted(len(chosen), "document")
            ask_to_delete(what, chosen, lambda: delete_documents(workspace.database(), project.viewer, project.id, ids))
        st.caption(f"{counted(len(documents), 'document')}. Tick rows to choose them.")


def files_tab(project: Project, documents: Sequence[StoredDocument]) -> None:
    if added := import_form(lambda: project, project.name):
        new = len(set(added) - {document.id for document in documents})
        already = f"; {len(added) - new:,} already in the project" if new < len(added) else ""
        st.session_state["added_documents"] = f"Added {counted(new, 'document')}{already}."
        st.rerun()
    if "added_documents" in st.session_state:
        st.success(st.session_state.pop("added_documents"))


def export_tab(project: Project, documents: Sequence[StoredDocument]) -> None:
    names = sorted({name for document in documents for name in document.assignees})
    layers = [SHARED, *names] if project.may_see_others else [project.viewer.name]
    with st.form(f"export_{project.id}", border=False, width=480):
        layer = st.selectbox("Labels", layers, format_func=lambda name: f"By {name}" if name else "Final")
        formats = {"dff": ".dff", None: "As imported (text and captions come out cleaned)"}
        format_name = st.selectbox("Format", formats, format_func=formats.__getitem__)
        gold_only = st.checkbox("Leave out suggestions that nobody has reviewed (the words stay)")
        wanted = st.form_submit_button("Make the zip", disabled=not documents)
    if wanted:
        with st.spinner("Writing the files…"):
            export = export_project(workspace.database(), project, format_name, layer, gold_only)

        def while_a_member() -> bytes:
            """The button may be clicked long after it was drawn."""
            with workspace.database().transaction() as connection:
                now = read_project(connection, project.viewer, project.id)
            if layer != project.viewer.name:
                now.require_sight("other people's labels")
            return export.data

        st.write(f"Units: {origins_in_words(export.origins)}.")
        for warning in export.warnings:
            st.warning(warning)
        label = f"Download {literal(export.name)}"
        st.download_button(label, while_a_member, export.name, "application/zip", type="primary", on_click="ignore")


def delete_tab(project: Project, documents: Sequence[StoredDocument]) -> None:
    st.write("To keep the labels, export the project first.")
    if st.button("Delete this project"):
        what = f"the project {project.name} and its {counted(len(documents), 'document')}"
        ask_to_delete(what, documents, lambda: delete_project(workspace.database(), project.viewer, project.id))
