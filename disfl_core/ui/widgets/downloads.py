"""Download buttons for a labelled transcript."""

from functools import partial

import streamlit as st

from disfl_core.formats import write_bytes
from disfl_core.formats.outputs import downloads_for
from disfl_core.transcript import Transcript
from disfl_core.ui.widgets.messages import literal


def download_menu(transcript: Transcript, label: str, drop_markers: bool) -> None:
    with st.popover(literal(label), type="primary"):
        for download in downloads_for(transcript):
            content = partial(write_bytes, [transcript], download.format, drop_markers=drop_markers)
            st.download_button(
                literal(download.title),
                content,
                download.file_name,
                download.mime,
                on_click="ignore",
                width="stretch",
                help=literal(download.loses) or None,
            )
