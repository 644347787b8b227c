import pytest
from format_checks import corrected, markup, read, times, turns, with_repeats, written

from disfl_core.formats.prose.text import from_text

HEADER = "$ Child, Examiner\n+ Language: English\n+ CA: 5;7\n"


@pytest.mark.parametrize(
    ("utterance", "expected"),
    [
        ("(The um) the frog jump/ed.", "[ The + {F um } the ] frog jumped. /"),
        ("It/'s (b* b*) big>", "It's [ [ b- + b- ] + big ] -/"),
        (
            "(You know) he go/3s run/ing {laughs} *to the baby/s/z pond [EU]!",
            "{D You know } he goes running the babies' pond! /",
        ),
        ("I can/n't <see> X :02 it ((let me think))^", "I can't see it {A let me think } -/"),
        ("She falled|fall[EW:fell] and\nsave/ed it (like[FP]).", "She falled and saved it {F like. } /"),
    ],
)
def test_mazes_are_labels_and_the_file_comes_back(utterance, expected):
    content = f"{HEADER}- 1:05\nC {utterance}\n= a comment\n; :03\n"
    transcript = read(content, "a.slt")
    assert (markup(transcript), times(transcript), transcript.problems) == ([expected], [(65, None)], ())
    assert written(transcript, "salt") == content


def test_the_header_describes_the_first_speaker():
    transcript = read(HEADER + "E Ready?\nC Yes.\n", "a.txt")
    assert turns(transcript) == [("Examiner", "Ready?"), ("Child", "Yes.")]
    assert (transcript.language, transcript.participants["Child"].details) == ("english", {"age": "5;7"})


def test_faults_are_named_with_their_lines():
    transcript = read(HEADER + "C (we we left.\nM Who am I?\n", "a.slt")
    assert [(problem.line, problem.message[-12:]) for problem in transcript.problems] == [
        (4, "s no partner"),
        (5, "M Who am I?'"),
    ]


def test_mazes_and_corrections_are_written_where_they_stand():
    transcript = with_repeats(read(HEADER + "C The the um dog/s {points} ran.\n", "a.slt"))
    assert written(corrected(transcript, "ran.", "run."), "salt") == HEADER + "C (The) the (um) dog/s {points} run.\n"


def test_a_new_file_reads_back():
    transcript = with_repeats(from_text("[0:03] Speaker 1: We we, um, left at 9.30 [laughs]\n[1:10] Speaker 2: so-so?"))
    output = written(transcript, "salt")
    assert output == "$ A_Speaker_1, B_Speaker_2\n- 0:03\nA (We) we, (um) left at 9.30 {laughs}.\n- 1:10\nB so-so?\n"
    assert turns(read(output, "a.slt")) == [("Speaker 1", "We we, um left at 9.30."), ("Speaker 2", "so-so?")]
