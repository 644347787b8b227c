"""A model's labels for what is on the page, computed once."""

import streamlit as st

from disfl_core.transcript import Transcript
from disfl_core.ui.state import load_model

_KEPT = 8
_WORDS_WORTH_A_BAR = 1500


def labelled(model_name: str, transcript: Transcript, key: object) -> Transcript:
    """`key` identifies the transcript. The results stay in the visitor's own session."""
    kept: dict[object, Transcript] = st.session_state.setdefault("predictions", {})
    model = load_model(model_name)
    key = model.card.checkpoint_hash, key
    if key not in kept:
        if sum(len(unit.words) for unit in transcript.units) < _WORDS_WORTH_A_BAR:
            kept[key] = model.label(transcript)
        else:
            bar = st.progress(0.0, "Finding repairs…")
            [kept[key]] = model.label_in_steps([transcript], lambda done: bar.progress(done, "Finding repairs…"))
            bar.empty()
        if len(kept) > _KEPT:
            del kept[next(iter(kept))]
    return kept[key]
