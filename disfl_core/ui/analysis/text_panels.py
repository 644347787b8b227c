"""The tabs for the scores of text."""

from typing import Any

import streamlit as st

from disfl_core.analysis import Analysis
from disfl_core.analysis.export.tables import MOST_SLICES_DRAWN, TABLES, Choices, heading
from disfl_core.evaluation.sentences import Focus
from disfl_core.evaluation.slices import SLICINGS
from disfl_core.evaluation.text.differences import ALL_WORDS, TEXT_ERRORS
from disfl_core.ui.analysis.picks import OnPick, halves, notes, pair_pickers, pickable_chart, pickable_table
from disfl_core.ui.analysis.view import bound, change
from disfl_core.ui.widgets.messages import literal

_CHART_HEIGHT = 250
_RATE_MEANINGS = {"fer": "meant words lost, changed or invented", "der": "disfluent words not cut"}
_WORDS_BEHIND = {
    "fer": ("meant", TEXT_ERRORS),
    "der": ("disfluent", TEXT_ERRORS),
    "lost_per_1000": ("meant", ("lost", "changed")),
    "left_per_1000": ("disfluent", ("left in",)),
    "precision": (ALL_WORDS, ("lost", "changed", "rightly cut")),
    **dict.fromkeys(("recall", "removed", "support"), ("disfluent", ("left in", "changed", "rightly cut"))),
}


def _list(system: str, focus: Focus, score: str, right: str = "") -> None:
    among, fates = _WORDS_BEHIND.get(score.removesuffix("_interval"), (ALL_WORDS, TEXT_ERRORS))
    change(system=system, where=str(focus), fates=fates, among=among, text="", right=right)


def _focus_on(by: str, field: str, score: str = "") -> OnPick:
    return lambda row, column: _list(row["system"], Focus(by, str(row[field])), column or score)


def _rate_charts(name: str, analysis: Analysis, slicing: str, field: str, **chosen: Any) -> None:
    for column, rate in zip(halves(), _RATE_MEANINGS, strict=True):
        with column:
            st.markdown(f"**{heading(rate)}:** {_RATE_MEANINGS[rate]}")
            pickable_chart(name, analysis, _focus_on(slicing, field, rate), _CHART_HEIGHT, rate=rate, **chosen)


def by_type(analysis: Analysis, choices: Choices) -> None:
    """FER, DER and exact match, overall and by type of repair."""
    frame = analysis.text_scores()
    _rate_charts("text", analysis, "measure", "measure")
    pickable_table("text", frame, _focus_on("measure", "measure"))
    notes("text", frame, analysis, "Click a bar or a cell to list its sentences.")


def removal(analysis: Analysis, choices: Choices) -> None:
    """Precision and recall of what is removed, and the share removed of each class."""
    frame, classes = analysis.removal(), analysis.removed()
    left, right = halves()
    with left:
        st.markdown(f"**{TABLES['removal'].title}**")
        pickable_table("removal", frame, _focus_on("measure", "measure"))
        notes("removal", frame, analysis)
    with right:
        st.markdown(f"**{TABLES['removed'].title}**")
        if classes.empty:
            st.info(f"{TABLES['removed'].needs.capitalize()}.")
            return
        on_pick = _focus_on("class", "class", "removed")
        pickable_chart("removed", analysis, on_pick, _CHART_HEIGHT)
        pickable_table("removed", classes, on_pick)
        notes("removed", classes, analysis)


def slices(analysis: Analysis, choices: Choices) -> None:
    """FER and DER by a property of the words."""
    frame = analysis.text_slices(choices.by, MOST_SLICES_DRAWN)
    st.selectbox("FER and DER by", list(SLICINGS), width=300, **bound("by", choices.by))
    _rate_charts("text-slices", analysis, choices.by, "slice", by=choices.by)
    pickable_table("text-slices", frame, _focus_on(choices.by, "slice"))
    told = [SLICINGS[choices.by].description]
    if frame["slice"].nunique() == MOST_SLICES_DRAWN:
        told.append(f"The {MOST_SLICES_DRAWN} with the most errors are shown.")
    notes("text-slices", frame, analysis, " ".join(told))


def compare(analysis: Analysis, choices: Choices) -> None:
    """Paired tests of two systems' texts."""
    if not pair_pickers(analysis, choices) or not choices.pair:
        return
    first, second = choices.pair
    frame = analysis.text_compare(first, second)

    def better_and_worse(row: dict[str, Any]) -> tuple[str, str]:
        return (first, second) if (row["difference"] < 0) == (row["score"] in ("fer", "der")) else (second, first)

    def disagreements(picked: dict[str, Any], _: str) -> None:
        rows = frame.to_dict("records")
        row = picked if "score" in picked else next(one for one in rows if picked["row"] == _named(one))
        right, wrong = better_and_worse(row)
        _list(wrong, Focus("measure", row["measure"]), row["score"], right)

    verdicts = []
    for row in frame.query("measure == 'overall' and score in ('fer', 'der')").to_dict("records"):
        score, gap, ahead = heading(row["score"]), abs(row["difference"]), literal(better_and_worse(row)[0])
        told = (
            f"**{ahead}** has the lower {score}, by {gap:.1f}"
            if row["p"] < 0.05
            else f"The gap of {gap:.1f} in {score} may be chance"
        )
        verdicts.append(f"{told} (p = {row['p']:.4f}).")
    st.markdown(" ".join(verdicts))
    left, right = halves(0.9)
    with left:
        pickable_chart("text-compare", analysis, disagreements, pair=choices.pair)
    with right:
        pickable_table("text-compare", frame, disagreements, hidden=["first", "second"])
    notes("text-compare", frame, analysis)


def _named(row: dict[str, Any]) -> str:
    return f"{heading(row['score'])}, {row['measure']}"
