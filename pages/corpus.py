"""What a corpus holds: its size, who is disfluent and how, and how far a copy stands from its original."""

from collections.abc import Callable
from functools import partial

import altair as alt
import pandas as pd
import streamlit as st

from disfl_core.charts import corpus_counts
from disfl_core.corpora.description import Description
from disfl_core.transcript.words import counted
from disfl_core.ui import place, state
from disfl_core.ui.analysis.inputs import sample_corpus
from disfl_core.ui.corpus_description import described
from disfl_core.ui.widgets.file_picker import current_selection, file_picker
from disfl_core.ui.widgets.messages import literal

HEIGHT = 340
ACNN_REACH = 6
HEADINGS = {
    "edited_percent": "Edited, %",
    "repairs_per_100_words": "Repairs / 100 words",
    "percent_of_repairs": "% of repairs",
    "percent_of_edited": "% of edited",
    "copied_percent": "Copied, %",
    "per_1000_words": "Per 1,000 words",
    "copies_percent": "%",
    "repairs_percent": "%",
    "copies_cumulative_percent": "% up to here",
    "repairs_cumulative_percent": "% up to here",
}
DISTANCES = {
    "copies": "Words between a reparandum word and its copy",
    "repairs": "Words between the reparandum and the repair",
}


def section(found: Description, name: str, chart: alt.Chart, note: str, shown: pd.DataFrame | None = None) -> None:
    frame = found.tables[name] if shown is None else shown
    left, right = st.columns([2, 3], gap="large")
    left.vega_lite_chart(chart.to_dict(validate=False), width="stretch", height=HEIGHT)
    columns = {}
    for column, kind in frame.dtypes.items():
        heading = HEADINGS.get(column) or column.capitalize().replace("_", " ")
        layout = {"f": "%.1f", "i": "localized"}.get(kind.kind)
        columns[column] = st.column_config.NumberColumn(heading, format=layout) if layout else heading
    right.dataframe(
        frame, hide_index=True, column_config=columns, row_height=30, height=min(HEIGHT, 38 + 30 * len(frame))
    )
    beneath = right.container(horizontal=True)
    beneath.caption(note, width="stretch")
    content = partial(found.csv, name)
    beneath.download_button("Table (.csv)", content, f"{name}.csv", "text/csv", on_click="ignore")
    picture = partial(corpus_counts.as_svg, chart)
    beneath.download_button("Chart (.svg)", picture, f"{name}.svg", "image/svg+xml", on_click="ignore")


def types_tab(found: Description) -> None:
    note = (
        "An edited word has the type of the innermost reparandum that holds it. It is copied if the same word comes "
        "again in that repair."
    )
    section(found, "types", corpus_counts.type_shares(found.tables["types"]), note)


def distances_tab(found: Description) -> None:
    distances = found.tables["distances"]
    if distances.empty:
        st.info("No reparandum here is followed by a repair, so there are no distances.")
        return
    kept = place.kept("distance", "copies", DISTANCES)
    kind = st.radio(
        "Distance", DISTANCES, format_func=DISTANCES.get, horizontal=True, label_visibility="collapsed", **kept
    )
    note = "This is the length of the interregnum. Restarts have no repair, and are not counted."
    if kind == "copies":
        near = distances["copies_percent"].head(ACNN_REACH).sum()
        note = (
            f"As in Figure 3 of the ACNN paper. {near:.1f}% of the copies are among the {ACNN_REACH} words after "
            "their original, which is as far as that network's first layer looks."
        )
    shown = distances.filter(regex=f"^(words|{kind})")
    section(found, "distances", corpus_counts.distance_bars(distances, kind, DISTANCES[kind]), note, shown)


def rates_tab(found: Description, by: str) -> None:
    note = "The disfluency rate is the share of words that are edited."
    rates = found.tables[f"{by}s"]
    if by == "speaker" and rates["document"].nunique() > 1:
        note += " Each speaker has a row for each document."
        rates = rates.assign(speaker=rates["document"] + " · " + rates["speaker"])
    section(found, f"{by}s", corpus_counts.rate_chart(rates, by), note)


def commonest_tab(found: Description, name: str, note: str) -> None:
    frame = found.tables[name]
    if frame.empty:
        st.info(f"These labels mark no {name}.")
        return
    text = frame.columns[0]
    totals = frame.groupby(text, sort=False)["times"].sum().nlargest(corpus_counts.MOST_BARS).reset_index()
    section(found, name, corpus_counts.ranked_bars(totals, text, "times", "Times"), note)


TABS: dict[str, Callable[[Description], None]] = {
    "Types and copies": types_tab,
    "Distances": distances_tab,
    "Speakers": partial(rates_tab, by="speaker"),
    "Documents": partial(rates_tab, by="document"),
    "Fillers": partial(commonest_tab, name="fillers", note="Conjunctions and asides are not counted as fillers."),
    "Reparanda": partial(commonest_tab, name="reparanda", note="Without the words that an inner repair edits."),
}


@place.fragment
def tabs(found: Description) -> None:
    for draw, tab in zip(TABS.values(), st.tabs(list(TABS), **place.kept("tab", next(iter(TABS)), TABS)), strict=True):
        if tab.open:
            with tab:
                draw(found)


header = st.container(horizontal=True, vertical_alignment="center")
header.title("Corpus", anchor=False, width="stretch")
with header.popover("Open files"), st.container(width=660):
    corpus = file_picker(preview=False) or sample_corpus()
model = None
with st.container(width=280):
    if not all(transcript.labelled for transcript in corpus.transcripts):
        model = state.model_picker("Model that labels these files")
with st.container():
    found, warnings = described(corpus, model)
    split = f", {corpus.split} split" if corpus.split else ""
    about = [] if corpus.is_sample else [f"Labels: {found.labels}."]
    about += ["Words are counted as spoken, partial words too, and without punctuation.", *found.notes]
    st.caption(f"**{literal(corpus.title)}{split}.** {literal(' '.join(about))}")
    if unread := (selection := current_selection()) and [*selection.failures, *selection.questions]:
        warnings = [f"{counted(len(unread), 'file')} could not be read, and so not counted. {unread[0]}", *warnings]
    for warning in warnings:
        st.warning(literal(warning))
header.download_button("All tables (.zip)", found.zip, "corpus-tables.zip", "application/zip", on_click="ignore")
(summary,) = found.tables["summary"].to_dict("records")
with st.container(horizontal=True, border=True):
    for name in ("documents", "speakers", "units", "words", "repairs"):
        st.metric(name.capitalize(), f"{summary[name]:,}")
    st.metric("Edited words", f"{summary['edited_percent']:.1f}%", help=counted(summary["edited_words"], "word"))
    st.metric(
        "Exact copies",
        f"{summary['copied_percent']:.1f}%" if summary["edited_words"] else "–",
        help="The share of reparandum words that come again in their repair",
    )
tabs(found)
