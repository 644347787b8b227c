"""The model, sentence and corpus that the pages share, and the jumps between pages."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from disfl_core import models
from disfl_core.models.base import Model
from disfl_core.paths import APP_ROOT
from disfl_core.transcript import Transcript, Unit

EXAMPLE = "I I think we should put it on Thursday, no wait, Friday, because the, uh, the room is free then."


def page_path(name: str) -> Path:
    return APP_ROOT / "pages" / f"{name}.py"


@st.cache_resource(show_spinner="Loading the model…")
def load_model(name: str) -> Model:
    return models.load(name)


def model_names() -> list[str]:
    return models.bundled_models()


def chosen_model() -> str:
    return st.session_state.setdefault("model", model_names()[0])


def model_picker(label: str = "Model") -> str:
    """Streamlit forgets a widget's value when its page is left, so the choice is kept under a key of its own."""
    st.session_state["model_widget"] = chosen_model()

    def keep() -> None:
        st.session_state["model"] = st.session_state["model_widget"]

    st.selectbox(label, model_names(), key="model_widget", on_change=keep)
    return chosen_model()


def sentence() -> str:
    return st.session_state.setdefault("sentence", EXAMPLE)


def set_sentence(text: str) -> None:
    st.session_state["sentence"] = text


def open_in_inspect(unit: Unit, model: str | None = None) -> None:
    set_sentence(unit.text)
    if model in model_names():
        st.session_state["model"] = model
    st.switch_page(page_path("inspect"))


@dataclass(frozen=True)
class AnnotateRequest:
    transcript: Transcript
    place: int
    """The editor opens at the unit that holds the word in this place."""
    suggested_by: str | None = None
    """The model that made the transcript's labels, or None if they came with the file."""


def open_in_annotate(request: AnnotateRequest) -> None:
    st.session_state["annotate_request"] = request
    st.switch_page(page_path("annotate"))


def take_annotate_request() -> AnnotateRequest | None:
    return st.session_state.pop("annotate_request", None)


@dataclass(frozen=True)
class Corpus:
    title: str
    transcripts: tuple[Transcript, ...]
    key: str
    """Identifies the content, for caches."""
    split: str | None = None
    is_sample: bool = False


def corpus() -> Corpus | None:
    """The files that the user last opened, on any page."""
    return st.session_state.get("corpus")


def set_corpus(chosen: Corpus | None) -> None:
    st.session_state["corpus"] = chosen
