import re
from dataclasses import replace

import pylangacq
import pytest
from format_checks import corrected, markup, read, times, turns, with_repeats, written
from hypothesis import given
from hypothesis import strategies as st
from strategies import annotations_of

from disfl_core.formats.outputs import corrections_lost
from disfl_core.formats.prose.text import from_text
from disfl_core.transcript import Repair
from disfl_core.transcript.brackets import bracketed
from disfl_core.transcript.words import plain_form

HEADER = "@UTF8\n@Begin\n@Languages:\teng\n@Participants:\tCHI Child, MOT Mother\n"


def chat(*lines):
    return HEADER + "".join(f"{line}\n" if line[0] in "*%" else f"*CHI:\t{line}\n" for line in lines) + "@End\n"


@pytest.mark.parametrize(
    ("utterance", "expected"),
    [
        ("<we went> [/] we went out .", "[ we went + we went ] out. /"),
        ("a [/] a [/] a duck !", "[ [ a + a ] + a ] duck! /"),
        ("<the red> [//] &-um the blue one ?", "[ the red + {F um } the blue ] one? /"),
        ("so we [/-] is it late ?", "so [ we + ] is it late? /"),
        ("my &+fr friend &=laughs (.) left +...", "my [ fr- + friend ] left -/"),
        ("↫b-b↫ball .", "[ [ b- + b- ] + ball. ] /"),
        ("no [x 2] thanks .", "[ no + no ] thanks. /"),
        ("goed [: went] [* m] [//] went 0to xxx (be)cause ice+cream .", "[ goed + went ] because ice-cream. /"),
        ("&-you_know , <<I> [/] I> [>] ran@c\n\thome .", "{D you know, } [ I + I ] ran home. /"),
    ],
)
def test_retraced_words_are_kept_as_labels(utterance, expected):
    transcript = read(chat(utterance, "%mor:\tn|ignored ."), "a.cha")
    assert markup(transcript) == [expected]
    assert written(transcript, "chat") == chat(utterance, "%mor:\tn|ignored .")


def test_one_malformed_utterance_does_not_cost_the_file():
    transcript = read(chat("<we went [/] home .", "[/] oops .", "I [/] I ran ."), "a.cha")
    assert [str(problem) for problem in transcript.problems] == [
        "a.cha:5: '<' has no partner",
        "a.cha:6: [/] has no word or <group> before it",
    ]
    assert [bool(unit.problems) for unit in transcript.units] == [True, True, False]
    assert markup(transcript)[2] == "[ I + I ] ran. /"


def test_times_interposed_words_and_resumed_utterances():
    transcript = read(chat("we &*MOT:mhm took +/. \x151000_2500\x15", "*MOT:\twhat ?", "+, the bus ."), "a.cha")
    assert turns(transcript) == [("CHI", "we took"), ("MOT", "mhm"), ("MOT", "what?"), ("CHI", "the bus.")]
    assert times(transcript)[0] == (1, 2.5)
    assert markup(transcript)[0] == "we took the bus. /"


def test_marks_are_added_and_all_else_is_kept():
    content = chat("it’s [!] it’s <the the> [>] e\u0301nd . \x151_2\x15", "%com:\tthe the").replace("\n", "\r\n")
    output = written(with_repeats(read(content, "a.cha")), "chat")
    assert output == content.replace("[!]", "[!] [/]").replace("<the the>", "<the [/] the>")


def test_a_model_only_adds_marks_and_a_person_can_also_change_them():
    transcript = read(chat("<a b> [/] c d e ."), "a.cha")
    (unit,) = transcript.units
    relabelled = unit.annotated([Repair(2, 4, 4)])
    predicted = replace(relabelled, probability=(0.5,) * 5)
    assert written(transcript.with_units([predicted]), "chat") == chat("<a b> [/] <c d> [/-] e .")
    assert written(transcript.with_units([relabelled]), "chat") == chat("a b <c d> [/-] e .")
    assert written(transcript.with_units([unit.annotated([Repair(0, 2, 4)])]), "chat") == chat("<a b> [//] c d e .")
    assert written(corrected(transcript, "d", "dog"), "chat") == chat("<a b> [/] c dog e .")


@given(st.lists(st.booleans(), min_size=7, max_size=7))
def test_any_labels_read_back(edited):
    transcript = read(chat("a [/] <b [: x] c> [>] &-um <d <e> [/]> [//] f ."), "a.cha")
    output = written(transcript.with_units([bracketed(transcript.units[0], edited)]), "chat")
    (unit,) = read(output, "a.cha").units
    assert (unit.text, unit.edited, unit.problems) == ("a b c um d e f.", edited, ())


def relabelled(content, wanted):
    """The file with the labels of some markup that has its words."""
    transcript = read(content, "a.cha")
    units = read(f"CHI.1: {wanted}", "a.dff").units
    return written(transcript.with_units(units), "chat")


@pytest.mark.parametrize(
    ("before", "wanted", "after"),
    [
        (["um we left ."], "{F um } we left. /", ["&-um we left ."]),
        (["&-um we left ."], "um we left. /", ["um we left ."]),
        (["you know we left ."], "{D you know } we left. /", ["&-you_know we left ."]),
        (["we left , he came ."], "we left, / he came. -/", ["we left .", "he came +..."]),
        (["we left .", "at ten ."], "we left. at ten. /", ["we left +/.", "+, at ten ."]),
        (["we left +/.", "+, at ten ."], "we left / at ten? /", ["we left .", "at ten ?"]),
        (["no [x 2] thanks ."], "no no thanks. /", ["no no thanks ."]),
        (["no [x 3] ."], "[ no + no ] no. /", ["no [/] no no ."]),
        (["&+fr friend ."], "fr- friend. /", ["&~fr friend ."]),
        (["↫b↫ball ."], "b- ball. /", ["&~b ball ."]),
        (["the red [//] the blue ."], "[ the red + the blue. ] /", ["<the red> [//] the blue ."]),
        (["<the red> [//] blue ."], "the [ red + blue. ] /", ["the red [//] blue ."]),
    ],
)
def test_each_correction_is_written(before, wanted, after):
    assert relabelled(chat(*before), wanted) == chat(*after)


def test_a_deleted_word_takes_its_gloss_with_it():
    transcript = read(chat("he goed [: went] [* m] home ."), "a.cha")
    assert written(transcript.with_units([transcript.units[0].keeping([0, 2])]), "chat") == chat("he home .")


TALK = chat("a [/] <b [: x] c> [>] &-um , &+d no [x 2] ↫e↫eel .", "*MOT:\tso well ?", "<i mean> [//] f xxx g +...")


@pytest.mark.parametrize("name", ["chat", "salt"])
@given(data=st.data())
def test_any_correction_keeps_the_speech_and_its_edited_words(name, data):
    transcript = read(TALK, "a.cha")
    transcript = read(written(transcript, name), "a.slt") if name == "salt" else transcript
    corrected_ = data.draw(annotations_of(transcript))
    again = read(written(corrected_, name), "a.slt" if name == "salt" else "a.cha")
    assert not again.problems
    assert len({len(said(one)) for one in (corrected_, again)}) == 1
    for (form, edited, kind), (form_again, edited_again, kind_again) in zip(said(corrected_), said(again), strict=True):
        assert form == form_again
        # A maze does not say which of its words are fillers.
        assert edited == edited_again or (name == "salt" and (kind or kind_again))


def said(transcript):
    found = (
        one
        for unit in transcript.units
        for one in zip(unit.places, unit.words, unit.edited, unit.filler_kinds, strict=True)
    )
    return [
        (plain_form(word).rstrip("-"), edited, kind) for _, word, edited, kind in sorted(found, key=lambda one: one[0])
    ]


def test_corrections_that_chat_cannot_hold_are_counted():
    transcript = read(chat("um we left .", "and he came ."), "a.cha")
    corrected_ = transcript.with_units(read("CHI.1: {F um } we left. / {C and } he came. /", "a.dff").units)
    assert [corrections_lost(transcript, corrected_, name) for name in ("chat", "dff", "conll")] == [1, 0, 1]


def test_a_model_finds_no_repair_across_unintelligible_speech():
    transcript = with_repeats(read(chat("tea and xxx and a a bun ."), "a.cha")).as_suggested()
    assert markup(transcript) == ["tea and and [ a + a ] bun. /"]


def test_lines_as_people_type_them_are_read_or_named():
    transcript = read("@Begin\n*IDA :\tone .\n *TOM:\tx⌈xx⌉ two .\nTOM:\tthree .\n@End\n", "a.cha")
    assert turns(transcript) == [("IDA", "one."), ("TOM", "two.")]
    assert [(problem.line, "three" in problem.message) for problem in transcript.problems] == [(4, True)]


def test_word_times_media_and_language():
    text = chat("&-um we left . \x151_900\x15", "%wor:\twe \x15100_300\x15 left \x15300_900\x15 .")
    transcript = read(text.replace("*CHI", "@Media:\tpier, audio\n*CHI"), "a.cha")
    assert (transcript.word_times(), transcript.media, transcript.language) == (
        [None, (0.1, 0.3), (0.3, 0.9)],
        "pier",
        "eng",
    )


def test_numbers_are_spelled_out_and_read_back():
    output = written(with_repeats(from_text("Add 0.5 g of B12 at 07:15 for $1,200 on the 3rd.")), "chat")
    assert "zero_point_five [= 0.5]" in output
    assert not re.search(r"\d", re.sub(r"\[= .*?\]", "", output.partition("*A:")[2]))
    assert turns(read(output, "a.cha")) == [("A", "Add 0.5 g of B12 at 07:15 for $1,200 on the 3rd.")]


def test_bullets_have_a_recording_a_length_and_an_order():
    transcript = read("start,end,text\n1,3,Yes. No.\n3,3,Why?\n4,6,So.\n", "talk.csv")
    first, *others = transcript.units
    output = written(transcript.with_units([first.part(0, 1), first.part(1, 2), *others]), "chat")
    assert "@Media:\ttalk, audio\n" in output
    assert re.findall("\x15(.*)\x15", output) == ["1000_3000", "4000_6000"]


def test_a_new_file_suits_another_reader():
    output = written(with_repeats(from_text("Ana Ruiz: The the, um, van [laughs] left?\nBo: Yes.")), "chat")
    assert "*SP1:\tThe [/] the &-um van &=laughs left ?\n" in output
    assert pylangacq.CHAT.from_strs([output]).words() == ["the", "van", "left", "?", "Yes", "."]
