"""Tables as text, CSV, Markdown and LaTeX, and charts as SVG and PNG. Each carries its signature."""

import io
import re
import textwrap
from collections.abc import Sequence
from typing import Any

import pandas as pd

from disfl_core.analysis.export.latex import latex_table
from disfl_core.analysis.export.tables import TABLES, Choices, cells, chart, notes_on, title_of
from disfl_core.analysis.results import Analysis
from disfl_core.formats.safe_xml import xml_text
from disfl_core.formats.tables.delimited import guarded

TABLE_FORMATS = {"text": ".txt", "csv": ".csv", "markdown": ".md", "latex": ".tex"}
CHART_FORMATS = {"svg": ".svg", "png": ".png"}

_MARKDOWN_MARKS = re.compile(r"[\\`*_\[\]<>|&~$!#@]|:(?=/|\w+:)|(?<=www)\.")
_CHART_SIZE = {"width": 620, "height": 300}


def footnotes(name: str, frame: pd.DataFrame, analysis: Analysis) -> list[str]:
    """All that is printed under an exported table."""
    return [*analysis.warnings, *notes_on(name, frame, analysis), *analysis.notes, *signature_lines(analysis)]


def signature_lines(analysis: Analysis) -> list[str]:
    """A line for each system."""
    return [f"{name}: {signature}" for name, signature in analysis.signatures.items()]


def export_table(name: str, analysis: Analysis, choices: Choices, to: str) -> bytes:
    """One of `TABLES` as a file in one of `TABLE_FORMATS`."""
    frame = TABLES[name].frame(analysis, choices)
    if to == "csv":
        return _csv(name, frame, analysis)
    writer = {"markdown": _markdown, "latex": latex_table, "text": plain_table}[to]
    return writer(title_of(name, choices), frame, footnotes(name, frame, analysis)).encode()


def export_workbook(names: Sequence[str], analysis: Analysis, choices: Choices) -> bytes:
    """A sheet for each table, with all its columns, and one more with the notes and signatures."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book, buffer = Workbook(write_only=True), io.BytesIO()
    frames = {name: TABLES[name].frame(analysis, choices) for name in names}
    notes = dict.fromkeys(note for name, frame in frames.items() for note in footnotes(name, frame, analysis))
    for name, frame in {**frames, "notes": pd.DataFrame({"note": list(notes)})}.items():
        sheet = book.create_sheet(name)
        for values in [list(frame), *frame.round(4).astype(object).where(frame.notna(), None).to_numpy()]:
            row = [WriteOnlyCell(sheet, xml_text(value) if isinstance(value, str) else value) for value in values]
            for cell in (cell for cell in row if isinstance(cell.value, str)):
                cell.data_type = "s"  # never a formula
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def plain_table(title: str, frame: pd.DataFrame, notes: list[str]) -> str:
    """With its columns padded to line up."""
    rows, numeric = cells(frame)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join(
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(row, widths, numeric, strict=True)
        ).rstrip()
        for row in rows
    ]
    return "\n".join([title, "", *lines, *([""] if notes else []), *notes, ""])


def _csv(name: str, frame: pd.DataFrame, analysis: Analysis) -> bytes:
    """Each row names its own signature, so the file stays a plain table."""
    about = [column for column in ("system", "first", "second") if column in frame]
    named = frame[about].to_numpy().tolist() if about else [list(analysis.systems)] * len(frame)
    frame = frame.assign(signature=[" ".join(analysis.signatures[one] for one in names) for names in named])
    reminders = analysis.text_reminders if TABLES[name].is_of_edited_words else {}
    if analysis.warnings or reminders:
        said = {one: [*system.warnings, reminders.get(one, "")] for one, system in analysis.systems.items()}
        texts = ([*analysis.gold.warnings, *(text for one in names for text in said[one])] for names in named)
        frame["warning"] = [" ".join(filter(None, some)) for some in texts]
    frame = frame.round(4).map(lambda value: guarded(value) if isinstance(value, str) else value)
    # Without the byte-order mark, Excel reads UTF-8 as a legacy encoding.
    return frame.to_csv(index=False, lineterminator="\r\n").encode("utf-8-sig")


def _markdown(title: str, frame: pd.DataFrame, notes: list[str]) -> str:
    def literal(text: str) -> str:
        return _MARKDOWN_MARKS.sub(r"\\\g<0>", " ".join(text.split()))

    rows, numeric = cells(frame)
    lines = [f"| {' | '.join(map(literal, row))} |" for row in rows]
    lines.insert(1, f"|{'|'.join('---:' if right else ':---' for right in numeric)}|")
    return "\n".join([f"**{literal(title)}**", "", *lines, "", *(f"- {literal(note)}" for note in notes), ""])


def chart_svg(name: str, analysis: Analysis, choices: Choices, *, signed: bool = True) -> str:
    """If `signed`, with its title, warnings and signatures."""
    import vl_convert

    spec: dict[str, Any] = chart(name, analysis, choices).to_dict()
    spec.update({} if "vconcat" in spec else _CHART_SIZE, background="white", padding=12)
    if name in ("compare", "text-compare"):
        spec["height"] = {"step": 26}
    if signed:
        title = title_of(name, choices) + (f": {analysis.system(choices.system).name}" if name == "confusion" else "")
        reminders = analysis.text_reminders.values() if TABLES[name].is_of_edited_words else ()
        lines = [line for warning in [*analysis.warnings, *reminders] for line in textwrap.wrap(warning, 140)]
        spec["title"] = {
            "text": title,
            "subtitle": [*lines, *signature_lines(analysis)],
            "anchor": "start",
            "subtitleFontSize": 9,
            "subtitleColor": "#666",
            "offset": 10,
        }
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])


def export_chart(name: str, analysis: Analysis, choices: Choices, to: str) -> bytes:
    """One of `CHARTS` as a file in one of `CHART_FORMATS`."""
    import vl_convert

    svg = chart_svg(name, analysis, choices)
    return svg.encode() if to == "svg" else vl_convert.svg_to_png(svg, scale=3)
