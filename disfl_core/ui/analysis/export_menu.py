"""Downloads of what the page is showing. Nothing is made until its button is pressed."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from disfl_core.analysis import Analysis
from disfl_core.analysis.export.files import CHART_FORMATS, TABLE_FORMATS, export_chart, export_table, signature_lines
from disfl_core.analysis.export.report import report
from disfl_core.analysis.export.tables import CHARTS, Choices, title_of
from disfl_core.ui.widgets.messages import literal

_LABELS = {"csv": "CSV", "markdown": "Markdown", "latex": "LaTeX", "svg": "SVG", "png": "PNG"}


def export_menu(analysis: Analysis, choices: Choices, tables: Sequence[str], title: str) -> None:
    """The report, and these tables in each format."""
    menu = st.popover("Export", key="analysis_export", on_change="rerun")
    if not menu.open:
        return
    with menu, st.container(width=480):
        st.download_button(
            "Report with everything (HTML)",
            partial(report, analysis, title, choices),
            "error-analysis.html",
            "text/html",
            type="primary",
            on_click="ignore",
        )
        for name in tables:
            st.caption(literal(title_of(name, choices)))
            with st.container(horizontal=True):
                for to, label in _LABELS.items():
                    if to in TABLE_FORMATS or name in CHARTS:
                        export = export_chart if to in CHART_FORMATS else export_table
                        file = name + (TABLE_FORMATS | CHART_FORMATS)[to]
                        make = partial(export, name, analysis, choices, to)
                        st.download_button(label, make, file, key=f"analysis_export_{file}", on_click="ignore")
        st.caption("Each file carries these signatures")
        st.code("\n".join(signature_lines(analysis)), language=None, wrap_lines=True)
