"""See why a model found or missed a repair."""

from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from itertools import zip_longest

import streamlit as st

from disfl_core.errors import DisflError
from disfl_core.formats.prose.text import from_text
from disfl_core.progress import tracked
from disfl_core.transcript import Unit
from disfl_core.transcript.drawing import units_html
from disfl_core.transcript.words import spoken_indexes
from disfl_core.ui import inspection, place, state
from disfl_core.ui.predictions import labelled
from disfl_core.ui.widgets.messages import literal
from disfl_core.ui.widgets.progress import progress_bar

WINDOW = 60
FITS_HALF_THE_PAGE = 26
LISTED_UNITS = 500


def chosen_unit(units: list[Unit]) -> Unit:
    """The choice is a number, so that it outlasts an edit of the text."""
    if len(units) == 1:
        return units[0]
    first = next((at for at, unit in enumerate(units) if unit.repairs), 0)
    at = place.chosen("unit", first, range(len(units)))
    place.choose(unit=at)
    titles = [f"{number}. {unit.text[:140]}" for number, unit in enumerate(units, 1)]
    shown = place.showing("unit", titles[at], lambda title: place.choose(unit=titles.index(title), word=None))
    st.selectbox("Unit", titles, **shown)
    return units[at]


def chosen_window(unit: Unit) -> range:
    """At first, with the first repair in the middle, or else the word that came nearest to being cut."""
    if len(unit.words) <= WINDOW:
        return range(len(unit.words))
    probability = unit.probability or (0,)
    middle = unit.repairs[0].interruption if unit.repairs else probability.index(max(probability))
    last = len(unit.words) - WINDOW + 1
    place.choose(word=max(1, min(place.chosen("word", middle - WINDOW // 2), last)))
    first = st.slider(f"Show {WINDOW} of the {len(unit.words):,} words, from word", 1, last, **place.kept("word", 1))
    return range(first - 1, first - 1 + WINDOW)


def show_result(subject: inspection.Subject, text: str) -> None:
    """What decided it, the result, and beneath it the one from before the last edit."""
    model, drawn = subject.model_name, units_html([subject.unit.keeping(subject.window)])
    history = st.session_state.setdefault("inspect_history", [])
    if history and history[-1][:2] == (model, text):
        history.pop()
    history[:] = [*(entry for entry in history[-1:] if entry[0] == model), (model, text, drawn)]
    with st.container(border=True):
        verdict = st.empty()
        st.html(drawn)
        if len(history) > 1:
            st.caption("Before this sentence")
            st.html(f'<div style="opacity: .7">{history[0][2]}</div>')
    with verdict:
        st.markdown(literal(inspection.verdict(subject)))


st.title("Inspect", anchor=False)
st.caption("See why a model found or missed a repair. Edit the sentence to see its decision change.")
source, options = st.columns([2.2, 1], gap="large")
with source:
    st.text_area("Sentence", height=90, **place.showing("text", state.inspected(), state.set_inspected))
with options:
    names = state.model_names()
    about = "Only for this page. Detect and the downloads keep their own."
    model = st.selectbox("Model", names, help=about, **place.kept("of", state.chosen_model(), names))
    one_unit = st.checkbox("One sentence on each line", **place.kept("lines", False))

text = state.inspected()
result = labelled(model, from_text(text, lines=one_unit), (text, one_unit))
if notice := state.load_model(model).notice(result):
    st.warning(literal(notice))
units = [unit for unit in result.units if spoken_indexes(unit.words)]
if not units:
    raise DisflError("There are no words to inspect. Type a sentence.")
unit = chosen_unit(units[:LISTED_UNITS])
subject = inspection.Subject(model, unit, chosen_window(unit))
if not spoken_indexes(subject.words):
    raise DisflError("There are no spoken words in this window.")
result_box = st.container()

side_by_side = len(subject.words) <= FITS_HALF_THE_PAGE
st.html(inspection.chart_style(subject))
panels: tuple[Callable[[inspection.Subject], None], ...] = (
    inspection.probability_panel,
    inspection.influence_panel,
    inspection.embedding_panel,
    inspection.pointer_panel,
    inspection.alternatives_panel,
    inspection.correlation_panel,
    partial(inspection.layers_panel, side_by_side=side_by_side),
)
places = [column for _ in range(2) for column in st.columns(2, gap="large")] if side_by_side else []
with progress_bar(floats=True) as progress:
    progress("Leaving each word out", 0)
    with result_box:
        show_result(subject, text)
    for panel, column in zip_longest(tracked(panels, "Drawing the charts", progress), places):
        with column or nullcontext():
            panel(subject)
