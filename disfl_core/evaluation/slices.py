"""Scores by a property of the repair, the word, the unit or the document. Every slicing adds up to the whole."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from disfl_core.evaluation import bootstrap, labels
from disfl_core.evaluation.alignment.reference import EDITED, FLUENT
from disfl_core.evaluation.counts import Counts
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.measures import point_scores, score_row
from disfl_core.evaluation.system import Events, System
from disfl_core.transcript import REPAIR_TYPES
from disfl_core.transcript.words import counted

_SAMPLES = 1000
_SCORE_COLUMNS = list(point_scores(Counts()))

OTHER_WORDS = "other words"

Coded = tuple[np.ndarray, Sequence[str]]
"""For each word, the index of its slice; and the names of the slices."""


class _Words(NamedTuple):
    system: System
    numbers: np.ndarray
    repair_feature: Callable[[int], np.ndarray]

    @property
    def gold(self) -> Gold:
        return self.system.gold

    @property
    def units(self) -> np.ndarray:
        return self.gold.unit_of[self.numbers]


@dataclass(frozen=True)
class Slicing:
    """One way to divide the words behind a score."""

    description: str
    code_words: Callable[[_Words], Coded]
    is_of_repairs: bool = False

    def code(self, system: System) -> Coded:
        """The slice of each of the system's hits, false alarms and misses."""
        return self.code_words(_Words(system, system.events.words, system.repair_feature))


def _binned(values: Callable[[_Words], np.ndarray], names_by_lowest: dict[int, str]) -> Callable[[_Words], Coded]:
    return lambda words: (np.digitize(values(words), list(names_by_lowest)[1:]), list(names_by_lowest.values()))


def _of_repairs(description: str, column: int, names_by_lowest: dict[int, str]) -> Slicing:
    return Slicing(description, _binned(lambda words: words.repair_feature(column), names_by_lowest), True)


def _in_words(*lowest: int) -> dict[int, str]:
    names = {
        low: counted(low, "word") if high == low + 1 else f"{low}–{high - 1} words" for low, high in pairwise(lowest)
    }
    return {**names, lowest[-1]: f"{lowest[-1]}+ words"}


def _unknown(words: _Words) -> Coded:
    unknown = words.system.unknown
    if unknown is None:
        return np.zeros(len(words.numbers), dtype=int), ["no vocabulary"]
    in_unit = np.logical_or.reduceat(unknown, words.gold.unit_starts[:-1])
    codes = in_unit[words.units].astype(int) + unknown[words.numbers]
    return codes, ["none in the unit", "another in the unit", "the word itself"]


def _factorised(names: list[str]) -> Coded:
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    return np.array([numbers[name] for name in names]), list(numbers)


def _speaker(words: _Words) -> Coded:
    codes, names = _factorised(words.gold.speakers)
    return codes[words.units], names


def _document(words: _Words) -> Coded:
    codes, names = _factorised([document.transcript.name for document in words.gold.documents])
    return codes[words.gold.document_of[words.units]], names


SLICINGS = {
    "type": _of_repairs("The type of the repair.", labels.TYPE, dict(enumerate(REPAIR_TYPES))),
    "reparandum length": _of_repairs("Words before the +.", labels.LENGTH, _in_words(1, 2, 3, 4, 6, 9)),
    "distance": _of_repairs(
        "From the first word of the reparandum to the first word of the repair.",
        labels.DISTANCE,
        {0: "no repair", **_in_words(1, 2, 3, 4, 6, 9)},
    ),
    "nesting depth": _of_repairs(
        "The brackets around the word, up to its own repair.",
        labels.DEPTH,
        {1: "outermost", 2: "depth 2", 3: "depth 3+"},
    ),
    "interregnum": _of_repairs(
        "Whether a filler stands straight after the +.", labels.INTERREGNUM_END, {labels.NONE: "none", 0: "present"}
    ),
    "copied words": _of_repairs(
        "The share of the reparandum's words that come again in the repair.",
        labels.COPIED,
        {0: "none", 1: "under half", 50: "half or more", 100: "all"},
    ),
    "partial word": _of_repairs(
        "Whether a word of the reparandum or interregnum is followed by a cut-off word, as typed.",
        labels.PARTIAL,
        {0: "none", 1: "present"},
    ),
    "position": Slicing(
        "Where the word stands in its unit.",
        _binned(
            lambda words: words.numbers - words.gold.unit_starts[words.units],
            {0: "first word", 1: "words 2–3", 3: "words 4–7", 7: "words 8–15", 15: "word 16 on"},
        ),
    ),
    "unit length": Slicing(
        "Scored words in the unit.",
        _binned(lambda words: np.diff(words.gold.unit_starts)[words.units], _in_words(1, 6, 11, 21, 41)),
    ),
    "unknown words": Slicing("Words outside the model's own vocabulary. A file has no vocabulary.", _unknown),
    "word frequency": Slicing(
        "How often the word occurs in the gold.",
        _binned(
            lambda words: words.gold.frequencies[words.numbers],
            {1: "once", 2: "2–9 times", 10: "10–99 times", 100: "100+ times"},
        ),
    ),
    "speaker": Slicing("The speakers of two documents are different people, unless the files say otherwise.", _speaker),
    "document": Slicing("Each conversation or file.", _document),
}


def text_codes(system: System, slicing: str) -> Coded:
    """The slice of each word behind the system's scores of text.

    An edited word is sliced by its repair, and a fluent word by the repair that it is in. The rest are other words.
    """
    gold, words = system.gold, system.text_events.words
    numbers = gold.reference.near[words]
    rows = np.where(np.isin(gold.reference.kind[words], [FLUENT, EDITED]), gold.repair_of[numbers], labels.NONE)
    chosen = SLICINGS[slicing]
    codes, names = chosen.code_words(
        _Words(system, numbers, lambda column: np.append(gold.labels.repairs[:, column], 0)[rows])
    )
    if chosen.is_of_repairs:
        return np.where(rows == labels.NONE, len(names), codes), [*names, OTHER_WORDS]
    return codes, names


def slice_events(system: System, slicing: str, name: str) -> Events:
    """The hits, false alarms and misses in one slice."""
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
                counts = system.by_unit(events)
                groups = bootstrap.grouped(counts, system.gold.document_starts, occupied=counts.sum(axis=1))
                rows.append(
                    {"by": slicing, "slice": name, "system": system.name, **score_row(*groups, samples=_SAMPLES)}
                )
    return pd.DataFrame(rows, columns=["by", "slice", "system", *score_row(np.zeros((1, 3), dtype=int), "", samples=1)])
