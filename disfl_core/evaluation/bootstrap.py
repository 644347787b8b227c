"""95% intervals and paired tests, by resampling counts."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from disfl_core.evaluation.counts import Counts

SAMPLES = 10_000
FEWEST_CONVERSATIONS = 10
LITTLE_SUPPORT = 30
SEED = 1
_MOST_DRAWN_SINGLY = 1200
_CELLS_AT_ONCE = 2_000_000
_Z = 1.959964


def grouped(
    by_unit: np.ndarray, document_starts: np.ndarray, *, occupied: np.ndarray | None = None
) -> tuple[np.ndarray, str]:
    """The rows to resample, and what they are: conversations, if enough of them hold a unit that is `occupied`."""
    starts = np.unique(document_starts[document_starts < len(by_unit)])
    conversations = len(starts) if occupied is None else np.logical_or.reduceat(occupied, starts).sum()
    if conversations < FEWEST_CONVERSATIONS:
        return by_unit, "units"
    return np.add.reduceat(by_unit, starts), "conversations"


@lru_cache(maxsize=3)
def _draws(groups: int) -> np.ndarray:
    """How many times each sample draws each group: shape (SAMPLES, groups)."""
    random = np.random.default_rng(SEED)
    draws = np.empty((SAMPLES, groups), dtype=np.float32)
    for block in np.array_split(draws, 20):
        picks = random.integers(groups, size=block.shape) + groups * np.arange(len(block))[:, None]
        block[:] = np.bincount(picks.ravel(), minlength=block.size).reshape(block.shape)
    return draws


def resampled_totals(rows: np.ndarray, samples: int = SAMPLES) -> np.ndarray:
    """Column sums of `samples` draws of as many rows, with replacement."""
    if len(rows) <= _MOST_DRAWN_SINGLY:
        return (_draws(len(rows))[:samples] @ rows.astype(np.float32)).astype(float)
    # Most rows are alike, and a multinomial over the distinct ones has the same distribution as drawing them singly.
    distinct, times = np.unique(rows[rows.any(axis=1)], axis=0, return_counts=True)
    shares = np.append(times, len(rows) - times.sum()) / len(rows)
    random = np.random.default_rng(SEED)
    step = max(_CELLS_AT_ONCE // len(shares), 1)
    blocks = (random.multinomial(len(rows), shares, min(step, samples - done)) for done in range(0, samples, step))
    return np.concatenate([block[:, :-1] @ distinct.astype(float) for block in blocks])


def _fractions(totals: np.ndarray) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    hits, false_alarms, misses = totals.T
    return {
        "precision": (hits, hits + false_alarms),
        "recall": (hits, hits + misses),
        "f1": (2 * hits, 2 * hits + false_alarms + misses),
    }


def f1_fraction(rows: np.ndarray) -> np.ndarray:
    """The numerator and denominator of F1, for each row of hits, false alarms and misses."""
    return np.column_stack(_fractions(rows)["f1"])


def _wilson(successes: int, trials: int) -> np.ndarray:
    if not trials:
        return np.array([0.0, 1.0])
    spread = _Z * np.sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    return ((successes + _Z**2 / 2 + np.array([-spread, spread])) / (trials + _Z**2)).clip(0, 1)


def intervals(rows: np.ndarray, *, samples: int = SAMPLES) -> dict[str, tuple[float, float]]:
    """Percentile intervals of precision, recall and F1, from rows of hits, false alarms and misses.

    Three words that are all right give 100 in every sample. So with little support, or no spread, the interval is
    widened to take in Wilson's. F1 is 2J / (1 + J), where J is the share of hits among all three counts.
    """
    total = Counts(*rows.sum(axis=0).tolist())
    jaccard = _wilson(total.hits, total.support + total.false_alarms)
    wilson = {
        "precision": _wilson(total.hits, total.hits + total.false_alarms),
        "recall": _wilson(total.hits, total.support),
        "f1": 2 * jaccard / (1 + jaccard),
    }
    found = {}
    for name, (above, below) in _fractions(resampled_totals(rows, samples)).items():
        values = above[below > 0] / below[below > 0]
        low, high = np.percentile(values, [2.5, 97.5]) if len(values) else wilson[name]
        if total.support < LITTLE_SUPPORT or low == high:
            low, high = min(low, wilson[name][0]), max(high, wilson[name][1])
        found[name] = 100 * float(low), 100 * float(high)
    return found


def rate_intervals(rows: np.ndarray, *, samples: int = SAMPLES) -> np.ndarray:
    """From each row's numerator and denominator of several rates, shape (rows, rates, 2): each rate and its two ends.

    A rate of nothing is NaN. One of little, or without spread, takes in Wilson's interval, as in `intervals`.
    """
    if len(rows) <= _MOST_DRAWN_SINGLY:
        drawn = np.hsplit(resampled_totals(rows.reshape(len(rows), -1), samples), rows.shape[1])
    else:  # rate by rate, far more of the rows are alike
        drawn = [resampled_totals(one, samples) for one in rows.swapaxes(0, 1)]
    found = np.full((rows.shape[1], 3), np.nan)
    for at, ((above, below), totals) in enumerate(zip(rows.sum(axis=0).tolist(), drawn, strict=True)):
        if below:
            low, high = np.percentile(np.divide(*totals[totals[:, 1] > 0].T), [2.5, 97.5])
            if above <= below and (below < LITTLE_SUPPORT or low == high):
                lowest, highest = _wilson(above, below)
                low, high = min(low, lowest), max(high, highest)
            found[at] = above / below, low, high
    return found


class PairedTest(NamedTuple):
    """The first system's score less the second's, its 95% interval, and the two-sided p."""

    difference: float
    low: float
    high: float
    p: float


def _swapped_totals(gaps: np.ndarray, samples: int) -> np.ndarray:
    """Column sums of a random half of the rows."""
    random = np.random.default_rng(SEED)
    gaps = gaps[gaps.any(axis=1)]
    if len(gaps) <= _MOST_DRAWN_SINGLY:
        return random.integers(2, size=(samples, len(gaps)), dtype=np.uint8) @ gaps.astype(np.float32)
    distinct, times = np.unique(gaps, axis=0, return_counts=True)
    return random.binomial(times, 0.5, (samples, len(times))) @ distinct


def paired_test(rows: np.ndarray, *, samples: int = SAMPLES) -> PairedTest:
    """Of a rate in percent, from rows with the first system's numerator and denominator, and then the second's.

    The interval is a bootstrap's, with the same draws for both. The two-sided p comes from swapping the systems in a
    random half of the rows, since a bootstrap would call three sentences that all favour one system significant.
    """

    def gaps(totals: np.ndarray) -> np.ndarray:
        one, of_one, other, of_other = totals.T
        return 100 * (one / np.maximum(of_one, 1) - other / np.maximum(of_other, 1))

    low, high = np.percentile(gaps(resampled_totals(rows, samples)), [2.5, 97.5]).tolist()
    totals = rows.sum(axis=0, keepdims=True)
    observed = float(gaps(totals)[0])
    moved = _swapped_totals(rows[:, :2] - rows[:, 2:], samples).astype(float)
    as_large = int((np.abs(gaps(totals + np.hstack([-moved, moved]))) >= abs(observed) - 1e-9).sum())
    return PairedTest(observed, low, high, (as_large + 1) / (samples + 1))
