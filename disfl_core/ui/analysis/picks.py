"""Tables and charts in which a click chooses the sentences to list."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any
from weakref import WeakKeyDictionary

import pandas as pd
import streamlit as st

from disfl_core.analysis import Analysis
from disfl_core.analysis.export.tables import Choices, chart, decimals, for_reading, heading, notes_on
from disfl_core.charts.scores import PICK
from disfl_core.evaluation.sentences import OUTCOMES, Focus
from disfl_core.ui.analysis.view import change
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
    return lambda row, column: list_sentences(row["system"], Focus(by, str(row[field])), column)


def _row_height(rows: int) -> int:
    return _ROW_HEIGHT if rows <= _ROWS_SHOWN else _TIGHT_ROW_HEIGHT


def table_height(rows: int) -> int:
    """Scores by type for five systems fit without scrolling, and a long list scrolls."""
    shown = rows if rows <= _TIGHT_ROWS_SHOWN else _ROWS_SHOWN + 2
    return _HEADER_HEIGHT + _row_height(rows) * shown


def pickable_table(key: str, frame: pd.DataFrame, on_pick: OnPick, hidden: Sequence[str] = ()) -> None:
    shown = for_reading(frame).drop(columns=list(hidden))

    def picked() -> None:
        for row, column in st.session_state[f"analysis_table_{key}"]["selection"]["cells"]:
            if row < len(frame):
                on_pick(frame.iloc[row].to_dict(), column)

    plain_table(shown, key=f"analysis_table_{key}", on_select=picked, selection_mode="single-cell")


def plain_table(frame: pd.DataFrame, **selection: Any) -> None:
    columns: dict[str, Any] = {
        column: st.column_config.TextColumn(heading(column), alignment="right" if column == "interval" else "left")
        for column in frame
    }
    for column in frame.select_dtypes("number"):
        layout = f"%.{decimals(column)}f" if frame[column].dtype.kind == "f" else "localized"
        columns[column] = st.column_config.NumberColumn(heading(column), format=layout)
    sizes: dict[str, Any] = {"row_height": _row_height(len(frame)), "height": table_height(len(frame))}
    st.dataframe(frame, hide_index=True, column_config=columns, **sizes, **selection)


def pickable_chart(name: str, analysis: Analysis, on_pick: OnPick, height: int = HEIGHT, **chosen: Any) -> None:
    # Altair takes longer to build a chart than the rest of a rerun takes altogether.
    specs = _specs.setdefault(analysis, {})
    arguments = (name, *chosen.values())
    if arguments not in specs:
        specs[arguments] = chart(name, analysis, Choices(**chosen)).to_dict(validate=False)

    def picked() -> None:
        for row in st.session_state[f"analysis_chart_{name}"]["selection"].get(PICK) or ():
            on_pick(row, "")

    spec = deepcopy(specs[arguments])
    st.vega_lite_chart(spec, width="stretch", height=height, key=f"analysis_chart_{name}", on_select=picked)


def notes(name: str, frame: pd.DataFrame, analysis: Analysis, first: str = "") -> None:
    st.caption(literal(" ".join([first, *notes_on(name, frame, analysis)]).strip()))
