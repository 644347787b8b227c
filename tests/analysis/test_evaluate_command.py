import csv
import io
import json
import re
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from analysis_inputs import analysis_of, noisy_jsonl, system_of
from bs4 import BeautifulSoup
from openpyxl import load_workbook

from disfl_core import models, sample
from disfl_core.analysis import Analysis, evaluate
from disfl_core.analysis.export.files import export_chart, export_table
from disfl_core.analysis.export.report import report
from disfl_core.analysis.export.tables import CHARTS, TABLES, Choices
from disfl_core.cli import main
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.evaluation.system import score
from disfl_core.formats import read_bytes
from disfl_core.models.card import Card

SAMPLE = sample.read_sample()
MARKUP = "A.1: I saw [ the, + the ] dog. / [ It was, + ] never mind. /"


@pytest.fixture
def run(capsys):
    def run(*arguments):
        status = main(["evaluate", *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def gold(tmp_path):
    path = tmp_path / "talk.dff"
    path.write_text(MARKUP)
    return path


@pytest.fixture
def two_systems(tmp_path):
    for seed, name in enumerate(("one", "two")):
        (tmp_path / f"{name}.jsonl").write_text(noisy_jsonl(SAMPLE, seed).replace("pickaxe", "shovel"))
    return sample.FOLDER, "--predictions", tmp_path / "one.jsonl", "--predictions", tmp_path / "two.jsonl"


def test_json_follows_the_contract_and_scores_only_the_files(run, gold, tmp_path):
    (tmp_path / "mine.dff").write_text(MARKUP.replace("[ It was, + ]", "It was,"))
    status, out, err = run(gold, "--predictions", tmp_path / "mine.dff", "--json")
    ((name, found),) = json.loads(out)["systems"].items()
    assert (status, name) == (0, "mine")
    assert [found[key] for key in ("precision", "recall", "f1", "support")] == [100, 33.33, 50, 3]
    assert {kind: scores["recall"] for kind, scores in found["by_type"].items()} == {
        "repetition": 100,
        "correction": 0,
        "restart": 0,
    }
    signature = r"protocol:words\|split:all\|data:\w+\|checkpoint:file-\w+\|samples:10000\|seed:1\|version:[\d.]+"
    assert re.fullmatch(signature, found["signature"])
    assert "Aligned 9 words" in err


@pytest.mark.parametrize("protocol", ["words", "raw"])
def test_a_model_scores_as_it_does_without_the_cache(protocol, monkeypatch):
    gold = Gold(SAMPLE[:3], PROTOCOLS[protocol])
    expected = score(gold, models.load("acnn").label_all(gold.given)).score.as_json()
    first = evaluate(SAMPLE[:3], ["acnn"], protocol=protocol)
    found = first.as_json()["systems"]["acnn"]
    assert found["f1"] == expected["f1"]
    assert [one["f1"] for one in found["by_type"].values()] == [one["f1"] for one in expected["by_type"].values()]
    monkeypatch.setattr(models, "load", pytest.fail)
    again = evaluate(SAMPLE[:3], ["acnn"], protocol=protocol)
    assert again.as_json() == first.as_json()
    assert again.slices("unknown words").equals(first.slices("unknown words"))


def test_a_damaged_or_unwritable_cache_fails_nothing(run, gold, workspace):
    clean = run(gold, "--model", "acnn", "--json")
    (stored,) = workspace.rglob("*.safetensors")
    assert b"dog" not in stored.read_bytes()
    stored.write_bytes(stored.read_bytes()[:50])
    assert run(gold, "--model", "acnn", "--json") == clean
    shutil.rmtree(workspace)
    workspace.write_text("a file where the folder should be")
    assert run(gold, "--model", "acnn", "--json") == clean


def test_unknown_words_and_words_that_share_a_place():
    (talk,) = read_bytes(b"A.1: [ the + the ] zorblax / so [ it + it ] goes /", "talk.dff")
    corrected = talk.with_units([replace(talk.units[0], places=(0, 0, 2)), talk.units[1]])
    frame = evaluate([corrected], ["acnn"]).slices("unknown words")
    assert frame.set_index("slice").hits.to_dict() == {"none in the unit": 1, "another in the unit": 1}


def test_training_calls_in_the_gold_are_named_beside_the_score(run, tmp_path):
    trained_on = Card.read(models.checkpoint_folder("acnn")).data.documents[0]
    for name in (f"sw{trained_on[-4:]}", "sw4519"):
        (tmp_path / f"{name}.dff").write_text(MARKUP)
    assert "Warning: acnn: It was trained on 1 of the gold's 2 documents" in run(tmp_path, "--model", "acnn")[1]
    assert "trained on" in run(tmp_path, "--model", "acnn", "--to", "csv")[1]
    status, out, _ = run(tmp_path, "--model", "acnn", "--split", "dev")
    assert (status, "trained on" in out, "split:dev" in out) == (0, False, True)


def test_files_with_one_name_stay_apart(run, gold, tmp_path):
    paths = [tmp_path / folder / "out.dff" for folder in "ab"]
    for path in paths:
        path.parent.mkdir()
        path.write_text(MARKUP)
    out = run(gold, "--predictions", paths[0], "--predictions", paths[1], "--json")[1]
    assert list(json.loads(out)["systems"]) == list(map(str, paths))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--predictions", "absent.conll"], "absent.conll: No such file"),
        (["--model", "absent"], "absent: not a bundled model"),
        (["--predictions", "{gold}", "--where", "colour=red"], "there is no 'colour'"),
        (["--predictions", "{gold}", "--system", "other"], "there is no system 'other'"),
        (["--predictions", "{gold}", "--threshold", "50"], "from 0 to 1"),
        (["--predictions", "{gold}", "--table", "curve", "--to", "svg"], "no system gives probabilities"),
        (["--predictions", "{gold}", "--table", "paper", "--table", "scores", "--to", "csv"], "holds one table"),
        (["--predictions", "{gold}", "-o", "scores.docx"], "scores cannot be written as .docx"),
        (["--predictions", "{gold}", "-o", "{gold}"], "this is an input file"),
    ],
)
def test_a_mistake_is_one_line(run, gold, arguments, cause):
    status, out, err = run(gold, *(argument.format(gold=gold) for argument in arguments))
    assert (status, out) == (1, "")
    assert cause in err.splitlines()[-1]


@pytest.mark.parametrize("to", ["text", "markdown", "latex", "json"])
def test_every_table_comes_in_every_form_with_its_signature(run, two_systems, to):
    status, out, _ = run(*two_systems, *(part for name in TABLES for part in ("--table", name)), "--to", to)
    assert status == 0
    assert "shovel" in out
    assert out.count("checkpoint") >= (2 * len(TABLES) if to in ("markdown", "latex") else 2)


@pytest.mark.parametrize("to", ["text", "csv", "markdown", "latex"])
def test_empty_tables_can_be_exported(to):
    analysis = analysis_of("A.1: all is well /", same="A.1: all is well /")
    for name in TABLES:
        assert re.search(b"checkpoint|signature", export_table(name, analysis, Choices(), to))


def test_charts_and_the_report_are_written_by_suffix(run, two_systems, tmp_path):
    for name in CHARTS:
        assert run(*two_systems, "--table", name, "-o", tmp_path / "chart.svg")[0] == 0
        assert "two: protocol:words" in "".join(ElementTree.parse(tmp_path / "chart.svg").getroot().itertext())
    run(*two_systems, "-o", tmp_path / "chart.png")
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")
    run(*two_systems, "-o", tmp_path / "report.html")
    page = BeautifulSoup((tmp_path / "report.html").read_text(), "html.parser")
    headings = ["Scores", "Comparison", "Errors", "Slices", "Probabilities", "Alignment", "Text", "Examples"]
    assert [heading.text for heading in page("h2")] == headings
    assert len(page("svg")) > 15
    assert not page.select("script, link, img, [src], [href]:not([href^='#'])")


def test_a_workbook_has_numbers_as_numbers_and_names_as_text(run, gold, tmp_path):
    (tmp_path / "=1+1.dff").write_text(MARKUP.replace("[ It was, + ]", "It was,"))
    assert run(gold, "--predictions", tmp_path / "=1+1.dff", "-o", tmp_path / "scores.xlsx")[0] == 0
    book = load_workbook(tmp_path / "scores.xlsx")
    row = {head.value: cell for head, cell in zip(book["scores"][1], book["scores"][2], strict=True)}
    assert (row["f1"].value, row["system"].value, row["system"].data_type) == (50, "=1+1", "s")
    assert book.sheetnames == ["scores", "text", "notes"]
    assert any("checkpoint:file-" in note for (note,) in book["notes"].values)


@pytest.mark.parametrize("to", ["text", "csv", "markdown", "latex"])
def test_an_export_on_corrected_gold_says_so(to):
    gold = Gold(read_bytes(MARKUP.encode(), "talk.dff"), PROTOCOLS["words"], corrected_units=2)
    exported = export_table("scores", Analysis(gold, [system_of(gold, "a.dff", MARKUP)]), Choices(), to).decode()
    assert "corrections in 2 units" in exported and re.search(r"corrected\\?:2", exported)


def test_our_models_text_is_what_detect_gives(run, tmp_path):
    (tmp_path / "gold.dff").write_text("A.1: {F Um, } we were -/ How old is [ the, + the ] goat? / {D Well, } ten. /")
    (tmp_path / "said.txt").write_text("Um, we were How old is the, the goat? Well, ten.")
    assert main(["detect", str(tmp_path / "said.txt"), "--to", "clean", "-o", str(tmp_path / "clean.txt")]) == 0
    found = evaluate(tmp_path / "gold.dff", ["transformer"], [tmp_path / "clean.txt"], protocol="raw").as_json()
    assert found["systems"]["transformer"]["text"] == found["systems"]["clean"]["text"]
    assert found["systems"]["clean"]["text"]["words"]["rightly_cut"] >= 2


def test_users_words_stay_text():
    words = ["=cmd|x", "<script>x</script>", "\\input{x}", "[a](b)", "50%", "好", "so", "so"]
    line = json.dumps({"speaker": "<img src=x>", "words": words, "edited": [False] * 6 + [True, False]})
    gold = read_bytes(line.encode(), "@sum(a1).jsonl")
    analysis = evaluate(gold, annotations={"<b>=1": read_bytes(line.replace("true", "false").encode(), "a.jsonl")})

    def exported(to):
        return export_table("sentences", analysis, Choices(), to).decode("utf-8-sig")

    assert list(csv.reader(io.StringIO(exported("csv"))))[1][0] == "'@sum(a1)"
    assert r"cmd\|x script\>x\</script" in exported("markdown")
    assert not re.search(r"(?<!\\)[<\[]", exported("markdown"))
    assert r"input\{x" in exported("latex")
    assert r"\ifdefined\Umathchar 好\else{[}U+597D{]}\fi" in exported("latex")
    page = BeautifulSoup(report(analysis, "<i>title</i>"), "html.parser")
    assert not page.select("script, img, h1 i, td b, h3 b")
    assert "script>x</script" in page.text
    assert "<b>=1" in "".join(ElementTree.fromstring(export_chart("scores", analysis, Choices(), "svg")).itertext())


def test_the_dev_split_has_the_reference_counts(swda_dev):
    found = evaluate(swda_dev, annotations={"gold": swda_dev}).as_json()
    assert found["systems"]["gold"]["f1"] == found["systems"]["gold"]["exact_repair"]["f1"] == 100
    assert found["systems"]["gold"]["support"] == pytest.approx(4090, rel=0.02)
    assert found["gold"]["malformed_units"] > 0


def test_wide_latex_tables_take_smaller_type_and_sentences_take_lines_of_their_own():
    markup = "A.1: [ we went to the market, + we walked to the old market ] early /"
    analysis = analysis_of(
        markup, **{f"a-fine-tuned-model-{n}": markup for n in "ab"}, idle=re.sub(r"[][+]", "", markup)
    )

    def exported(name):
        return export_table(name, analysis, Choices(system="idle"), "latex").decode()

    assert r"\centering\small" in exported("paper") and r"\centering\tiny" in exported("compare")
    assert exported("sentences").count(r"\multicolumn{5}{p{.95\linewidth}}") == 4
