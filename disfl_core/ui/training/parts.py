"""What both the Train and the Models page draw."""

from collections.abc import Sequence

import streamlit as st

from disfl_core.charts.training_curves import MEASURES, training_curve
from disfl_core.errors import DisflError
from disfl_core.jobs.background import delete_model
from disfl_core.ui.training.rights import require_trainer
from disfl_core.ui.widgets.messages import literal, show_error


def show_curves(curve: Sequence[dict[str, float]]) -> None:
    if len(curve) == 1 and "loss" not in curve[0]:
        st.caption(f"It is fitted in one pass, so it has no curve. Dev F1: {curve[0]['f1']:.1f}.")
        return
    for column, measure in zip(st.columns(len(MEASURES), gap="large"), MEASURES, strict=True):
        column.vega_lite_chart(training_curve(curve, measure).to_dict(validate=False), width="stretch", height=230)
    st.caption("The ring marks the epoch that is kept.")


def in_minutes(seconds: float) -> str:
    return f"{max(1, round(seconds))} s" if seconds < 90 else f"{seconds / 60:,.0f} min"


@st.dialog("Delete this model?")
def confirm_deletion(name: str) -> None:
    st.markdown(
        f"This deletes the checkpoint of **{literal(name)}** and the record of its run, for everyone who uses this "
        "workspace, and cannot be undone. Documents and labels are not touched."
    )
    with st.container(horizontal=True):
        confirmed = st.button("Delete it", type="primary")
        if st.button("Keep it"):
            st.rerun()
    if confirmed:
        try:
            require_trainer()
            delete_model(name)
        except (DisflError, OSError) as error:
            show_error(error)
        else:
            st.rerun()
