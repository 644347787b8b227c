"""The tabs above the sentences, each a chart and a table or two."""

from collections.abc import Callable
from typing import Any, NamedTuple

import streamlit as st

from disfl_core.analysis import Analysis
from disfl_core.analysis.export.tables import MOST_SLICES_DRAWN, TABLES, Choices
from disfl_core.errors import DisflError
from disfl_core.evaluation.alignment.match import DIFFERENCE_KINDS
from disfl_core.evaluation.error_kinds import ERROR_KINDS, confusion_name
from disfl_core.evaluation.measures import PAPER_COLUMNS
from disfl_core.evaluation.sentences import ERRORS, OUTCOMES, Focus
from disfl_core.evaluation.slices import SLICINGS
from disfl_core.evaluation.text.differences import ALL_WORDS, AMONG, FATES
from disfl_core.ui.analysis import text_panels
from disfl_core.ui.analysis.picks import (
    HEIGHT,
    focus_on,
    halves,
    list_sentences,
    notes,
    pair_pickers,
    pickable_chart,
    pickable_table,
    table_height,
)
from disfl_core.ui.analysis.view import bound, change, one_of, view
from disfl_core.ui.widgets.messages import literal

_RANKED_SHOWN = 40


def shows_text(analysis: Analysis) -> bool:
    """Whether the page is on the scores of text, and not on those of edited words."""
    return {"text": True, "edited": False}.get(view().scores, analysis.text_leads)


def current_choices(analysis: Analysis) -> Choices:
    """The view, with what does not fit this analysis put back to its default."""
    names, now = list(analysis.systems), view()
    system = one_of(now.system, names)
    first = one_of(now.first, names)
    others = [name for name in names if name != first]
    try:
        threshold = round(Focus("threshold", now.threshold).threshold or 0.0, 2)
    except DisflError:
        threshold = Choices.threshold
    try:
        where = Focus.parse(now.where)
        (analysis.text_listing if shows_text(analysis) else analysis.listing)(system, where, show=())
    except DisflError:
        where = Focus()
    return Choices(
        by=now.by if now.by in SLICINGS else Choices.by,
        threshold=threshold,
        pair=(first, one_of(now.second, others)) if others else None,
        system=system,
        where=where,
        show=tuple(name for name in OUTCOMES if name in now.show),
        fates=tuple(name for name in FATES if name in now.fates),
        among=one_of(now.among, AMONG),
        text=now.text,
        right=now.right if now.right in names and now.right != system else None,
    )


def _system_picker(analysis: Analysis, choices: Choices, label: str, key: str) -> None:
    """Shares the system with the list of sentences."""
    key = f"analysis_system_{key}"
    st.session_state[key] = choices.system
    st.selectbox(label, list(analysis.systems), key=key, on_change=lambda: change(system=st.session_state[key]))


def _by_type(analysis: Analysis, choices: Choices) -> None:
    frame = analysis.scores()
    left, right = halves(0.85)
    with left:
        pickable_chart("scores", analysis, focus_on("measure", "measure"), max(table_height(len(frame)), HEIGHT))
    with right:
        pickable_table("scores", frame, focus_on("measure", "measure"))
    notes("scores", frame, analysis, "Click a bar or a cell to list its sentences.")


def _more_scores(analysis: Analysis, choices: Choices) -> None:
    def paper_cell(row: dict[str, Any], column: str) -> None:
        list_sentences(row["system"], Focus("measure", PAPER_COLUMNS.get(column, "overall")))

    frame, paper = analysis.structure(), analysis.paper_view()
    left, right = halves(0.55)
    with left:
        st.markdown(f"**{TABLES['paper'].title}**")
        pickable_table("paper", paper, paper_cell)
        notes("paper", paper, analysis)
    with right:
        st.markdown(f"**{TABLES['structure'].title}**")
        pickable_table("structure", frame, focus_on("measure", "measure"))
        notes("structure", frame, analysis)


def _slices(analysis: Analysis, choices: Choices) -> None:
    def ranked_cell(row: dict[str, Any], column: str) -> None:
        list_sentences(row["system"], Focus(row["by"], row["slice"]), column, by=row["by"])

    frame = analysis.slices(choices.by, MOST_SLICES_DRAWN)
    left, right = halves()
    with left:
        st.selectbox("F1 by", list(SLICINGS), **bound("by", choices.by))
        if frame.empty:
            st.info(f"{TABLES['slices'].needs.capitalize()}.")
            return
        pickable_chart("slices", analysis, focus_on(choices.by, "slice"), by=choices.by)
        told = [SLICINGS[choices.by].description]
        if frame["slice"].nunique() == MOST_SLICES_DRAWN:
            told.append(f"The {MOST_SLICES_DRAWN} costliest are drawn.")
        if frame["little_support"].any():
            told.append("Pale bars have little support.")
        notes("slices", frame.drop(columns="little_support"), analysis, " ".join(told))
        with st.expander("As a table"):
            pickable_table("slices", frame, focus_on(choices.by, "slice"))
    with right:
        _system_picker(analysis, choices, "Slices that cost the most F1, for", "ranked")
        ranked = analysis.ranked_slices()
        ranked = ranked[ranked["system"] == choices.system].head(_RANKED_SHOWN)
        pickable_table("ranked", ranked, ranked_cell, hidden=["system", "precision", "recall"])
        notes("ranked", ranked, analysis)


def _errors(analysis: Analysis, choices: Choices) -> None:
    def square(row: dict[str, Any], _: str) -> None:
        list_sentences(row["system"], Focus("confusion", confusion_name(row["gold"], row["predicted"])))

    left, right = halves(1.2)
    with left:
        pickable_chart("errors", analysis, focus_on("error", "kind"))
        st.caption(" ".join(f"**{kind.capitalize()}:** {meaning}." for kind, meaning in ERROR_KINDS.items()))
    with right:
        _system_picker(analysis, choices, f"{TABLES['confusion'].title}, for", "confusion")
        pickable_chart("confusion", analysis, square, HEIGHT - 30, system=choices.system)


def _compare(analysis: Analysis, choices: Choices) -> None:
    if not pair_pickers(analysis, choices) or not choices.pair:
        return
    first, second = choices.pair

    def disagreements(row: dict[str, Any], column: str) -> None:
        second_wins = column == "only_second_right" or (
            column != "only_first_right" and frame.set_index("measure").loc[row["measure"], "difference"] < 0
        )
        right, wrong = (second, first) if second_wins else (first, second)
        list_sentences(wrong, Focus("measure", row["measure"]), show=ERRORS, right=right)

    frame = analysis.compare(first, second)
    gap, p = frame.loc[0, ["difference", "p"]]
    ahead = literal(first if gap > 0 else second)
    verdict = (
        f"**{ahead}** is ahead by {abs(gap):.1f} F1" if p < 0.05 else f"The gap of {abs(gap):.1f} F1 may be chance"
    )
    st.markdown(f"{verdict} (p = {p:.4f}).")
    left, right = halves(0.7)
    with left:
        pickable_chart("compare", analysis, disagreements, 210, pair=choices.pair)
    with right:
        pickable_table("compare", frame, disagreements, hidden=["first", "second"])
    notes("compare", frame, analysis)


def _thresholds(analysis: Analysis, choices: Choices) -> None:
    def point(row: dict[str, Any], column: str) -> None:
        threshold = f"{row['threshold']:g}"
        list_sentences(row["system"], Focus("threshold", threshold), column, threshold=threshold)

    def slid() -> None:
        keep()
        change(where=str(Focus("threshold", view().threshold)))

    frame = analysis.at_threshold(choices.threshold)
    if frame.empty:
        st.info("None of these systems gives probabilities.")
        return
    curve, calibration, table = st.columns([1, 1, 1.25], gap="medium")
    with curve:
        if not analysis.precision_recall().empty:
            pickable_chart("curve", analysis, point, threshold=choices.threshold)
    with calibration:
        pickable_chart("calibration", analysis, focus_on("probability", "bin"))
    with table:
        widget = bound("threshold", choices.threshold)
        keep = widget["on_change"]
        st.slider(
            "Take a word as edited above this probability", 0.0, 1.0, step=0.01, key=widget["key"], on_change=slid
        )
        recalls = [column for column in frame if column.endswith("_recall")]
        pickable_table("threshold", frame, point, hidden=["threshold", "support", *recalls])
        notes("threshold", frame, analysis, "The other tabs use each system's own decisions.")


def _alignment(analysis: Analysis, choices: Choices) -> None:
    def listed(system: str, kind: str) -> None:
        if shows_text(analysis) and kind in FATES:
            change(system=system, where=str(Focus()), fates=(kind,), among=ALL_WORDS, text="", right="")
        else:
            list_sentences(system, Focus("alignment", kind), scores="edited")

    def count(row: dict[str, Any], column: str) -> None:
        if column in DIFFERENCE_KINDS:
            listed(row["system"], column)

    pickable_table("alignment", analysis.alignment(), count)
    for system in analysis.systems.values():
        if system.alignment:
            st.caption(literal(f"{system.name}: {' '.join(system.notes)}"))
    differences = analysis.differences()
    if not differences.empty:
        st.markdown(f"**{TABLES['differences'].title}**")
        pickable_table("differences", differences, lambda row, _: listed(row["system"], row["kind"]))


class Panel(NamedTuple):
    """One tab."""

    draw: Callable[[Analysis, Choices], None]
    tables: tuple[str, ...]
    """What it offers for export."""


def panels_for(analysis: Analysis) -> dict[str, Panel]:
    """The tabs, by title."""
    has_two = len(analysis.systems) > 1
    has_probabilities = any(one.probability is not None for one in analysis.systems.values())
    if shows_text(analysis):
        panels = {
            "By type": Panel(text_panels.by_type, ("text",)),
            "Removal": Panel(text_panels.removal, ("removal", "removed")),
            "Slices": Panel(text_panels.slices, ("text-slices",)),
            "Compare": Panel(text_panels.compare, ("text-compare",) if has_two else ()),
        }
    else:
        panels = {
            "By type": Panel(_by_type, ("scores",)),
            "More scores": Panel(_more_scores, ("paper", "structure")),
            "Slices": Panel(_slices, ("slices", "ranked")),
            "Kinds of error": Panel(_errors, ("errors", "confusion")),
            "Compare": Panel(_compare, ("compare",) if has_two else ()),
            "Thresholds": Panel(_thresholds, ("curve", "calibration", "threshold") if has_probabilities else ()),
        }
    if any(system.alignment for system in analysis.systems.values()):
        panels["Alignment"] = Panel(_alignment, ("alignment", "differences"))
    return panels
