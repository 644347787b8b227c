"""Fluent and disfluent error rates, exact match and removal scores, with their intervals and paired tests."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from disfl_core.evaluation import bootstrap
from disfl_core.evaluation.alignment.reference import DISFLUENT_CLASSES
from disfl_core.evaluation.measures import BY_TYPE, OVERALL
from disfl_core.evaluation.slices import OTHER_WORDS, text_codes
from disfl_core.evaluation.system import System
from disfl_core.evaluation.text.fates import TextEvents

TEXT_MEASURES = (*BY_TYPE, OTHER_WORDS)
_SLICE_SAMPLES = 1000

_COUNTS = (
    *("kept", "changed", "lost", "invented"),
    *("left", "disfluent changed", "cut", "disfluent invented"),
    *("exact units", "units", "words said"),
)
"""What is counted in each unit: the outcomes of its fluent words, those of its disfluent words, and the whole."""


def _sum(*names: str) -> list[int]:
    return [names.count(name) for name in _COUNTS]


_FLUENT, _DISFLUENT = _sum("kept", "changed", "lost"), _sum("left", "disfluent changed", "cut")
_REMOVED, _MEANT_REMOVED = ("cut", "disfluent changed"), ("lost", "changed")
RATES = {
    "fer": (_sum("changed", "lost", "invented"), _FLUENT),
    "der": (_sum("left", "disfluent changed", "disfluent invented"), _DISFLUENT),
    "exact": (_sum("exact units"), _sum("units")),
    "removal_precision": (_sum(*_REMOVED), _sum(*_REMOVED, *_MEANT_REMOVED)),
    "removal_recall": (_sum(*_REMOVED), _DISFLUENT),
    "removal_f1": (_sum(*_REMOVED, *_REMOVED), _sum(*_REMOVED, *_REMOVED, *_MEANT_REMOVED, "left")),
    "lost_per_1000": (_sum(*_MEANT_REMOVED), _sum("words said")),
    "left_per_1000": (_sum("left"), _sum("words said")),
}
"""Each is a ratio of two sums of those counts."""
_WITH_ENDS = [column for name in RATES for column in (name, f"{name}_low", f"{name}_high")]
_COLUMNS = [*_WITH_ENDS, "fluent", "disfluent", "little_support", "resampled"]


def slice_events(system: System, by: str, name: str) -> TextEvents:
    """`by` is a slicing, or ``measure`` for all words or those of one type, or ``class``."""
    events = system.text_events
    if by == "class":
        return events.where(system.gold.reference.kind[events.words] == DISFLUENT_CLASSES[name])
    if (by, name) == ("measure", OVERALL):
        return events
    codes, names = text_codes(system, "type" if by == "measure" else by)
    return events.where(codes == (names.index(name) if name in names else -1))


def _by_unit(system: System, events: TextEvents) -> np.ndarray:
    """A unit that holds any of these words is exact if all of it is."""
    counts = events.by_unit(len(system.gold.units))
    holds = counts.any(axis=1)
    said = system.text_events.by_unit(len(counts)) @ np.add(_FLUENT, _DISFLUENT)[: counts.shape[1]]
    return np.column_stack([counts, holds & ~system.inexact_units, holds, said])


def _row(system: System, events: TextEvents, *, is_slice: bool = False) -> dict[str, Any]:
    counts = _by_unit(system, events)
    occupied = counts[:, _COUNTS.index("units")] if is_slice else None
    groups, resampled = bootstrap.grouped(counts, system.gold.document_starts, occupied=occupied)
    fractions = np.einsum("gc,rsc->grs", groups, np.array(list(RATES.values())))
    found = bootstrap.rate_intervals(fractions, samples=_SLICE_SAMPLES if is_slice else bootstrap.SAMPLES)
    found *= np.array([[1000 if name.endswith("1000") else 100] for name in RATES])
    fluent, disfluent = (int(groups.sum(axis=0) @ weights) for weights in (_FLUENT, _DISFLUENT))
    sizes = fluent, disfluent, disfluent < bootstrap.LITTLE_SUPPORT, resampled
    return dict(zip(_COLUMNS, [*found.ravel().tolist(), *sizes], strict=True))


def point_rates(system: System) -> dict[str, float]:
    """The rates over all words, in percent and without intervals."""
    totals = _by_unit(system, system.text_events).sum(axis=0)
    return {name: float(100 * (totals @ above) / max(totals @ below, 1)) for name, (above, below) in RATES.items()}


def text_scores(systems: Sequence[System]) -> pd.DataFrame:
    """Overall, for the words of each type of repair, and for the other words. A rate of no words is NaN."""
    return pd.DataFrame(
        {"measure": measure, "system": system.name, **_row(system, slice_events(system, "measure", measure))}
        for measure in TEXT_MEASURES
        for system in systems
    )


def removed_by_class(systems: Sequence[System]) -> pd.DataFrame:
    """The share of each class of disfluent word that is deleted or changed."""
    rows = []
    for name in DISFLUENT_CLASSES:
        for system in systems:
            if len((events := slice_events(system, "class", name)).words):
                row = _row(system, events)
                shares = [row[f"removal_recall{end}"] for end in ("", "_low", "_high")]
                rows.append([name, system.name, *shares, row["disfluent"], row["little_support"], row["resampled"]])
    columns = "class system removed removed_low removed_high support little_support resampled"
    return pd.DataFrame(rows, columns=columns.split())


def text_slices(systems: Sequence[System], slicing: str, most: int | None = None) -> pd.DataFrame:
    """With `most`, only that many slices: those in which the systems get the most words wrong."""
    coded = [text_codes(system, slicing) for system in systems]
    errors: dict[str, float] = {}
    for system, (codes, names) in zip(systems, coded, strict=True):
        wrong = np.bincount(codes, system.text_events.is_error, len(names)).tolist()
        errors |= {names[code]: errors.get(names[code], 0) + wrong[code] for code in np.unique(codes)}
    shown = sorted(errors, key=lambda name: -errors[name])[:most] if most and len(errors) > most else errors
    rows = []
    for name in shown:
        for system, (codes, names) in zip(systems, coded, strict=True):
            if name in names and len((events := system.text_events.where(codes == names.index(name))).words):
                rows.append(
                    {"by": slicing, "slice": name, "system": system.name, **_row(system, events, is_slice=True)}
                )
    return pd.DataFrame(rows, columns=["by", "slice", "system", *_COLUMNS])


def text_comparisons(systems: Sequence[System], pair: tuple[System, System] | None) -> pd.DataFrame:
    """Paired tests of one pair, or of every pair."""
    rows = [row for two in ([pair] if pair else combinations(systems, 2)) for row in _comparison(*two)]
    return pd.DataFrame(rows, columns="first second score measure difference low high p resampled".split())


def _comparison(first: System, second: System) -> Iterator[list[Any]]:
    for measure in BY_TYPE:
        counts = np.hstack([_by_unit(one, slice_events(one, "measure", measure)) for one in (first, second)])
        groups, resampled = bootstrap.grouped(counts, first.gold.document_starts)
        for name in ("fer", "der", "exact", "removal_f1") if measure == OVERALL else ("fer", "der"):
            rows = np.hstack([half @ np.transpose(RATES[name]) for half in np.hsplit(groups, 2)])
            if rows[:, 1].any():
                yield [first.name, second.name, name, measure, *bootstrap.paired_test(rows), resampled]
