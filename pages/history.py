import pandas as pd
import streamlit as st

from disfl_core.annotation.layers import SHARED, Entries, units_of
from disfl_core.annotation.store.documents import list_documents
from disfl_core.annotation.store.history import history, restore, roll_back
from disfl_core.annotation.store.operations import Side
from disfl_core.formats.treebank.writer import unit_markup
from disfl_core.transcript.drawing import units_html
from disfl_core.transcript.words import counted
from disfl_core.ui import place, workspace
from disfl_core.ui.annotating.controls import team_header
from disfl_core.ui.annotating.opening import open_in_editor


def as_text(entries: Entries) -> str:
    return " ".join(f"{unit_markup(entry.unit)}  {entry.note}".rstrip() for entry in entries)


project = team_header("History")
database = workspace.database()
documents = {
    document.id: document
    for document in list_documents(database, project)
    if document.edited and (project.may_see_others or document.own_layer)
}
if not documents:
    st.info("Nobody has changed a document of this project yet.")
    st.stop()

with st.container(horizontal=True):
    kept = place.kept("document", next(iter(documents)), documents)
    document = documents[st.selectbox("Document", documents, format_func=lambda key: documents[key].name, **kept)]
    layers = [SHARED, *document.assignees] if project.may_see_others else [project.viewer.name]
    changed = (name for name in layers if history(database, document, name))
    kept = place.kept("labels", document.own_layer or next(changed, layers[0]), layers)
    layer = st.selectbox("Labels", layers, format_func=lambda name: f"By {name}" if name else "Final", **kept)
changes = history(database, document, layer)
if not changes:
    st.info("These labels have not been changed.")
    st.stop()

rows = [
    {
        "When (UTC)": change.at.strftime("%Y-%m-%d %H:%M:%S"),
        "Who": change.person,
        "What": f"{change.action} (in conflict, not applied)" if change.conflict else change.action,
        "Before": as_text(change.before),
        "After": as_text(change.after),
    }
    for change in changes
]
# A selection is by row number, so a new change must clear it.
key = f"history_{changes[0].id}"
table = st.dataframe(pd.DataFrame(rows), hide_index=True, on_select="rerun", selection_mode="single-row", key=key)
change = next((changes[row] for row in table["selection"]["rows"]), None)
if change is None or not change.after:
    st.caption(f"{counted(len(changes), 'change')}. Tick one to restore it. Restoring adds to the history.")
    st.stop()

locked = not document.may_edit(layer)
sides: dict[Side, Entries] = {"before": change.before, "after": change.after}
for column, (side, entries) in zip(st.columns(2), sides.items(), strict=True):
    with column.container(border=True, height="stretch"):
        st.markdown(f"**{side.title()}**")
        st.html(units_html(units_of(entries), speaker=True))
        if st.button("Restore this", key=f"restore_{side}", disabled=locked):
            restore(database, document, layer, change.id, side)
            st.rerun()
with st.container(horizontal=True):
    if st.button("Open in the editor", disabled=locked):
        open_in_editor(document.id, change.after[0].unit.places[0], final=layer == SHARED)
    if st.button("Undo this and all later changes", disabled=locked):
        roll_back(database, document, layer, change.id)
        st.rerun()
