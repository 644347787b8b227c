from collections import Counter

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from marked import transcript
from strategies import annotations_of, plain_words, transcripts

import disfl_core
from disfl_core.analysis import evaluate
from disfl_core.errors import DisflError
from disfl_core.evaluation.counts import Counts
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.evaluation.system import score
from disfl_core.evaluation.thresholds import calibration_error, platt_scaling
from disfl_core.transcript import Repair, Unit

GOLD = "A.1: [ I don't, + {F uh, } I can't ] see [ the, + the ] sh- shed. / [ So we, + ] it's late. /"
PREDICTED = "A.1: I [ don't, + uh, I can't ] see [ the, + the ] sh- shed. / So we, [ it's + ] late. /"


@pytest.mark.parametrize(
    ("protocol", "repetition", "correction", "restart"),
    [("words", (1, 0, 0), (1, 0, 1), (0, 1, 2)), ("acnn-2018", (1, 0, 0), (2, 0, 1), (0, 2, 2))],
)
def test_hits_and_misses_count_under_the_gold_type_and_false_alarms_under_the_predicted(
    protocol, repetition, correction, restart
):
    found = score(Gold([transcript(GOLD)], PROTOCOLS[protocol]), [transcript(PREDICTED)]).score
    assert list(found.by_type.values()) == [Counts(*repetition), Counts(*correction), Counts(*restart)]


def test_exact_repairs_need_every_edge():
    assert score(Gold([transcript(GOLD)], PROTOCOLS["words"]), [transcript(PREDICTED)]).exact_repairs == Counts(1, 2, 2)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_word_that_was_split_in_the_editor_scores_alike_in_training_and_in_evaluate(protocol):
    typed = transcript("A.1: thethe shed fell /")
    split = typed.with_units([Unit(("the", "the", "shed", "fell"), (0, 0, 1, 2), repairs=(Repair(0, 1, 2),))])
    in_training = score(Gold([split], PROTOCOLS[protocol]), [split])
    in_evaluate = evaluate([split], protocol=protocol, annotations={"itself": [split]}).system()
    for system in (in_training, in_evaluate):
        assert system.score.overall == system.exact_repairs == Counts(1, 0, 0)


def test_a_word_without_a_prediction_is_refused():
    with pytest.raises(DisflError, match="talk: there is no prediction for 1 of its words"):
        score(Gold([transcript("A.1: we left early /")], PROTOCOLS["words"]), [transcript("A.1: we left /")])


@pytest.mark.parametrize(
    ("protocol", "given_texts"),
    [
        ("words", ["yes", "we uh went", "right", "it rained", "so we left"]),
        ("wang-2016", ["yes", "we went", "right", "it rained", "so we left"]),
        ("raw", ["Yes. We, uh, w- went. It rained.", "Right.", "So we left."]),
        ("unsegmented", ["we uh went it rained so we left"]),
    ],
)
def test_what_each_protocol_gives_a_system(protocol, given_texts):
    gold = transcript(
        "A.1: Yes. / We, {F uh, } --\nB.2: Right. / bad ] /\nA.3: -- [ w- + went. ] / It rained. /\nA.4: So we left. /"
    )
    shown = PROTOCOLS[protocol].given(gold)
    assert [unit.text for unit in shown.units] == given_texts
    assert not any(unit.repairs or unit.fillers for unit in shown.units)


@given(transcripts(plain_words), st.data())
def test_the_types_add_up_to_a_plain_count_of_words(gold, data):
    assume(PROTOCOLS["words"].scored(gold).units)
    predicted = data.draw(annotations_of(gold))
    wanted, found = (
        {
            place
            for unit in one.units
            for place, word, flag in zip(unit.places, unit.words, unit.edited, strict=True)
            if flag and word != "sh-"
        }
        for one in (gold, predicted)
    )
    result = score(Gold([gold], PROTOCOLS["words"]), [predicted]).score
    assert result.overall == Counts(len(wanted & found), len(found - wanted), len(wanted - found))
    assert sum(counts.support for counts in result.by_type.values()) == len(wanted)


def test_platt_scaling_mends_overconfidence():
    random = np.random.default_rng(0)
    log_odds = random.normal(0, 2, 20_000)
    labels = random.random(20_000) < 1 / (1 + np.exp(-log_odds))
    overconfident = 1 / (1 + np.exp(-2 * log_odds))
    scale, shift, calibrated = platt_scaling(labels, overconfident)
    assert (scale, shift) == pytest.approx((0.5, 0), abs=0.05)
    assert calibration_error(labels, calibrated) < 0.02 < 0.08 < calibration_error(labels, overconfident)


@pytest.mark.parametrize(
    ("split", "reference"),
    [
        ("train", (173_205, 1_249_487, 29_330, 23_211, 3_014)),
        ("dev", (10_123, 81_830, 2_098, 1_760, 232)),
        ("test", (7_938, 62_666, 1_761, 1_483, 141)),
    ],
)
def test_counts_agree_with_an_independent_reader(corpora, split, reference):
    units = [
        unit
        for call in disfl_core.read(corpora / "swda", split=split)
        for unit in PROTOCOLS["words"].scored(call).units
    ]
    types = Counter(repair_type for unit in units for repair_type in unit.word_types)
    counted = len(units), types.total(), types["repetition"], types["correction"], types["restart"]
    assert counted == pytest.approx(reference, rel=0.02, abs=10)
