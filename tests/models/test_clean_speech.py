"""What the models for real speech make of typed sentences. None of these is in their training data."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

import disfl_core
from disfl_core.cleaning import clean_text
from disfl_core.models.card import Decision
from disfl_core.models.features.filler_tags import FILLER_TAGS
from disfl_core.models.transformer import output
from disfl_core.models.transformer.safeguards import keep_doubtful_fillers, take_retraced_words
from disfl_core.models.transformer.sentences import sentence_runs
from disfl_core.training import data

loaded = cache(disfl_core.load)

MEANT = [
    "Feed the cat on Monday, feed the fish on Tuesday.",
    "Which lever opens the roof, which lever opens the boot?",
    "My uncle drove himself to the ER that night.",
    "Translators sometimes err over small words.",
    "We bought a 75 Ah battery for the van.",
    "The grains are under 45 um in length.",
    "The plant in Canton, OH is closing.",
    "Give the form to Mrs. Oh at the desk.",
    "Oh my God, it's huge.",
    "Oh no, not the blue one.",
    "Uh-uh, none of them.",
    "Ha ha, you got me there.",
    "We took pre- and post-race samples.",
    "The hotel was so-so, and I won't re-rent that car.",
    "She lived there in 1998–2004.",
    "We served tea, coffee, juice and water.",
]
REPAIRED = [
    ("I said th-th-this one.", "I said this one."),
    ("You-you need a b-b-bag.", "You need a bag."),
    ("We couldn't—we couldn't find it.", "We couldn't find it."),
    ("Pass me the--the salt.", "Pass me the salt."),
    ("She was—uh—very calm.", "She was very calm."),
    ("cl close the window", "close the window"),
    ("And [UH] they want [UM] two rooms.", "And they want two rooms."),
    ("The bus is at 9 am. No wait. It's at 10 am.", "It's at 10 am."),
    ("We received, uh, letters and cards.", "We received letters and cards."),
    ("It was washed, uh, dried and folded.", "It was washed, dried and folded."),
    ("I asked my aunt, uh, who keeps bees.", "I asked my aunt, who keeps bees."),
    ("Looking at the harvest, uh, what do you expect?", "Looking at the harvest, what do you expect?"),
    ("We sold all the plums, uh… My brother kept the pears.", "We sold all the plums… My brother kept the pears."),
    ("We sold all the, uh… plums.", "We sold all the plums."),
    ("I lost the- the first colony in March, I mean in February.", "I lost the first colony in February."),
    ("They had lamb, uh, rice and beans.", "They had lamb, rice and beans."),
    ("Yeah, um, we, we saw it.", "Yeah, we saw it."),
    ("We were- how far is the station?", "How far is the station?"),
]


@pytest.fixture(params=["transformer", "open"])
def clean(request):
    return lambda text, **options: clean_text(loaded(request.param).detect(text), **options).strip()


@pytest.mark.parametrize("text", MEANT)
def test_what_is_meant_stays(clean, text):
    assert clean(text) == text


@pytest.mark.parametrize(("typed", "meant"), REPAIRED)
def test_what_is_taken_back_goes(clean, typed, meant):
    assert clean(typed) == meant


def test_the_default_model_finds_a_fragment_without_its_hyphen_in_a_longer_try():
    assert disfl_core.clean("close the win the window") == "close the window"


def test_a_negation_is_never_left_on_the_wrong_word(clean):
    typed = "Buy not three, I mean thirty stamps."
    assert clean(typed) in (typed, "Buy thirty stamps.")


def test_a_marker_is_known_by_its_context(clean):
    for meant in ("Ask whether you know the address.", "and she was like, no thanks"):
        assert clean(meant, drop_markers=True) == meant
    assert clean("It's, you know, quite far.", drop_markers=True) == "It's quite far."


def test_none_of_these_is_trained_on():
    trained_on = set(Path(data.__file__).with_name("lookalikes.txt").read_text("utf-8").splitlines())
    assert len(trained_on) > 300 and trained_on.isdisjoint(MEANT)


def test_one_setting_makes_open_the_default(monkeypatch):
    monkeypatch.setenv("DISFL_MODEL", "open")
    assert disfl_core.load().name == disfl_core.models.available_models()[0] == "open"


def test_open_has_no_source_that_forbids_commercial_use():
    card = loaded("open").card
    everything = " ".join([card.command, *card.data.sources, *card.data.documents]).lower()
    assert not [
        name for name in ("sw", "oyez", "court", "icsi", "meeting.txt", "brown", "teacher") if name in everything
    ]
    assert all("(" in source for source in card.data.sources)


@pytest.mark.parametrize(("first", "second", "tags"), [(0.9, 0.4, ["B-D", "I-D"]), (0.4, 0.9, ["O", "O"])])
def test_a_marker_of_two_words_is_never_split(first, second, tags):
    rows = np.full((2, output.COLUMNS), -20.0)
    for row, tag, share in zip(rows[:, output.FILLER], ("B-D", "I-D"), (first, second), strict=True):
        row[[0, FILLER_TAGS.index(tag)]] = np.log([1 - share, share])
    keep_doubtful_fillers(rows)
    assert [FILLER_TAGS[tag] for tag in rows[:, output.FILLER].argmax(1)] == tags


def test_the_words_of_one_try_are_cut_together():
    rows = np.zeros((6, output.TAKEN_BACK + 1))
    rows[:, output.FILLER.start] = 1
    rows[:, output.TAKEN_BACK] = [-5, 1, 3, 9, -4, 8]
    rows[[3, 5], output.FILLER.start + 1] = 9  # filled pauses
    probability = output.cut_probability(rows, Decision())
    assert probability[1] == probability[2] == pytest.approx(0.88, abs=0.01)
    assert (probability[[0, 3, 4, 5]] < 0.05).all()


@pytest.mark.parametrize(
    ("second", "runs"),
    [
        ("They all came along with us.", 2),
        ("No wait. It was on Friday.", 1),
        ("I mean the one in the next town.", 1),
        ("On Monday morning it was shut.", 1),
    ],
)
def test_a_sentence_is_read_with_one_that_it_may_take_back(second, runs):
    words = tuple(f"We went with Dr. Bell to the market on Monday. {second}".split())
    found = list(sentence_runs(words))
    assert len(found) == runs and sum(found, ()) == words


def test_a_word_that_the_repair_says_again_is_cut_with_the_first_try():
    words = ("we", "left", "in", "May,", "in", "June")
    probability = np.array([0, 0, 0.3, 0.9, 0, 0])
    take_retraced_words(probability, 0.5, np.zeros((len(words), output.COLUMNS)), words)
    assert probability.tolist() == [0, 0, 0.9, 0.9, 0, 0]
