"""One HTML file with every table and chart, which needs no script, font or other file."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from html import escape

import numpy as np
import pandas as pd

from disfl_core.analysis.export import difference_view, sentence_grid
from disfl_core.analysis.export.files import chart_svg, signature_lines
from disfl_core.analysis.export.tables import (
    CHARTS,
    MOST_SLICES_DRAWN,
    SLICE_TABLES,
    Choices,
    cells,
    drawn_frame,
    notes_on,
    title_of,
)
from disfl_core.analysis.results import Analysis
from disfl_core.evaluation.error_kinds import ERROR_KINDS
from disfl_core.evaluation.sentences import Focus
from disfl_core.evaluation.slices import SLICINGS
from disfl_core.evaluation.text.differences import TEXT_ERRORS
from disfl_core.progress import Progress, no_progress

_RANKED_SHOWN = 10
_DIFFERENCES_SHOWN = 100
_EXAMPLES = 5
_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2024; background: white; max-width: 62rem; margin: 2rem auto;
  padding: 0 1rem; }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ddd; }
nav a { margin-right: 1rem; color: #0d8577; }
svg { max-width: 100%; height: auto; display: block; }
table { border-collapse: collapse; margin: 1rem 0; border-block: 2px solid; font-variant-numeric: tabular-nums; }
th, td { padding: .15rem .7rem; text-align: left; }
th { border-bottom: 1px solid; }
.number { text-align: right; }
.note { color: #60646c; font-size: .85rem; margin: .3rem 0; overflow-wrap: anywhere; }
.warning { background: #e2a33630; padding: .5rem .8rem; border-radius: .3rem; }
.aligned, .difference { margin-bottom: 1rem; }
</style>"""


def _paragraphs(texts: Iterable[str], style: str = "note") -> str:
    return "".join(f'<p class="{style}">{escape(text)}</p>' for text in texts)


def _table(frame: pd.DataFrame) -> str:
    rows, numeric = cells(frame)
    styles = [' class="number"' if right else "" for right in numeric]
    lines = (
        "".join(f"<{tag}{style}>{escape(cell)}</{tag}>" for cell, style in zip(row, styles, strict=True))
        for tag, row in zip(["th", *["td"] * (len(rows) - 1)], rows, strict=True)
    )
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def _section(name: str, analysis: Analysis, choices: Choices) -> str:
    title, notes = title_of(name, choices), []
    frame = drawn_frame(name, analysis, choices)
    if name in SLICE_TABLES:
        notes.append(SLICINGS[choices.by].description)
        if frame["slice"].nunique() == MOST_SLICES_DRAWN:
            notes.append(f"Only the {MOST_SLICES_DRAWN} costliest are shown.")
    if frame.empty:
        return ""
    if name == "ranked":
        frame = frame.groupby("system").head(_RANKED_SHOWN)
    if name == "differences" and len(frame) > _DIFFERENCES_SHOWN:
        notes.append(f"The first {_DIFFERENCES_SHOWN} of {len(frame):,}.")
        frame = frame.head(_DIFFERENCES_SHOWN)
    figure = chart_svg(name, analysis, choices, signed=False) if name in CHARTS and name != "confusion" else ""
    table = "" if name in ("curve", "calibration") else _table(frame)
    return f"<h3>{escape(title)}</h3>{figure}{table}{_paragraphs([*notes, *notes_on(name, frame, analysis)])}"


def _examples(analysis: Analysis) -> Iterator[str]:
    yield sentence_grid.KEY
    for name in analysis.systems:
        for kind, meaning in ERROR_KINDS.items():
            listing = analysis.listing(name, Focus("error", kind))
            grids = sentence_grid.SentenceGrids(listing, list(analysis.systems.values()))
            if rows := _evenly_spaced(listing.rows):
                yield f"<h3>{escape(name)}: {kind}</h3>"
                yield _paragraphs([f"{meaning.capitalize()}. {len(rows)} of {len(listing.rows):,}, evenly spaced."])
                yield from map(grids.html, rows)


def _text_examples(analysis: Analysis) -> Iterator[str]:
    yield difference_view.KEY
    for name in analysis.systems:
        for fate in TEXT_ERRORS:
            listing = analysis.text_listing(name, show=[fate])
            if rows := _evenly_spaced(listing.rows):
                yield f"<h3>{escape(name)}: {fate}</h3>"
                yield _paragraphs([f"{len(rows)} of {len(listing.rows):,}, evenly spaced."])
                yield from map(difference_view.DifferenceViews(listing, list(analysis.systems.values())).html, rows)


def _evenly_spaced(rows: np.ndarray) -> list[int]:
    return rows[:: max(len(rows) // _EXAMPLES, 1)][:_EXAMPLES].tolist()


def report(analysis: Analysis, title: str, choices: Choices | None = None, *, progress: Progress = no_progress) -> str:
    """The whole page. Where the scores of text lead, they come first and are sliced too."""
    choices = replace(choices or Choices(), pair=None)
    sliced = [replace(choices, by=by) for by in SLICINGS if by != "type"]
    text = [(name, choices) for name in ("text", "removal", "removed", "text-compare")]
    text += [("text-slices", chosen) for chosen in sliced if analysis.text_leads]
    contents = {
        "Text": text,
        "Scores": [(name, choices) for name in ("scores", "paper", "structure")],
        "Comparison": [("compare", choices)],
        "Errors": [("errors", choices), ("confusion", choices)],
        "Slices": [("ranked", choices), *(("slices", chosen) for chosen in sliced)],
        "Probabilities": [(name, choices) for name in ("curve", "calibration", "threshold")],
        "Alignment": [("alignment", choices), ("differences", choices)],
    }
    parts = {}
    for done, (heading, sections) in enumerate(contents.items()):
        progress("Writing the report", done / len(contents))
        parts[heading] = "".join(_section(name, analysis, chosen) for name, chosen in sections)
    parts["Text"] += "".join(_text_examples(analysis))
    if not analysis.text_leads:
        parts["Text"] = parts.pop("Text")
    parts["Examples"] = "".join(_examples(analysis))
    parts = {heading: part for heading, part in parts.items() if part}
    protocol = analysis.gold.protocol
    return "\n".join(
        [
            _HEAD + sentence_grid.STYLE + difference_view.STYLE,
            f"<title>Error analysis: {escape(title)}</title><h1>Error analysis: {escape(title)}</h1>",
            _paragraphs([f"{analysis.gold.summary}. Protocol {protocol.name}: {protocol.description}."], "summary"),
            _paragraphs(analysis.warnings, "warning"),
            _paragraphs([*analysis.notes, *signature_lines(analysis)]),
            "<nav>" + "".join(f'<a href="#{heading}">{heading}</a> ' for heading in parts) + "</nav>",
            *(f'<h2 id="{heading}">{heading}</h2>{part}' for heading, part in parts.items()),
            "</html>\n",
        ]
    )
