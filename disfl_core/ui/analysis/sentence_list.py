"""The sentences behind the chosen number, with the way on to Inspect and Annotate."""

from math import ceil

import streamlit as st

from disfl_core.analysis import Analysis
from disfl_core.analysis.export import difference_view, sentence_grid
from disfl_core.analysis.export.tables import Choices
from disfl_core.evaluation.sentences import ERRORS, OUTCOMES, Focus, Listing
from disfl_core.evaluation.text.differences import ALL_WORDS, AMONG, FATES, TEXT_ERRORS, TextListing
from disfl_core.transcript.words import counted
from disfl_core.ui import state
from disfl_core.ui.analysis.view import bound, change, view
from disfl_core.ui.widgets.messages import literal

_PER_PAGE = 10
_NAMED_BY_VALUE = ("measure", "error", "confusion", "class")


def _filters(analysis: Analysis, choices: Choices, of_text: bool) -> None:
    names = list(analysis.systems)
    with st.container(horizontal=True, vertical_alignment="top"):
        st.selectbox("System", names, width=170, **bound("system", choices.system))
        if of_text:
            st.pills("Show words", list(FATES), selection_mode="multi", **bound("fates", list(choices.fates)))
            st.selectbox(
                "Among", list(AMONG), format_func="{} words".format, width=170, **bound("among", choices.among)
            )
        else:
            st.pills("Show its", list(OUTCOMES), selection_mode="multi", **bound("show", list(choices.show)))
        if len(names) > 1:
            st.selectbox(
                "Where it is wrong, and this is right",
                ["", *(name for name in names if name != choices.system)],
                format_func=lambda name: name or "(no filter)",
                width=240,
                **bound("right", choices.right or ""),
            )
        st.text_input("Containing", placeholder="a word or phrase", **bound("text", choices.text))


def _heading(listing: Listing | TextListing, choices: Choices) -> None:
    focus = listing.focus
    name = focus.value if focus.by in _NAMED_BY_VALUE else f"{focus.by}: {focus.value}"
    with st.container(horizontal=True, vertical_alignment="center"):
        about = f"{counted(len(listing.rows), 'sentence')}: {listing.system.name}, {name}"
        st.subheader(literal(about), anchor=False, width="stretch")
        reset = {
            "where": str(Focus()),
            "show": ERRORS,
            "fates": TEXT_ERRORS,
            "among": ALL_WORDS,
            "text": "",
            "right": "",
        }
        if any(getattr(view(), name) != value for name, value in reset.items()):
            st.button("Back to all errors", on_click=change, kwargs=reset)


def _tally(listing: Listing | TextListing) -> None:
    if isinstance(listing, TextListing):
        told = ", ".join(f"{counted(count, 'word')} {fate}" for fate, count in listing.counts.items() if count)
        key = difference_view.STYLE + difference_view.KEY
    else:
        counts = listing.events.counts
        parts = [(counts.misses, "miss", "misses"), (counts.false_alarms, "false alarm", ""), (counts.hits, "hit", "")]
        told, key = ", ".join(counted(*part) for part in parts if part[0]), sentence_grid.STYLE + sentence_grid.KEY
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(told if len(listing.rows) else "No sentence matches.", width="stretch")
        st.html(key, width="content")


def _sentence(grids: sentence_grid.SentenceGrids | difference_view.DifferenceViews, row: int) -> None:
    gold = grids.gold
    with st.container(border=True, horizontal=True, wrap=False, key=f"analysis_sentence_{row}"):
        st.html(grids.html(row))
        with st.container(width="content", gap="xsmall"):
            if st.button("Inspect", key=f"inspect_{row}", width=96):
                unit = gold.typed_unit(row) if gold.protocol.as_typed else gold.units[row]
                state.open_in_inspect(unit, grids.listing.system.name)
            if st.button("Annotate", key=f"annotate_{row}", width=96):
                state.open_in_annotate(state.AnnotateRequest(gold.transcript_of(row), gold.units[row].places[0]))


def sentence_list(analysis: Analysis, choices: Choices, *, of_text: bool) -> None:
    """With its heading, filters and pages."""
    systems = list(analysis.systems.values())
    grids: sentence_grid.SentenceGrids | difference_view.DifferenceViews
    if of_text:
        words = analysis.text_listing(
            choices.system, choices.where, choices.fates, choices.text, choices.right, among=choices.among
        )
        grids = difference_view.DifferenceViews(words, systems)
    else:
        edited = analysis.listing(choices.system, choices.where, choices.show, choices.text, choices.right)
        grids = sentence_grid.SentenceGrids(edited, systems)
    listing = grids.listing
    _heading(listing, choices)
    _filters(analysis, choices, of_text)
    _tally(listing)
    pages = ceil(len(listing.rows) / _PER_PAGE)
    wanted = view().page
    page = max(min(int(wanted) if wanted.isdecimal() and len(wanted) < 9 else 1, pages), 1)
    for row in listing.rows[(page - 1) * _PER_PAGE : page * _PER_PAGE].tolist():
        _sentence(grids, row)
    if pages > 1:
        key = f"analysis_page_{page}_of_{pages}"
        st.container(horizontal=True, horizontal_alignment="center").pagination(
            pages, default=page, key=key, on_change=lambda: change(page=str(st.session_state[key]))
        )
