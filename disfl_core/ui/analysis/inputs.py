"""The gold and the prediction files that a session has open."""

import streamlit as st

from disfl_core import sample
from disfl_core.errors import DisflError
from disfl_core.evaluation.prediction_files import Predictions
from disfl_core.evaluation.signature import data_hash
from disfl_core.ui import place, state
from disfl_core.ui.widgets.file_picker import current_selection

Uploads = dict[str, Predictions]


@st.cache_resource(show_spinner=False)
def sample_corpus() -> state.Corpus:
    """The gold while no files are open."""
    transcripts = tuple(sample.read_sample())
    return state.Corpus(sample.TITLE, transcripts, data_hash(transcripts), is_sample=True)


def uploads() -> Uploads:
    """The prediction files, by the names of their systems."""
    return place.held("systems", {})


def set_uploads(files: Uploads) -> None:
    """They are held in memory for a reload, and never written to disk."""
    place.hold("systems", files or None, " ".join(f"{name}:{one.hash}" for name, one in files.items()))


def unread_files() -> list[DisflError]:
    """Why each gold file that is not in the scores was left out."""
    selection = current_selection()
    return [*selection.failures, *selection.questions] if selection else []
