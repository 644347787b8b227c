"""Text that is not English is left whole, and the user is told."""

from dataclasses import replace

import pytest

import disfl_core
from disfl_core.cleaning import clean_text
from disfl_core.formats.prose.text import from_text
from disfl_core.models.languages import is_english


@pytest.fixture(scope="module")
def model():
    return disfl_core.load()


@pytest.mark.parametrize(
    "text",
    [
        "Er wartet um die Ecke auf uns.",
        "Ela comprou um livro e um caderno.",
        "Nous nous levons tôt le matin.",
        "Er staat een fiets in de schuur.",
    ],
)
def test_another_language_is_left_whole(model, text):
    found = model.detect(text)
    assert clean_text(found) == f"{text}\n" and "not in English" in model.notice(found)


@pytest.mark.parametrize("text", ["um um I I uh", "Uh, order, order sixteen wooden chairs", "Um, Maria Gonzalez", "er"])
def test_short_or_doubtful_text_counts_as_english(text):
    assert is_english(text.split()) is not False


def test_each_turn_is_judged(model):
    found = model.detect("A: Um, what did she say to you about it?\nB: Sie wartet um die Ecke auf uns.\nA: Uh, right.")
    assert clean_text(found) == "A: What did she say to you about it?\nB: Sie wartet um die Ecke auf uns.\nA: Right.\n"
    assert "leaves 1 turn whole, such as “Sie wartet" in model.notice(found)


def test_the_files_own_word_decides_what_is_too_short_to_judge(model):
    short, translated = (
        replace(from_text(text), language="de") for text in ("Um drei.", "Um, we will meet you there.")
    )
    assert clean_text(model.label(short)) == "Um drei.\n"
    assert clean_text(model.label(translated)) == "We will meet you there.\n"


def test_a_model_is_scored_on_what_it_would_mark(model):
    text = "Ela comprou um livro e um caderno."
    assert model.for_scoring().detect(text).units[0].fillers and not model.detect(text).units[0].fillers
