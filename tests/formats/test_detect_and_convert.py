import io
import json

import pytest

from disfl_core.cli import detect, main

GOLD = "A.1:  {D Well, } [ The, + the ] do- dog didn't. /\n\nB.2:  Right. /\n"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gold.dff").write_text(GOLD)
    (tmp_path / "talk.txt").write_text("We saw the the dog.\n")

    def run(command, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        return main(command.split()), *capsys.readouterr()

    return run


def test_standard_input_with_a_unit_for_each_line(run):
    lines = ["Note: it is. Two sentences [laughs] on the the", "same line as this one would have been joined to it"]
    status, out, _ = run("detect - --lines --to jsonl --model acnn", "\n\n".join(lines))
    assert (status, [json.loads(line)["words"] for line in out.splitlines()]) == (0, [line.split() for line in lines])


def test_the_format_comes_from_the_outputs_suffix(run, tmp_path):
    assert run("detect talk.txt --model acnn -o out.txt") == (0, "", "")
    assert (tmp_path / "out.txt").read_text() == "We saw the dog.\n"
    assert run("convert gold.dff -o out.conll")[0] == 0
    assert (tmp_path / "out.conll").read_text().startswith("Well,\tO\nThe,\tE\n")


def test_drop_markers(run):
    assert run("convert gold.dff --to clean")[1].startswith("A: Well, ")
    assert run("convert gold.dff --to clean --drop-markers")[1].startswith("A: The do- dog didn't.\n")


def test_one_bad_file_does_not_stop_the_others(run, tmp_path):
    (tmp_path / "bad.docx").write_text("words")
    status, out, err = run("convert bad.docx missing.txt gold.dff --to jsonl")
    assert (status, len(out.splitlines())) == (1, 2)
    assert "disfl: bad.docx: this is not a Word" in err and "disfl: missing.txt: No such file" in err


def test_each_document_goes_to_a_folder_in_its_own_format(run, tmp_path):
    (tmp_path / "rows.csv").write_text("text\nthe the end\n")
    assert run("detect talk.txt rows.csv gold.dff --to same --model acnn -o out")[0] == 0
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == ["gold.dff", "rows.csv", "talk.clean.txt"]


@pytest.mark.parametrize("name", ["dff", "jsonl", "conll", "csv", "clean"])
def test_documents_that_are_read_in_several_loads_give_the_same_file(run, tmp_path, monkeypatch, name):
    (tmp_path / "many").mkdir()
    for count in range(1, 6):
        (tmp_path / "many" / f"{count}.txt").write_text("We saw the the dog.\n" * count)
    at_once = run(f"detect many --to {name}")
    monkeypatch.setattr(detect, "_WORDS_READ_AHEAD", 7)
    assert run(f"detect many --to {name}") == at_once and at_once[1].count("dog") >= 15


def test_a_late_refusal_leaves_the_old_output(run, tmp_path, monkeypatch):
    monkeypatch.setattr(detect, "_WORDS_READ_AHEAD", 1)
    (tmp_path / "rows.csv").write_text("text\nthe the end\n")
    (tmp_path / "out.csv").write_text("old")
    status, _, err = run("detect talk.txt gold.dff rows.csv -o out.csv")
    assert (status, (tmp_path / "out.csv").read_text()) == (1, "old") and "cannot share one .csv" in err


def test_a_protocol_export_is_plain_for_an_outside_system(run):
    assert run("convert gold.dff talk.txt --protocol words --to text")[1] == (
        "well the the dog didn't\nright\nwe saw the the dog\n"
    )
    assert run("convert gold.dff talk.txt --protocol words --to conll")[1].startswith("well\tO\nthe\tE\n")


def test_losses_and_fluent_looking_input_are_reported(run, tmp_path):
    (tmp_path / "a.srt").write_text("1\n00:00:01,000 --> 00:00:02,000\n" + "We sold all bread. " * 100)
    err = run("detect a.srt --model acnn")[2]
    assert "a does not look verbatim" in err and "note: dff: Leaves out times" in err


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("convert gold.dff", "choose a format with --to"),
        ("convert gold.dff -o gold.dff", "this is an input file"),
        ("convert . --to dff -o .", "this is an input file"),
        ("convert gold.dff -o out.conllu", "does not write it"),
        ("convert gold.dff talk.txt -o out.docx", "cannot share one .docx file"),
        ("detect talk.txt --to textgrid", "only a Praat TextGrid file"),
        ("detect talk.txt -o nowhere/out.dff", "there is no folder nowhere"),
        ("detect -", "stdin: the input is empty"),
    ],
)
def test_a_mistake_is_one_line(run, tmp_path, command, cause):
    status, out, err = run(command)
    assert (status, out, len(err.splitlines())) == (1, "", 1)
    assert cause in err
    assert (tmp_path / "gold.dff").read_text() == GOLD
