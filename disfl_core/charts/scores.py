"""Altair charts of an analysis's frames. Each mark that stands for sentences can be picked."""

from collections.abc import Sequence
from typing import Any

import altair as alt
import pandas as pd

Figure = alt.Chart | alt.LayerChart | alt.FacetChart | alt.VConcatChart

PICK = "pick"
# Far enough apart in hue and lightness for the common kinds of colour blindness, on a light or a dark page.
COLOURS = ("#14a090", "#e69f00", "#5b7fdb", "#cc6f9f", "#8c8f98", "#d55e00", "#56b4e9", "#a39a1f")
_RULE_COLOUR = "#7d828c"
_LETTER_WIDTH = 6
_PERCENT = alt.Scale(domain=[0, 100])


def colour_of(system: str, systems: Sequence[str]) -> str:
    """The same in every chart of these systems."""
    return COLOURS[list(systems).index(system) % len(COLOURS)]


def _colour(systems: Sequence[str]) -> alt.Color:
    scale = alt.Scale(domain=list(systems), range=[colour_of(system, systems) for system in systems])
    columns = alt.ExprRef(f"max(1, floor(width / {_LETTER_WIDTH * max(map(len, systems), default=0) + 20}))")
    return alt.Color("system:N", scale=scale, legend=alt.Legend(title=None, orient="top", columns=columns))


def _pick(*fields: str) -> alt.Parameter:
    return alt.selection_point(name=PICK, fields=list(fields), toggle=False)


def _tips(**titles: str) -> list[alt.Tooltip]:
    return [alt.Tooltip(field, title=title) for field, title in titles.items()]


def _groups(frame: pd.DataFrame, group: str, systems: Sequence[str]) -> dict[str, Any]:
    names = list(dict.fromkeys(frame[group]))
    needed = len(names) * (_LETTER_WIDTH * max(map(len, names), default=0) + 4)
    axis = alt.Axis(
        labelAngle=alt.ExprRef(f"width < {needed} ? -40 : 0"),
        labelAlign=alt.ExprRef(f"width < {needed} ? 'right' : 'center'"),
        labelLimit=160,
        labelOverlap=False,
        title=None,
        ticks=False,
        labelFlush=False,
        labelPadding=8,
    )
    return {
        "x": alt.X(f"{group}:N", sort=names, axis=axis),
        "xOffset": alt.XOffset("system:N", sort=list(systems)),
    }


def score_bars(
    frame: pd.DataFrame, group: str, systems: Sequence[str], *, score: str, title: str, is_alone: bool = True
) -> Figure:
    """A score with its interval for each value of the column `group`. A bar with little support is pale.

    Only a chart that `is_alone` can be picked from.
    """
    more = {name: name.capitalize() for name in ("precision", "recall", "support") if name in frame}
    low, high = f"{score}_low", f"{score}_high"
    shown = frame[["system", group, score, low, high, "little_support", *more]].dropna().round(1)
    # An error rate is often a few percent, and may pass 100.
    top = 100 if score in ("f1", "removed") else max([1.0, *(1.05 * shown[high])])
    base = alt.Chart(shown).encode(**_groups(frame, group, systems))
    bars = base.mark_bar(cornerRadiusEnd=2).encode(
        y=alt.Y(f"{score}:Q", title=title, scale=alt.Scale(domain=[0, top]), stack=None),
        color=_colour(systems),
        opacity=alt.condition("datum.little_support", alt.value(0.35), alt.value(1)),
    )
    whiskers = base.mark_rule(color="currentColor", strokeWidth=1.5).encode(y=f"{low}:Q", y2=f"{high}:Q")
    # The whole column takes the click, so that a bar of no height can be picked too.
    tips = {"system": "System", group: group.capitalize(), score: title, low: "95% from", high: "95% to", **more}
    columns = base.mark_bar(opacity=0.001, cursor="pointer").encode(
        y=alt.datum(0), y2=alt.datum(top), tooltip=_tips(**tips)
    )
    return alt.layer(bars, whiskers, columns.add_params(_pick("system", group))) if is_alone else bars + whiskers


def stacked(figures: Sequence[Figure]) -> Figure:
    """One above the other."""
    return alt.vconcat(*(figure.properties(width=620, height=180) for figure in figures))


def error_bars(frame: pd.DataFrame, systems: Sequence[str]) -> Figure:
    """Wrong words by kind of error."""
    return (
        alt.Chart(frame.round(1))
        .mark_bar(cornerRadiusEnd=2, cursor="pointer")
        .encode(
            **_groups(frame, "kind", systems),
            y=alt.Y("words:Q", title="Wrong words", stack=None, axis=alt.Axis(tickMinStep=1)),
            color=_colour(systems),
            tooltip=_tips(system="System", kind="Kind", words="Words", share="% of its errors", sentences="Sentences"),
        )
        .add_params(_pick("system", "kind"))
    )


def confusion_grid(frame: pd.DataFrame) -> Figure:
    """From one system's rows. Each cell is shaded by its share of the gold row."""
    classes = list(frame["gold"])
    cells = frame.melt(["system", "gold"], var_name="predicted", value_name="words")
    cells["share"] = (100 * cells["words"] / cells.groupby("gold")["words"].transform("sum").clip(lower=1)).round(1)
    base = alt.Chart(cells).encode(
        x=alt.X(
            "predicted:N",
            sort=classes,
            title="Predicted",
            axis=alt.Axis(labelAngle=0, orient="top", ticks=False, labelFlush=False),
        ),
        y=alt.Y("gold:N", sort=classes, title="Gold", axis=alt.Axis(ticks=False, labelFlush=False)),
        tooltip=_tips(gold="Gold", predicted="Predicted", words="Words", share="% of the gold row"),
    )
    shade = alt.Color("share:Q", scale=alt.Scale(domain=[0, 100], range=["#eaf6f4", "#3dbbab"]), legend=None)
    squares = base.mark_rect(cursor="pointer", stroke="white").encode(color=shade)
    numbers = base.mark_text(color="#14211f", fontSize=14, cursor="pointer").encode(
        text=alt.Text("words:Q", format=",")
    )
    return alt.layer(squares.add_params(_pick("system", "gold", "predicted")), numbers)


def difference_intervals(frame: pd.DataFrame, unit: str) -> Figure:
    """Paired differences, each named by its `row`. An interval that crosses zero is grey."""
    pairs = frame["first"] + " − " + frame["second"]
    rows = frame.round(3).assign(row=frame["row"] if pairs.nunique() == 1 else pairs + ", " + frame["row"])
    base = alt.Chart(rows).encode(
        y=alt.Y("row:N", sort=None, title=None, axis=alt.Axis(ticks=False, labelFlush=False, labelLimit=320)),
        color=alt.condition("datum.p < 0.05", alt.value(COLOURS[0]), alt.value(_RULE_COLOUR)),
        tooltip=_tips(difference="Difference", low="95% from", high="95% to", p="p"),
    )
    title = f"{unit} of {pairs.iloc[0]}" if pairs.nunique() == 1 else f"Difference in {unit}"
    return alt.layer(
        alt.Chart(pd.DataFrame({"zero": [0]})).mark_rule(color=_RULE_COLOUR, strokeDash=[4, 4]).encode(x="zero:Q"),
        base.mark_rule(strokeWidth=3).encode(x="low:Q", x2="high:Q"),
        base.mark_circle(size=160, opacity=1, cursor="pointer")
        .encode(x=alt.X("difference:Q", title=title))
        .add_params(_pick("measure", "row")),
    )


def precision_recall_lines(frame: pd.DataFrame, systems: Sequence[str], *, threshold: float | None = None) -> Figure:
    """With a dot at the `threshold`."""
    base = alt.Chart(frame[["system", "threshold", "precision", "recall", "f1"]].round(2)).encode(
        x=alt.X("recall:Q", title="Recall", scale=_PERCENT),
        y=alt.Y("precision:Q", title="Precision", scale=_PERCENT),
        color=_colour(systems),
        tooltip=_tips(system="System", threshold="Threshold", precision="Precision", recall="Recall", f1="F1"),
    )
    marked = f"datum.threshold == {-1 if threshold is None else round(threshold, 2)}"
    points = base.mark_circle(size=130, cursor="pointer").encode(
        opacity=alt.condition(marked, alt.value(1), alt.value(0.001))
    )
    return alt.layer(base.mark_line().encode(order="threshold:Q"), points.add_params(_pick("system", "threshold")))


def calibration_lines(frame: pd.DataFrame, systems: Sequence[str]) -> Figure:
    """A dot for each tenth of probability, sized by its words."""
    axes: dict[str, Any] = {
        "x": alt.X("predicted:Q", title="Mean probability, %", scale=_PERCENT),
        "y": alt.Y("observed:Q", title="Edited in the gold, %", scale=_PERCENT),
    }
    diagonal = alt.Chart(pd.DataFrame({"predicted": [0, 100], "observed": [0, 100]})).encode(**axes)
    base = alt.Chart(frame.round(1)).encode(**axes, color=_colour(systems))
    points = base.mark_circle(opacity=1, cursor="pointer").encode(
        size=alt.Size(
            "words:Q", scale=alt.Scale(type="log", domain=[1, 1000], range=[20, 150], clamp=True), legend=None
        ),
        tooltip=_tips(system="System", bin="Probability", observed="Edited, %", words="Words"),
    )
    return alt.layer(
        diagonal.mark_line(color=_RULE_COLOUR, strokeDash=[4, 4], strokeWidth=1),
        base.mark_line(strokeWidth=1.5),
        points.add_params(_pick("system", "bin")),
    )
