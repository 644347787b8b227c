"""Real Hugging Face models, so small that they learn their task here in a few seconds."""

import json
import random
import shutil

import pytest
import torch
import transformers
from tokenizers import Tokenizer, decoders, pre_tokenizers, processors
from tokenizers.models import WordPiece

import disfl_core
from disfl_core import models
from disfl_core.analysis import evaluate
from disfl_core.cleaning import clean_text
from disfl_core.cli import main
from disfl_core.errors import DisflError
from disfl_core.formats import read_bytes
from disfl_core.models.foreign import sources

VERBS, THINGS = ["feed", "wash", "count"], ["goat", "hen", "pig", "cow"]
PIECES = ["[PAD]", "[UNK]", "[END]", "the", "no", "uh", "##s", *VERBS, *THINGS]
GOLD = "A.1: feed the [ goat + {E no } hens ] / wash the pig / count the [ cows + {E no } pig ] /"


def sentences(count, chance):
    """Each is what was said, and a label for each word: 0 fluent, 1 edited, 2 filler."""
    for _ in range(count):
        wrong, right = (chance.choice(THINGS) + chance.choice(["", "s"]) for _ in range(2))
        slip = [(wrong, 1), ("no", 2)] if chance.random() < 0.6 else []
        yield tuple(map(list, zip((chance.choice(VERBS), 0), ("the", 0), *slip, (right, 0), strict=True)))


def tokenizer():
    pieces = Tokenizer(WordPiece({piece: at for at, piece in enumerate(PIECES)}, unk_token="[UNK]"))
    pieces.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    pieces.post_processor = processors.TemplateProcessing("$A [END]", special_tokens=[("[END]", 2)])
    pieces.decoder = decoders.WordPiece()
    special = {"pad_token": "[PAD]", "unk_token": "[UNK]", "eos_token": "[END]"}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=pieces, **special)


def trained(network, batch_of, steps, folder):
    chance, words = random.Random(0), tokenizer()
    optimizer = torch.optim.Adam(network.parameters(), lr=4e-3)
    for _ in range(steps):
        network(**batch_of(words, *zip(*sentences(32, chance), strict=True))).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
    network.save_pretrained(folder)
    words.save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    def batch_of(words, said, labels):
        given = words(list(said), is_split_into_words=True, padding=True, return_tensors="pt")
        rows = [[-100 if word is None else own[word] for word in given.word_ids(at)] for at, own in enumerate(labels)]
        return {**given, "labels": torch.tensor(rows)}

    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    labels = {"id2label": {0: "O", 1: "B-reparandum", 2: "B-interregnum"}, "max_position_embeddings": 32}
    network = transformers.BertForTokenClassification(
        transformers.BertConfig(vocab_size=len(PIECES), **sizes, **labels)
    )
    return trained(network, batch_of, 120, tmp_path_factory.mktemp("models") / "farm-tagger")


@pytest.fixture(scope="module")
def rewriter(tmp_path_factory):
    """It also learns to write "cow" for "pig", which its labels cannot show."""

    def batch_of(words, said, labels):
        kept = ([word for word, label in zip(*one, strict=True) if not label] for one in zip(said, labels, strict=True))
        wanted = [" ".join(one).replace("pig", "cow") for one in kept]
        given = words(list(map(" ".join, said)), text_target=wanted, padding=True, return_tensors="pt")
        return {**{key: given[key] for key in ("input_ids", "attention_mask")}, "labels": given["labels"]}

    torch.manual_seed(0)
    sizes = {
        f"{side}_{size}": n
        for side in ("encoder", "decoder")
        for size, n in {"layers": 1, "ffn_dim": 32, "attention_heads": 2}.items()
    }
    tokens = {"pad_token_id": 0, "eos_token_id": 2, "decoder_start_token_id": 2, "forced_eos_token_id": None}
    config = transformers.BartConfig(
        vocab_size=len(PIECES), max_position_embeddings=128, d_model=32, dropout=0.0, init_std=0.1, **sizes, **tokens
    )
    network = transformers.BartForConditionalGeneration(config)
    return trained(network, batch_of, 220, tmp_path_factory.mktemp("models") / "farm-writer")


def changed(folder, destination, **config):
    shutil.copytree(folder, destination)
    path = destination / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | config))
    return destination


def gold():
    return read_bytes(GOLD.encode(), "farm.dff")


def test_a_tagger_is_scored_with_its_probabilities(tagger):
    analysis = evaluate(gold(), [tagger])
    found = analysis.as_json()["systems"]["farm-tagger"]
    assert (found["f1"], found["text"]["exact"], analysis.text_leads) == (100, 100, False)
    assert not analysis.precision_recall().empty


@pytest.mark.parametrize("kind", ["tagger", "rewriter"])
def test_detect_takes_a_hugging_face_folder(kind, request, tmp_path, capsys):
    (tmp_path / "in.txt").write_text("wash the goats no hen\n")
    folder = request.getfixturevalue(kind)
    capsys.readouterr()
    assert main(["detect", str(tmp_path / "in.txt"), "--model", str(folder), "--to", "clean"]) == 0
    assert capsys.readouterr() == ("wash the hen\n", "")


def test_a_tagger_reads_a_text_that_is_longer_than_its_input(tagger):
    (unit,) = disfl_core.load(tagger).detect("feed the goats " * 50, lines=True).units
    assert len(unit.probability) == 150 and min(unit.probability) > 0


@pytest.mark.parametrize("protocol", ["words", "raw"])
def test_a_rewriter_is_scored_on_its_own_text_which_is_cached(rewriter, protocol, monkeypatch):
    pairs = read_bytes(
        b"text,meant\nfeed the goat no hens,feed the hens\nwash the pig,wash the pig\n",
        "farm.csv",
        options={"reference_column": "meant"},
    )
    analysis = evaluate(pairs, [rewriter], protocol=protocol)
    found = analysis.as_json()["systems"]["farm-writer"]
    assert (found["f1"], found["text"]["fer"], found["text"]["der"]) == (100, 16.67, 0)
    assert analysis.text_sentences()["system farm-writer"].tolist() == ["wash the [changed: pig > cow]"]
    monkeypatch.setattr(models, "load", pytest.fail)
    assert evaluate(pairs, [rewriter], protocol=protocol).as_json() == analysis.as_json()


def test_unclear_labels_are_asked_about(tagger, tmp_path):
    folder = changed(tagger, tmp_path / "mine", id2label={n: f"LABEL_{n}" for n in range(3)}, label2id=None)
    with pytest.raises(DisflError, match=r"which label means edited\? Its labels are LABEL_0, LABEL_1, LABEL_2"):
        disfl_core.load(folder)
    with pytest.raises(DisflError, match="it has no label E"):
        disfl_core.load(f"{folder}#E")
    assert evaluate(gold(), [f"{folder}#LABEL_1"]).system().score.overall.f1 == 100
    assert evaluate(gold(), [f"{folder}#LABEL_2"]).system().score.overall.f1 == 0


def test_a_models_own_code_is_never_run(tagger, tmp_path):
    mapping = {"AutoConfig": "own.Config", "AutoModelForTokenClassification": "own.Network"}
    folder = changed(tagger, tmp_path / "mine", model_type="own", auto_map=mapping)
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(DisflError, match="needs code of its own"):
        disfl_core.load(folder)
    assert not (tmp_path / "ran").exists()


def test_a_folder_that_cannot_serve_is_refused_with_the_cause(tagger, tmp_path):
    with pytest.raises(DisflError, match="this is a BertForMaskedLM"):
        disfl_core.load(changed(tagger, tmp_path / "bare", architectures=["BertForMaskedLM"]))
    with pytest.raises(DisflError, match="lacks some of its weights"):
        disfl_core.load(changed(tagger, tmp_path / "deeper", num_hidden_layers=2))
    for path in changed(tagger, tmp_path / "mute").glob("token*"):
        path.unlink()
    with pytest.raises(DisflError, match="tokenizer"):
        disfl_core.load(tmp_path / "mute")


def test_a_hub_name_downloads_that_models_data_and_nothing_else(tagger, tmp_path, monkeypatch):
    asked = []

    def download(name, *, revision, allow_patterns, ignore_patterns):
        asked.append((name, revision, allow_patterns))
        snapshot = tmp_path / "c0ffee"
        snapshot.mkdir(exist_ok=True)
        for path in (path for pattern in allow_patterns for path in tagger.glob(pattern)):
            shutil.copy(path, snapshot)
        return str(snapshot)

    monkeypatch.setattr("huggingface_hub.snapshot_download", download)
    assert evaluate(gold(), ["hf:farm/tagger"]).as_json()["systems"]["tagger"]["f1"] == 100
    assert {name for name, _, _ in asked} == {"farm/tagger"}
    assert asked[-1][1] == "c0ffee" and not any(one.endswith((".py", ".bin", "*")) for one in asked[-1][2])


def test_an_added_model_is_listed_and_is_refused_once_its_files_change(tagger, tmp_path):
    folder = changed(tagger, tmp_path / "acnn")
    assert sources.add_model(str(folder), taken=models.available_models()) == "acnn-2"
    assert "acnn-2" in models.available_models()
    assert clean_text(disfl_core.load("acnn-2").detect("feed the cow no pig")) == "feed the pig\n"
    (folder / "config.json").write_text("{}")
    with pytest.raises(DisflError, match="have changed since it was added"):
        disfl_core.load("acnn-2")


def test_functions_from_text_to_text_and_to_labels():
    calls = []

    def chatty(text):
        calls.append(text)
        return "Here is the cleaned text:\n" + text.replace("goat no ", "")

    def before_no(text):
        return [following == "no" for following in [*text.split()[1:], ""]]

    analysis = evaluate(gold(), [chatty, before_no, lambda text: ["O"] * len(text.split())])
    assert analysis.scores().query("measure == 'overall'").recall.tolist() == [50, 100, 0]
    assert (list(analysis.systems), len(calls)) == (["chatty", "before_no", "lambda"], 3)
    assert analysis.text_listing().counts["invented"] == 15
    assert clean_text(disfl_core.load(lambda text: "we left").detect("We, uh, we left.")) == "We left.\n"
    with pytest.raises(DisflError, match="for each of the 5 words a flag"):
        evaluate(gold(), [lambda text: [True]])


def test_marked_passages_are_refused_for_a_hugging_face_start(tagger, tmp_path, capsys):
    (tmp_path / "marked.txt").write_text("feed [the] the goat\n")
    arguments = ["--start", str(tagger), "--passages", str(tmp_path / "marked.txt"), "-o", str(tmp_path / "mine")]
    assert main(["train", *arguments]) == 1 and "only a transformer or a scout" in capsys.readouterr().err
