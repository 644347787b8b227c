import json
import re

import pytest
from analysis_inputs import conll, gold_of, noisy_jsonl, system_of
from hypothesis import given, settings
from hypothesis import strategies as st

from disfl_core.errors import DisflError
from disfl_core.evaluation.counts import Counts
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.formats import write_bytes
from disfl_core.sample import read_sample

SAMPLE = read_sample()
SAMPLE_GOLD = Gold(SAMPLE, PROTOCOLS["words"])
ALL_RIGHT = Counts(int(SAMPLE_GOLD.labels.edited.sum()), 0, 0)
GOLD = """A.1: [ I don't, + I don't ] want [ the bl-, + {F uh, } the ] T-shirt. / We're gonna go. /

B.2: {F Um, } [ on Monday, + {E I mean, } on Tuesday? ] / Fine. /"""
LABELS = ["*i *don't i don't want *the uh the t-shirt", "we're gonna go", "um *on *monday i mean on tuesday", "fine"]


def counts(system):
    return system.score.overall


def starred(unit):
    return " ".join("*" * edited + word for word, edited in zip(unit.words, unit.edited, strict=True))


@pytest.mark.parametrize(
    ("units", "retokenised"),
    [
        (LABELS, 0),
        ([" ".join(LABELS)], 0),
        (["*I *don't *, I don't", "want *the *bl- , uh , the T-shirt .", *LABELS[1:]], 0),
        (["*i *don't i don't want *the *bl uh the t-shirt", *LABELS[1:]], 0),
        (["*i *do *n't i do n't want *the uh the t - shirt", "we 're gon na go", *LABELS[2:]], 5),
        (["*I *DON’T i dont want *the uh the tshirt", "were gonna go", *LABELS[2:]], 0),
    ],
)
def test_other_tokens_and_boundaries_give_the_same_score(units, retokenised):
    system = system_of(gold_of(GOLD), "mine.conll", conll(*units))
    assert counts(system) == Counts(5, 0, 0)
    assert (system.alignment.differences, system.alignment.retokenised) == ([], retokenised)
    assert system.labels.repairs.tolist()[0] == system.gold.labels.repairs.tolist()[0]


def test_changed_invented_and_missing_words_are_counted_and_shown():
    units = ["*i *don't i don't really want *the the t-shirt", LABELS[1], "um *on *mundy i mean on tuesday", "fine"]
    system = system_of(gold_of(GOLD), "mine.conll", conll(*units))
    assert [(kind, ours, theirs) for kind, _, ours, theirs in system.alignment.differences] == [
        ("invented", "", "really"),
        ("missing", "uh", ""),
        ("changed", "monday", "mundy"),
    ]
    assert counts(system) == Counts(5, 0, 0)
    assert "no label for 1 scored word" in system.warnings[0]


def test_a_false_alarm_across_a_filled_pause_is_a_repetition():
    system = system_of(gold_of("A.1: it was very {F uh, } very good /"), "a.conll", conll("it was *very uh very good"))
    assert system.score.by_type["repetition"] == Counts(0, 1, 0)


@pytest.mark.parametrize("scored_under", ["words", "raw", "unsegmented", "wang-2016"])
@pytest.mark.parametrize("form", ["dff", "jsonl", "conll"])
def test_the_gold_in_any_form_scores_100(scored_under, form):
    gold = Gold(SAMPLE[:3], PROTOCOLS[scored_under])
    for transcripts in (SAMPLE[:3], [gold.protocol.view(transcript) for transcript in SAMPLE[:3]]):
        parts = [write_bytes([transcript], form).decode() for transcript in transcripts]
        text = "\n".join(re.sub(r"(?s).*={20}\n", "", part) for part in parts)
        system = system_of(gold, f"all.{form}", text)
        assert (counts(system).f1, system.alignment.differences) == (100, [])


def test_named_documents_may_come_in_any_order_and_extra_ones_are_reported():
    system = system_of(Gold(SAMPLE[:5], PROTOCOLS["words"]), "mine.jsonl", noisy_jsonl(SAMPLE[::-1], 0, flip=0))
    assert counts(system).f1 == 100
    assert "Ignored: 7 documents" in " ".join(system.notes)


@pytest.mark.parametrize("malformed", [[], ["the cat the dog"]])
def test_a_malformed_gold_unit_may_be_in_the_file_or_not(malformed):
    system = system_of(
        gold_of("A.1: [ the cat the dog / [ the + the ] cat /"), "mine.conll", conll(*malformed, "*the the cat")
    )
    assert (counts(system), system.alignment.differences) == (Counts(1, 0, 0), [])


SAMPLE_LABELS = [starred(unit) for unit in SAMPLE_GOLD.units]
OTHER_TEXT = ["quarterly revenue rose sharply across northern regions despite weaker demand"] * 200


@pytest.mark.parametrize(
    ("units", "message"),
    [
        (SAMPLE_LABELS[:200], r"truncated: it ends after unit 200, where the gold has .*\(flight-booking, unit"),
        (SAMPLE_LABELS[:-1], r"truncated: it ends after unit 324, where the gold has \"no that's it\""),
        ([*SAMPLE_LABELS[:-1], "no"], r"truncated: it ends after unit 325, where the gold has \"that's it\""),
        (OTHER_TEXT, r"another corpus.* at unit 1, \"quarterly revenue.*\"so did you get"),
    ],
)
def test_labels_that_stop_early_or_are_of_other_data_are_refused(units, message):
    with pytest.raises(DisflError, match=f"^mine.conll: .*{message}"):
        system_of(SAMPLE_GOLD, "mine.conll", conll(*units))


def test_labels_that_skip_a_unit_are_scored_with_a_warning():
    system = system_of(SAMPLE_GOLD, "mine.conll", conll(*SAMPLE_LABELS[:2], *SAMPLE_LABELS[3:]))
    assert counts(system).misses == SAMPLE_LABELS[2].count("*")
    assert re.search(r"no label for .*\(allotment, unit 3\)", system.warnings[0])


def test_labels_on_a_recognisers_words_are_scored():
    words = " ".join(SAMPLE_LABELS).split()
    heard = [word + "zz" if at % 4 == 0 else word for at, word in enumerate(words)]
    system = system_of(SAMPLE_GOLD, "asr.conll", conll(" ".join(heard)))
    assert (counts(system), system.alignment.count("changed")) == (ALL_RIGHT, len(words[::4]))


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("mine.txt", conll(*LABELS)),
        ("mine.tsv", "word\tlabel\n" + conll(*LABELS)),
        ("mine.txt", GOLD),
        ("mine.txt", "[ i don't + i don't ] want [ the + {F uh } the ] t-shirt\nwe're gonna go\n"
         "um [ on monday + i mean on tuesday ]\nfine\n"),
    ],
)  # fmt: skip
def test_labels_are_recognised_under_any_file_name(file, text):
    system = system_of(gold_of(GOLD), file, text)
    assert (counts(system), system.gives_text) == (Counts(5, 0, 0), False)


def test_a_probability_out_of_range_is_refused():
    record = {"words": ["so", "so"], "edited": [True, False], "probability": [7, 0]}
    with pytest.raises(DisflError, match=r"0 to 1|0 and 1"):
        system_of(gold_of("A.1: [ so + so ] /"), "mine.jsonl", json.dumps(record))


@settings(max_examples=25)
@given(st.randoms(use_true_random=False), st.integers(1, 12))
def test_labels_survive_any_retokenising(chance, unit_length):
    gold = Gold(SAMPLE[1:2], PROTOCOLS["words"])
    edited = [chance.random() < 0.2 for _ in gold.weights]
    tokens = []
    for word, flag in zip((word for unit in gold.units for word in unit.words), edited, strict=True):
        parts = re.sub(r"(n't|'\w+)$", r" \1", word).split() if chance.random() < 0.5 else [word.upper() + ","]
        tokens += ["*" * flag + part for part in parts] + chance.choice([[], [], ["."], ["*th-"]])
    units = [" ".join(tokens[at : at + unit_length]) for at in range(0, len(tokens), unit_length)]
    assert system_of(gold, "mine.conll", conll(*units)).labels.edited.tolist() == edited


CLEANED = ["I don't want the T-shirt.", "We're gonna go.", "On Tuesday?", "Fine."]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(CLEANED),
        "\ufeff" + "\r\n\r\n".join(CLEANED) + "\r\n",
        "```text\n" + "\n".join(f"{number}. {line}" for number, line in enumerate(CLEANED, 1)) + "\n```",
        f"A: {CLEANED[0]} {CLEANED[1]}\nB: {CLEANED[2]} {CLEANED[3]}\n",
        " ".join(CLEANED),
        "i do n't want uh the t shirt\nwe're gonna go\num i mean on tuesday\nfine",
    ],
)
def test_cleaned_text_as_a_language_model_returns_it(text):
    system = system_of(gold_of(GOLD), "llm.txt", text)
    assert (counts(system), system.alignment.differences) == (Counts(5, 0, 0), [])


def test_a_cleaners_mistakes():
    system = system_of(gold_of(GOLD), "llm.txt", "I don't, I don't want the top.\nWe're gonna go home.\nOn Monday?\n\n")
    assert counts(system) == Counts(hits=1, false_alarms=3, misses=4)
    assert [(one.kind, one.system) for one in system.alignment.differences] == [
        ("changed", "top."),
        ("invented", "home."),
    ]


def cleaned_lines():
    return [
        " ".join(w for w, cut, kind in zip(u.words, u.edited, u.filler_kinds, strict=True) if not cut and kind != "F")
        for u in SAMPLE_GOLD.units
    ]


@pytest.mark.parametrize("separator", ["\n", " "])
def test_a_perfect_cleaning_of_the_sample_scores_100(separator):
    assert counts(system_of(SAMPLE_GOLD, "llm.txt", separator.join(cleaned_lines()))) == ALL_RIGHT


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: (OTHER_TEXT * 2)[: len(lines)], "another corpus.* at line 1"),
        (lambda lines: OTHER_TEXT[:1], "another corpus.* at line 1"),
        (lambda lines: [" ".join(reversed(" ".join(lines).split()))], "another corpus.* at line 1"),
        (lambda lines: ["...", "?"], "no words"),
    ],
)
def test_text_that_is_plainly_other_data_is_refused(damage, message):
    with pytest.raises(DisflError, match=f"^llm.txt: .*{message}"):
        system_of(SAMPLE_GOLD, "llm.txt", "\n".join(damage(cleaned_lines())))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda lines: lines[:30], r"looks truncated: it stops where .*\(bicycle-repair, unit"),
        (lambda lines: lines[:20] + lines[30:], r"skips 30 or more meant words .*\(allotment, unit 21\)"),
        (
            lambda lines: lines[:20] + OTHER_TEXT[:5] + lines[20:],
            'invents 20 or more words in a row at line 21: "quart',
        ),
    ],
)
def test_damaged_text_is_scored_and_the_damage_is_pointed_out(damage, message):
    (warning,) = system_of(SAMPLE_GOLD, "llm.txt", "\n".join(damage(cleaned_lines()))).warnings
    assert re.search(message, warning)


@pytest.mark.parametrize("exported_under", ["words", "wang-2016", "raw"])
def test_an_export_reorders_units_whose_first_words_it_drops(exported_under):
    gold = gold_of("A.1: I- {F uh, } --\n\nB.2: go on /\n\nA.3: [ we, + we ] left early /")
    units = PROTOCOLS[exported_under].view(gold.documents[0].transcript).units
    system = system_of(gold, "mine.conll", conll(*map(starred, units)))
    assert (counts(system), system.alignment.count("invented")) == (Counts(1, 0, 0), 0)
