"""What a transcript carries from reading to writing: spacing, times, its corpus and who made its labels."""

import json
from dataclasses import replace

import pytest
from format_checks import read, with_repeats, written
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import annotations_of
from test_every_format import SAMPLES, read_sample

from disfl_core.cleaning import clean_turns
from disfl_core.cli import main
from disfl_core.errors import DisflError
from disfl_core.formats import read_bytes, write_bytes
from disfl_core.formats.outputs import file_name, own_format
from disfl_core.formats.prose.text import from_text
from disfl_core.transcript import Repair, codec, join_units
from disfl_core.transcript.gold import usable_as_gold

TOKENS = [
    "so-so",
    "w-w-want",
    "didn't—I",
    "the--the",
    "2013–2017",
    "a...b",
    "x\\",
    "a-\\b",
    "[—]",
    "we",
    "我们明天去北京",
]
TYPED = st.lists(st.sampled_from(TOKENS), min_size=1, max_size=5).map(" ".join)


def spacing(transcript):
    return [(unit.words, unit.spaces, unit.repairs) for unit in transcript.respaced().units]


def test_words_are_divided_and_keep_their_spacing_in_every_part():
    (unit,) = from_text("I didn't—I w-w-want it").units
    assert unit.words == ("I", "didn't—", "I", "w-", "w-", "want", "it")
    assert join_units([unit.part(0, 2), unit.part(2, 9).annotated()]).text == "I didn't—I w-w-want it"
    assert unit.keeping([1, 4, 5]).text == "didn't— w-want"


@pytest.mark.parametrize("name", ["dff", "jsonl", "csv"])
@settings(max_examples=50)
@given(text=TYPED, data=st.data())
def test_words_and_spacing_read_back(name, text, data):
    transcript = from_text(text)
    assert clean_turns(transcript) == [text]
    first, second = (data.draw(annotations_of(transcript)) for _ in range(2))
    again = read(written(first, name), f"a.{name}")
    assert [(unit.text, unit.repairs) for unit in again.units] == [(u.text, u.repairs) for u in first.respaced().units]
    if name == "dff":
        assert spacing(read(written(again.with_units(second.units), name), "a.dff")) == spacing(second)


def test_dff_shows_words_as_typed_unless_a_mark_comes_between():
    transcript = from_text("so-so w-want")
    labelled = transcript.with_units([transcript.units[0].annotated([Repair(2, 3, 4)])])
    assert written(labelled, "dff").endswith("A.1:  so-so [ w-\\ + want ] /\n")
    assert read("A.1: so-so /", "corpus.dff").units[0].words == ("so-so",)


@pytest.mark.parametrize(
    ("file", "layout"),
    [("a.srt", "1\n00:00:01,000 --> 00:00:02,000\n{}\n"), ("a.json", '{{"text": "{}"}}\n'), ("a.txt", "Q: {}\n")],
)
def test_a_cut_inside_a_run_of_text_reaches_the_file(file, layout):
    transcript = read(layout.format("so we—we left in 2013–2017"), file)
    assert written(with_repeats(transcript), own_format(transcript)) == layout.format("so we left in 2013–2017")


def test_word_times_and_language_reach_json_lines_and_come_back():
    words = [{"word": "s-so", "start": 1, "end": 2}, {"word": "7"}, {"word": "left", "start": 3, "end": 4}]
    transcript = read(json.dumps({"language": "EN", "segments": [{"text": "s-so 7 left", "words": words}]}), "a.json")
    assert json.loads(written(transcript, "jsonl"))["times"] == [[1, 2], [1, 2], None, [3, 4]]
    again = read(written(transcript, "jsonl"), "a.jsonl")
    assert (again.word_times(), again.language) == (transcript.word_times(), "en")


@pytest.mark.parametrize("file", SAMPLES)
def test_the_codec_keeps_everything(file):
    (transcript,) = read_sample(file, SAMPLES[file].replace("left", "l-left"))
    transcript = with_repeats(transcript).with_origin("suggested")
    again = codec.decode(codec.encode(transcript), transcript.source.data)
    assert again == transcript and spacing(again) == spacing(transcript)
    assert {unit.origin for unit in again.units} == {"suggested"}
    assert [turn.line for turn in again.turns] == [turn.line for turn in transcript.turns]


@pytest.mark.parametrize(
    ("name", "split"),
    [("sw4519", "dev"), ("sw_0003_4103", "test"), ("sw_1301_2347", None), ("nsw4001", None), ("SW_2020_talk", None)],
)
def test_only_a_whole_name_makes_a_switchboard_call(name, split):
    assert read("A.1: yes /", f"{name}.dff").split == split


def test_a_treebank_header_names_the_call_and_its_callers():
    call = read("FILENAME:\t4519_1001_1002\n\n==========\nB.1: yes /", "renamed.dff")
    assert (call.split, call.person("B")) == ("dev", "caller 1002")


@pytest.mark.parametrize("file", ["a.dff", "a.utt", "a.txt", "a.csv", "a.cha", "a.TextGrid", "a.eaf"])
@pytest.mark.parametrize("name", ["dff", "jsonl", "conll", "tsv", "xlsx", "chat", "same"])
def test_suggestions_stay_marked_in_every_format_with_labels(file, name):
    (transcript,) = read_sample(file, SAMPLES[file])
    name = own_format(transcript).replace("clean", "dff") if name == "same" else name
    first, *others = with_repeats(transcript).with_origin("suggested").units
    transcript = transcript.with_units([replace(first, origin="confirmed"), *others])
    again = read(write_bytes([transcript], name), file_name(transcript, name))
    assert [unit.origin for unit in again.units] == [unit.origin for unit in transcript.units]


def test_several_documents_in_one_dff_keep_their_speakers_and_origins():
    one = with_repeats(from_text("Ana >>: so-so\nQ: we we\nB: yes")).with_origin("suggested")
    both = read_bytes(write_bytes([one, one], "dff"), "a.dff")
    assert [(again.turns[: len(one.turns)], again.units[0].origin) for again in both] == [(one.turns, "suggested")] * 2


MIXED = "LABEL ORIGINS:\t1 confirmed by a person, 1 as imported, 1 suggested; in order: 1c 1i 1s\n==========\nA.1: "


@pytest.mark.parametrize(("purpose", "used"), [("train on", ["a", "b"]), ("compare", ["a"])])
def test_only_a_persons_labels_are_used(purpose, used):
    (gold,), notes = usable_as_gold([read(MIXED + "a / b / c /", "a.dff")], purpose)
    assert [unit.text for unit in gold.units if not unit.problems] == used
    assert "nobody has reviewed" in notes[0]


def test_origins_that_no_longer_fit_the_units_are_not_trusted():
    with pytest.raises(DisflError, match="--reviewed"):
        usable_as_gold([read(MIXED + "a b / c /", "a.dff")], "score against")


def test_detects_output_is_no_gold_until_it_is_said_to_be_reviewed(tmp_path, capsys):
    (tmp_path / "a.txt").write_text("we we went to the the shop")
    output = str(tmp_path / "a.dff")
    assert main(["detect", str(tmp_path / "a.txt"), "-o", output]) == 0
    assert main(["evaluate", output]) == 1
    assert "unreviewed suggestions" in capsys.readouterr().err
    assert main(["evaluate", output, "--reviewed"]) == 0
