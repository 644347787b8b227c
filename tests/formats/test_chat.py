from dataclasses import replace

import pylangacq
import pytest
from format_checks import corrected, markup, read, times, turns, with_repeats, written
from hypothesis import given
from hypothesis import strategies as st

from disfl_core.formats.prose.text import from_text
from disfl_core.transcript import Repair
from disfl_core.transcript.brackets import bracketed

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


def test_a_new_file_suits_another_reader():
    output = written(with_repeats(from_text("Ana Ruiz: The the, um, van [laughs] left?\nBo: Yes.")), "chat")
    assert "*SP1:\tThe [/] the &-um van left ?\n" in output
    assert pylangacq.CHAT.from_strs([output]).words() == ["the", "van", "left", "?", "Yes", "."]
