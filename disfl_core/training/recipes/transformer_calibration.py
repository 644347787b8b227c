"""Fit a transformer's probabilities and thresholds to the dev data."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import LCSseq

from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.evaluation.system import System, score
from disfl_core.evaluation.thresholds import best_threshold, calibration_error, platt_scaling
from disfl_core.models.card import Decision
from disfl_core.models.transformer import output
from disfl_core.models.transformer.model import Transformer
from disfl_core.training.data.marked_passages import MarkedPassage
from disfl_core.training.recipe import Schedule
from disfl_core.transcript import Transcript
from disfl_core.transcript.words import FILLED_PAUSES, plain_form

_LOWEST_THRESHOLD = 0.2
_CUT_THRESHOLDS = np.arange(0.4, 0.96, 0.01).round(2).tolist()


class CutScore(NamedTuple):
    f1: float
    lost: float
    """Meant words that are cut, for each 1,000 spoken."""


def calibrate(
    model: Transformer, dev: Sequence[Transcript], dev_passages: Sequence[MarkedPassage], schedule: Schedule
) -> dict[str, float]:
    """With both kinds of dev data, `f1` is the mean of their scores."""
    scores = calibrate_edited(model, dev) if dev else {}
    if dev_passages:
        model.card.decision.cut_threshold = _CUT_THRESHOLDS[0]  # any will do, for it to read as it does for cuts
        logits = model.logits([passage.unit.words for passage in dev_passages], segmented=False)
        cuts = calibrate_cuts(model.card.decision, dev_passages, logits, schedule.most_lost)
        scores |= {"edited_f1": scores["f1"]} if dev else {}
        scores |= {"cut_f1": cuts.f1, "lost": cuts.lost, "f1": (scores.get("f1", cuts.f1) + cuts.f1) / 2}
        if schedule.gold_has_gaps:
            _calibrate_edited_on_passages(model.card.decision, dev_passages, logits)
            scores["f1"] = cuts.f1
    return scores


def _threshold(f1: float) -> float:
    """For calibrated probabilities the best threshold is half the F1, which is steadier than a search."""
    return round(max(f1 / 200, _LOWEST_THRESHOLD), 2)


def _is_counted(passage: MarkedPassage) -> np.ndarray:
    return np.array([plain_form(word) not in FILLED_PAUSES for word in passage.unit.words])


def _calibrate_edited_on_passages(decision: Decision, dev: Sequence[MarkedPassage], logits: list[np.ndarray]) -> None:
    """Inside a given unit a false start is a restart. In undivided text it is more often an abandoned unit."""
    counts = np.concatenate(list(map(_is_counted, dev)))
    found = np.concatenate([output.edited_probability(rows, Decision(), segmented=True) for rows in logits])[counts]
    taken_back = np.concatenate([passage.unit.edited for passage in dev])[counts]
    owners = [owner for passage in dev for owner in passage.unit.owners]
    replaced = np.array([bool(owner and owner.end > owner.interruption) for owner in owners])[counts]
    decision.scale, decision.shift, calibrated = platt_scaling(taken_back, found)
    decision.undivided_scale, decision.undivided_shift, _ = platt_scaling(replaced, found)
    decision.threshold = _threshold(best_threshold(taken_back, calibrated)[1])


def calibrate_edited(model: Transformer, dev: Sequence[Transcript]) -> dict[str, float]:
    """Decide how the Treebank's edited words are found, and give the scores."""
    decision = model.card.decision = Decision(scout_weight=model.card.decision.scout_weight)

    def scored(protocol: str, documents: Sequence[Transcript]) -> System:
        gold = Gold(documents, PROTOCOLS[protocol])
        return score(gold, model.for_scoring().label_all(gold.given))

    system = scored("words", dev)
    # Undivided text takes longer, and two numbers need only half of it.
    undivided = [scored("raw", dev[::2]), scored("unsegmented", dev[::-2])]
    labels, probabilities = system.labels_and_probabilities
    decision.scale, decision.shift, calibrated = platt_scaling(labels, probabilities)
    together = map(np.concatenate, zip(*(one.labels_and_probabilities for one in undivided), strict=True))
    decision.undivided_scale, decision.undivided_shift, _ = platt_scaling(*together)
    _, f1 = best_threshold(labels, calibrated)
    decision.threshold = _threshold(f1)
    exact = system.exact_repairs.f1
    return {"f1": f1, "exact_repair_f1": exact, "calibration_error": calibration_error(labels, calibrated)}


def calibrate_cuts(
    decision: Decision, dev: Sequence[MarkedPassage], logits: list[np.ndarray], most_lost: float
) -> CutScore:
    """Of the thresholds that lose few enough meant words, take the best by F1; else the one that loses least."""
    decision.cut_scale = decision.cut_shift = None
    counted = list(map(_is_counted, dev))
    counts = np.concatenate(counted)
    labels = np.concatenate([passage.unit.edited for passage in dev])
    unscaled = np.concatenate([output.cut_probability(rows, decision) for rows in logits])
    decision.cut_scale, decision.cut_shift, _ = platt_scaling(labels[counts], unscaled[counts])
    probabilities = [output.cut_probability(rows, decision) for rows in logits]
    scores = {
        threshold: _cut_score(dev, counted, [own > threshold for own in probabilities]) for threshold in _CUT_THRESHOLDS
    }
    decision.cut_threshold = max(scores, key=lambda at: (-max(scores[at].lost, most_lost), scores[at].f1))
    return scores[decision.cut_threshold]


def _cut_score(dev: Sequence[MarkedPassage], counted: list[np.ndarray], cuts: list[np.ndarray]) -> CutScore:
    """What is kept is aligned with what was meant, so it does not matter which copy of a repeat is cut."""
    spoken = taken_back = lost = left = 0
    for passage, counts, cut in zip(dev, counted, cuts, strict=True):
        forms = [plain_form(word).rstrip("-") for word in passage.unit.words]
        meant = list(compress(forms, counts & ~np.array(passage.unit.edited)))
        kept = list(compress(forms, counts & ~cut))
        common = LCSseq.similarity(meant, kept)
        spoken, taken_back = spoken + int(counts.sum()), taken_back + int(counts.sum()) - len(meant)
        lost, left = lost + len(meant) - common, left + len(kept) - common
    return CutScore(200 * (taken_back - left) / max(2 * taken_back - left + lost, 1), 1000 * lost / max(spoken, 1))
