import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

import disfl_core
from disfl_core.cli import main
from disfl_core.errors import DisflError
from disfl_core.formats import read_bytes
from disfl_core.formats.pairs.deriving import derived
from disfl_core.formats.pairs.pairing import paired, paired_by_name
from disfl_core.formats.treebank.writer import unit_markup
from disfl_core.transcript import Unit
from disfl_core.transcript.gold import usable_as_gold

PAIRS = [("Feed the, the goat.", "Feed the goat."), ("Who was uh it?", "Who is it?"), ("Shut it.", "")]


def text(words, name="talk.txt"):
    return read_bytes(words.encode(), name)[0]


@pytest.mark.parametrize(
    ("said", "meant", "markup", "types"),
    [
        ("Feed the, the goat.", "Feed the goat.", "Feed [ the, + the ] goat.", ["repetition"]),
        ("go on Monday no on Friday", "go on Friday", "go [ on Monday + {E no } on Friday ]", ["correction"]),
        ("it was a sorry shut up", "shut up", "[ it was a + {E sorry } ] shut up", ["restart"]),
        ("so I I mean went", "so I went", "so I {E I mean } went", []),
        ("no no thanks", "no thanks", "[ no + no ] thanks", ["repetition"]),
        ("um we we, you know, left", "We left", "{F um } [ we + we, ] {D you know, } left", ["repetition"]),
        ("a b- boat", "a boat", "a [ b- + boat ]", ["repetition"]),
        ("all is well", "All is well!", "all is well", []),
    ],
)
def test_labels_and_types_come_from_the_deletions(said, meant, markup, types):
    unit = derived(Unit.of(said.split()), meant.split())
    assert (unit_markup(unit), unit.repair_types) == (f"{markup} /", types)


@given(
    st.lists(st.tuples(st.sampled_from(["we", "no", "uh", "like", "go", "i", "mean", "--"]), st.booleans()), min_size=1)
)
def test_the_derived_labels_leave_just_the_fluent_words(words):
    meant = [word for word, is_kept in words if is_kept and word != "--"]
    unit = derived(Unit.of(word for word, _ in words), meant)
    labels = zip(unit.words, unit.edited, unit.filler_kinds, strict=True)
    assert [word for word, edited, kind in labels if not edited and not kind and word != "--"] == meant
    assert unit.flaw() is None


def workbook():
    book, buffer = Workbook(), io.BytesIO()
    for row in [("spoken", "written"), *PAIRS]:
        book.active.append(row)
    book.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", "id,written,spoken\n" + "".join(f'{n},"{b}","{a}"\n' for n, (a, b) in enumerate(PAIRS))),
        ("a.tsv", "\ufefftext\twritten\r\n" + "".join(f"{a}\t{b}\r\n" for a, b in PAIRS)),
        ("a.jsonl", "".join(json.dumps({"disfluent": a, "written": b, "by": "me"}) + "\n" for a, b in PAIRS)),
        ("a.xlsx", workbook()),
    ],
    ids=["csv", "tsv", "jsonl", "xlsx"],
)
def test_a_table_gives_labels_where_it_can_and_keeps_the_text_where_not(name, data):
    data = data.encode() if isinstance(data, str) else data
    (pairs,) = read_bytes(data, name, options={"reference_column": "written"})
    assert unit_markup(pairs.units[0]) == "Feed [ the, + the ] goat. /"
    assert [pairs.fluent_version(unit) for unit in pairs.units] == [None, "Who is it?", None]
    assert usable_as_gold([pairs], "train on").notes == ["Left out: 2 pairs without labels."]
    with pytest.raises(DisflError, match="there is no column 'tidy'; choose with --reference-column"):
        read_bytes(data, name, options={"reference_column": "tidy"})


def test_questions_in_the_layout_of_disfl_qa_need_no_option_and_have_one_deletion():
    questions = {
        "1": {"original": "Who fed it?", "disfluent": "What no who fed it?"},
        "2": {"original": "Who fed it?", "disfluent": "What no who had fed it?"},
    }
    (pairs,) = read_bytes(json.dumps(questions).encode(), "dev.json")
    assert [unit.origin for unit in pairs.units] == ["imported", "unlabelled"]


def test_two_versions_with_other_lines_are_paired_sentence_by_sentence():
    said = text("Ann: We, uh, we fed the goat. It ate the whole loaf.\nBo: Mm.\nAnn: Then it, it slept.\n")
    pairs = paired(said, text("We fed the goat. It ate a whole loaf. Then it slept.\n"))
    assert [(unit_markup(unit), pairs.fluent_version(unit)) for unit in pairs.units] == [
        ("[ We, + {F uh, } we ] fed the goat. /", None),
        ("It ate the whole loaf. /", "It ate a whole loaf."),
        ("{F Mm. } /", None),
        ("Then [ it, + it ] slept. /", None),
    ]
    with pytest.raises(DisflError, match="other: it shares too few words with talk"):
        paired(said, text("Quarterly revenue rose sharply.", "other.txt"))


def test_parallel_files_on_the_command_line_and_by_name(tmp_path, capsys):
    for ending, side in (("verbatim", 0), ("edited", 1)):
        (tmp_path / f"farm.{ending}.txt").write_text("".join(f"{pair[side]}\n" for pair in PAIRS[:2]))
    verbatim, edited = (str(tmp_path / f"farm.{ending}.txt") for ending in ("verbatim", "edited"))
    assert main(["convert", verbatim, "--reference", edited, "--to", "dff"]) == 0
    assert "Feed [ the, + the ] goat." in capsys.readouterr().out
    (pairs,) = paired_by_name(disfl_core.read(tmp_path))
    assert (pairs.name, list(pairs.fluent.values())) == ("farm.verbatim", ["Who is it?"])


def test_disfl_qa_dev_has_the_reference_counts(corpora):
    (pairs,) = disfl_core.read(corpora / "disfl-qa" / "dev.json")
    assert len(pairs.units) - len(pairs.fluent) == pytest.approx(786, abs=10)
    assert sum(sum(unit.edited) for unit in pairs.units) == pytest.approx(2200, rel=0.05)
