"""The named tables and charts of an analysis, and how a frame is laid out for a reader."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import pandas as pd

from disfl_core.analysis.results import Analysis
from disfl_core.errors import DisflError
from disfl_core.evaluation.bootstrap import LITTLE_SUPPORT
from disfl_core.evaluation.measures import TYPE_RULE
from disfl_core.evaluation.sentences import ERRORS, Focus

if TYPE_CHECKING:
    from disfl_core.charts.scores import Figure

MOST_SLICES_DRAWN = 12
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


@dataclass(frozen=True)
class Table:
    title: str
    frame: Callable[[Analysis, Choices], pd.DataFrame]
    note: str = ""
    needs: str = ""
    """Why it is empty, if it is."""


_PROBABILITIES = "no system gives probabilities"

TABLES = {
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
    "alignment": Table("Alignment of prediction files", lambda found, _: found.alignment(), needs="no file was scored"),
    "differences": Table(
        "Words changed, invented or missing", lambda found, _: found.differences(), needs="there are none"
    ),
    "sentences": Table(
        "Sentences behind {where}",
        lambda found, chosen: found.sentences(chosen.system, chosen.where, chosen.show, chosen.text, chosen.right),
        "Edited words stand between double brackets.",
        "no sentence matches",
    ),
}
CHARTS = ("scores", "structure", "errors", "confusion", "slices", "compare", "curve", "calibration")


def title_of(name: str, choices: Choices) -> str:
    return TABLES[name].title.format(**vars(choices))


def notes_on(name: str, frame: pd.DataFrame, analysis: Analysis) -> list[str]:
    """What must be read with a table, wherever it goes."""
    notes = [TABLES[name].note]
    if name == "slices":
        notes.append("95% intervals by bootstrap over conversations, or over units for a slice in under 10 of them.")
    elif "resampled" in frame:
        notes.append(analysis.interval_note)
    if "little_support" in frame and frame["little_support"].any():
        notes.append(FEW_NOTE)
    return [note for note in notes if note]


def chart(name: str, analysis: Analysis, choices: Choices) -> Figure:
    if name not in CHARTS:
        raise DisflError(f"the table {name!r} has no chart; these have: {', '.join(CHARTS)}")
    from disfl_core.charts import scores as draw

    systems = list(analysis.systems)
    frame = (
        analysis.slices(choices.by, MOST_SLICES_DRAWN) if name == "slices" else TABLES[name].frame(analysis, choices)
    )
    if frame.empty:
        raise DisflError(f"there is no {name} chart: {TABLES[name].needs}")
    match name:
        case "errors":
            return draw.error_bars(frame, systems)
        case "confusion":
            return draw.confusion_grid(frame[frame["system"] == analysis.system(choices.system).name])
        case "compare":
            return draw.difference_intervals(frame)
        case "curve":
            return draw.precision_recall_lines(frame, systems, choices.threshold)
        case "calibration":
            return draw.calibration_lines(frame, systems)
    return draw.f1_bars(frame, "slice" if name == "slices" else "measure", systems)


_HEADINGS = {"p": "p", "share": "% of errors", "by": "Slicing", "interval": "95% interval"}
_DECIMALS = {
    "p": 4,
    "threshold": 2,
    "cost": 2,
    "if_solved": 2,
    "f1_change": 2,
    "precision_change": 2,
    "recall_change": 2,
}


def heading(column: str) -> str:
    if " " in column:  # it holds a system's name
        return column[0].upper() + column[1:]
    return _HEADINGS.get(column) or column.capitalize().replace("_", " ").replace("f1", "F1")


def decimals(column: str) -> int:
    return _DECIMALS.get(column, 1)


def for_reading(frame: pd.DataFrame) -> pd.DataFrame:
    """Fewer columns, with the ends of the interval joined in one. Rows keep their order."""
    frame = frame.reset_index(drop=True)
    ends = [column for column in ("f1_low", "f1_high", "low", "high") if column in frame]
    if ends:
        few = frame["little_support"] if "little_support" in frame else [False] * len(frame)
        spans = [
            f"{low:.1f} to {high:.1f}{f' {FEW_MARK}' * rare}"
            for low, high, rare in zip(frame[ends[0]], frame[ends[1]], few, strict=True)
        ]
        frame.insert(list(frame).index("f1" if "f1" in frame else "difference") + 1, "interval", spans)
    elif "little_support" in frame:
        frame["slice"] = [
            f"{name}{f' {FEW_MARK}' * few}" for name, few in frame[["slice", "little_support"]].to_numpy()
        ]
    hidden = {*ends, "little_support", "resampled", "precision_low", "precision_high", "recall_low", "recall_high"}
    if "f1" in frame:
        hidden |= {"hits", "false_alarms", "misses", *(["by"] if "interval" in frame else [])}
    return frame[[column for column in frame if column not in hidden]]


def cells(frame: pd.DataFrame) -> tuple[list[list[str]], list[bool]]:
    """The headings and rows of `for_reading` as text, and for each column whether it is set flush right."""
    frame = for_reading(frame)
    numeric = [pd.api.types.is_numeric_dtype(frame[column]) or column == "interval" for column in frame]
    columns = [[heading(column), *(_cell(value, column) for value in frame[column].tolist())] for column in frame]
    return [list(row) for row in zip(*columns, strict=True)], numeric


def _cell(value: object, column: str) -> str:
    if isinstance(value, float):
        return f"{value:.{decimals(column)}f}"
    return f"{value:,}" if isinstance(value, int) else " ".join(str(value).split())
