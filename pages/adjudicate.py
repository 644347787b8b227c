from html import escape

import streamlit as st

from disfl_core.annotation.layers import Entries, units_of
from disfl_core.annotation.store.documents import list_documents
from disfl_core.annotation.team.adjudication import Dispute, decide, disputes, neither
from disfl_core.errors import DisflError
from disfl_core.formats.treebank.writer import unit_markup
from disfl_core.transcript.drawing import unit_html, units_html
from disfl_core.ui import workspace
from disfl_core.ui.annotating.controls import team_header
from disfl_core.ui.annotating.opening import open_in_editor
from disfl_core.ui.widgets.messages import literal, show_error

POSITION = "dispute_position"


def move_to(position: int) -> None:
    st.session_state[POSITION] = position


def take(dispute: Dispute, choice: Entries) -> None:
    """A callback, so that the decision is on the dispute as it was drawn."""
    try:
        decide(workspace.database(), dispute, choice)
    except DisflError as error:
        st.session_state["dispute_error"] = error


def draw(entries: Entries) -> None:
    st.html(f'<div style="font-size: 1.15rem">{units_html(units_of(entries))}</div>')
    st.code("\n".join(map(unit_markup, units_of(entries))), language=None, wrap_lines=True)
    for entry in entries:
        if entry.note:
            st.caption(literal(entry.note))


project = team_header("Adjudicate")
project.require_owner("adjudicate")
database = workspace.database()
found = [dispute for document in list_documents(database, project) for dispute in disputes(database, document)]
views = {
    "Open": [dispute for dispute in found if not dispute.region.decided],
    "Changed since the decision": [dispute for dispute in found if dispute.region.changed_since_decision],
    "Decided": [dispute for dispute in found if dispute.region.decided],
}
with st.container(horizontal=True, vertical_alignment="center"):
    view = st.segmented_control(
        "Show", views, default="Open", required=True, label_visibility="collapsed", on_change=move_to, args=(0,)
    )
    st.caption(" · ".join(f"{len(listed):,} {name.lower()}" for name, listed in views.items()))
if "dispute_error" in st.session_state:
    show_error(st.session_state.pop("dispute_error"))
if view == "Open" and (changed := len(views["Changed since the decision"])):
    st.warning(f"Annotators have changed their labels since {changed:,} of the decisions. Those still stand.")
listed = views[view or "Open"]
if not listed:
    st.info("Nothing here. A unit is listed once two annotators have confirmed it with different labels.")
    st.stop()

position = min(st.session_state.get(POSITION, 0), len(listed) - 1)
dispute = listed[position]
region = dispute.region
with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown(f"**{position + 1:,} of {len(listed):,}** · {literal(dispute.document.name)}", width="stretch")
    st.button("Previous", shortcut="Left", disabled=not position, on_click=move_to, args=(position - 1,))
    st.button("Next", shortcut="Right", disabled=position + 1 == len(listed), on_click=move_to, args=(position + 1,))

if dispute.previous:
    st.html(f'<div style="opacity: .65">{unit_html(dispute.previous, speaker=True)}</div>')
versions = region.reviews if region.disputed else region.versions
for number, (column, (name, entries)) in enumerate(zip(st.columns(len(versions)), versions.items(), strict=True), 1):
    with column.container(border=True, height="stretch"):
        st.html(f"<b>{escape(name)}</b>")
        draw(entries)
        shortcut = str(number) if number < 10 else None
        st.button(f"Take {literal(name)}’s", shortcut=shortcut, on_click=take, args=(dispute, entries))
if dispute.following:
    st.html(f'<div style="opacity: .65">{unit_html(dispute.following, speaker=True)}</div>')

if region.decided:
    with st.container(border=True):
        st.html(f"<b>Decision</b> by {escape(next(entry.by for entry in region.shared if entry.confirmed))}")
        draw(region.shared)
        if region.changed_since_decision:
            st.warning("An annotator has changed these words since.")
            st.button("Keep the decision", on_click=take, args=(dispute, region.shared))
with st.container(horizontal=True):
    explanation = "Keep only the marks that they all made"
    st.button("Neither", help=explanation, shortcut="0", on_click=take, args=(dispute, neither(region)))
    if st.button("Edit", shortcut="E", help="Label these words yourself, in the editor"):
        open_in_editor(dispute.document.id, region.final[0].unit.places[0], final=True)
