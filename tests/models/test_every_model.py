"""What every bundled model promises."""

import json
import shutil
from dataclasses import replace
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from marked import transcript
from strategies import typed_words

import disfl_core
from disfl_core import models
from disfl_core.analysis import evaluate
from disfl_core.errors import DisflError
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.evaluation.system import score
from disfl_core.formats import write_bytes
from disfl_core.models.influence import leave_one_out
from disfl_core.models.windows import window_spans
from disfl_core.paths import CHECKPOINTS
from disfl_core.transcript import Transcript, Turn, Unit

BUDGETS_IN_MB = {"acnn": 15, "cnn": 15, "pointer": 10, "crf": 5, "transformer": 45, "open": 35}
loaded = cache(disfl_core.load)


@pytest.fixture(params=models.BUNDLED_MODELS, scope="module")
def model(request):
    return loaded(request.param)


def edited_words(found):
    return [word for unit in found.units for word, flag in zip(unit.words, unit.edited, strict=True) if flag]


def test_a_repetition_and_its_pause_are_found(model):
    (unit,) = model.detect("It's near the, uh, the end.").units
    assert unit.spans(unit.repairs[0]) == ((2, 3), (3, 4), (4, 5))
    assert (unit.repair_types, unit.filler_kinds[3]) == (["repetition"], "F")
    assert unit.probability[2] > 0.5 > unit.probability[4]


@settings(max_examples=40)
@given(
    st.lists(st.one_of(typed_words, st.sampled_from(["the", "the", "I", "I", "[laughs]"])), min_size=1, max_size=25),
    st.booleans(),
)
def test_any_text_gives_well_formed_markup_with_every_word(model, words, lines):
    typed = ["so", *words]
    found = model.label(replace(Transcript.of_turns("talk", [Turn("A", tuple(typed))]), segmented=lines))
    assert [word for unit in found.units for word in unit.words] == typed
    assert all(unit.flaw() is None and len(unit.probability) == len(unit.words) for unit in found.units)
    assert all(0 <= value <= 1 for unit in found.units for value in unit.probability)
    again = transcript(write_bytes([found], "dff").decode())
    assert not again.problems and [unit.repairs for unit in again.units] == [unit.repairs for unit in found.units]


def test_a_note_is_never_edited(model):
    edited = edited_words(model.detect("so we went to [laughs] the, we went to the [door slams] shop"))
    assert {"went", "to"} <= set(edited)
    assert not {"[laughs]", "[door", "slams]"} & set(edited)


@pytest.mark.parametrize("lines", [False, True])
def test_thousands_of_words_on_one_line(model, lines):
    found = model.detect(
        "and we drove to the the coast on a wet day in march with my old friend from school " * 150, lines=lines
    )
    assert sum(len(unit.words) for unit in found.units) == 2850
    assert 145 <= edited_words(found).count("the") <= 155
    assert (len(found.units) == 1) == lines


def test_a_unit_does_not_depend_on_its_batch(model):
    unit = Unit.of("we we saw a zorblax there".split())
    (alone,) = model.annotate([unit])
    together = model.annotate([Unit.of("and so on".split() * 9), unit, Unit.of(["yes"])])[1]
    assert together.probability == pytest.approx(alone.probability, abs=1e-4)


def test_old_labels_are_not_read(model):
    gold = transcript("A.1: [ we like + {D the } ] old house /")
    assert model.annotate(gold.units) == model.annotate([gold.units[0].annotated()])


def test_leaving_out_the_copy_undoes_the_repair(model):
    whole, without = leave_one_out(model, ("we", "saw", "the", "the", "coast"))
    assert whole[2] > 0.5 > without[3, 2]


def test_another_script_is_named(model):
    assert "Cyrillic" in model.notice(model.detect("ну я я не знаю"))
    assert model.notice(model.detect("déjà vu")) is None


def test_the_card_says_what_the_checkpoint_is(model):
    card = model.card
    assert ("Non-commercial" in card.terms) == (model.name != "open")
    assert card.command.startswith("disfl train") and card.curve
    assert card.checkpoint_hash in card.scores["test/words"]["signature"]
    assert sum(file.stat().st_size for file in (CHECKPOINTS / model.name).iterdir()) < BUDGETS_IN_MB[model.name] * 1e6


def test_the_card_has_the_dev_score_of_the_bundled_file(model, swda_dev):
    gold = Gold(swda_dev, PROTOCOLS["words"])
    measured = score(gold, model.for_scoring().label_all(gold.given)).score
    assert measured.overall.f1 == pytest.approx(model.card.scores["dev/words"]["f1"], abs=0.15)


def test_a_transcript_shows_itself_in_a_notebook():
    assert 'class="reparandum"' in loaded("acnn").detect("it is the the end")._repr_html_()


@given(st.integers(1, 500))
def test_windows_decide_each_word_once_with_context_around_it(length):
    spans = list(window_spans(length, 96, 20))
    assert [at for _, _, first, until in spans for at in range(first, until)] == list(range(length))
    assert all(
        (a == 0 or first - a >= 20) and (b == length or b - until >= 20) and b - a <= 96 for a, b, first, until in spans
    )


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: (folder / "edited.crfsuite").write_bytes(b"junk"), "missing or damaged"),
        (lambda folder: (folder / "card.json").write_text("{"), "card is damaged"),
        (lambda folder: (folder / "card.json").write_text(json.dumps({"format_version": 99})), "newer disfl"),
        (lambda folder: (folder / "card.json").unlink(), "not a bundled model"),
    ],
)
def test_a_damaged_checkpoint_is_named(tmp_path, damage, message):
    damage(shutil.copytree(CHECKPOINTS / "crf", tmp_path / "mine"))
    with pytest.raises(DisflError, match=message):
        disfl_core.load(tmp_path / "mine")


def test_a_training_call_is_recognised_under_another_name(corpora):
    renamed = disfl_core.read(corpora / "switchboard-sample" / "disfluency")[:2]
    assert "trained on 2 of the gold's 2" in " ".join(evaluate(renamed, models=["crf"]).warnings)
    assert "trained on" not in " ".join(evaluate(renamed, models=["transformer"]).warnings)
