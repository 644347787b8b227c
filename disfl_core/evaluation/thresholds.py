"""Scores that come from a system's probabilities."""

import numpy as np

_THRESHOLDS = np.arange(0.2, 0.81, 0.05).round(2)
_PLAINLY_FLUENT = 0.02
_PRIOR = 4.0


def best_threshold(labels: np.ndarray, probabilities: np.ndarray) -> tuple[float, float]:
    """The threshold with the highest F1, from a coarse grid so as not to fit noise, and that F1."""
    flagged = probabilities > _THRESHOLDS[:, None].astype(probabilities.dtype)
    f1 = 200 * (flagged & labels).sum(1) / np.maximum(flagged.sum(1) + labels.sum(), 1)
    return float(_THRESHOLDS[f1.argmax()]), float(f1.max())


def calibration_error(labels: np.ndarray, probabilities: np.ndarray, *, floor: float = 0.1, bins: int = 9) -> float:
    """Expected calibration error over the words scored above `floor`, in bins of equal width."""
    above = probabilities > floor
    bin_of = np.minimum(((probabilities[above] - floor) / (1 - floor) * bins).astype(int), bins - 1)
    gaps = np.bincount(bin_of, weights=labels[above] - probabilities[above], minlength=bins)
    return float(np.abs(gaps).sum() / max(above.sum(), 1))


def platt_scaling(labels: np.ndarray, probabilities: np.ndarray) -> tuple[float, float, np.ndarray]:
    """The scale and shift of the log odds that fit the labels best, and the probabilities that they give."""
    clipped = probabilities.astype(float).clip(1e-9, 1 - 1e-9)
    features = np.stack([np.log(clipped / (1 - clipped)), np.ones_like(clipped)], 1)
    # The plainly fluent words are nine in ten, and would decide a fit that matters only for the others.
    fitted, wanted = features[clipped > _PLAINLY_FLUENT], labels[clipped > _PLAINLY_FLUENT]
    unchanged = np.array([1.0, 0.0])
    weights = np.zeros(2)
    for _ in range(25):  # Newton's method, with a weak pull towards no change for small dev sets
        predicted = 1 / (1 + np.exp(-fitted @ weights))
        curvature = (fitted.T * predicted * (1 - predicted)) @ fitted + _PRIOR * np.eye(2)
        weights -= np.linalg.solve(curvature, fitted.T @ (predicted - wanted) + _PRIOR * (weights - unchanged))
    return round(float(weights[0]), 4), round(float(weights[1]), 4), 1 / (1 + np.exp(-features @ weights))
