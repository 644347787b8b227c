"""How far each annotator has come, how well they agree, and how much suggestions sway them."""

from collections.abc import Sequence
from contextlib import suppress

import pandas as pd
import streamlit as st

from disfl_core.annotation.agreement import OVERALL, Agreement, agreement
from disfl_core.annotation.store.documents import StoredDocument
from disfl_core.annotation.store.projects import Project
from disfl_core.annotation.team.adjudication import disputes
from disfl_core.annotation.team.progress import confirmed_annotations, last_edits, progress
from disfl_core.annotation.team.suggestion_bias import EVERYONE, suggestion_bias
from disfl_core.errors import DisflError
from disfl_core.ui import state, workspace

REVIEWED = st.column_config.ProgressColumn(min_value=0, max_value=1, format="percent", color="#12a594")
_FEW_MARKS = 100


def progress_tab(project: Project, documents: Sequence[StoredDocument]) -> None:
    names = sorted({*project.annotators, *(name for document in documents for name in document.assignees)})
    if not any(document.assignees for document in documents):
        st.info("Each annotator's progress and agreement show here, once documents are assigned under Team.")
        return
    database = workspace.database()
    reviewed, edits = progress(database, project), last_edits(database, project)
    result = None
    with suppress(DisflError):
        result = agreement(confirmed_annotations(database, project))
    rows = []
    for name in names:
        theirs = [document for document in documents if name in document.assignees]
        units, done = sum(one.units for one in theirs), sum(reviewed.get((one.id, name), 0) for one in theirs)
        rows.append(
            {
                "Annotator": name if name in project.annotators else f"{name} (has left)",
                "Reviewed": done / max(units, 1),
                "Done": done,
                "Units": units,
                "Documents": len(theirs),
                "Agreement (F1)": result and result.mean_f1_of(name),
                "Last edit (UTC)": edits[name].strftime("%Y-%m-%d %H:%M") if name in edits else "",
            }
        )
    table = pd.DataFrame(rows)
    _headline(project, documents, table["Done"].sum() / max(table["Units"].sum(), 1), result)
    meaning = "F1 of their edited words against each other annotator's, on the units that both have confirmed."
    columns = {"Reviewed": REVIEWED, "Agreement (F1)": st.column_config.NumberColumn(format="%.1f", help=meaning)}
    st.dataframe(table, hide_index=True, column_config=columns, placeholder="–")
    if project.may_see_others:
        _bias(project)


def _headline(project: Project, documents: Sequence[StoredDocument], done: float, result: Agreement | None) -> None:
    f1 = result.summary(OVERALL)["f1"] if result else None
    with st.container(horizontal=True):
        st.metric("Reviewed", f"{int(100 * done)}%", border=True)
        if project.may_see_others:
            st.metric("Agreement (F1)", "–" if f1 is None else f"{f1:.1f}", border=True)
        if project.may_manage:
            found = (dispute for document in documents for dispute in disputes(workspace.database(), document))
            st.metric("Open disputes", sum(dispute.region.is_open for dispute in found), border=True)
    if project.may_manage:
        with st.container(horizontal=True):
            st.page_link(state.page_path("agreement"), label="Agreement in detail →")
            st.page_link(state.page_path("adjudicate"), label="Settle the disputes →")


def _bias(project: Project) -> None:
    tallies = suggestion_bias(workspace.database(), project)
    blind, shown = tallies.get((EVERYONE, True)), tallies.get((EVERYONE, False))
    if not (blind and shown):
        if 0 < project.blind_share < 100:
            st.caption("Blind and suggested units are compared here, once some of each are confirmed.")
        return
    st.subheader("Do suggestions sway the annotators?", anchor=False)
    if blind.suggested and shown.suggested:
        st.write(
            f"With the suggestions in sight, annotators removed **{shown.left_out / shown.suggested:.0%}** of their "
            f"marks ({shown.left_out:,} of {shown.suggested:,} words). On blind units, they left "
            f"**{blind.left_out / blind.suggested:.0%}** of the hidden marks out "
            f"({blind.left_out:,} of {blind.suggested:,})."
        )
    rows = [
        {
            "Annotator": name or "Everyone",
            "Saw": "Bare words" if is_blind else "Suggestions",
            "Units": tally.units,
            "Suggested words": tally.suggested,
            "Left unmarked": 100 * tally.left_out / tally.suggested if tally.suggested else None,
            "Added per 100 words": 100 * tally.added / tally.words,
        }
        for (name, is_blind), tally in tallies.items()
    ]
    formats = {"Left unmarked": "%.0f%%", "Added per 100 words": "%.1f"}
    columns = {name: st.column_config.NumberColumn(format=form) for name, form in formats.items()}
    st.dataframe(pd.DataFrame(rows), hide_index=True, column_config=columns, placeholder="–")
    caution = (
        " With so few marks, a gap may well be chance." if min(blind.suggested, shown.suggested) < _FEW_MARKS else ""
    )
    st.caption(f"Blind units are drawn at random, so the two rows would be alike if suggestions had no sway.{caution}")
