from dataclasses import replace
from random import Random

import pytest
import torch
from marked import transcript

import disfl_core
from disfl_core.errors import DisflError
from disfl_core.formats.switchboard import recognised
from disfl_core.models.transformer.inputs import InputEncoder
from disfl_core.models.transformer.network import TransformerNetwork, TransformerSettings
from disfl_core.models.transformer.output import FILLER, TAKEN_BACK
from disfl_core.paths import CHECKPOINTS
from disfl_core.training.data import training_data
from disfl_core.training.data.disfl_qa import read_pairs
from disfl_core.training.data.made_up_repairs import repeated
from disfl_core.training.data.marked_passages import read_passages
from disfl_core.training.recipes import scout
from disfl_core.training.recipes.pretrained import pretrained_network
from disfl_core.training.run import Request, train
from disfl_core.training.tuning import tune
from disfl_core.transcript import Transcript, Unit

SMALL_ACNN = {"pretrained_start": False, "embedding_size": 24, "kernels": 16, "learning_rate": 0.01, "dropout": 0.1}


def invented(name, count=40):
    random = Random(name)
    parts = (
        "We|They|You|The neighbours",
        "open|paint|close|need|like",
        "the door|a window|the shed|our gate",
        "today.|now.",
    )
    units = (Unit.of(" ".join(random.choice(part.split("|")) for part in parts).split()) for _ in range(count))
    return Transcript.of_units(name, (repeated(unit, random) if at % 2 else unit for at, unit in enumerate(units)))


@pytest.fixture(scope="module")
def data():
    return training_data([invented(f"talk{number}") for number in range(6)])


def as_tensors(texts, tokenizer):
    encoded = InputEncoder(tokenizer)(texts, [True] * len(texts))
    return list(map(torch.from_numpy, encoded.batch(encoded.whole())))


def stop_after_two(task, done):
    if done > 0.55:
        raise KeyboardInterrupt


def test_a_stopped_run_leaves_a_checkpoint_and_resumes_to_the_same_weights(data, tmp_path):
    request = Request("acnn", tmp_path / "stopped", SMALL_ACNN | {"epochs": 4})
    with pytest.raises(KeyboardInterrupt):
        train(request, data, progress=stop_after_two)
    assert len(disfl_core.load(request.output).card.curve) <= 2
    with pytest.raises(DisflError, match="other data or settings"):
        train(replace(request, seed=2), data)
    resumed, whole = train(request, data), train(replace(request, output=tmp_path / "whole"), data)
    assert resumed.files == whole.files and len(resumed.curve) == 4
    assert resumed.curve[-1]["loss"] < resumed.curve[0]["loss"]
    with pytest.raises(DisflError, match="already exists"):
        train(request, data)


@pytest.mark.parametrize(("architecture", "start"), [("crf", None), (None, "pointer"), (None, "cnn")])
def test_each_kind_trains_to_a_checkpoint_that_loads(data, tmp_path, architecture, start):
    card = train(Request(architecture, tmp_path / "mine", {"epochs": 1}, start=start), data)
    assert card.curve[0]["f1"] > 60
    assert "talk0" in card.data.documents or "talk1" in card.data.documents
    assert disfl_core.load(tmp_path / "mine").detect("Please open the, the door.", lines=True).units[0].edited[2]


def test_a_transformer_learns_from_a_teacher_and_from_marked_passages(data, tmp_path):
    (tmp_path / "more.txt").write_text("So we, we left. It was late.")
    extras = {"teacher": "transformer", "unlabelled": tmp_path / "more.txt", "scout": CHECKPOINTS / "open"}
    (tmp_path / "marked.txt").write_text("".join(f"We took [the,] the {number} bus.\n" for number in range(20)))
    marked = replace(data, train=data.train[:2], extras=extras).with_passages(
        read_passages(tmp_path / "marked.txt"), []
    )
    card = train(Request(None, tmp_path / "mine", {"epochs": 1}, start="open"), marked)
    assert card.curve[0]["cut_f1"] == 100 and disfl_core.load(tmp_path / "mine").cuts and card.data.english
    assert card.curve[0]["f1"] > 60 and card.data.sources[-1] == "1 document of more.txt, model-labelled"
    assert card.files["scout.onnx"] == disfl_core.load("open").card.files["scout.onnx"]
    for extra, message in {"teacher": "only a transformer can be a teacher", "scout": "this is no scout"}.items():
        with pytest.raises(DisflError, match=message):
            train(Request(None, tmp_path / "other", start="open"), replace(data, extras={extra: CHECKPOINTS / "crf"}))


def test_a_scout_learns_from_labels_and_from_a_teacher_and_works_alone(data, tmp_path, monkeypatch):
    tokenizer = disfl_core.load().inputs.tokenizer
    monkeypatch.setattr(scout, "piece_vectors", lambda size: (torch.randn(30522, size), tokenizer))
    settings = {"epochs": 2, "strides": [1, 2], "size": 32, "piece_size": 8, "learning_rate": 0.02}
    request = Request("scout", tmp_path / "mine", settings)
    with pytest.raises(DisflError, match="only on the text of --unlabelled"):
        train(request, replace(data, extras={"teacher": "open"}))
    # The labelled data has no pauses.
    said = (f"{unit.text.split()[0]}, um, {unit.text.partition(' ')[2]}" for unit in invented("more", 300).units[::2])
    (tmp_path / "more.txt").write_text("\n\n".join(said))
    taught = replace(data, extras={"teacher": "open", "unlabelled": tmp_path / "more.txt"})
    assert train(request, taught).curve[-1]["f1"] > 80
    (unit,) = disfl_core.load(tmp_path / "mine").detect("We, um, open the the door now.", lines=True).units
    assert unit.edited[3] and unit.filler_kinds[1] == "F"


def test_a_search_resumes_and_keeps_its_best(data, tmp_path):
    assert len(tune("crf", data, tmp_path, 1, None, {"iterations": 10}).trials) == 1
    study = tune("crf", data, tmp_path, 2, None, {"iterations": 10})
    assert len({trial.params["l1"] for trial in study.trials}) == 2
    assert disfl_core.load(tmp_path / "best").card.curve[0]["f1"] == study.best_value


@pytest.mark.parametrize("kind", ["bert", "roberta", "electra", "distilbert", "mpnet"])
def test_our_network_computes_what_the_pretrained_encoder_does(tmp_path, kind):
    from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

    tokenizer = disfl_core.load().inputs.tokenizer
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 4, "vocab_size": 30522}
    sizes |= {"hidden_dim": 48} if kind == "distilbert" else {"intermediate_size": 48, "embedding_size": 32}
    original = AutoModel.from_config(AutoConfig.for_model(kind, initializer_range=0.3, **sizes)).eval()
    original.save_pretrained(tmp_path)
    PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(tmp_path)
    network, _, _ = pretrained_network(TransformerSettings(encoder=str(tmp_path)))
    torch.nn.init.zeros_(network.word_features.weight)
    inputs = as_tensors([["we", "we", "left"]], tokenizer)
    torch.testing.assert_close(
        network.eval().encode(*inputs[:4])[0][-1], original(inputs[0]).last_hidden_state, atol=1e-4, rtol=1e-4
    )


@pytest.mark.parametrize("sure", [[], [1], [0, 1, 2]])
def test_only_a_text_that_is_sure_leaves_at_an_exit(sure):
    sizes = {"piece_count": 30522, "positions": 20, "size": 16, "heads": 2, "inner_size": 8}
    network = TransformerNetwork(TransformerSettings(layers=2, exits=[1], **sizes)).eval()
    inputs = as_tensors([["we", "we"], ["a", "b", "c"], ["so"]], disfl_core.load().inputs.tokenizer)
    early = torch.zeros(3, 3, TAKEN_BACK + 1)
    early[sure, :, : FILLER.start + 1] = early[sure, :, TAKEN_BACK] = 9.0
    network.exits["1"].logits = lambda *_: early
    expected = network.logits(network.encode(*inputs[:4])[0][-1], inputs[4])
    expected[sure] = early[sure]
    torch.testing.assert_close(network(*inputs), expected)


def test_switchboard_dev_test_and_unannotated_calls_are_never_trained_on():
    names = ["sw_0001_2001", "sw_0002_3001", "sw_0003_4001", "sw_0004_4501", "sw_1301_2002", "sw_0005_2019"]
    split = training_data([recognised(invented(name)) for name in names], held_out_calls=[2019])
    assert ([one.name for one in split.train], [one.name for one in split.dev]) == (names[:2], names[3:4])


def test_one_document_is_split_at_its_end():
    split = training_data([invented("only", 100)])
    assert split.train[0].units + split.dev[0].units == invented("only", 100).units
    assert len(split.dev[0].units) < 15


@pytest.mark.parametrize(
    ("gold", "message"),
    [(transcript("A.1: [ a + a ] b /"), "too little"), (transcript("just words", "plain.txt"), "no labels")],
)
def test_unusable_data_is_refused(gold, message):
    with pytest.raises(DisflError, match=message):
        training_data([gold])


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"size": 1}, "no setting"), ({"epochs": 0}, "too small"), ({"dropout": "x"}, "same kind")],
)
def test_a_bad_setting_is_named(data, tmp_path, settings, message):
    with pytest.raises(DisflError, match=message):
        train(Request("acnn", tmp_path / "mine", settings), data)


def test_disfl_qa_labels_come_from_one_deletion(tmp_path):
    (tmp_path / "pairs.json").write_text(
        '{"1": {"original": "Who ran the mill?", "disfluent": "Who ran the inn, uh, no, the mill?"},'
        ' "2": {"original": "Who ran it?", "disfluent": "Who sold, no, managed it?"}}'
    )
    (unit,), fluent = read_pairs(tmp_path / "pairs.json")
    assert (unit.spans(unit.repairs[0])[:2], len(fluent)) == (((2, 4), (4, 6)), 2)
