"""The gold and the prediction files that a session has open, and how a link finds them again."""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from threading import Lock

import streamlit as st

from disfl_core import sample
from disfl_core.errors import DisflError
from disfl_core.evaluation.prediction_files import Predictions
from disfl_core.evaluation.signature import data_hash
from disfl_core.formats.corpus import read_corpus
from disfl_core.paths import workspace_folder, write_whole
from disfl_core.ui import state
from disfl_core.ui.access import current_person, may_read_server_paths, sign_in
from disfl_core.ui.analysis.view import change, view

_REMEMBERED = 4
_UPLOADS = "analysis_uploads"

Uploads = dict[str, Predictions]

# A reload starts a new session. Uploads stay in memory for it, and are never written to disk.
_recent: dict[tuple[str, str], tuple[state.Corpus | None, Uploads]] = {}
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
    return workspace_folder() / "bookmarks" / f"{hashlib.sha256(token.encode()).hexdigest()[:16]}.json"


def remember() -> None:
    """Name the open files in the view."""
    corpus = state.corpus()
    contents = [corpus.key if corpus else "", *(f"{name}:{files.hash}" for name, files in uploads().items())]
    token = hashlib.sha256(ascii(contents).encode()).hexdigest()[:16] if any(contents) else ""
    if token != view().data:
        change(data=token, page=view().page)
    if not token:
        return
    with _recent_lock:
        known = _recent.pop((_visitor(), token), None)
        _recent[_visitor(), token] = corpus, uploads()
        for stale in list(_recent)[:-_REMEMBERED]:
            del _recent[stale]
    if corpus and not known and may_read_server_paths():
        with suppress(OSError, ValueError, RuntimeError):
            path = Path(corpus.title).expanduser().resolve(strict=True)
            workspace_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
            _bookmark(token).parent.mkdir(exist_ok=True)
            write_whole(_bookmark(token), json.dumps({"path": str(path), "split": corpus.split}).encode())


def restore() -> bool:
    """Open the files that the view names, and say whether they were found."""
    token = view().data
    if not token:
        return True
    if found := _recent.get((_visitor(), token)):
        state.set_corpus(found[0])
        set_uploads(found[1])
        return True
    if may_read_server_paths():
        with suppress(OSError, ValueError, KeyError, DisflError):
            saved = json.loads(_bookmark(token).read_bytes())
            with st.spinner("Reading the files again…"):
                transcripts = tuple(read_corpus([saved["path"]], saved["split"]))
            state.set_corpus(state.Corpus(saved["path"], transcripts, data_hash(transcripts), saved["split"]))
            return True
    return False
