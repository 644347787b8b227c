import pytest
from hypothesis import given
from hypothesis import strategies as st
from marked import transcript, unit
from strategies import plain_words, transcripts

from disfl_core.cleaning import clean_text, clean_unit
from disfl_core.formats import write_bytes
from disfl_core.formats.prose.text import from_text
from disfl_core.formats.treebank.writer import unit_markup
from disfl_core.models.features.filler_tags import uncrossed
from disfl_core.transcript import Filler, Repair, Unit
from disfl_core.transcript.brackets import bracketed
from disfl_core.transcript.drawing import unit_html
from disfl_core.transcript.words import main_script, plain_form, spoken_indexes


@pytest.mark.parametrize(
    ("markup", "types"),
    [
        ("[ The, + {F uh, } the ] end", ["repetition", None, None, None]),
        ("[ on Monday, + on Friday ]", ["correction", "correction", None, None]),
        ("[ we were, + {D you know, } ] go", ["restart", "restart", None, None, None]),
        ("[ the sh-, + the ] shed", ["correction", "correction", None, None]),
        ("[ the sh-, + the shed ]", ["repetition", "repetition", None, None]),
        ("[ It's- + it's ] late", ["repetition", None, None]),
        ("[ st- + stop ]", ["repetition", None]),
        ("[ go- + stop ]", ["correction", None]),
        ("[ [ we, + we, ] + they ] left", ["repetition", "correction", None, None]),
        ("[ on it, + on [ a, + it ] ]", ["repetition", "repetition", None, "correction", None]),
        ("[ {D well, } + {D well, } ] yes", ["repetition", None, None]),
        ("[ {C and, } + {C but } ] yes", ["correction", None, None]),
    ],
)
def test_a_word_has_the_type_of_its_innermost_reparandum(markup, types):
    assert unit(markup).word_types == types


@pytest.mark.parametrize(
    ("markup", "spans"),
    [
        ("[ a + {F uh } {E I mean } b ]", ((0, 1), (1, 4), (4, 5))),
        ("[ a + {C and } b ]", ((0, 1), (1, 1), (1, 3))),
        ("[ a + ] {F uh }", ((0, 1), (1, 1), (1, 1))),
        ("[ {D well } + {F uh } {D well } ]", ((0, 1), (1, 2), (2, 3))),
    ],
)
def test_the_interregnum_is_the_braces_after_the_plus(markup, spans):
    one = unit(markup)
    assert one.spans(one.repairs[0]) == spans


@pytest.mark.parametrize(
    ("repairs", "fillers", "reason"),
    [
        ([Repair(0, 0, 2)], [], "at least one word"),
        ([Repair(0, 2, 9)], [], "inside the unit"),
        ([Repair(0, 1, 3), Repair(2, 3, 4)], [], "cannot cross"),
        ([Repair(0, 2, 4), Repair(1, 2, 3)], [], "cannot cross"),
        ([Repair(0, 1, 4), Repair(0, 2, 4)], [], "cannot cross"),
        ([], [Filler(0, 2, "D"), Filler(1, 3, "E")], "cannot cross"),
    ],
)
def test_ill_formed_labels_have_a_reason(repairs, fillers, reason):
    assert reason in Unit.of("abcd").annotated(repairs, fillers).flaw()


@given(transcripts(plain_words), st.data())
def test_dropping_words_keeps_the_other_labels(one, data):
    first = one.units[0]
    kept = sorted(data.draw(st.sets(st.integers(0, len(first.words) - 1), min_size=1)))
    assert first.keeping(kept).edited == [first.edited[index] for index in kept]
    assert first.keeping(kept).flaw() is None


@pytest.mark.parametrize(
    ("word", "form"),
    [("“Don’t,”", "don't"), ("sh-,", "sh-"), ("so--", "so"), ("cafe\u0301.", "café"), ("😊", ""), ("U.S.", "u.s")],
)
def test_plain_form(word, form):
    assert plain_form(word) == form


def test_notes_and_symbols_are_not_spoken():
    assert spoken_indexes(tuple("so [door slams] we - <laughs> [T]hey [ left".split())) == [0, 3, 6, 8]


def test_main_script():
    assert [main_script(text.split()) for text in ("déjà vu", "我哋 去 OK 食飯", "ну вот", "2 + 2")] == [
        "Latin",
        "Chinese",
        "Cyrillic",
        None,
    ]


@pytest.mark.parametrize(
    "markup",
    [
        "[ [ we + we ] + we ] left /",
        "[ to Leeds + {F uh } {E I mean } to York ] today /",
        "[ I was + I really was ] tired /",
        "on [ Thursday + {E no wait } Friday ] then /",
        "[ why don't we + ] {F uh } is it open /",
        "in the [ kit- + kitchen ] drawer /",
    ],
)
def test_brackets_are_found_from_word_labels(markup):
    gold = unit(markup)
    assert unit_markup(bracketed(gold.annotated((), gold.fillers), gold.edited)) == markup


@given(st.lists(st.tuples(plain_words, st.booleans()), min_size=1, max_size=30))
def test_found_brackets_are_well_formed_and_edit_exactly_the_labelled_words(labelled):
    words, edited = zip(*labelled, strict=True)
    found = bracketed(Unit.of(words), edited)
    assert (found.flaw(), found.edited) == (None, list(edited))


@pytest.mark.parametrize("edited", [[True] * 999 + [False], [True, False] * 500])
def test_a_thousand_repeats_can_still_be_saved(edited):
    assert unit(unit_markup(bracketed(Unit.of(["no"] * 1000), edited))).edited == edited


@pytest.mark.parametrize(
    ("markup", "clean"),
    [
        ("[ It was, + it's ] late. /", "It's late."),
        ("{F Um, } the bus is here. /", "The bus is here."),
        ("I want a, {F um, } blue one. /", "I want a blue one."),
        ("If it rains, {F uh, } we stay. /", "If it rains, we stay."),
        ("Buy eggs, {F uh, } flour, milk and jam. /", "Buy eggs, flour, milk and jam."),
        ("{D Well, } {F uh, } maybe. /", "Well, maybe."),
        ("Go on [ Thursday. + {E No wait, } Friday. ] /", "Go on Friday."),
        ("It's done, {F uh. } / {F Er, } thanks. /", "It's done. Thanks."),
        ('She said "[ we, + we ] won." /'.replace('"[ we', '[ "we'), 'She said "we won."'),
        ("It's, {D you know, } fine, {E I mean, } really. /", "It's, you know, fine, I mean, really."),
        ("[ the + the ] end /", "the end"),
        ("We grow kale, {F uh, } leeks and chard. /", "We grow kale, leeks and chard."),
        ("It takes a week, {F uh, } and we go. /", "It takes a week, and we go."),
        ("Wait a, {F uh, } week or two. /", "Wait a week or two."),
        ("Yeah {F um, } it was. /", "Yeah, it was."),
        ("And [ we were- + ] How old is she? /", "And how old is she?"),
        ("Ask [ the, + ] Anna. /", "Ask Anna."),
        ("It was — {F um } — cold. /", "It was cold."),
        ("The rule — [ it, + it ] is old — stays. /", "The rule — it is old — stays."),
        ("It is in the U.S., {F uh, } market. /", "It is in the U.S. market."),
        ("We left. / [ It was, + ] {F um, } nobody came. /", "We left. Nobody came."),
        ("{F Uh, } iPhones ring. /", "iPhones ring."),
        ("[ so + {F uh } \\[laughs\\] so ] yes /", "[laughs] so yes"),
    ],
)
def test_clean_text(markup, clean):
    assert clean_text(transcript(markup)) == f"{clean}\n"


def test_markers_go_on_request():
    assert clean_unit(unit("{D Well, } it's, {D you know, } fine. /"), drop_markers=True) == "It's fine."


def test_drawing_keeps_words_as_text():
    drawn = unit_html(Unit.of(["<img", "src=x>"], speaker="<b>").annotated([Repair(0, 1, 2)]), speaker=True)
    assert "<img" not in drawn and "<b>" not in drawn and "&lt;img" in drawn and "correction" in drawn


def test_chinese_is_divided_into_words_and_joined_again():
    read = from_text("我们我们明天去北京，然后回家。")
    (passage,) = read.units
    assert passage.words == ("我们", "我们", "明天", "去", "北京，", "然后", "回家。")
    cleaned = write_bytes([read.with_units([passage.annotated([Repair(0, 1, 2)])])], "clean")
    assert cleaned.decode() == "我们明天去北京，然后回家。\n"
    assert from_text("我哋 聽日 去 北京").units[0].words == ("我哋", "聽日", "去", "北京")


def test_a_filler_is_divided_where_a_bracket_would_cross_it():
    assert unit_markup(uncrossed(unit("{C and [ then } we + we ] {D [ you + you ] know } /"))) == (
        "{C and } [ {C then } we + we ] {D [ you + you ] know } /"
    )
