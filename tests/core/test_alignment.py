import random
from fractions import Fraction
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from disfl_core.transcript.alignment import NONE, align, spelling

LEAN = Fraction(1, 10**7)


def cheapest(ours, theirs, disfluent):
    """The definition, by trying every way."""

    @cache
    def cost(at, column):
        lean = LEAN * (at > 0 and disfluent[at - 1])
        ways = [cost(at - 1, column) + 3 - lean] if at else []
        ways += [cost(at, column - 1) + 3 + lean] if column else []
        if at and column:
            ways.append(cost(at - 1, column - 1) + 4 * (ours[at - 1] != theirs[column - 1]) + lean)
        return min(ways, default=0)

    return cost(len(ours), len(theirs))


def cost_of(pairing, disfluent):
    words = zip(pairing.first.tolist(), pairing.changed.tolist(), disfluent, strict=True)
    total = sum(3 - LEAN * flag if first == NONE else 4 * changed + LEAN * flag for first, changed, flag in words)
    return total + sum(3 + LEAN * (not opens and disfluent[gap - 1]) for _, gap, opens in pairing.inserted.tolist())


@settings(max_examples=400)
@given(st.lists(st.tuples(st.sampled_from("abc"), st.booleans()), max_size=7), st.text("abcd", max_size=7))
def test_the_pairing_is_the_cheapest_and_holds_each_of_their_words_once(labelled, theirs):
    ours, disfluent = [word for word, _ in labelled], [flag for _, flag in labelled]
    pairing = align(ours, list(theirs), disfluent=disfluent)
    assert cost_of(pairing, disfluent) == cheapest(ours, theirs, disfluent)
    paired = pairing.first[pairing.first != NONE].tolist()
    assert paired == sorted(paired)
    assert sorted([*paired, *pairing.inserted[:, 0]]) == list(range(len(theirs)))


@pytest.mark.parametrize(
    ("ours", "theirs", "first", "last"),
    [
        ("I don't know", "i do n't KNOW.", [0, 1, 3], [0, 2, 3]),
        ("a t shirt", "a T-shirt", [0, 1, 1], [0, 1, 1]),
        ("find a way away", "find a way", [0, 1, 2, NONE], [0, 1, 2, NONE]),
    ],
)
def test_words_that_are_split_or_joined_are_copies(ours, theirs, first, last):
    pairing = align(*(list(map(spelling, text.split())) for text in (ours, theirs)))
    assert (pairing.first.tolist(), pairing.last.tolist()) == (first, last)
    assert not pairing.changed.any() and not len(pairing.inserted)


@pytest.mark.parametrize("copies", [1, 8])
def test_a_long_text_is_aligned_as_its_sentences_would_be_even_if_it_repeats_itself(copies):
    chance = random.Random(0)
    ours, disfluent = [], []
    for _ in range(400 // copies):
        sentence = [f"w{chance.randrange(300)}" for _ in range(12)]
        tried = chance.randrange(10)
        ours += sentence[:tried] + sentence
        disfluent += [True] * tried + [False] * 12
    ours, disfluent = ours * copies, disfluent * copies
    fluent = [word for word, flag in zip(ours, disfluent, strict=True) if not flag]
    theirs = ["banana" if at % 50 == 20 else word for at, word in enumerate(fluent)]
    reported = []
    pairing = align(ours, theirs, disfluent=disfluent, progress=lambda _, done: reported.append(done))
    assert cost_of(pairing, disfluent) == 4 * theirs.count("banana") + (3 - LEAN) * sum(disfluent)
    assert len(reported) > 10 and reported == sorted(reported)


def test_long_texts_with_nothing_in_common_are_all_changed():
    assert align(["a"] * 3000, ["b"] * 3000).changed.all()
