import pytest
from format_checks import markup, passages, read, times, turns, with_repeats, written
from hypothesis import given
from hypothesis import strategies as st

from disfl_core.errors import DisflError
from disfl_core.formats import read_bytes, write_bytes
from disfl_core.formats.prose.text import from_text
from disfl_core.formats.questions import Ambiguous
from disfl_core.formats.verbatim import verbatim_notice


@pytest.mark.parametrize(
    "text",
    [
        "[00:00:03] Ana Ruiz: we we left.\n[00:01:10] Bo: Why?",
        "Ana Ruiz [00:03]: we we left.\nBo [01:10]: Why?",
        "Ana Ruiz (00:03):\nwe we left.\n\nBo (01:10):\nWhy?",
        "Ana Ruiz  0:03\nwe we left.\n\nBo  1:10\nWhy?",
        "Ana Ruiz: [00:00:03] we we left.\nBo: [00:01:10] Why?",
        "00:00:03 Ana Ruiz\nwe we left.\n00:01:10 Bo\nWhy?",
        "[Ana Ruiz] 00:00:03\nwe we left.\n\n[Bo] 00:01:10\nWhy?",
        "0:0:3.0 --> 0:0:5.0\nAna Ruiz\nwe we left.\n0:1:10.0 --> 0:1:11.0\nBo\nWhy?",
        "00:03\tAna Ruiz:\twe we left.\n01:10\tBo:\tWhy?",
    ],
)
def test_labels_and_stamps_as_services_print_them(text):
    transcript = from_text(text)
    assert turns(transcript) == [("Ana Ruiz", "we we left."), ("Bo", "Why?")]
    assert [start for start, _ in times(transcript)] == [3, 70]


@pytest.mark.parametrize(
    "text",
    [
        "the plan is: wait",
        "the plan is: wait\nthe plan is: leave",
        "Note: bring tea\nWarning: it is hot",
        "Look: I I told you.\nLook: there.",
        "Paris: that is where we we went.",
        "10:30 is when we meet",
        "See you at 10:30\nOr maybe at 11:15",
        "the odds are 3:1\nhttp://example.org/a",
        "it [inaudible] was [laughs] C++ and/or {x}",
        "Step 1: open it\nStep 2: close it",
    ],
)
def test_text_that_only_looks_labelled_loses_no_word(text):
    assert turns(from_text(text)) == [("A", line) for line in text.splitlines()]


def test_a_colon_inside_a_dialogue_makes_no_speaker():
    transcript = from_text("Ana: Listen.\nthe plan is: wait.\nBo: Fine.\nNote: it rained.\nAna: Good.")
    assert [speaker for speaker, _ in turns(transcript)] == ["Ana", "Ana", "Bo", "Bo", "Ana"]
    assert "the plan is: wait." in passages(transcript)


def test_names_with_combining_marks():
    assert turns(from_text("Zoe\u0308: yes\nसीता: no\nसीता: well")) == [
        ("Zoe\u0308", "yes"),
        ("सीता", "no"),
        ("सीता", "well"),
    ]


def test_a_title_is_nobodys_speech():
    assert turns(from_text("Kitchen talk\n\nA: hello\nB: hi"))[0] == ("Unknown", "Kitchen talk")


def test_a_stamp_inside_a_line_is_a_time_and_does_not_part_a_repair():
    transcript = from_text("Speaker 1: we took the [00:00:30] the bus")
    assert passages(transcript) == ["we took the the bus"]
    assert times(transcript) == [(None, 30), (30, None)]


def test_stamps_on_their_own_lines_leave_short_captions_as_words():
    assert passages(from_text("0:01\nwe went to\n0:04\nto Leeds\n0:07 Thanks")) == ["we went to to Leeds Thanks"]


WRAPPED = "after the rain stopped we walked down to the\nthe harbour and watched the boats come back in\nfor the night"


def test_hard_wrapped_lines_are_one_passage():
    assert passages(from_text(WRAPPED)) == [" ".join(WRAPPED.split())]


def test_an_utterance_on_each_line_is_not_joined():
    lines = ["yes", "yes i think that we could try the other door round the back", "okay", "okay then"]
    assert passages(from_text("\n".join(lines))) == lines


def test_an_interrupted_turn_runs_on():
    assert passages(from_text("A: we took the--\nB: Right.\nA: the bus.")) == ["we took the-- the bus.", "Right."]


@given(
    st.lists(st.lists(st.sampled_from(["the", "0:03", "[00:01]", "Ana", "is:", "😀", "-"]), max_size=4).map(" ".join))
)
def test_with_lines_each_line_is_one_unit(lines):
    transcript = from_text("\n".join(lines), lines=True)
    assert transcript.segmented
    for unit, line in zip(transcript.units, filter(None, lines), strict=True):
        assert line.endswith(unit.text)


@given(st.text(st.characters(codec="utf-8", exclude_characters=":："), max_size=80))
def test_text_without_a_colon_keeps_every_word(text):
    transcript = from_text(text)
    if {turn.speaker for turn in transcript.turns} <= {"A"}:
        assert " ".join(turn.text for turn in transcript.turns).split() == text.removeprefix("\ufeff").split()


def test_clean_text_keeps_labels_stamps_and_blank_lines():
    text = "Ana  0:03\nThe the café, um, is 👩‍👩‍👧 shut.\n\nBo  0:09\nIt’s it’s cafe\u0301 [00:00:12] time."
    expected = "Ana  0:03\nThe café is 👩‍👩‍👧 shut.\n\nBo  0:09\nIt’s cafe\u0301 [00:00:12] time.\n"
    assert written(with_repeats(from_text(text)), "clean") == expected


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_the_same_words(encoding, newline):
    data = f"Zoë: it’s a café{newline}Bo: oui{newline}".encode(encoding)
    assert turns(read(data, "TALK.TXT")) == [("Zoë", "it’s a café"), ("Bo", "oui")]


def test_markup_without_a_suffix_is_read_as_markup():
    text = "A.1: [ we, + we ] left. /\nB.2: {F Uh, } why? /\n"
    assert read(text, "calls").units[0].edited == [True, False, False]
    assert read(text, "calls.txt").labelled
    assert not read_bytes(text.encode(), "calls.txt", "text")[0].labelled


def test_marked_text_with_names_has_a_unit_on_each_line():
    transcript = read("Ida: the [ red, + blue ] one\nTom: {F um } yes\nIda: good\n", "a.txt")
    assert markup(transcript) == ["the [ red, + blue ] one /", "{F um } yes /", "good /"]
    assert [unit.speaker for unit in transcript.units] == ["Ida", "Tom", "Ida"]


@pytest.mark.parametrize(
    "head",
    [
        *(
            "{}\t",
            "[{}] ",
            "<{}> ",
            "**{}:** ",
            "**{}**: ",
            "{}:",
            "{} - ",
            "{} : ",
            "{}\xa0: ",
            "{}> ",
            "- {}: ",
            "{}\n",
        ),
        *("12  {}: ", "{}    00:00:01    ", "{} 0:01 ", "[0:01] {} - ", "**{}** (00:01): ", ">> {}: ", "{}     "),
    ],
)
@pytest.mark.parametrize("names", [("Ida", "Tom"), ("Ida Berg", "T. Ng"), ("SPEAKER_00", "SPEAKER_01")])
def test_a_head_that_recurs_is_a_speaker(head, names):
    said = list(zip(names * 2, ["we walked to the,", "to the pier.", "Um, yes.", "No no."], strict=True))
    assert turns(read("".join(f"{head.format(name)}{text}\n" for name, text in said), "a.txt")) == said


@pytest.mark.parametrize(
    "names", [("ida", "tom"), ("He", "She"), ("THE COURT", "Q"), ("1", "2"), ("Ida | Acme", "+15550100")]
)
def test_any_short_head_is_a_name_where_it_takes_turns(names):
    assert [name for name, _ in turns(from_text("".join(f"{name}: so it is.\n" for name in names * 2)))] == [*names] * 2


@pytest.mark.parametrize(
    "text", ["[UM] we left\n[UH] we came\n[UM] so", "[laughs] yes\n[coughs] no\n[laughs] ok", "Well - no\nSo - yes"]
)
def test_notes_and_fillers_are_not_speakers(text):
    assert turns(read(text, "a.txt")) == [("A", line) for line in text.splitlines()]


def test_heads_that_may_be_words_are_asked_about():
    text = "Paris - that was lovely\nRome - less so"
    with pytest.raises(Ambiguous, match="--speakers from 'yes', 'no'"):
        read(text, "a.txt")
    assert [name for name, _ in turns(read(text, "a.txt", speakers="yes"))] == ["Paris", "Rome"]
    assert passages(read(text, "a.txt", speakers="no")) == text.splitlines()


def test_a_clock_that_runs_back_parts_passages():
    assert len(passages(from_text("[00:09:00] we took the\n[00:00:01] the bus"))) == 2


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Мы мы ушли рано утром домой.", "cp1251"),
        ("我们 我们 今天 去 学校。", "gbk"),
        ("Łódź żyje, się śmieje.", "cp1250"),
    ],
)
def test_another_encoding_is_asked_for_and_then_read(text, encoding):
    with pytest.raises(Ambiguous, match="--encoding"):
        read(text.encode(encoding), "a.txt")
    assert passages(read(text.encode(encoding), "a.txt", encoding=encoding)) == [text]


def test_a_file_in_two_encodings_is_refused():
    with pytest.raises(DisflError, match="--encoding"):
        read("the café shut\n".encode() + "it’s late".encode("cp1252"), "a.txt")


def test_clean_text_of_several_documents_reads_back_as_several():
    written_ = write_bytes([from_text("Q: one\nB: two", "first"), from_text("three", "second")], "clean")
    assert [(one.name, passages(one)) for one in read_bytes(written_, "a.txt")] == [
        ("first", ["one", "two"]),
        ("second", ["three"]),
    ]


@pytest.mark.parametrize(
    ("data", "file", "cause"),
    [
        (b"", "a.txt", "empty"),
        (b"\x00\x01\x02\xff", "a.txt", "not a text file"),
        (b"x" * 1001, "a.txt", "limit is 1,000"),
        (b"{\\rtf1 hello}", "a.rtf", "does not read .rtf"),
        (b'<?xml version="1.0"?><Trans><Turn>hi</Turn></Trans>', "a.trs", "holds XML.*reads are .dff"),
        (b'{"said": "hi"}', "a.txt", "holds JSON"),
        (b"call 1 0.50 0.25 hello", "a.ctm", "holds time codes"),
        (b"[00:12.00]hello there", "a.lrc", "holds time codes"),
        (b"token|speaker|ts|end\nhi|1||\nyou|1||\n", "a.nlp", "holds columns"),
    ],
)
def test_refusals_name_the_cause(data, file, cause):
    with pytest.raises(DisflError, match=cause):
        read_bytes(data, file)


def test_a_long_transcript_without_pauses_or_repeats_does_not_look_verbatim():
    fluent = "We opened the shop early and sold all the bread. "
    assert "its 500 words hold no filled pauses" in verbatim_notice(from_text(fluent * 50))
    assert verbatim_notice(from_text((fluent * 5 + "Um, the the end. ") * 10)) is None
    assert verbatim_notice(from_text(fluent)) is None
