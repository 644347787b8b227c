"""Detect's results: a row for each sentence, and a column for each model."""

from collections.abc import Callable, Sequence
from html import escape
from itertools import groupby
from math import ceil

import streamlit as st

from disfl_core.cleaning import clean_unit
from disfl_core.transcript import Transcript, Unit, join_units
from disfl_core.transcript.drawing import units_html
from disfl_core.transcript.words import counted
from disfl_core.ui import state
from disfl_core.ui.widgets.messages import literal

Row = Sequence[Unit]
_ROWS_A_PAGE = 10
_WORDS_A_ROW = 45
FILE_LABELS = "labels in the file"


def rows_of(transcript: Transcript, whole_turns: bool) -> list[Row]:
    """A typed line stays together while it is short; otherwise each unit is a row."""
    if not whole_turns:
        return [[unit] for unit in transcript.units]
    rows: list[Row] = []
    for _, group in groupby(zip(transcript.units, transcript.turn_indexes(), strict=True), key=lambda pair: pair[1][0]):
        units = [unit for unit, _ in group]
        rows += [units] if sum(len(unit.words) for unit in units) <= _WORDS_A_ROW else [[unit] for unit in units]
    return rows


def page_of(rows: list[Row], key: object) -> list[Row]:
    if len(rows) <= _ROWS_A_PAGE:
        return rows
    with st.container(horizontal=True, vertical_alignment="center"):
        only_repairs = st.toggle("Only sentences with a repair", value=True)
        rows = [row for row in rows if not only_repairs or any(unit.repairs for unit in row)]
        pages = max(1, ceil(len(rows) / _ROWS_A_PAGE))
        page = st.number_input(
            "Page", 1, pages, key=f"page {hash(key)} {pages}", label_visibility="collapsed", width=130
        )
        st.caption(f"of {counted(pages, 'page')}, {counted(len(rows), 'sentence')}")
    return rows[(page - 1) * _ROWS_A_PAGE : page * _ROWS_A_PAGE]


def show_rows(
    rows: list[Row], given: Transcript, models: Sequence[str], whole: Callable[[str], Transcript], drop_markers: bool
) -> None:
    """`rows` hold the first model's labels. The others label just these units, and `whole` labels all on demand."""
    names = [*models, *([FILE_LABELS] if given.labelled else [])]
    cells = [st.columns(len(names), border=True) for _ in rows]
    several_speakers = len({turn.speaker for turn in given.turns}) > 1
    in_file = {unit.places: unit for unit in given.units}
    # Column by column, so that the first model's result is on the page while the others are still loading.
    for column, name in enumerate(names):
        units = [unit for row in rows for unit in row]
        if name == FILE_LABELS:
            units = [in_file.get(unit.places, unit.annotated()) for unit in units]
        elif column and units:
            with cells[0][column]:
                units = state.load_model(name).annotate(units)
        remaining = iter(units)
        for number, row in enumerate(rows):
            own = [next(remaining) for _ in row]
            with cells[number][column]:
                st.markdown(f"**{literal(name)}**")
                st.html(units_html(own, several_speakers) + _clean_html(own, drop_markers))
                with st.container(horizontal=True):
                    if st.button("Inspect", key=f"inspect {number} {name}", help="See why the model decided this"):
                        state.open_in_inspect(join_units(own), name, one_unit=given.segmented)
                    if st.button("Annotate", key=f"annotate {number} {name}", help="Correct these labels"):
                        labels, by = (given, None) if name == FILE_LABELS else (whole(name), name)
                        state.open_in_annotate(state.AnnotateRequest(labels, own[0].places[0], by))


def _clean_html(units: Sequence[Unit], drop_markers: bool) -> str:
    clean = " ".join(filter(None, (clean_unit(unit, drop_markers) for unit in units)))
    return f'<div class="disfl clean" dir="auto"><span class="speaker">Clean</span>{escape(clean)}</div>'
