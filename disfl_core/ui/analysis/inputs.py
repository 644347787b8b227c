"""The gold and the prediction files that a session has open, and how a link finds them again."""

import hashlib
import json
from contextlib import suppress
from copy import copy
from pathlib import Path
from threading import Lock

import streamlit as st

from disfl_core import sample
from disfl_core.errors import DisflError
from disfl_core.evaluation.prediction_files import Predictions
from disfl_core.evaluation.signature import data_hash
from disfl_core.inputs.selection import Selection
from disfl_core.paths import write_whole
from disfl_core.ui import state
from disfl_core.ui.access import current_person, may_read_server_paths, sign_in
from disfl_core.ui.analysis.view import change, view
from disfl_core.ui.widgets.file_picker import current_selection, reopen, selection_at
from disfl_core.workspace import current_workspace

_REMEMBERED = 4
_UPLOADS = "analysis_uploads"

Uploads = dict[str, Predictions]

# A reload starts a new session. Uploads stay in memory for it, and are never written to disk.
_recent: dict[tuple[str, str], tuple[state.Corpus | None, Selection | None, Uploads]] = {}
_recent_lock = Lock()


@st.cache_resource(show_spinner=False)
def sample_corpus() -> state.Corpus:
    transcripts = tuple(sample.read_sample())
    return state.Corpus(sample.TITLE, transcripts, data_hash(transcripts), is_sample=True)


def uploads() -> Uploads:
    return st.session_state.setdefault(_UPLOADS, {})


def set_uploads(files: Uploads) -> None:
    st.session_state[_UPLOADS] = files


def _visitor() -> str:
    return current_person().name if sign_in() else ""


def _bookmark(token: str) -> Path:
    return current_workspace().bookmarks / f"{hashlib.sha256(token.encode()).hexdigest()[:16]}.json"


def remember() -> None:
    """Name the open files in the view."""
    corpus, selection = state.corpus(), current_selection()
    contents = [corpus.key if corpus else "", *(f"{name}:{files.hash}" for name, files in uploads().items())]
    token = hashlib.sha256(ascii(contents).encode()).hexdigest()[:16] if any(contents) else ""
    change(data=token)
    if not token:
        return
    with _recent_lock:
        known = _recent.pop((_visitor(), token), None)
        _recent[_visitor(), token] = corpus, copy(selection), uploads()
        for stale in list(_recent)[:-_REMEMBERED]:
            del _recent[stale]
    if selection and selection.path and not known:
        saved = {"path": selection.path, "split": selection.split, "whole": not uploads()}
        with suppress(OSError):
            current_workspace().make(_bookmark(token).parent)
            write_whole(_bookmark(token), json.dumps(saved).encode())


def restore() -> bool:
    """Open the files that the view names, and say whether all were found."""
    token = view().data
    if not token:
        return True
    if found := _recent.get((_visitor(), token)):
        corpus, selection, files = found
        reopen(copy(selection))
        state.set_corpus(corpus)
        set_uploads(files)
        return True
    if may_read_server_paths():
        with suppress(OSError, ValueError, KeyError):
            saved = json.loads(_bookmark(token).read_bytes())
            selection = selection_at(saved["path"])
            selection.split = saved["split"]
            reopen(selection)
            return saved["whole"]
    return False


def unread_files() -> list[DisflError]:
    selection = current_selection()
    return [*selection.failures, *selection.questions] if selection else []
