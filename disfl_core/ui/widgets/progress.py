"""Progress on a page."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from disfl_core.errors import DisflError
from disfl_core.progress import Progress
from disfl_core.ui.widgets.messages import literal

_QUIET_SECONDS, _REDRAW_SECONDS = 0.15, 0.15


@contextmanager
def progress_bar(*, floats: bool = False) -> Iterator[Progress]:
    """Quick work draws nothing. Loading a model cannot report as it goes, so it is announced at once.

    One that `floats` lies over the page, so that what is drawn meanwhile does not move when it goes. It is sent at
    once and the browser waits before showing it, since a single step may take longer than a person should wait.
    """
    place = st.container(key="floating_progress").empty() if floats else st.empty()
    due = 0 if floats else time.monotonic() + _QUIET_SECONDS

    def show(task: str, done: float) -> None:
        nonlocal due
        if time.monotonic() >= due or task.startswith("Loading"):
            place.progress(min(done, 1.0), literal(task) + "…")
            due = 0 if done == 0 else time.monotonic() + _REDRAW_SECONDS

    try:
        yield show
    except DisflError:
        place.empty()
        raise
    place.empty()
