"""The row of controls that chooses the gold, the systems and the protocol."""

from pathlib import PurePath

import streamlit as st

from disfl_core.evaluation.prediction_files import Predictions
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.ui import state
from disfl_core.ui.analysis import inputs
from disfl_core.ui.analysis.view import bound, change, one_of, view
from disfl_core.ui.widgets.file_picker import file_picker
from disfl_core.ui.widgets.messages import literal

_MOST_UNITS_FOR_ALL_MODELS = 20_000


def gold_menu() -> state.Corpus:
    with st.popover("Gold files"), st.container(width=660):
        corpus = file_picker(preview=False)
    return corpus or inputs.sample_corpus()


def chosen_systems(corpus: state.Corpus) -> list[str]:
    """At first every model, the shared one in front; but only that one where running the rest would take long."""
    known = [*dict.fromkeys([state.chosen_model(), *state.model_names()]), *inputs.uploads()]
    wanted = view().systems
    if wanted is None:
        large = sum(len(transcript.units) for transcript in corpus.transcripts) > _MOST_UNITS_FOR_ALL_MODELS
        return [known[0], *inputs.uploads()] if large else known
    return [name for name in known if name in wanted]


def _take_uploads(key: str) -> None:
    files = dict(inputs.uploads())
    added = []
    for upload in st.session_state[key]:
        stem = PurePath(upload.name).stem
        is_free = stem not in state.model_names() and (stem not in files or files[stem].label == upload.name)
        added.append(stem if is_free else f"{upload.name} (file)")
        files[added[-1]] = Predictions(upload.name, ((upload.name, upload.getvalue()),))
    inputs.set_uploads(files)
    st.session_state["analysis_upload_round"] = st.session_state.get("analysis_upload_round", 0) + 1
    if (chosen := view().systems) is not None:
        change(systems=tuple(dict.fromkeys([*chosen, *added])))
    if added:
        change(system=added[-1])


def predictions_menu() -> None:
    with st.popover("Add predictions"), st.container(width=460):
        key = f"analysis_upload_{st.session_state.get('analysis_upload_round', 0)}"
        st.file_uploader(
            "Another system's output, one file for each system",
            accept_multiple_files=True,
            key=key,
            on_change=_take_uploads,
            args=(key,),
        )
        st.caption(
            "Any annotated format; JSON Lines; `.conll` with a word, a tab and E or O on each line; or cleaned text "
            "as `.txt`, a line for each unit. Case, punctuation, tokens and unit boundaries may differ from the gold's."
        )
        if inputs.uploads():
            st.button("Remove the uploaded systems", on_click=inputs.set_uploads, args=({},))


def protocol_picker() -> str:
    protocol = one_of(view().protocol, PROTOCOLS)
    st.selectbox(
        "Protocol",
        list(PROTOCOLS),
        format_func=lambda name: f"Protocol: {name}",
        label_visibility="collapsed",
        width=205,
        **bound("protocol", protocol),
    )
    return protocol


def system_picker(corpus: state.Corpus) -> list[str]:
    names = chosen_systems(corpus)
    row = st.container(horizontal=True, vertical_alignment="center")
    row.markdown("Systems", width="content")
    row.pills(
        "Systems",
        [*state.model_names(), *inputs.uploads()],
        selection_mode="multi",
        format_func=literal,
        label_visibility="collapsed",
        **bound("systems", names),
    )
    return names
