"""The named tables and charts of an analysis, and how a frame is laid out for a reader."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from disfl_core.analysis.results import Analysis
from disfl_core.errors import DisflError
from disfl_core.evaluation.bootstrap import LITTLE_SUPPORT
from disfl_core.evaluation.measures import TYPE_RULE
from disfl_core.evaluation.sentences import ERRORS, Focus
from disfl_core.evaluation.text.differences import ALL_WORDS, TEXT_ERRORS

if TYPE_CHECKING:
    from disfl_core.charts.scores import Figure

MOST_SLICES_DRAWN = 12
SLICE_TABLES = {"slices": Analysis.slices, "text-slices": Analysis.text_slices}
FEW_MARK = "†"
FEW_NOTE = f"{FEW_MARK} Fewer than {LITTLE_SUPPORT} gold words or repairs: too few to trust."


@dataclass(frozen=True)
class Choices:
    """What the tables that take arguments are to show."""

    by: str = "reparandum length"
    threshold: float = 0.5
    pair: tuple[str, str] | None = None
    system: str | None = None
    where: Focus = field(default_factory=Focus)
    show: tuple[str, ...] = ERRORS
    text: str = ""
    right: str | None = None
    fates: tuple[str, ...] = TEXT_ERRORS
    """As `show`, for the sentences behind a score of text."""
    among: str = ALL_WORDS
    rate: str | None = None
    """The one score of text that a chart is to draw, in place of both FER and DER."""


@dataclass(frozen=True)
class Table:
    """One result that can be shown and exported."""

    title: str
    frame: Callable[[Analysis, Choices], pd.DataFrame]
    note: str = ""
    needs: str = ""
    """Why it is empty, if it is."""
    is_of_edited_words: bool = True


_PROBABILITIES = "no system gives probabilities"

_RATES_NOTE = (
    "FER is the meant words lost, changed or invented, in percent of the meant words. DER is the disfluent words left "
    "in or changed, in percent of the disfluent words. Lower is better for both. Exact is the percent of units with "
    "just the meant words. Lost and left are per 1,000 words said."
)
_RATE_TITLES = {"fer": "FER, %", "der": "DER, %"}
_text_table = partial(Table, is_of_edited_words=False)

TABLES = {
    "text": _text_table(
        "Scores of text",
        lambda found, _: found.text_scores(),
        f"{_RATES_NOTE} A type has the edited words and the repairs of that type.",
    ),
    "removal": _text_table(
        "Removal of disfluent words",
        lambda found, _: found.removal(),
        "A word that is changed counts as removed. Support is the disfluent words.",
    ),
    "removed": _text_table(
        "Percent removed of each class of disfluent word",
        lambda found, _: found.removed(),
        "The classes come from the gold's markup. They are only close to those of the Z-Scores (Teleki et al.), which "
        "come from parse trees: EDITED, INTJ and PRN.",
        "the gold has no disfluent word",
    ),
    "text-slices": _text_table(
        "Scores of text by {by}", lambda found, chosen: found.text_slices(chosen.by), _RATES_NOTE
    ),
    "text-compare": _text_table(
        "Paired differences in the scores of text",
        lambda found, choices: found.text_compare(*choices.pair or ()),
        "The first system's score less the second's: for FER and DER, below zero favours the first. p is from a "
        "two-sided paired permutation test, and is not adjusted for the number of tests.",
        "it needs two systems",
    ),
    "text-sentences": _text_table(
        "Differences in the text behind {where}",
        lambda found, chosen: found.text_sentences(
            chosen.system, chosen.where, chosen.fates, chosen.text, chosen.right, among=chosen.among
        ),
        "The gold's disfluent words, and those that a system rightly cut, stand between double brackets.",
        "no sentence matches",
    ),
    "scores": Table("Edited words, by type of repair", lambda found, _: found.scores(), TYPE_RULE),
    "structure": Table(
        "Parts of whole repairs",
        lambda found, _: found.structure(),
        "An exact repair has the gold's reparandum, interregnum and repair. An interruption point is the place of "
        "a +. The interregnum is scored by word.",
    ),
    "paper": Table(
        "F1 as in the ACNN paper's Table 4",
        lambda found, _: found.paper_view(),
        "Rep. is repetitions, Other is corrections and restarts, and Either is all edited words.",
    ),
    "errors": Table("Kinds of error", lambda found, _: found.error_kinds()),
    "confusion": Table("Gold type against predicted type, in words", lambda found, _: found.confusion()),
    "ranked": Table(
        "Slices that cost the most F1",
        lambda found, _: found.ranked_slices(),
        "Cost is the F1 gained if the slice scored as well as the whole does now. If solved is the gain with no "
        "error in it.",
        "no slice scores below the whole",
    ),
    "slices": Table(
        "Scores by {by}",
        lambda found, choices: found.slices(choices.by),
        "A false alarm takes the properties of the predicted repair.",
        "nothing is edited in the gold or by any system",
    ),
    "compare": Table(
        "Paired differences in F1",
        lambda found, choices: found.compare(*choices.pair or ()),
        "p is from a two-sided paired permutation test, and is not adjusted for the number of tests. The last two "
        "columns count sentences that one system gets wholly right, and in which the other errs on that type.",
        "it needs two systems",
    ),
    "curve": Table("Precision against recall", lambda found, _: found.precision_recall(), needs=_PROBABILITIES),
    "calibration": Table("Calibration", lambda found, _: found.calibration(), needs=_PROBABILITIES),
    "threshold": Table(
        "Scores with words above a probability of {threshold:g} taken as edited",
        lambda found, choices: found.at_threshold(choices.threshold),
        "The calibration error, in points, is over the words scored above 0.1.",
        _PROBABILITIES,
    ),
    "alignment": _text_table(
        "Alignment of words", lambda found, _: found.alignment(), needs="no file or text was scored"
    ),
    "differences": _text_table(
        "Words changed, invented or missing", lambda found, _: found.differences(), needs="there are none"
    ),
    "sentences": Table(
        "Sentences behind {where}",
        lambda found, chosen: found.sentences(chosen.system, chosen.where, chosen.show, chosen.text, chosen.right),
        "Edited words stand between double brackets.",
        "no sentence matches",
    ),
}
CHARTS = (
    "text",
    "removal",
    "removed",
    "text-slices",
    "text-compare",
    "scores",
    "structure",
    "errors",
    "confusion",
    "slices",
    "compare",
    "curve",
    "calibration",
)


def title_of(name: str, choices: Choices) -> str:
    """A table's title, with the choices that it depends on."""
    return TABLES[name].title.format(**vars(choices))


def notes_on(name: str, frame: pd.DataFrame, analysis: Analysis) -> list[str]:
    """What must be read with a table, wherever it goes."""
    notes = [TABLES[name].note]
    if TABLES[name].is_of_edited_words:
        notes = [*analysis.text_reminders.values(), *notes]
    if name in SLICE_TABLES:
        notes.append("95% intervals by bootstrap over conversations, or over units for a slice in under 10 of them.")
    elif "resampled" in frame:
        notes.append(analysis.interval_note)
    if "little_support" in frame and frame["little_support"].any():
        notes.append(FEW_NOTE)
    return [note for note in notes if note]


def drawn_frame(name: str, analysis: Analysis, choices: Choices) -> pd.DataFrame:
    """A table's rows, but no more slices than a chart can show."""
    if name in SLICE_TABLES:
        return SLICE_TABLES[name](analysis, choices.by, MOST_SLICES_DRAWN)
    return TABLES[name].frame(analysis, choices)


def chart(name: str, analysis: Analysis, choices: Choices) -> Figure:
    """The figure of one of `CHARTS`."""
    if name not in CHARTS:
        raise DisflError(f"the table {name!r} has no chart; these have: {', '.join(CHARTS)}")
    from disfl_core.charts import scores as draw

    systems = list(analysis.systems)
    frame = drawn_frame(name, analysis, choices)
    if frame.empty:
        raise DisflError(f"there is no {name} chart: {TABLES[name].needs}")
    match name:
        case "errors":
            return draw.error_bars(frame, systems)
        case "confusion":
            return draw.confusion_grid(frame[frame["system"] == analysis.system(choices.system).name])
        case "compare":
            return draw.difference_intervals(frame.assign(row=frame["measure"]), "F1")
        case "text-compare":
            return draw.difference_intervals(
                frame.assign(row=frame["score"].map(heading) + ", " + frame["measure"]), "Points"
            )
        case "removed":
            return draw.score_bars(frame, "class", systems, score="removed", title="Removed, %")
        case "text" | "text-slices":
            group = "slice" if name in SLICE_TABLES else "measure"
            bars = partial(draw.score_bars, frame, group, systems)
            if choices.rate:
                return bars(score=choices.rate, title=_RATE_TITLES[choices.rate])
            return draw.stacked([bars(score=rate, title=_RATE_TITLES[rate], is_alone=False) for rate in ("fer", "der")])
        case "curve":
            return draw.precision_recall_lines(frame, systems, threshold=choices.threshold)
        case "calibration":
            return draw.calibration_lines(frame, systems)
    return draw.score_bars(frame, "slice" if name in SLICE_TABLES else "measure", systems, score="f1", title="F1")


_HEADINGS = {
    "p": "p",
    "share": "% of errors",
    "by": "Slicing",
    "fer": "FER",
    "der": "DER",
    "lost_per_1000": "Lost /1000",
    "left_per_1000": "Left /1000",
}
_WITH_INTERVALS = {"f1": "f1_", "fer": "fer_", "der": "der_", "removed": "removed_", "difference": ""}
"""The columns whose intervals a reader is shown, and the prefix of their `low` and `high`."""
_DECIMALS = {
    "p": 4,
    "threshold": 2,
    "cost": 2,
    "if_solved": 2,
    "f1_change": 2,
    "precision_change": 2,
    "recall_change": 2,
}


def is_interval(column: str) -> bool:
    """Whether `for_reading` made this column from the two ends of an interval."""
    return column.removesuffix("_interval") in _WITH_INTERVALS and column not in _WITH_INTERVALS


def heading(column: str) -> str:
    """A column's name for a reader."""
    if is_interval(column):
        return "95% interval"
    if " " in column:  # it holds a system's name
        return column[0].upper() + column[1:]
    return _HEADINGS.get(column) or column.capitalize().replace("_", " ").replace("f1", "F1")


def decimals(column: str) -> int:
    """How many a reader is shown."""
    return _DECIMALS.get(column, 1)


def for_reading(frame: pd.DataFrame) -> pd.DataFrame:
    """Fewer columns, with the ends of the interval joined in one. Rows keep their order."""
    frame = frame.reset_index(drop=True)
    marks = [f" {FEW_MARK}" if few else "" for few in frame.get("little_support", [False] * len(frame))]
    scores = [score for score, prefix in _WITH_INTERVALS.items() if f"{prefix}low" in frame]
    for score in scores:
        ends = frame[[f"{_WITH_INTERVALS[score]}low", f"{_WITH_INTERVALS[score]}high"]].to_numpy()
        spans = [
            "–" if pd.isna(low) else f"{low:.1f} to {high:.1f}{mark if score == scores[-1] else ''}"
            for (low, high), mark in zip(ends, marks, strict=True)
        ]
        frame.insert(list(frame).index(score) + 1, f"{score}_interval", spans)
    if not scores and "little_support" in frame:
        frame["slice"] = [f"{name}{mark}" for name, mark in zip(frame["slice"], marks, strict=True)]
    if "score" in frame:
        frame["score"] = frame["score"].map(heading)
    hidden = {"low", "high", "little_support", "resampled"}
    hidden |= {column for column in frame if " " not in column and column.endswith(("_low", "_high"))}
    if "f1" in frame:
        hidden |= {"hits", "false_alarms", "misses"}
    if "fer" in frame:
        hidden |= {"fluent", "disfluent", "removal_precision", "removal_recall", "removal_f1"}
    if scores:
        hidden.add("by")
    return frame[[column for column in frame if column not in hidden]]


def cells(frame: pd.DataFrame) -> tuple[list[list[str]], list[bool]]:
    """The headings and rows of `for_reading` as text, and for each column whether it is set flush right."""
    frame = for_reading(frame)
    numeric = [pd.api.types.is_numeric_dtype(frame[column]) or is_interval(column) for column in frame]
    columns = [[heading(column), *(_cell(value, column) for value in frame[column].tolist())] for column in frame]
    return [list(row) for row in zip(*columns, strict=True)], numeric


def _cell(value: object, column: str) -> str:
    if isinstance(value, float):
        return "–" if pd.isna(value) else f"{value:.{decimals(column)}f}"
    return f"{value:,}" if isinstance(value, int) else " ".join(str(value).split())
