"""Word-by-word heatmaps: embedding cosines, and the attention of the pointer and of the transformer."""

from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np
import plotly.graph_objects as go

from disfl_core.charts.word_axes import EDITED_COLOUR, AxisWord, grid_height, word_axis
from disfl_core.transcript.words import plain_form

# From a faint to a solid colour, so that "stronger" reads the same on a light page and a dark one.
_SCALE = [[0, "rgba(62,123,224,0.13)"], [1, "rgba(62,123,224,1)"]]
_CHOSEN_COLOUR = "#f5a623"


def _heatmap(values: np.ndarray, hover: list[list[str]], title: str, highest: float = 1) -> go.Figure:
    figure = go.Figure(
        go.Heatmap(
            z=values,
            text=hover,
            hovertemplate="%{text}<extra></extra>",
            colorscale=_SCALE,
            zmin=0,
            zmax=highest,
            xgap=1,
            ygap=1,
            colorbar={"title": {"text": title, "side": "right"}, "thickness": 10, "len": 0.7, "outlinewidth": 0},
        )
    )
    return figure.update_layout(height=grid_height(len(values)), margin={"l": 0, "r": 0, "t": 30, "b": 0})


def cosines(words: Sequence[AxisWord], vectors: np.ndarray) -> np.ndarray:
    """NaN between an unknown word and any different word: the model has no meaning for it to be like."""
    unit_vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
    forms = np.array([plain_form(word.text) for word in words])
    unknown = np.array([word.unknown for word in words])
    return np.where((unknown | unknown[:, None]) & (forms != forms[:, None]), np.nan, unit_vectors @ unit_vectors.T)


def cosine_heatmap(words: Sequence[AxisWord], vectors: np.ndarray) -> go.Figure:
    """Figure 1 of Jamshid Lou, Anderson and Johnson (2018): a rough copy shows as a strong diagonal."""
    values = cosines(words, vectors)
    hover = [
        [
            f"{a.safe} · {b.safe}<br>{'unknown word' if np.isnan(value) else f'cosine {value:.2f}'}"
            for b, value in zip(words, row, strict=True)
        ]
        for a, row in zip(words, values, strict=True)
    ]
    figure = _heatmap(values, hover, "cosine")
    for edited, group in groupby(range(len(words)), key=lambda at: words[at].edited):
        if edited:
            rows = list(group)
            figure.add_shape(
                type="rect",
                x0=-0.5,
                x1=len(words) - 0.5,
                y0=rows[0] - 0.5,
                y1=rows[-1] + 0.5,
                line={"color": EDITED_COLOUR, "width": 1.5},
            )
    return figure.update_layout(xaxis=word_axis(words), yaxis=word_axis(words, downward=True))


def attention_heatmap(words: Sequence[AxisWord], attention: np.ndarray) -> go.Figure:
    hover = [
        [f"{a.safe} attends to {b.safe}<br>{value:.3f}" for b, value in zip(words, row, strict=True)]
        for a, row in zip(words, attention, strict=True)
    ]
    figure = _heatmap(attention, hover, "attention", highest=float(attention.max()))
    return figure.update_layout(xaxis=word_axis(words), yaxis=word_axis(words, downward=True))


def pointer_heatmap(words: Sequence[AxisWord], attention: np.ndarray, chosen: Sequence[int], shown: range) -> go.Figure:
    """A row for each decoding step that keeps or skips a word in `shown`. Cells outside a step's window are empty."""
    columns = [*words, AxisWord("(end)")]
    shown = range(shown.start, shown.stop + (shown.stop == len(words)))
    skipped = [range(before + 1, choice) for before, choice in pairwise([-1, *chosen])]
    steps = [step for step, choice in enumerate(chosen) if choice >= shown.start and skipped[step].start < shown.stop]
    values = attention[steps][:, shown.start : shown.stop]
    hover = [
        [
            f"step {step + 1}, {columns[at].safe}<br>"
            + ("outside the window" if np.isnan(value) else f"attention {value:.3f}")
            for at, value in zip(shown, row, strict=True)
        ]
        for step, row in zip(steps, values, strict=True)
    ]
    figure = _heatmap(values, hover, "attention")
    for name, symbol, colour, cells in (
        ("chosen", "circle", _CHOSEN_COLOUR, [(chosen[step], row) for row, step in enumerate(steps)]),
        ("skipped", "x", EDITED_COLOUR, [(at, row) for row, step in enumerate(steps) for at in skipped[step]]),
    ):
        cells = [(at - shown.start, row) for at, row in cells if at in shown]
        figure.add_scatter(
            x=[x for x, _ in cells],
            y=[y for _, y in cells],
            name=name,
            mode="markers",
            hoverinfo="skip",
            marker={"symbol": symbol, "color": colour, "size": 8},
            showlegend=True,
        )
    rows = [AxisWord(f"{step + 1}  {columns[chosen[step]].text}") for step in steps]
    return figure.update_layout(
        xaxis=word_axis(columns[shown.start : shown.stop]),
        yaxis=word_axis(rows, downward=True, title="step and the word it keeps"),
        legend={"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    )
