import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import disfl_core
from disfl_core.cleaning import clean_text
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.evaluation.system import score
from disfl_core.formats.prose.text import from_text
from disfl_core.models.features.filler_tags import fillers_from_tags
from disfl_core.models.transformer import output
from disfl_core.models.transformer.model import Transformer
from disfl_core.sample import read_sample
from disfl_core.transcript import Unit


@pytest.fixture(scope="module")
def transformer():
    return disfl_core.load()


@given(st.integers(0, 2**32 - 1), st.integers(1, 80), st.floats(-2, 3))
def test_any_scores_decode_to_well_formed_brackets(seed, length, lean):
    rows = np.random.default_rng(seed).normal(0, 3, (length, output.END.stop))
    edited = rows[:, output.EDITED] + lean > 0
    fillers = fillers_from_tags(rows[:, output.FILLER].argmax(1).tolist())
    unit = Unit.of(["word"] * length).annotated(output.best_repairs(rows, edited.tolist(), fillers), fillers)
    assert (unit.flaw(), unit.edited) == (None, edited.tolist())


def test_the_regression_sentences(transformer):
    (gold,) = disfl_core.read(Path(__file__).with_name("regression.dff"))
    found = [transformer.detect(unit.text).units for unit in gold.units]
    wrong = [
        unit
        for unit, own in zip(gold.units, found, strict=True)
        if [f for one in own for f in one.edited] != unit.edited
    ]
    assert len(gold.units) >= 100
    assert len(wrong) <= 10, [unit.text for unit in wrong]
    assert sum(not unit.repairs for unit in wrong) <= 3


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("I'd like a flight to Boston, uh, I mean to Denver.", "I'd like a flight to Denver."),
        ("We're in room four oh five.", "We're in room four oh five."),
        ("Um, the, the shop is, uh, closed today.", "The shop is closed today."),
    ],
)
def test_clean_text(transformer, typed, clean):
    assert clean_text(transformer.detect(typed)) == f"{clean}\n"


def test_it_finds_units_without_punctuation_and_lends_them_to_other_models(transformer):
    text = "we drove to the coast last week the weather was awful"
    for model in (transformer, disfl_core.load("crf")):
        assert [unit.text for unit in model.detect(text).units] == [
            "we drove to the coast last week",
            "the weather was awful",
        ]


def test_a_passage_of_several_stretches_has_no_seam(transformer):
    sentence = "We drove to the, the coast in May."
    given, reported = from_text(" ".join([sentence] * 1200)), []
    (found,) = transformer.label_each([given], progress=lambda _, done: reported.append(done))
    assert {(unit.text, unit.repairs) for unit in found.units} == {(sentence, ((3, 4, 5),))}
    assert len(reported) >= 3 and reported[-1] == 1 and found.word_count == 9600


def test_a_unit_gets_the_same_result_to_the_last_bit_in_any_batch(transformer):
    units = [unit for talk in read_sample()[:3] for unit in talk.units]
    assert transformer.annotate(units) == [transformer.annotate([unit])[0] for unit in units]


def test_it_runs_without_torch_or_transformers():
    program = (
        "import sys, disfl_core; disfl_core.load().detect('so so'); print({'torch', 'transformers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_layers_are_traced_by_word(transformer):
    trace = transformer.layer_trace(("I", "don't", "-", "zorblaxify", "it"))
    layers, heads = (transformer.card.settings[name] for name in ("layers", "heads"))
    assert (trace.indexes, trace.states.shape[:2], trace.attention.shape) == (
        [0, 1, 3, 4],
        (layers + 1, 4),
        (layers, heads, 4, 4),
    )
    assert trace.attention.sum(-1).max() <= 1.0001


def test_the_bundled_file_loads_back_into_the_trainable_network(transformer, swda_dev):
    @torch.inference_mode()
    def run(inputs):
        return transformer.network(*map(torch.from_numpy, inputs)).numpy()

    assert all(parameter.requires_grad for parameter in transformer.network.parameters())
    in_torch = Transformer(transformer.card, transformer.inputs.tokenizer, encoder=run, scout=transformer.scout)
    gold = Gold(swda_dev[:8], PROTOCOLS["words"])
    f1, bundled = (
        score(gold, one.for_scoring().label_all(gold.given)).score.overall.f1 for one in (in_torch, transformer)
    )
    assert f1 == pytest.approx(bundled, abs=0.7) and f1 > 85


def test_the_sample_calls_were_held_out(transformer):
    trained_on = {name[-4:] for name in transformer.card.data.documents}
    assert not trained_on & {"2019", "2040", "2353", "2622", "2830"} and len(trained_on) == 896
