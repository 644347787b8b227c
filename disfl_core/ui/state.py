"""The model, sentence and corpus that the pages share, and the jumps between pages."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import streamlit as st

from disfl_core import models
from disfl_core.models.base import Model
from disfl_core.models.card import CARD_FILE
from disfl_core.paths import APP_ROOT
from disfl_core.transcript import Transcript, Unit

EXAMPLE = "Can you, uh, can you put it on Thursday, no wait, Friday, when the, the big room is free?"


def page_path(name: str) -> Path:
    return APP_ROOT / "pages" / f"{name}.py"


def load_model(name: str) -> Model:
    # A model of the workspace may be trained further, or deleted and made anew under the same name.
    return _loaded(name, (models.checkpoint_folder(name) / CARD_FILE).stat().st_mtime_ns)


@st.cache_resource(show_spinner="Loading the model…", max_entries=12)
def _loaded(name: str, version: int) -> Model:
    return models.load(name)


def model_names() -> list[str]:
    return models.available_models()


def chosen_model() -> str:
    if st.session_state.get("model") not in (names := model_names()):
        st.session_state["model"] = names[0]
    return st.session_state["model"]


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
    st.session_state.pop("inspected", None)
    st.session_state.pop("inspected_as_one_unit", None)


def inspected() -> str:
    return st.session_state.get("inspected", sentence())


def set_inspected(text: str) -> None:
    """An edit on Inspect reaches Detect too, unless Inspect was showing only a part of Detect's text."""
    if inspected().split() == sentence().split():
        st.session_state["sentence"] = text
    st.session_state["inspected"] = text


def kept_text_area(label: str, value: str, keep: Callable[[str], None], height: int) -> None:
    key = f"{label}_widget"
    st.session_state[key] = value
    st.text_area(label, key=key, height=height, on_change=lambda: keep(st.session_state[key]))


def open_in_inspect(unit: Unit, model: str | None = None, one_unit: bool = True) -> None:
    """Inspect keeps its own copy, so that a longer text on Detect is still there afterwards."""
    st.session_state["inspected"] = unit.text
    st.session_state["inspected_as_one_unit"] = one_unit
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
