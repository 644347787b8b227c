"""Train a model on the user's own labels, in the background."""

import streamlit as st

from disfl_core.jobs.background import list_runs
from disfl_core.ui import place
from disfl_core.ui.training.new_run import new_run_form
from disfl_core.ui.training.rights import ONLY_TRAINERS, may_train
from disfl_core.ui.training.run_view import show_ended, show_live
from disfl_core.ui.widgets.messages import literal

st.title("Train", anchor=False)
st.caption("Turn your own labels into a model, and see whether it beats the old one on documents that were held out.")
if not may_train():
    st.info(literal(ONLY_TRAINERS))
    st.stop()

runs = list_runs()
busy = bool(runs) and runs[0].state == "running"
with st.container():
    if runs:
        with st.container(border=True):
            if busy:
                show_live(runs[0].job.name)
            else:
                show_ended(runs[0], may_resume=True)
with st.container():
    if not busy:
        if runs:
            st.subheader("New run", anchor=False)
        new_run_form()
if earlier := {run.job.name: run for run in runs[1:]}:
    chosen = st.selectbox(
        "Earlier runs", list(earlier), None, placeholder="Choose one", width=360, **place.kept("run", None, earlier)
    )
    if chosen:
        with st.container(border=True):
            show_ended(earlier[chosen], may_resume=not busy)
