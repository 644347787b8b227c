"""Plotly axes with a tick for each word. Ticks are positions, so a repeated word keeps a row of its own."""

from collections.abc import Sequence
from html import escape
from typing import Any, NamedTuple

EDITED_COLOUR = "#e5484d"
_LONGEST_LABEL = 16
_MANY_WORDS = 30


class AxisWord(NamedTuple):
    text: str
    edited: bool = False
    unknown: bool = False

    @property
    def safe(self) -> str:
        """Plotly reads tags in labels, and dollars as mathematics."""
        shown = self.text if len(self.text) <= _LONGEST_LABEL else self.text[: _LONGEST_LABEL - 1] + "…"
        return escape(shown, quote=False).replace("$", "&#36;").replace("%", "&#37;")

    @property
    def label(self) -> str:
        label = f'<span style="color:{EDITED_COLOUR}"><b><s>{self.safe}</s></b></span>' if self.edited else self.safe
        return f"{label} <i>(unknown)</i>" if self.unknown else label


def word_axis(words: Sequence[AxisWord], downward: bool = False, **options: Any) -> dict[str, Any]:
    span = [-0.5, len(words) - 0.5]
    return {
        "tickmode": "array",
        "tickvals": list(range(len(words))),
        "ticktext": [word.label for word in words],
        "tickfont": {"size": 11 if len(words) > _MANY_WORDS else 13},
        "tickangle": 0 if downward else -60 if len(words) <= _MANY_WORDS else -90,
        "range": span[::-1] if downward else span,
        "showgrid": False,
        "zeroline": False,
        "automargin": True,
        **options,
    }


def grid_height(rows: int) -> int:
    return max(360, 150 + rows * (15 if rows > _MANY_WORDS else 22))
