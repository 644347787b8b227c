"""Precision against recall, calibration, and scores at a chosen threshold, for systems that give probabilities."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from disfl_core.evaluation.counts import Counts
from disfl_core.evaluation.labels import TYPE
from disfl_core.evaluation.measures import point_scores
from disfl_core.evaluation.system import Events, System, word_events
from disfl_core.evaluation.thresholds import calibration_error
from disfl_core.transcript import REPAIR_TYPES

_THRESHOLDS = np.arange(1, 100) / 100
PROBABILITY_BINS = [f"{tenth / 10:.1f}–{(tenth + 1) / 10:.1f}" for tenth in range(10)]
_SCORE_COLUMNS = list(point_scores(Counts()))


def _with_probabilities(systems: Sequence[System]) -> Iterator[tuple[System, np.ndarray]]:
    return ((system, system.probability) for system in systems if system.probability is not None)


def flagged_at(system: System, threshold: float | None) -> np.ndarray:
    """The words above the threshold; without one, or without probabilities, the system's own decisions."""
    if threshold is None or system.probability is None:
        return system.labels.edited
    return system.probability > np.float32(threshold)


def threshold_events(system: System, threshold: float) -> Events:
    """The words behind the scores at this threshold."""
    return word_events(system.gold, system.gold.labels.edited, flagged_at(system, threshold))


def at_threshold(systems: Sequence[System], threshold: float) -> pd.DataFrame:
    """Words flagged anew have no predicted type, so the types get recall only."""
    rows = []
    for system, probability in _with_probabilities(systems):
        events = threshold_events(system, threshold)
        types = system.gold.labels.feature(TYPE, events.words)
        recalls = [events.where(types == row).counts.recall for row in range(len(REPAIR_TYPES))]
        error = 100 * calibration_error(system.gold.labels.edited, probability.astype(float))
        rows.append([system.name, threshold, *point_scores(events.counts).values(), *recalls, error])
    recall_columns = [f"{name}_recall" for name in REPAIR_TYPES]
    return pd.DataFrame(rows, columns=["system", "threshold", *_SCORE_COLUMNS, *recall_columns, "calibration_error"])


def precision_recall(systems: Sequence[System]) -> pd.DataFrame:
    """A row for each system and each hundredth of probability at which it flags any word."""
    rows = []
    for system, probability in _with_probabilities(systems):
        edited, weights = system.gold.labels.edited, system.gold.weights
        passed = np.searchsorted(_THRESHOLDS.astype(np.float32), probability)
        hits, false_alarms = (
            np.bincount(passed[side], weights[side], len(_THRESHOLDS) + 1)[::-1].cumsum()[::-1].astype(int).tolist()
            for side in (edited, ~edited)
        )
        for threshold, right, wrong in zip(_THRESHOLDS.tolist(), hits[1:], false_alarms[1:], strict=True):
            if right + wrong:
                rows.append([system.name, threshold, *point_scores(Counts(right, wrong, hits[0] - right)).values()])
    return pd.DataFrame(rows, columns=["system", "threshold", *_SCORE_COLUMNS])


def _bins(probability: np.ndarray) -> np.ndarray:
    return (probability * len(PROBABILITY_BINS)).astype(int).clip(0, len(PROBABILITY_BINS) - 1)


def bin_events(system: System, name: str) -> Events:
    """The words in one of `PROBABILITY_BINS`."""
    among = np.zeros(len(system.labels.owner), dtype=bool)
    if system.probability is not None:
        among = _bins(system.probability) == PROBABILITY_BINS.index(name)
    return word_events(system.gold, system.gold.labels.edited, system.labels.edited, among=among)


def calibration(systems: Sequence[System]) -> pd.DataFrame:
    """For each tenth of probability, the mean probability and the share of its words that are edited, in percent."""
    rows = []
    for system, probability in _with_probabilities(systems):
        bins, weights = _bins(probability), system.gold.weights
        sums = [
            np.bincount(bins, weights * values, len(PROBABILITY_BINS)).tolist()
            for values in (1, probability, system.gold.labels.edited)
        ]
        for name, words, expected, edited in zip(PROBABILITY_BINS, *sums, strict=True):
            if words:
                rows.append([system.name, name, 100 * expected / words, 100 * edited / words, int(words)])
    return pd.DataFrame(rows, columns=["system", "bin", "predicted", "observed", "words"])
