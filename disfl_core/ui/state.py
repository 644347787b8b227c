"""The model, sentence and corpus that the pages share, and the jumps between pages."""

from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

import streamlit as st

from disfl_core import models
from disfl_core.models.architectures import ARCHITECTURES
from disfl_core.models.base import Model
from disfl_core.models.card import CARD_FILE
from disfl_core.paths import APP_ROOT
from disfl_core.transcript import Transcript, Unit
from disfl_core.ui import place

EXAMPLE = "Can you, uh, can you put it on Thursday, no wait, Friday, when the, the big room is free?"
_SAME_TEXT = 0.7
_INSPECT_ANEW = dict.fromkeys(["lines", "unit", "word", "decision"])


def page_path(name: str) -> Path:
    return APP_ROOT / "pages" / f"{name}.py"


def load_model(name: str) -> Model:
    # A model of the workspace may be trained further, or deleted and made anew under the same name.
    return _loaded(name, (models.checkpoint_folder(name) / CARD_FILE).stat().st_mtime_ns)


@st.cache_resource(show_spinner="Loading the model…", max_entries=12)
def _loaded(name: str, version: int) -> Model:
    return models.load(name)


def model_names() -> list[str]:
    """Where PyTorch has no build, the bundled models that run on it are not offered."""
    on_torch = [name for name, kind in ARCHITECTURES.items() if kind.runs_on_torch]
    return [name for name in models.available_models() if name not in on_torch or find_spec("torch")]


def chosen_model() -> str:
    """The model whose results all pages show. Only a picker, or a button that says so, changes it."""
    names = model_names()
    return place.chosen("model", names[0], names)


def model_picker(label: str = "Model", *, label_visibility: Literal["visible", "collapsed"] = "visible") -> str:
    """A hidden label goes in front of each name."""
    names, layout = model_names(), "{}" if label_visibility == "visible" else f"{label}: {{}}"
    kept = place.kept("model", names[0], names)
    return st.selectbox(label, names, format_func=layout.format, label_visibility=label_visibility, **kept)


def sentence() -> str:
    return place.held("sentence", EXAMPLE)


def set_sentence(text: str) -> None:
    place.hold("sentence", text)
    place.hold("inspected", None)
    place.choose("inspect", **_INSPECT_ANEW)


def inspected() -> str:
    return place.held("inspected", sentence())


def set_inspected(text: str) -> None:
    """An edit on Inspect reaches Detect too, unless Inspect was showing only a part of Detect's text."""
    old, new = inspected().split(), text.split()
    if old == sentence().split():
        place.hold("sentence", text)
    # An edit keeps the unit and the window. Another text opens at its own repair.
    if SequenceMatcher(None, old, new).quick_ratio() < _SAME_TEXT:
        place.choose("inspect", unit=None, word=None, decision=None)
    place.hold("inspected", text)


def open_in_inspect(unit: Unit, model: str | None = None, one_unit: bool = True) -> None:
    """Inspect keeps its own copy of the text and its own model, so that Detect is as it was afterwards."""
    place.hold("inspected", unit.text)
    place.choose("inspect", **_INSPECT_ANEW)
    place.choose("inspect", lines=one_unit, of=model if model != chosen_model() else None)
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

    @cached_property
    def has_suggestions(self) -> bool:
        return any(unit.origin == "suggested" for one in self.transcripts for unit in one.units)


def corpus() -> Corpus | None:
    """The files that the user last opened, on any page."""
    return place.held("corpus")


def set_corpus(chosen: Corpus | None) -> None:
    """The files that were picked before are let go."""
    place.hold("corpus", chosen, chosen.key if chosen else "")
    place.hold("selection", None)
