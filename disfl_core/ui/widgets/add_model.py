"""Add a Hugging Face model to the workspace, where every page then offers it."""

import shutil

import streamlit as st

from disfl_core.errors import DisflError
from disfl_core.models.foreign import HUB_PREFIX, is_hugging_face
from disfl_core.models.foreign.sources import UnclearLabels, add_model
from disfl_core.ui import state
from disfl_core.ui.access import may_read_server_paths
from disfl_core.ui.training.rights import ONLY_TRAINERS, may_train, require_trainer
from disfl_core.ui.widgets.messages import literal, show_error
from disfl_core.workspace import current_workspace

_ASKED = "add_model_asked"


def add_model_form() -> str | None:
    """Gives the model's name in the run that adds it."""
    if not may_train():
        st.caption(literal(f"Add a Hugging Face model. {ONLY_TRAINERS}"))
        return None
    where = "Hugging Face model or folder" if may_read_server_paths() else "Hugging Face model"
    with st.form("add_model", border=False):
        typed = st.text_input(where, placeholder="owner/name", key="add_model_name").strip().strip("\"'")
        asked_of, labels = st.session_state.get(_ASKED, ("", []))
        edited = st.multiselect("Which of its labels mean edited?", labels) if typed and asked_of == typed else []
        prompt = st.text_input("Words to put before each text, for a model that rewrites", placeholder="None")
        st.caption("A token classifier or a sequence-to-sequence model. None of its own code is downloaded or run.")
        is_sent = st.form_submit_button("Add the model")
    if not is_sent or not typed:
        return None
    try:
        with st.spinner("Fetching and loading the model…", show_time=True):
            return _added(typed, ",".join(edited) or prompt)
    except UnclearLabels as question:
        if asked_of != typed:
            st.session_state[_ASKED] = typed, question.labels
            st.rerun()
        st.error("Choose at least one label, and leave the words before each text empty.")
    except DisflError as error:
        show_error(error)
    return None


def _added(typed: str, hint: str) -> str:
    require_trainer()
    is_folder = may_read_server_paths() and is_hugging_face(typed)
    source = typed if is_folder else HUB_PREFIX + typed.removeprefix(HUB_PREFIX)
    name = add_model(source, hint=hint, taken=state.model_names())
    try:
        state.load_model(name)
    except DisflError:
        shutil.rmtree(current_workspace().models / name)
        raise
    return name
