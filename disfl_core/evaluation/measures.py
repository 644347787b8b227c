"""The scores of a system: by word and type, and by the parts of whole repairs."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from disfl_core.evaluation import bootstrap
from disfl_core.evaluation.counts import FALSE_ALARMS, MISSES, Counts
from disfl_core.evaluation.labels import FIRST, LAST, TYPE
from disfl_core.evaluation.system import Events, System, word_events
from disfl_core.transcript import REPAIR_TYPES

OVERALL = "overall"
BY_TYPE = (OVERALL, *REPAIR_TYPES)
STRUCTURE = ("exact repair", "interruption point", "interregnum")
PAPER_COLUMNS = {"Rep.": "repetition", "Other": "other", "Either": OVERALL}
_TYPES_IN = {OVERALL: [0, 1, 2], **{str(name): [row] for row, name in enumerate(REPAIR_TYPES)}, "other": [1, 2]}
MEASURES = (*_TYPES_IN, *STRUCTURE)

TYPE_RULE = (
    "Hits and misses count under the gold type, and false alarms under the predicted type. "
    "The rule is disfl's own: the papers state none."
)


def measure_events(system: System, measure: str) -> Events:
    """The words or repairs behind one of `MEASURES`."""
    gold = system.gold
    if measure in _TYPES_IN:
        return system.events.where(np.isin(system.repair_feature(TYPE), _TYPES_IN[measure]))
    if measure == "interregnum":
        return word_events(gold, gold.labels.interregnum, system.labels.interregnum)
    return system.repair_events(slice(FIRST, None) if measure == "exact repair" else slice(LAST, LAST + 1))


def _by_unit(system: System, measure: str) -> np.ndarray:
    return system.by_unit(measure_events(system, measure))


def point_scores(counts: Counts) -> dict[str, float]:
    """The scores and counts as columns, without intervals."""
    return {name: getattr(counts, name) for name in ("precision", "recall", "f1", "support", *counts._fields)}


def score_row(rows: np.ndarray, resampled: str, *, samples: int = bootstrap.SAMPLES) -> dict[str, Any]:
    """With intervals, from the rows that `bootstrap.grouped` gives."""
    counts = Counts(*rows.sum(axis=0).tolist())
    row: dict[str, Any] = point_scores(counts)
    for name, (low, high) in bootstrap.intervals(rows, samples=samples).items():
        row[f"{name}_low"], row[f"{name}_high"] = low, high
    return {**row, "little_support": counts.support < bootstrap.LITTLE_SUPPORT, "resampled": resampled}


def scores(systems: Sequence[System], measures: Sequence[str]) -> pd.DataFrame:
    """A row for each measure and system."""
    return pd.DataFrame(
        {
            "measure": measure,
            "system": system.name,
            **score_row(*bootstrap.grouped(_by_unit(system, measure), system.gold.document_starts)),
        }
        for measure in measures
        for system in systems
    )


def paper_view(systems: Sequence[System]) -> pd.DataFrame:
    """F1 as Table 4 of the ACNN paper lays it out."""

    def f1(system: System, measure: str) -> float:
        return measure_events(system, measure).counts.f1

    return pd.DataFrame(
        {"system": system.name, **{column: f1(system, measure) for column, measure in PAPER_COLUMNS.items()}}
        for system in systems
    )


def comparisons(systems: Sequence[System], pair: tuple[System, System] | None) -> pd.DataFrame:
    """Paired tests of F1, overall and by type, for one pair or for every pair."""
    rows = [row for two in ([pair] if pair else combinations(systems, 2)) for row in _comparison(*two)]
    columns = "first second measure difference low high p only_first_right only_second_right resampled"
    return pd.DataFrame(rows, columns=columns.split())


def _comparison(first: System, second: System) -> list[dict[str, Any]]:
    rows = []
    for measure in BY_TYPE:
        one, other = _by_unit(first, measure), _by_unit(second, measure)
        groups, resampled = bootstrap.grouped(
            np.hstack([bootstrap.f1_fraction(one), bootstrap.f1_fraction(other)]), first.gold.document_starts
        )
        first_wrong, second_wrong = (counts[:, [FALSE_ALARMS, MISSES]].any(axis=1) for counts in (one, other))
        alone = {
            "only_first_right": int((second_wrong & ~first.wrong_units).sum()),
            "only_second_right": int((first_wrong & ~second.wrong_units).sum()),
        }
        test = bootstrap.paired_test(groups)._asdict()
        rows.append(
            {"first": first.name, "second": second.name, "measure": measure, **test, **alone, "resampled": resampled}
        )
    return rows
