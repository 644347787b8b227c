"""A table as LaTeX that fits the text width of an article."""

import textwrap
import unicodedata

import pandas as pd

from disfl_core.analysis.export.tables import cells

_LATEX = {
    **{mark: "\\" + mark for mark in "&%$#_{}"},
    **{mark: "{" + mark + "}" for mark in "[]*`-"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    '"': r"\texttt{\char34}",
    "⟦": r"$[\![$",
    "⟧": r"$]\!]$",
    "†": r"\dag{}",
}
_PDFLATEX_KNOWS = frozenset("–—‘’“”…ßæÆøØœŒłŁ¿¡çÇñÑãÃõÕåÅýÝÿšŠžŽčČřŘěĚáàâäéèêëíìîïóòôöúùûüÁÀÂÄÉÈÊËÍÌÎÏÓÒÔÖÚÙÛÜ")
_LONGEST_FLOAT, _LONGEST_IN_SMALL_TYPE = 44, 24
_WIDEST_COLUMN, _HEADING_WIDTH, _SENTENCE_LINE = 30, 10, 80
_TEXT_WIDTH = 345
_SIZES = ((r"\small", 4.8, 4), (r"\scriptsize", 4.3, 3), (r"\tiny", 3.4, 2))
"""With the points that a character takes, and the points on each side of a column."""


def _latex_text(text: str) -> str:
    def character(mark: str) -> str:
        if mark in _LATEX or " " <= mark <= "~" or mark in _PDFLATEX_KNOWS:
            return _LATEX.get(mark, mark)
        code = f"{{[}}U+{ord(mark):04X}{{]}}"
        # XeLaTeX and LuaLaTeX set any character, where pdfLaTeX would stop.
        return rf"\ifdefined\Umathchar {mark}\else{code}\fi{{}}" if mark.isprintable() else code

    return "".join(map(character, unicodedata.normalize("NFC", " ".join(text.split()))))


def _latex_heading(text: str, right: bool) -> str:
    lines = r"\\".join(map(_latex_text, textwrap.wrap(text, _HEADING_WIDTH, break_long_words=False)))
    return rf"\shortstack[{'r' if right else 'l'}]{{{lines}}}" if r"\\" in lines else lines


def _latex_cell(text: str, right: bool) -> str:
    return _latex_text(text).replace("{-}", "$-$") if right else _latex_text(text)


def _size(rows: list[list[str]], lines: int) -> str:
    """The largest type in which these columns fit."""
    heads = [textwrap.wrap(head, _HEADING_WIDTH, break_long_words=False) for head in rows[0]]
    characters = sum(max(map(len, [*head, *body, ""])) for head, *body in zip(heads, *rows[1:], strict=True))
    sizes = _SIZES[1:] if lines > _LONGEST_IN_SMALL_TYPE else _SIZES
    fitting = (size for size in sizes if characters * size[1] + 2 * size[2] * len(heads) <= _TEXT_WIDTH)
    name, _, gap = next(fitting, sizes[-1])
    return rf"{name}\setlength{{\tabcolsep}}{{{gap}pt}}"


def latex_table(title: str, frame: pd.DataFrame, notes: list[str]) -> str:
    """A float, or a longtable if it would not fit on a page. Sentences stand on lines of their own, under their row."""
    rows, numeric = cells(frame)
    long = [
        at for at in range(len(numeric)) if any(len(row[at]) > _WIDEST_COLUMN and " " in row[at] for row in rows[1:])
    ]
    short = [[cell for at, cell in enumerate(row) if at not in long] for row in rows]
    right = [flag for at, flag in enumerate(numeric) if at not in long]
    body, lines = [], 0
    for row, own in zip(rows[1:], short[1:], strict=True):
        body.append(" & ".join(map(_latex_cell, own, right)) + r" \\")
        for at in long:
            sentence = rf"\raggedright\emph{{{_latex_text(rows[0][at])}:}} {_latex_text(row[at])}"
            body.append(rf"\multicolumn{{{len(right)}}}{{p{{.95\linewidth}}}}{{{sentence}}} \\")
        body += [r"\addlinespace"] if long else []
        lines += 1 + sum(1 + len(row[at]) // _SENTENCE_LINE for at in long)
    layout, size = "".join("r" if flag else "l" for flag in right), _size(short, lines)
    head = " & ".join(map(_latex_heading, short[0], right)) + r" \\"
    caption = rf"\caption{{{_latex_text(title)}}}"
    breakable = (_latex_text(note).replace(r"\textbar{}", r"\textbar{}\allowbreak{}") for note in notes)
    foot = [r"\par\smallskip{\scriptsize\raggedright", *(rf"{note}\par" for note in breakable), "}"]
    if lines + len(notes) > _LONGEST_FLOAT:
        opening = [r"% Needs \usepackage{booktabs,longtable}", "{" + size, rf"\begin{{longtable}}{{{layout}}}"]
        table = [caption + r"\\", r"\toprule", head, r"\midrule\endhead", *body, r"\bottomrule"]
        parts = [*opening, *table, r"\end{longtable}}", *foot]
    else:
        opening = [r"% Needs \usepackage{booktabs}", r"\begin{table}", r"\centering" + size, caption]
        table = [rf"\begin{{tabular}}{{{layout}}}", r"\toprule", head, r"\midrule", *body, r"\bottomrule"]
        parts = [*opening, *table, r"\end{tabular}", *foot, r"\end{table}"]
    return "\n".join([*parts, ""])
