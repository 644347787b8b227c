"""Open uploaded files, or a path on this machine, as the corpus that all pages share."""

import streamlit as st

from disfl_core.errors import DisflError
from disfl_core.evaluation.signature import data_hash
from disfl_core.formats import read_bytes
from disfl_core.formats.corpus import read_corpus
from disfl_core.formats.splits import SPLITS
from disfl_core.ui import state
from disfl_core.ui.access import may_read_server_paths
from disfl_core.ui.messages import show_error


def file_picker() -> state.Corpus | None:
    """Draw the controls, and return the open corpus. They hold no expander, so a page may put them in one."""
    with st.form("file_picker", border=False):
        uploads = st.file_uploader("Transcripts", accept_multiple_files=True)
        path = st.text_input("Or a file or folder on this machine") if may_read_server_paths() else ""
        split = st.selectbox("Switchboard split", [None, *SPLITS], format_func=lambda name: name or "all files")
        if st.form_submit_button("Open") and (uploads or path):
            try:
                found = [one for file in uploads for one in read_bytes(file.getvalue(), file.name)]
                found += read_corpus([path], split) if path else []
                state.set_corpus(state.Corpus(path or uploads[0].name, tuple(found), data_hash(found), split))
            except DisflError as error:
                show_error(error)
    return state.corpus()
