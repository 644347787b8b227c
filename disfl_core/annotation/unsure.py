"""The units of a model's labels that are most worth a second look."""

from collections.abc import Sequence
from typing import NamedTuple

from disfl_core.transcript import Unit

SHARE_CHECKED = 0.1
_FEWEST_CHECKED = 5
_LEAST_RISK = 0.03


class Unsure(NamedTuple):
    """A unit, with the words of its least sure decision from `start` up to `stop`."""

    unit: Unit
    start: int
    stop: int
    expected_errors: float


def _unsure(unit: Unit) -> Unsure | None:
    if not unit.probability or (not unit.repairs and max(unit.probability) < _LEAST_RISK):
        return None
    edited = unit.edited
    risks = [1 - value if flag else value for flag, value in zip(edited, unit.probability, strict=True)]
    if (highest := max(risks)) < _LEAST_RISK:
        return None
    start = stop = peak = risks.index(highest)
    alike = [flag == edited[peak] and risk >= highest / 2 for flag, risk in zip(edited, risks, strict=True)]
    while start and alike[start - 1]:
        start -= 1
    while stop < len(alike) and alike[stop]:
        stop += 1
    return Unsure(unit, start, stop, sum(risks))


def least_sure(units: Sequence[Unit]) -> list[Unsure]:
    """A tenth of the units: those where the model expects the most wrong words, cut or kept. The worst comes first."""
    ranked = sorted(filter(None, map(_unsure, units)), key=lambda unsure: -unsure.expected_errors)
    return ranked[: max(_FEWEST_CHECKED, round(SHARE_CHECKED * len(units)))]
