"""Scores by a property of the repair, the word, the unit or the document. Every slicing adds up to the whole."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from disfl_core.evaluation import bootstrap, labels
from disfl_core.evaluation.counts import Counts
from disfl_core.evaluation.measures import point_scores, score_row
from disfl_core.evaluation.system import Events, System
from disfl_core.transcript import REPAIR_TYPES
from disfl_core.transcript.words import counted

_SAMPLES = 1000
_SCORE_COLUMNS = list(point_scores(Counts()))

Coded = tuple[np.ndarray, Sequence[str]]
"""For each of a system's events, the index of its slice; and the names of the slices."""


@dataclass(frozen=True)
class Slicing:
    description: str
    code: Callable[[System], Coded]


def _binned(values: Callable[[System], np.ndarray], names_by_lowest: dict[int, str]) -> Callable[[System], Coded]:
    return lambda system: (np.digitize(values(system), list(names_by_lowest)[1:]), list(names_by_lowest.values()))


def _of_repair(column: int, names_by_lowest: dict[int, str]) -> Callable[[System], Coded]:
    return _binned(lambda system: system.repair_feature(column), names_by_lowest)


def _in_words(*lowest: int) -> dict[int, str]:
    names = {
        low: counted(low, "word") if high == low + 1 else f"{low}–{high - 1} words" for low, high in pairwise(lowest)
    }
    return {**names, lowest[-1]: f"{lowest[-1]}+ words"}


def _units(system: System) -> np.ndarray:
    return system.gold.unit_of[system.events.words]


def _unknown(system: System) -> Coded:
    if system.unknown is None:
        return np.zeros(len(system.events.words), dtype=int), ["no vocabulary"]
    in_unit = np.logical_or.reduceat(system.unknown, system.gold.unit_starts[:-1])
    codes = in_unit[_units(system)].astype(int) + system.unknown[system.events.words]
    return codes, ["none in the unit", "another in the unit", "the word itself"]


def _factorised(names: list[str]) -> Coded:
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    return np.array([numbers[name] for name in names]), list(numbers)


def _speaker(system: System) -> Coded:
    codes, names = _factorised(system.gold.speakers)
    return codes[_units(system)], names


def _document(system: System) -> Coded:
    codes, names = _factorised([document.transcript.name for document in system.gold.documents])
    return codes[system.gold.document_of[_units(system)]], names


SLICINGS = {
    "type": Slicing("The type of the repair.", _of_repair(labels.TYPE, dict(enumerate(REPAIR_TYPES)))),
    "reparandum length": Slicing("Words before the +.", _of_repair(labels.LENGTH, _in_words(1, 2, 3, 4, 6, 9))),
    "distance": Slicing(
        "From the first word of the reparandum to the first word of the repair.",
        _of_repair(labels.DISTANCE, {0: "no repair", **_in_words(1, 2, 3, 4, 6, 9)}),
    ),
    "nesting depth": Slicing(
        "The brackets around the word, up to its own repair.",
        _of_repair(labels.DEPTH, {1: "outermost", 2: "depth 2", 3: "depth 3+"}),
    ),
    "interregnum": Slicing(
        "Whether a filler stands straight after the +.",
        _of_repair(labels.INTERREGNUM_END, {labels.NONE: "none", 0: "present"}),
    ),
    "copied words": Slicing(
        "The share of the reparandum's words that come again in the repair.",
        _of_repair(labels.COPIED, {0: "none", 1: "under half", 50: "half or more", 100: "all"}),
    ),
    "partial word": Slicing(
        "Whether a word of the reparandum or interregnum is followed by a cut-off word, as typed.",
        _of_repair(labels.PARTIAL, {0: "none", 1: "present"}),
    ),
    "position": Slicing(
        "Where the word stands in its unit.",
        _binned(
            lambda system: system.events.words - system.gold.unit_starts[_units(system)],
            {0: "first word", 1: "words 2–3", 3: "words 4–7", 7: "words 8–15", 15: "word 16 on"},
        ),
    ),
    "unit length": Slicing(
        "Scored words in the unit.",
        _binned(lambda system: np.diff(system.gold.unit_starts)[_units(system)], _in_words(1, 6, 11, 21, 41)),
    ),
    "unknown words": Slicing("Words outside the model's own vocabulary. A file has no vocabulary.", _unknown),
    "word frequency": Slicing(
        "How often the word occurs in the gold.",
        _binned(
            lambda system: system.gold.frequencies[system.events.words],
            {1: "once", 2: "2–9 times", 10: "10–99 times", 100: "100+ times"},
        ),
    ),
    "speaker": Slicing("The speakers of two documents are different people, unless the files say otherwise.", _speaker),
    "document": Slicing("Each conversation or file.", _document),
}


def slice_events(system: System, slicing: str, name: str) -> Events:
    codes, names = SLICINGS[slicing].code(system)
    return system.events.where(codes == (names.index(name) if name in names else -1))


def slice_costs(system: System, slicing: str) -> list[dict[str, Any]]:
    """Overall F1 is the mean of the slices' F1, weighted by gold plus predicted words.

    So `cost`, a slice's weight times its shortfall, is the F1 that the system would gain if this slice scored as the
    whole does now. `if_solved` is what it would gain with no error in the slice.
    """
    codes, names = SLICINGS[slicing].code(system)
    whole = system.events.counts
    rows: list[dict[str, Any]] = []
    for name, cells in zip(names, system.events.by(codes, len(names)).tolist(), strict=True):
        if any(cells):
            part = Counts(*cells)
            weight = (sum(cells) + part.hits) / (whole.support + whole.hits + whole.false_alarms)
            solved = Counts(
                whole.hits + part.misses, whole.false_alarms - part.false_alarms, whole.misses - part.misses
            )
            costs = {"cost": weight * (whole.f1 - part.f1), "if_solved": solved.f1 - whole.f1}
            rows.append({"system": system.name, "by": slicing, "slice": name, **costs, **point_scores(part)})
            rows[-1]["little_support"] = part.support < bootstrap.LITTLE_SUPPORT
    return rows


def ranked_slices(systems: Sequence[System]) -> pd.DataFrame:
    """For each system, the slices that pull its F1 down, the costliest first."""
    rows = []
    for system in systems:
        own = [row for slicing in SLICINGS for row in slice_costs(system, slicing)]
        rows += sorted((row for row in own if row["cost"] > 1e-9), key=lambda row: -row["cost"])
    return pd.DataFrame(rows, columns=["system", "by", "slice", "cost", "if_solved", *_SCORE_COLUMNS, "little_support"])


def slice_scores(systems: Sequence[System], slicing: str, most: int | None = None) -> pd.DataFrame:
    """Scores with intervals. With `most`, only that many slices: those that cost the systems the most."""
    coded = [SLICINGS[slicing].code(system) for system in systems]
    shown = list(dict.fromkeys(name for _, names in coded for name in names))
    if most and len(shown) > most:
        costs = dict.fromkeys(shown, 0.0)
        for row in (row for system in systems for row in slice_costs(system, slicing)):
            costs[row["slice"]] += row["cost"]
        shown = sorted(costs, key=lambda name: -costs[name])[:most]
    rows = []
    for name in shown:
        for system, (codes, names) in zip(systems, coded, strict=True):
            events = system.events.where(codes == (names.index(name) if name in names else -1))
            if len(events.words):
                groups = bootstrap.grouped(system.by_unit(events), system.gold.document_starts, only_occupied=True)
                rows.append({"by": slicing, "slice": name, "system": system.name, **score_row(*groups, _SAMPLES)})
    return pd.DataFrame(rows, columns=["by", "slice", "system", *score_row(np.zeros((1, 3), dtype=int), "", 1)])
