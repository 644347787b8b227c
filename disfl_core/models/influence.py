"""Which words drove a decision, found by leaving each out. It needs nothing from a model but its probabilities."""

import numpy as np

from disfl_core.models.base import Model
from disfl_core.transcript import Unit


def leave_one_out(model: Model, words: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Each word's probability, and in row i, the probabilities without word i (NaN for that word itself)."""
    variants = [words[:at] + words[at + 1 :] for at in range(len(words))] if len(words) > 1 else []
    whole, *others = model.annotate([Unit.of(variant) for variant in [words, *variants]])
    without = np.full((len(words), len(words)), np.nan)
    for at, other in enumerate(others):
        without[at] = np.insert(np.array(other.probability), at, np.nan)
    return np.array(whole.probability), without
