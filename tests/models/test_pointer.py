from itertools import combinations

import numpy as np
import pytest
import torch

import disfl_core
from disfl_core.errors import DisflError
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.evaluation.system import score
from disfl_core.models.features.copy_features import copy_features, fuzzy_match
from disfl_core.models.pointer.search import reweighted, search
from disfl_core.transcript import Unit

SENTENCE = tuple("i i was we were in in a van".split())


@pytest.fixture(scope="module")
def pointer():
    return disfl_core.load("pointer")


def test_the_78_copy_features():
    features = copy_features([["to", "york", "to", "york", "yorks"]], [[1, 2, 1, 2, 3]])[0]
    word, tag, word_pair, tag_pair, fuzzy = np.split(features, [30, 60, 68, 76], axis=1)
    assert features.shape == (6, 78)
    assert np.argwhere(word).tolist() == np.argwhere(tag).tolist() == [[0, 16], [1, 16], [2, 13], [3, 13]]
    assert np.argwhere(word_pair).tolist() == np.argwhere(tag_pair).tolist() == [[0, 5], [2, 2]]
    assert np.argwhere(fuzzy).tolist() == [[3, 1], [4, 0]]
    assert fuzzy_match("they", "the") and not fuzzy_match("the", "she")


def test_a_probability_is_the_attention_beyond_the_word(pointer):
    trace = pointer.pointer_trace(SENTENCE)
    (unit,) = pointer.annotate([Unit.of(SENTENCE)])
    assert trace.chosen == sorted(set(trace.chosen)) and trace.chosen[-1] == len(SENTENCE)
    assert unit.edited == [at not in trace.chosen for at in range(len(SENTENCE))]
    assert np.nansum(trace.attention, axis=1) == pytest.approx(1, abs=1e-5)
    steps = np.searchsorted(trace.chosen, range(len(SENTENCE)))
    beyond = [np.nansum(trace.attention[step, at + 1 :]) for at, step in enumerate(steps)]
    assert unit.probability == pytest.approx(beyond, abs=1e-5)


def test_it_points_only_forward_within_its_window(pointer):
    trace = pointer.pointer_trace(SENTENCE * 8)
    for row, before in zip(trace.attention, [-1, *trace.chosen], strict=False):
        assert np.flatnonzero(~np.isnan(row)).tolist() == list(range(before + 1, min(before + 41, len(row))))


@torch.inference_mode()
def test_a_full_beam_is_exhaustive_search(pointer):
    words = SENTENCE[:6]
    encoding = pointer.encode([words])
    scores = {}
    for kept in (kept for size in range(7) for kept in combinations(range(6), size)):
        last = torch.tensor([[-1, *kept]])
        skips = torch.tensor([*kept, 6]) - last[0] - 1
        scores[kept] = pointer.network.point(encoding, last, None)[0][0, range(len(skips)), skips].sum().item()
    assert np.exp(list(scores.values())).sum() == pytest.approx(1, abs=1e-4)
    found = search(pointer.network, encoding, 64)
    best = sorted(scores, key=scores.get, reverse=True)[:10]
    assert [tuple(at for at in path if at < 6) for path in found.chosen[0, :10].tolist()] == best
    assert found.log_probability[0, :10].tolist() == pytest.approx([scores[kept] for kept in best], abs=1e-3)
    mended = reweighted(found, encoding.lengths, 0.25)
    weights = {kept: np.exp(log) * (4 if len(kept) == 6 else 1) for kept, log in scores.items()}
    wanted = sorted((weight / sum(weights.values()) for weight in weights.values()), reverse=True)
    assert mended.log_probability[0].exp().tolist() == pytest.approx(wanted, rel=1e-2)


def test_a_beam_beats_greedy_decoding(pointer, swda_dev):
    gold = Gold(swda_dev, PROTOCOLS["words"])
    found = disfl_core.load("pointer", beam=4).label_all(gold.given)
    assert score(gold, found).score.overall.f1 > pointer.card.scores["dev/words"]["f1"]


def test_alternatives_are_distinct_and_ranked(pointer):
    readings = pointer.alternatives(Unit.of(SENTENCE), 5)
    probabilities = [probability for probability, _ in readings]
    assert probabilities == sorted(probabilities, reverse=True) and sum(probabilities) <= 1.0001
    assert len({tuple(unit.edited) for _, unit in readings}) == 5
    assert len(pointer.alternatives(Unit.of(["yes"]), 5)) == 2


def test_a_beam_is_refused_where_it_would_do_nothing():
    assert disfl_core.load("pointer", beam=4).detect("so the the end", lines=True).units[0].edited[1]
    with pytest.raises(DisflError, match="no beam search"):
        disfl_core.load("crf", beam=4)
