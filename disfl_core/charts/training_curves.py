"""How a model did after each epoch."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from disfl_core.charts.scores import COLOURS

MEASURES = {"f1": "Dev F1", "loss": "Training loss"}


def training_curve(curve: Sequence[dict[str, float]], measure: str) -> alt.LayerChart | alt.FacetChart:
    """The ring marks the epoch that was kept: the last of those with the best dev F1."""
    frame = pd.DataFrame(curve)[["epoch", measure]].round(3)
    kept = max(curve, key=lambda row: (row["f1"], row["epoch"]))["epoch"]
    colour = COLOURS[list(MEASURES).index(measure)]
    scale = alt.Scale(zero=False, padding=12)
    base = alt.Chart(frame).encode(
        x=alt.X("epoch:O", title="Epoch", axis=alt.Axis(labelAngle=0, labelOverlap=True)),
        y=alt.Y(f"{measure}:Q", title=MEASURES[measure], scale=scale, axis=alt.Axis(format=".3~r")),
        tooltip=[alt.Tooltip("epoch", title="Epoch"), alt.Tooltip(measure, title=MEASURES[measure])],
    )
    return alt.layer(
        base.mark_line(color=colour),
        base.mark_circle(color=colour, size=60, opacity=1),
        base.mark_point(color=colour, size=260, strokeWidth=2).transform_filter(alt.datum.epoch == kept),
    )
