"""The question before a deletion, which says what will remain."""

from collections.abc import Callable, Sequence

import streamlit as st

from disfl_core.annotation.store.documents import StoredDocument
from disfl_core.annotation.store.originals import read_original
from disfl_core.errors import DisflError
from disfl_core.jobs.background import delete_model
from disfl_core.jobs.traces import models_that_hold
from disfl_core.ui import workspace
from disfl_core.ui.training.rights import may_train, require_trainer
from disfl_core.ui.widgets.messages import literal, show_error

_OUTCOME = "deletion_outcome"


def ask_to_delete(what: str, documents: Sequence[StoredDocument], delete: Callable[[], None]) -> None:
    """`delete` removes the documents, which `what` names."""
    with st.spinner("Looking for models that were trained on it…"):
        trained = models_that_hold(read_original(workspace.database(), one.id).transcript for one in documents)
    _ask(what, trained, delete)


@st.dialog("Delete for good?")
def _ask(what: str, trained: Sequence[str], delete: Callable[[], None]) -> None:
    st.write(f"This removes {literal(what)}, with all labels, comments, history and recordings. It cannot be undone.")
    if trained:
        how = "Tick those that should go too." if may_train() else "Only this server's trainers can delete them."
        st.warning(f"Models were trained on it, and still hold its words and the names of its documents. {how}")
    doomed = [
        name for name in trained if st.checkbox(f"Delete the model {literal(name)} too", disabled=not may_train())
    ]
    st.caption("The files that you imported remain, as do exports, backups and copies in other projects.")
    with st.container(horizontal=True):
        confirmed = st.button("Delete for good", type="primary")
        if st.button("Cancel"):
            st.rerun()
    if not confirmed:
        return
    try:
        delete()
    except DisflError as error:
        show_error(error)
        return
    remaining = {name: "delete it on the Models page if it should not" for name in trained if name not in doomed}
    for name in doomed:
        try:
            require_trainer()
            delete_model(name)
        except (DisflError, OSError) as error:
            remaining[name] = str(error)
    st.session_state[_OUTCOME] = what, [name for name in doomed if name not in remaining], remaining
    st.rerun()


def show_what_was_deleted() -> None:
    """Once, on the run after a deletion."""
    if _OUTCOME in st.session_state:
        what, models, remaining = st.session_state.pop(_OUTCOME)
        st.success(literal(f"Deleted {', and '.join([what, *(f'the model {name}' for name in models)])}."))
        for name, advice in remaining.items():
            st.warning(literal(f"The model {name} remains, with words from it: {advice}."))
