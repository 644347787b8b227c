from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from marked import transcript, unit
from strategies import annotations_of, transcripts

from disfl_core.errors import DisflError
from disfl_core.formats import read_bytes, write_bytes
from disfl_core.formats.treebank.writer import unit_markup
from disfl_core.transcript import Filler, Repair, Transcript, Turn

CALL = """FILENAME:\tinvented
REMARKS:\tA: no turn yet

==========================

A.1:  {D Well, } we sanded [ the, + {F uh, }
the ] deck <laughter>. /  {C And } [ it --

B.2:  Uh-huh <<very [ faint>>. /

@A.3:  -- wouldn't, + it wouldn't ] (( dry )) . /  It was, - /
"""
UTT = """=============

sd          A.1 utt1:  We sanded [ the, + the ] deck,  /
sd          A.1 utt2: {C and } the rail --  *[[check + this]]

b          @B.2 utt1:  Uh-huh. /

+          A.3 utt1:  -- split. /
"""


def written(one, format_name="dff"):
    return write_bytes([one], format_name).decode()


def test_units_and_repairs_cross_turns():
    read = transcript(CALL)
    assert [(one.speaker, unit_markup(one)) for one in read.units] == [
        ("A", "{D Well, } we sanded [ the, + {F uh, } the ] deck. /"),
        ("A", "{C And } [ it wouldn't, + it wouldn't ] dry. /"),
        ("B", "Uh-huh. /"),
        ("A", "It was, -/"),
    ]
    assert read.turn_indexes()[1] == [0, 0, 2, 2, 2, 2]
    assert not read.problems


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("text", "suffix"), [(CALL, "dff"), (UTT, "utt")])
def test_a_file_as_saved_comes_back_byte_for_byte(text, suffix, newline, encoding):
    text = text.replace("sanded", "sandé’d")
    data = text.replace("\n", newline).encode(encoding)
    (read,) = read_bytes(data, f"talk.{suffix}")
    assert read.units == transcript(text, f"talk.{suffix}").units
    assert write_bytes([read], suffix) == data


def test_utt_becomes_dff_with_its_notes():
    read = transcript(UTT, "talk.utt")
    assert transcript(written(read)).units == read.units
    assert "*[[check + this]]" in written(read)
    assert "utt1" not in written(read)


@pytest.mark.parametrize(
    ("change", "old", "new"),
    [
        (lambda one: one.annotated((), one.fillers), "[ the, + {F uh, }\nthe ] deck", "the, {F uh, }\nthe deck"),
        (lambda one: one.annotated([Repair(3, 4, 7)], one.fillers), "the ] deck <laughter>.", "the deck <laughter>. ]"),
        (lambda one: one.annotated(one.repairs, [Filler(4, 5, "F")]), "{D Well, } we", "Well, we"),
        (lambda one: replace(one, words=(*one.words[:2], "C++", *one.words[3:])), "sanded", "C\\+\\+"),
        (lambda one: replace(one, ending="abandoned"), "<laughter>. /", "<laughter>. -/"),
    ],
)
def test_an_edit_rewrites_only_what_it_touches(change, old, new):
    read = transcript(CALL)
    assert written(read.with_units([change(read.units[0]), *read.units[1:]])) == CALL.replace(old, new)


def test_a_word_can_be_corrected_into_two_or_dropped():
    read = transcript("A.1: [ a, + a ] alot of of it /\n")
    (one,) = read.units
    fixed = replace(one, words=("a,", "a", "a", "lot", "of", "it"), places=(0, 1, 2, 2, 3, 5))
    assert written(read.with_units([fixed])) == "A.1: [ a, + a ] a lot of it /\n"


@pytest.mark.parametrize(
    ("markup", "message", "malformed"),
    [
        ("[ we + we left /", "not closed", True),
        ("[ we left /", "has no +", True),
        ("we ] left /", "no opening bracket", True),
        ("we + left /", "outside brackets", True),
        ("{F uh we left /", "not closed", True),
        ("{A we left /", "not closed", True),
        ("{ we } left /", "letters", True),
        ("we } left /", "no opening brace", False),
        ("[ we + we + we ] left /", "chain", False),
        ("[ + we ] left /", "no words before", False),
    ],
)
def test_a_malformed_unit_is_reported_and_the_rest_is_read(markup, message, malformed):
    text = f"A.1: Fine. /\n\nB.2: {markup}\n\nB.3: [ It, + it ] rained. /\n"
    read = transcript(text)
    (problem,) = read.problems
    assert str(problem).startswith("talk.dff:3: ") and message in problem.message
    assert [bool(one.problems) for one in read.units] == [False, malformed, False]
    assert read.units[2].repairs == (Repair(0, 1, 2),)
    assert written(read) == text


def test_mending_a_unit_removes_its_stray_marks_and_leaves_its_neighbours():
    read = transcript("A.1: we ] left / [ so /\n")
    assert written(read.with_units([read.units[0].annotated(), read.units[1]])) == "A.1: we left / [ so /\n"


def test_crossed_marks_and_a_slash_in_an_aside_are_read():
    assert unit_markup(unit("[ so + {C and ] } go /")) == "[ so + {C and } ] go /"
    assert unit("we {A it rained / I think } left /").fillers == (Filler(1, 5, "A"),)


@pytest.mark.parametrize("markup", ["[ " * 50_000 + "a", "[ " + "a + " * 500 + "]", "{F " * 500 + "a"])
def test_nesting_past_the_limit_is_refused(markup):
    with pytest.raises(DisflError, match="limit of 100"):
        transcript(markup)


def test_a_file_of_several_calls_gives_a_document_for_each():
    data = b"\nA.1: Hi. / \r\nB.2: Hello. /\r\n\r\n\r\nB.1: Good day. /\nAnd more. /"
    calls = read_bytes(data, "calls.dff")
    assert [(call.name, len(call.units)) for call in calls] == [("calls-01", 2), ("calls-02", 2)]
    assert write_bytes(calls, "dff") == data


@settings(max_examples=300)
@given(transcripts(speakers=("A", "B", 'Dr. "Q": Ñ', "")))
def test_any_words_and_labels_survive_being_saved(original):
    read = transcript(written(original))
    assert (read.units, read.turns, read.problems) == (original.units, original.turns, ())


@settings(max_examples=300)
@given(transcripts(), st.data())
def test_any_relabelling_can_be_written_into_a_file(original, data):
    noisy = written(original).replace(" / ", " <noise> / <cough> / ").replace(" ]", " # ]")
    read = transcript(noisy)
    relabelled = data.draw(annotations_of(read))
    text = written(relabelled)
    again = transcript(text).units
    # An old wordless unit's slash may still follow a speaker's last words.
    assert [replace(one, ending="complete") for one in again] == [
        replace(one, ending="complete") for one in relabelled.units
    ]
    assert all(new.ending in (old.ending, "open") for old, new in zip(again, relabelled.units, strict=True))
    assert text.count("<noise>") == noisy.count("<noise>")


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*"[]{}+/-<>#\\ \n.a", "{F", "{A", " we ", "\nB.2:", "*[[", "<<", "(("]), max_size=25))
def test_any_text_is_read_and_written_back(pieces):
    text = "A.1: so " + "".join(pieces)
    read = transcript(text)
    assert written(read) == text
    assert all(one.flaw() is None for one in read.units)


def test_many_speakers_keep_their_names():
    names = [f"speaker {number}" for number in range(30)]
    original = Transcript.of_turns("talk", [Turn(name, ("hello",)) for name in names])
    assert [one.speaker for one in transcript(written(original)).units] == names


def test_switchboard_comes_back_byte_for_byte(corpora):
    files = sorted((corpora / "swda").glob("*/sw_*.utt"))
    assert len(files) == 1114
    for path, format_name in [
        *((file, "utt") for file in files),
        (corpora / "switchboard-sample" / "disfluency", "dff"),
    ]:
        data = path.read_bytes()
        is_same = write_bytes(read_bytes(data, path.name, format_name), format_name) == data
        assert is_same, path  # comparing in the assert would make pytest diff whole files


def test_switchboard_can_be_stripped_of_its_labels_and_given_them_back(swda_dev):
    def labels(one):
        return [(u.words, u.repairs, u.fillers, u.ending) for u in one.units]

    for call in swda_dev[:20]:
        stripped = transcript(written(call.with_units(one.annotated() for one in call.units), "utt"), "call.utt")
        assert not any(one.repairs or one.fillers for one in stripped.units)
        assert labels(transcript(written(stripped.with_units(call.units)))) == labels(call)
