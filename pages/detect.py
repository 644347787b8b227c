"""Find the repairs in typed text or in files, with the models side by side."""

import re
from collections import Counter
from functools import partial

import streamlit as st

from disfl_core.errors import DisflError
from disfl_core.formats.prose.text import from_text
from disfl_core.formats.verbatim import verbatim_notice
from disfl_core.transcript import REPAIR_TYPES, Transcript
from disfl_core.transcript.drawing import LEGEND
from disfl_core.transcript.words import counted
from disfl_core.ui import place, state
from disfl_core.ui.predictions import labelled
from disfl_core.ui.side_by_side import page_of, rows_of, show_rows
from disfl_core.ui.widgets.downloads import download_menu
from disfl_core.ui.widgets.file_picker import file_picker
from disfl_core.ui.widgets.messages import literal

COMPARED_AT_FIRST = 3


def typed_text() -> tuple[Transcript, object]:
    st.text_area("Text", height=100, **place.showing("text", state.sentence(), state.set_sentence))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Find repairs")
        lines = st.checkbox(
            "Each line is one unit", help="Otherwise the model finds the units, which are roughly clauses"
        )
    # The name tells typed texts apart on Annotate, and is the name of their downloads.
    name = "-".join(re.findall(r"\w{1,20}", state.sentence()[:200].lower())[:5]) or "text"
    transcript = from_text(state.sentence(), name, lines)
    if not transcript.units:
        raise DisflError("The text is empty. Type or paste what someone said.")
    return transcript, (state.sentence(), lines)


def opened_file() -> tuple[Transcript, object]:
    corpus = file_picker(preview=False)
    if corpus is None:
        st.stop()
    names = [transcript.name for transcript in corpus.transcripts]
    chosen = st.selectbox("Document", range(len(names)), format_func=names.__getitem__) if len(names) > 1 else 0
    return corpus.transcripts[chosen], (corpus.key, names[chosen], chosen)


def summary(transcript: Transcript) -> str:
    types = Counter(repair_type for unit in transcript.units for repair_type in unit.repair_types)
    found = ", ".join(counted(types[name], name) for name in REPAIR_TYPES if types[name])
    return f"{found or 'no repairs'} in {counted(transcript.word_count, 'word')}"


st.title("Detect")
st.caption("Find where speakers repeat, correct or restart what they are saying.")
source, options = st.columns([2.2, 1], gap="large")
with options:
    model = state.model_picker()
    others = [name for name in state.model_names() if name != model]
    compared = st.pills(
        "Compare with", others, selection_mode="multi", default=others[: COMPARED_AT_FIRST - 1], format_func=literal
    )
    drop_markers = st.checkbox("Clean out discourse markers too", help="Such as “well”, “you know” and “like”")
with source:
    kinds = ["Type or paste", "Open files"]
    st.session_state["detect_source"] = st.segmented_control(
        "Input",
        kinds,
        default=st.session_state.get("detect_source", kinds[0]),
        key="detect_source_widget",
        required=True,
        label_visibility="collapsed",
    )
    given, key = typed_text() if st.session_state["detect_source"] == kinds[0] else opened_file()

result = labelled(model, given, key)
for notice in filter(None, [state.load_model(model).notice(given), verbatim_notice(given)]):
    st.warning(literal(notice))
with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown(f"**{literal(model)}** finds {summary(result)}.", width="stretch")
    st.html(LEGEND, width="content")
    download_menu(result, "Download", drop_markers)
rows = page_of(rows_of(result, whole_turns=not given.segmented), key)
show_rows(rows, given, [model, *compared], partial(labelled, transcript=given, key=key), drop_markers)
