from functools import partial
from html import escape

import streamlit as st

from disfl_core.annotation.layers import SHARED, Entries, units_of
from disfl_core.annotation.store.documents import get_document, list_documents
from disfl_core.annotation.team.adjudication import decide, disputes
from disfl_core.annotation.team.review import Dispute
from disfl_core.formats.treebank.writer import unit_markup
from disfl_core.transcript.drawing import unit_html, units_html
from disfl_core.ui import place, workspace
from disfl_core.ui.annotating.component import Opening, editor
from disfl_core.ui.annotating.controls import reporting, show_failure, team_header
from disfl_core.ui.widgets.messages import literal
from disfl_core.ui.widgets.player import player

EDITING = "dispute_in_the_editor"


def move_to(position: int) -> None:
    place.choose(at=position or None)


def choice_button(label: str, dispute: Dispute, choice: Entries, key: str | None, meaning: str | None = None) -> None:
    """It decides in a callback, so that the decision is on the dispute as it was drawn."""
    take = reporting("decision", partial(decide, workspace.database(), dispute, choice))
    st.button(label, shortcut=key, help=meaning, on_click=take)


def draw(entries: Entries) -> None:
    st.html(f'<div style="font-size: 1.15rem">{units_html(units_of(entries))}</div>')
    st.code("\n".join(map(unit_markup, units_of(entries))), language=None, wrap_lines=True)
    for entry in entries:
        if entry.note:
            st.caption(literal(entry.note))


def draw_versions(dispute: Dispute, *, to_choose_from: bool) -> None:
    reviews = dispute.region.reviews
    noted = {name for name, entries in dispute.region.versions.items() if any(entry.note for entry in entries)}
    shown = [
        name for name in dispute.region.versions if name in reviews or name in noted or not dispute.region.disputed
    ]
    for number, (column, name) in enumerate(zip(st.columns(len(shown)), shown, strict=True), 1):
        with column.container(border=True, height="stretch"):
            st.html(f"<b>{escape(name)}</b>{'' if name in reviews else ' has not confirmed this'}")
            draw(dispute.region.versions[name])
            if to_choose_from and name in reviews:
                choice_button(f"Take {literal(name)}’s", dispute, reviews[name], str(number) if number < 10 else None)


def edit(dispute: Dispute) -> None:
    st.session_state[EDITING] = dispute, Opening.at(dispute.document.id, dispute.region.final[0].unit.places[0])


project = team_header("Adjudicate")
project.require_owner("adjudicate")
database = workspace.database()
documents = list_documents(database, project)

edited, opening = st.session_state.get(EDITING, (None, None))
if edited and edited.document.id in (document.id for document in documents):
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Back to the disputes", type="primary", on_click=st.session_state.pop, args=(EDITING, None))
        st.caption("What you change or accept below becomes the decision.")
    draw_versions(edited, to_choose_from=False)
    editor(get_document(database, project.viewer, edited.document.id), SHARED, opening, compact=True)
    st.stop()

found = [dispute for document in documents for dispute in disputes(database, document, with_flagged=True)]
views = {
    "Open": [dispute for dispute in found if dispute.region.is_open],
    "Changed since the decision": [dispute for dispute in found if dispute.region.changed_since_decision],
    "Decided": [dispute for dispute in found if dispute.region.decided],
    "Flagged": [dispute for dispute in found if dispute.region.is_flagged],
}
with st.container(horizontal=True, vertical_alignment="center"):
    view = place.chosen("show", "Open", views)
    from_the_start = place.showing("show", view, lambda other: place.choose(show=other, at=None))
    st.segmented_control("Show", views, required=True, label_visibility="collapsed", **from_the_start)
    st.caption(" · ".join(f"{len(listed):,} {name.lower()}" for name, listed in views.items()))
show_failure("decision")
if view == "Open" and (changed := len(views["Changed since the decision"])):
    st.warning(f"Annotators have changed their labels since {changed:,} of the decisions. Those still stand.")
listed = views[view]
if not listed:
    reason = "an annotator flags it or comments on it" if view == "Flagged" else "two annotators label it differently"
    st.info(f"Nothing here. A unit is listed once {reason}.")
    st.stop()

position = min(place.chosen("at", 0), len(listed) - 1)
dispute = listed[position]
region = dispute.region
with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown(f"**{position + 1:,} of {len(listed):,}** · {literal(dispute.document.name)}", width="stretch")
    st.button("Previous", shortcut="Left", disabled=not position, on_click=move_to, args=(position - 1,))
    st.button("Next", shortcut="Right", disabled=position + 1 == len(listed), on_click=move_to, args=(position + 1,))

player(dispute.document, region.final, region.versions.values())
if dispute.previous:
    st.html(f'<div style="opacity: .65">{unit_html(dispute.previous, speaker=True)}</div>')
draw_versions(dispute, to_choose_from=True)
if dispute.following:
    st.html(f'<div style="opacity: .65">{unit_html(dispute.following, speaker=True)}</div>')

if region.decided:
    with st.container(border=True):
        st.html(f"<b>Decision</b> by {escape(next(entry.by for entry in region.shared if entry.decided))}")
        draw(region.shared)
        if region.changed_since_decision:
            st.warning("An annotator has changed these words since.")
            choice_button("Keep the decision", dispute, region.shared, None)
with st.container(horizontal=True):
    if region.disputed:
        choice_button("Neither", dispute, region.common, "0", "Keep only the marks that they all made")
    st.button("Edit", shortcut="E", help="Label these words yourself", on_click=edit, args=(dispute,))
