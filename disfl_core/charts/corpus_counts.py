"""Altair charts of a corpus's description."""

import altair as alt
import pandas as pd

from disfl_core.charts.scores import COLOURS

MOST_BARS = 15
_FURTHEST = 12


def _bars(frame: pd.DataFrame) -> alt.Chart:
    return alt.Chart(frame.round(1)).mark_bar(color=COLOURS[0], cornerRadiusEnd=2)


def type_shares(types: pd.DataFrame) -> alt.Chart:
    shares = types.rename(columns={"percent_of_repairs": "of repairs", "percent_of_edited": "of edited words"})
    wholes = ["of repairs", "of edited words"]
    return _bars(shares.melt("type", wholes, "whole", "percent")).encode(
        x=alt.X("type:N", sort=None, title=None, axis=alt.Axis(labelAngle=0)),
        xOffset=alt.XOffset("whole:N", sort=wholes),
        y=alt.Y("percent:Q", title="Share, %"),
        color=alt.Color(
            "whole:N", scale=alt.Scale(domain=wholes, range=COLOURS[:2]), legend=alt.Legend(title=None, orient="top")
        ),
        tooltip=["type", "percent", "whole"],
    )


def distance_bars(distances: pd.DataFrame, counted: str, title: str) -> alt.Chart:
    """`counted` is ``copies`` or ``repairs``. The long tail shares the last bar."""
    between = distances["words_between"].clip(upper=_FURTHEST).rename("between")
    frame = distances.groupby(between).agg(
        number=(counted, "sum"),
        percent=(f"{counted}_percent", "sum"),
        cumulative=(f"{counted}_cumulative_percent", "max"),
    )
    frame["between"] = [f"{words}+" if words == _FURTHEST else str(words) for words in frame.index]
    return _bars(frame.reset_index(drop=True)).encode(
        x=alt.X("between:N", sort=None, title=title, axis=alt.Axis(labelAngle=0)),
        y=alt.Y("percent:Q", title=f"% of {counted}"),
        tooltip=[
            alt.Tooltip("between", title="Words between"),
            alt.Tooltip("number", title=counted.capitalize()),
            alt.Tooltip("percent", title="%"),
            alt.Tooltip("cumulative", title="% up to here"),
        ],
    )


def ranked_bars(frame: pd.DataFrame, name: str, value: str, title: str) -> alt.Chart:
    """The first rows of a table that is sorted already."""
    return _bars(frame[[name, value]].head(MOST_BARS)).encode(
        y=alt.Y(f"{name}:N", sort=None, title=None, axis=alt.Axis(labelLimit=200, labelOverlap=False)),
        x=alt.X(f"{value}:Q", title=title, axis=alt.Axis(tickMinStep=1)),
        tooltip=[name, alt.Tooltip(value, title=title)],
    )


def rate_chart(rates: pd.DataFrame, by: str) -> alt.Chart:
    """A bar for each speaker or document, or where there are too many, a histogram of them."""
    if len(rates) <= MOST_BARS:
        return ranked_bars(rates, by, "edited_percent", "Edited words, %")
    return _bars(rates[["edited_percent"]]).encode(
        x=alt.X("edited_percent:Q", bin=alt.Bin(maxbins=24), title="Edited words, %"),
        y=alt.Y("count():Q", title=f"{by.capitalize()}s", axis=alt.Axis(tickMinStep=1)),
        tooltip=[alt.Tooltip("count():Q", title=f"{by.capitalize()}s")],
    )


def as_svg(chart: alt.Chart) -> str:
    """At a size that suits a paper's column."""
    import vl_convert

    spec = chart.to_dict(validate=False) | {"width": 480, "height": 300}
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
