from disfl_core.models.influence import word_to_explain
from disfl_core.transcript import Repair, Unit

WORDS = ("we", "went", "we", "went", "by", "by", "bus")
PROBABILITY = (0.8, 0.9, 0.0, 0.0, 0.99, 0.0, 0.0)


def test_the_word_to_explain_is_in_the_longest_cut_or_else_the_likeliest():
    repairs = [Repair(0, 2, 4), Repair(4, 5, 6)]
    assert word_to_explain(Unit.of(WORDS).annotated(repairs, probability=PROBABILITY)) == 1
    assert word_to_explain(Unit.of(WORDS).annotated(probability=PROBABILITY)) == 4
