"""Bar charts with a bar for each word."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from disfl_core.charts.word_axes import AxisWord, word_axis

_COLOURS = ("#3e7be0", "#9aa0a6")


def word_bars(
    words: Sequence[AxisWord], series: Mapping[str, np.ndarray], title: str, span: Sequence[float] | None = None
) -> go.Figure:
    """Several series are stacked, with negative parts below the axis."""
    figure = go.Figure()
    for (name, values), colour in zip(series.items(), _COLOURS, strict=False):
        figure.add_bar(
            x=list(range(len(words))),
            y=values,
            name=name,
            marker_color=colour,
            customdata=[word.safe for word in words],
            hovertemplate="%{customdata}: %{y:.2f}<extra></extra>",
        )
    return figure.update_layout(
        xaxis=word_axis(words),
        yaxis={"title": title, "range": span},
        barmode="relative",
        height=300,
        showlegend=len(series) > 1,
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
        margin={"l": 0, "r": 0, "t": 30, "b": 0},
    )
