"""A background run: its progress while it lasts, and afterwards what came of it."""

from collections.abc import Callable
from datetime import datetime

import streamlit as st

from disfl_core import models
from disfl_core.analysis.export.tables import for_reading
from disfl_core.errors import DisflError
from disfl_core.jobs.background import Run, cancel_run, list_runs, resume_run
from disfl_core.jobs.comparison import Comparison
from disfl_core.ui import place, state
from disfl_core.ui.analysis.picks import plain_table
from disfl_core.ui.training.parts import confirm_deletion, in_minutes, show_curves
from disfl_core.ui.training.rights import require_trainer
from disfl_core.ui.widgets.messages import literal, show_error

_STAGES = {
    "loading": "Loading the data and the model…",
    "training": "Training",
    "comparing": "Comparing the old and the new model…",
}
_STOPPED = {
    "cancelled": "This run was cancelled.",
    "interrupted": "This run was interrupted: its process was ended, or the machine was shut down.",
}


def _heading(run: Run) -> None:
    job = run.job
    origin = f"From {job.start}" if job.start else f"A new {job.architecture}"
    begun = datetime.fromisoformat(job.begun).astimezone().strftime("%Y-%m-%d %H:%M %Z")
    with st.container(gap=None, width="stretch"):
        st.subheader(literal(job.name), anchor=False)
        st.caption(literal(f"{origin}, on {job.about}. Started {begun}."))


def _do(action: Callable[[str], None], name: str) -> None:
    try:
        require_trainer()
        action(name)
    except DisflError as error:
        show_error(error)
    else:
        st.rerun()


@st.fragment(run_every=1)
def show_live(name: str) -> None:
    run = next((run for run in list_runs() if run.job.name == name and run.state == "running"), None)
    if run is None:
        st.rerun()
    status = run.status
    with st.container(horizontal=True, vertical_alignment="center"):
        _heading(run)
        cancelled = st.button("Cancel", disabled=run.is_cancelled, help="The best epoch so far is kept")
    text = "Stopping…" if run.is_cancelled else _STAGES[status.stage]
    if status.stage == "training" and not run.is_cancelled:
        left = f", about {in_minutes(status.seconds_left)} left" if status.seconds_left else ""
        text += f": {status.done:.0%}{left}"
    st.progress(status.done, text)
    st.caption("You can close this tab, or the app: the run goes on, and is here when you come back.")
    if status.curve:
        show_curves(status.curve)
    if cancelled:
        _do(cancel_run, name)


def show_ended(run: Run, may_resume: bool) -> None:
    name, status = run.job.name, run.status
    has_checkpoint = name in models.available_models()
    with st.container(horizontal=True, vertical_alignment="center"):
        _heading(run)
        resumed = run.state != "finished" and st.button("Resume", key=f"resume_{name}", disabled=not may_resume)
        if has_checkpoint and st.button("Try it on Detect", key=f"try_{name}"):
            place.choose(model=name)
            st.switch_page(state.page_path("detect"))
        if st.button("Delete", key=f"delete_{name}"):
            confirm_deletion(name)
    if resumed:
        _do(resume_run, name)
    if status.comparison:
        comparison = Comparison(**status.comparison)
        {"better": st.success, "worse": st.warning, "unclear": st.info}[comparison.outcome](literal(comparison.verdict))
        plain_table(for_reading(comparison.scores))
        st.caption(literal(" ".join(comparison.notes)))
    else:
        left = f"The checkpoint of its best epoch is there as {name}." if has_checkpoint else "It has no checkpoint."
        if run.state == "failed":
            show_error(f"This run failed: {status.error.rstrip('.')}. {left}")
        else:
            st.warning(literal(f"{_STOPPED[run.state]} {left}"))
    if status.curve:
        show_curves(status.curve)
