"""See why a model found or missed a repair."""

import streamlit as st

from disfl_core.errors import DisflError
from disfl_core.formats.prose.text import from_text
from disfl_core.transcript import Unit
from disfl_core.transcript.drawing import units_html
from disfl_core.transcript.words import spoken_indexes
from disfl_core.ui import inspection, place, state
from disfl_core.ui.predictions import labelled
from disfl_core.ui.widgets.messages import literal

WINDOW = 60
FITS_HALF_THE_PAGE = 26
LISTED_UNITS = 500


def chosen_unit(units: list[Unit]) -> Unit:
    if len(units) == 1:
        return units[0]
    first = next((at for at, unit in enumerate(units) if unit.repairs), 0)
    return units[
        st.selectbox("Unit", range(len(units)), first, format_func=lambda at: f"{at + 1}. {units[at].text[:140]}")
    ]


def chosen_window(unit: Unit) -> range:
    if len(unit.words) <= WINDOW:
        return range(len(unit.words))
    first = st.slider(f"Show {WINDOW} of the {len(unit.words):,} words, from word", 1, len(unit.words) - WINDOW + 1)
    return range(first - 1, first - 1 + WINDOW)


def show_change(model: str, text: str, drawn: str) -> None:
    """The result, and beneath it the one from before the last edit."""
    history = st.session_state.setdefault("inspect_history", [])
    if history and history[-1][:2] == (model, text):
        history.pop()
    history[:] = [*(entry for entry in history[-1:] if entry[0] == model), (model, text, drawn)]
    with st.container(border=True):
        st.html(drawn)
        if len(history) > 1:
            st.caption("Before this sentence")
            st.html(f'<div style="opacity: .7">{history[0][2]}</div>')


st.title("Inspect")
st.caption("See why a model found or missed a repair. Edit the sentence to see its decision change.")
source, options = st.columns([2.2, 1], gap="large")
with source:
    st.text_area("Sentence", height=90, **place.showing("text", state.inspected(), state.set_inspected))
with options:
    model = st.selectbox("Model", state.model_names(), **place.kept("of", state.chosen_model(), state.model_names()))
    one_unit = st.checkbox("Each line is one unit", **place.kept("lines", False))

text = state.inspected()
result = labelled(model, from_text(text, lines=one_unit), (text, one_unit))
if notice := state.load_model(model).notice(result):
    st.warning(literal(notice))
units = [unit for unit in result.units if spoken_indexes(unit.words)]
if not units:
    raise DisflError("There are no words to inspect. Type a sentence.")
unit = chosen_unit(units[:LISTED_UNITS])
subject = inspection.Subject(model, unit, chosen_window(unit))
show_change(model, text, units_html([unit.keeping(subject.window)]))
if not spoken_indexes(subject.words):
    raise DisflError("There are no spoken words in this window.")

side_by_side = len(subject.words) <= FITS_HALF_THE_PAGE
for panels in (
    (inspection.embedding_panel, inspection.pointer_panel),
    (inspection.probability_panel, inspection.influence_panel),
):
    for column, panel in zip(
        st.columns(2, gap="large") if side_by_side else (st.container(), st.container()), panels, strict=True
    ):
        with column:
            panel(subject)
inspection.alternatives_panel(subject)
inspection.correlation_panel(subject)
inspection.layers_panel(subject, side_by_side)
