"""Fit a transformer's probabilities and thresholds to the dev data."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from disfl_core.evaluation.counts import exact_repairs
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.evaluation.thresholds import best_threshold, calibration_error, labels_and_probabilities, platt_scaling
from disfl_core.models.transformer.model import Transformer
from disfl_core.models.transformer.output import cut_probability
from disfl_core.training.data.marked_passages import PAUSES, MarkedPassage
from disfl_core.transcript import Transcript
from disfl_core.transcript.words import plain_form

_LOWEST_THRESHOLD = 0.2


def calibrate_edited(model: Transformer, dev: Sequence[Transcript]) -> dict[str, float]:
    """Decide how the Treebank's edited words are found, and give the scores."""
    model.card.decision = {}
    model = model.for_scoring()
    words = PROTOCOLS["words"]
    predicted = model.label_all(map(words.given, dev))
    labels, probabilities = labels_and_probabilities(dev, predicted, words)
    scale, shift, calibrated = platt_scaling(labels, probabilities)
    _, f1 = best_threshold(labels, calibrated)
    model.card.decision = {"scale": round(scale, 4), "shift": round(shift, 4), "threshold": round(max(f1 / 200, _LOWEST_THRESHOLD), 2)}
    exact = exact_repairs(dev, predicted, words).f1
    return {"f1": f1, "exact_repair_f1": exact, "calibration_error": calibration_error(labels, calibrated)}


def calibrate_cuts(model: Transformer, dev: Sequence[MarkedPassage]) -> dict[str, float]:
    rows = np.concatenate(model.logits([one.unit.words for one in dev], False))
    counts = np.array([plain_form(word) not in PAUSES for one in dev for word in one.unit.words])
    labels = np.array([flag for one in dev for flag in one.unit.edited])[counts]
    scale, shift, calibrated = platt_scaling(labels, cut_probability(rows, {})[counts])
    model.card.decision |= {"cut_scale": round(scale, 4), "cut_shift": round(shift, 4), "cut_threshold": 0.6}
    return {"cut_f1": best_threshold(labels, calibrated)[1]}
