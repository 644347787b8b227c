"""Tables and charts in which a click chooses the sentences to list."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import pandas as pd
import streamlit as st

from disfl_core.analysis import Analysis
from disfl_core.analysis.export.files import CHART_FORMATS, export_chart
from disfl_core.analysis.export.tables import Choices, chart, decimals, for_reading, heading, is_interval, notes_on
from disfl_core.charts.scores import PICK
from disfl_core.evaluation.sentences import OUTCOMES, Focus
from disfl_core.ui.analysis.view import bound, change, view
from disfl_core.ui.widgets.messages import literal

HEIGHT = 320
_ROW_HEIGHT, _TIGHT_ROW_HEIGHT, _HEADER_HEIGHT = 30, 24, 38
_ROWS_SHOWN, _TIGHT_ROWS_SHOWN = 12, 24
_BEHIND_COLUMN = {
    "precision": ("false alarms", "right"),
    "recall": ("misses", "right"),
    "support": ("misses", "right"),
    "cost": ("misses", "false alarms"),
    "if_solved": ("misses", "false alarms"),
}

_specs: WeakKeyDictionary[Analysis, dict[tuple[object, ...], dict[str, Any]]] = WeakKeyDictionary()

OnPick = Callable[[dict[str, Any], str], None]
"""Gets the row behind a mark or cell, and the cell's column, which is empty for a mark."""


def list_sentences(system: str, focus: Focus, column: str = "", **more: Any) -> None:
    """Filters are cleared, so that the list is exactly what is behind the number."""
    show = _BEHIND_COLUMN.get(column, tuple(OUTCOMES))
    change(**{"system": system, "where": str(focus), "show": show, "text": "", "right": "", **more})


def focus_on(by: str, field: str) -> OnPick:
    """List the sentences of the slice that this field of the picked row names."""
    return lambda row, column: list_sentences(row["system"], Focus(by, str(row[field])), column)


def halves(left: float = 1) -> Any:
    """Two columns, the left one this many times as wide as the right."""
    return st.columns([left, 1], gap="large")


def pair_pickers(analysis: Analysis, choices: Choices) -> bool:
    """Draw the choice of two systems, and say whether there are two."""
    if not choices.pair:
        st.info("Choose a second system above, or add one, to compare two.")
        return False
    first, second = choices.pair
    with st.container(horizontal=True):
        st.selectbox("First", list(analysis.systems), width=200, **bound("first", first))
        st.selectbox(
            "Second", [name for name in analysis.systems if name != first], width=200, **bound("second", second)
        )
    return True


def _listed() -> tuple[object, ...]:
    now = view()
    return now.system, now.where, now.show, now.fates, now.among, now.text, now.right, now.by, now.first, now.second


def _selectable(name: str, on_select: Callable[[Any], None]) -> dict[str, Any]:
    """A widget reports only a change of selection, so it starts anew once the list has moved on from its pick."""
    picks = st.session_state.setdefault("analysis_picks", {})
    serial, listed = picks.get(name, (0, None))
    if listed not in (None, _listed()):
        serial, _ = picks[name] = serial + 1, None
    key = f"analysis_{name}_{serial}"

    def picked() -> None:
        if key in st.session_state:
            on_select(st.session_state[key]["selection"])
            picks[name] = serial, _listed()

    return {"key": key, "on_select": picked}


def _row_height(rows: int) -> int:
    return _ROW_HEIGHT if rows <= _ROWS_SHOWN else _TIGHT_ROW_HEIGHT


def table_height(rows: int) -> int:
    """Scores by type for five systems fit without scrolling, and a long list scrolls."""
    shown = rows if rows <= _TIGHT_ROWS_SHOWN else _ROWS_SHOWN + 2
    return _HEADER_HEIGHT + _row_height(rows) * shown


def pickable_table(key: str, frame: pd.DataFrame, on_pick: OnPick, *, hidden: Sequence[str] = ()) -> None:
    """Laid out for a reader, without the `hidden` columns."""
    shown = for_reading(frame).drop(columns=list(hidden))

    def picked(selection: Any) -> None:
        for row, column in selection["cells"]:
            if row < len(frame):
                on_pick(frame.iloc[row].to_dict(), column)

    plain_table(shown, selection_mode="single-cell", **_selectable(f"table_{key}", picked))


def plain_table(frame: pd.DataFrame, **selection: Any) -> None:
    """With the headings and decimals of the exports."""
    columns: dict[str, Any] = {
        column: st.column_config.TextColumn(heading(column), alignment="right" if is_interval(column) else "left")
        for column in frame
    }
    for column in frame.select_dtypes("number"):
        layout = f"%.{decimals(column)}f" if frame[column].dtype.kind == "f" else "localized"
        columns[column] = st.column_config.NumberColumn(heading(column), format=layout)
    sizes: dict[str, Any] = {"row_height": _row_height(len(frame)), "height": table_height(len(frame))}
    st.dataframe(frame, hide_index=True, column_config=columns, placeholder="–", **sizes, **selection)


def pickable_chart(name: str, analysis: Analysis, on_pick: OnPick, height: int = HEIGHT, **chosen: Any) -> None:
    """With its downloads. `chosen` are the `Choices` that it depends on."""
    # Altair takes longer to build a chart than the rest of a rerun takes altogether.
    specs = _specs.setdefault(analysis, {})
    arguments = (name, *chosen.values())
    if arguments not in specs:
        specs[arguments] = chart(name, analysis, Choices(**chosen)).to_dict(validate=False)

    def picked(selection: Any) -> None:
        for row in selection.get(PICK) or ():
            on_pick(row, "")

    file = "-".join(filter(None, [name, chosen.get("rate")]))
    with st.container(gap=None):
        st.vega_lite_chart(
            deepcopy(specs[arguments]), width="stretch", height=height, **_selectable(f"chart_{file}", picked)
        )
        with st.container(horizontal=True, horizontal_alignment="right", key=f"analysis_downloads_{file}"):
            for to, suffix in CHART_FORMATS.items():
                make = partial(export_chart, name, analysis, Choices(**chosen), to)
                label, key = to.upper(), f"analysis_download_{file}_{to}"
                st.download_button(
                    label, make, file + suffix, key=key, type="tertiary", icon=":material/download:", on_click="ignore"
                )


def notes(name: str, frame: pd.DataFrame, analysis: Analysis, first: str = "") -> None:
    """The page has the reminders about systems of text above its tabs."""
    own = [note for note in notes_on(name, frame, analysis) if note not in analysis.text_reminders.values()]
    st.caption(literal(" ".join([first, *own]).strip()))
