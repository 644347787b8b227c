"""Scores that come from a system's probabilities."""

from collections.abc import Iterable, Sequence

import numpy as np

from disfl_core.evaluation.protocols import Protocol
from disfl_core.transcript import Transcript

_THRESHOLDS = np.arange(0.2, 0.81, 0.05).round(2)


def labels_and_probabilities(
    gold: Sequence[Transcript], predicted: Iterable[Transcript], protocol: Protocol
) -> tuple[np.ndarray, np.ndarray]:
    """For each scored word, whether it is edited in the gold, and the system's probability."""
    labels: list[bool] = []
    probabilities: list[float] = []
    for one, other in zip(gold, predicted, strict=True):
        by_place = {
            p: value for unit in other.units for p, value in zip(unit.places, unit.probability or (), strict=True)
        }
        for unit in protocol.scored(one).units:
            labels += unit.edited
            probabilities += [by_place[place] for place in unit.places]
    return np.array(labels), np.array(probabilities)


def best_threshold(
    gold: Sequence[Transcript], predicted: Iterable[Transcript], protocol: Protocol
) -> tuple[float, float]:
    """The threshold with the highest F1, from a coarse grid so as not to fit noise, and that F1."""
    labels, probabilities = labels_and_probabilities(gold, predicted, protocol)
    flagged = probabilities > _THRESHOLDS[:, None]
    f1 = 200 * (flagged & labels).sum(1) / np.maximum(flagged.sum(1) + labels.sum(), 1)
    return float(_THRESHOLDS[f1.argmax()]), float(f1.max())


def calibration_error(labels: np.ndarray, probabilities: np.ndarray, floor: float = 0.1, bins: int = 9) -> float:
    """Expected calibration error over the words scored above `floor`, in bins of equal width."""
    above = probabilities > floor
    bin_of = np.minimum(((probabilities[above] - floor) / (1 - floor) * bins).astype(int), bins - 1)
    gaps = np.bincount(bin_of, weights=labels[above] - probabilities[above], minlength=bins)
    return float(np.abs(gaps).sum() / max(above.sum(), 1))
