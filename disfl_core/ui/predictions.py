"""A model's labels for what is on the page, computed once."""

import streamlit as st

from disfl_core.models.base import WATCHED_STEP_WORDS
from disfl_core.transcript import Transcript
from disfl_core.ui.state import load_model

_KEPT = 8


def labelled(model_name: str, transcript: Transcript, key: object) -> Transcript:
    """`key` identifies the transcript. The results stay in the visitor's own session."""
    kept: dict[object, Transcript] = st.session_state.setdefault("predictions", {})
    model = load_model(model_name)
    key = model.card.checkpoint_hash, key
    if key not in kept:
        if (total := transcript.word_count) < WATCHED_STEP_WORDS:
            kept[key] = model.label(transcript)
        else:
            bar = st.progress(0.0, "Finding repairs…")
            [kept[key]] = model.label_each(
                [transcript], lambda done: bar.progress(done / total, "Finding repairs…"), WATCHED_STEP_WORDS
            )
            bar.empty()
        if len(kept) > _KEPT:
            del kept[next(iter(kept))]
    return kept[key]
