import json
import shutil
import subprocess
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from marked import transcript, unit
from strategies import plain_words, transcripts

import disfl_core
from disfl_core.annotation.entries import unit_record
from disfl_core.annotation.unsure import least_sure
from disfl_core.cleaning import clean_text, clean_words
from disfl_core.cli import main
from disfl_core.cutting import CAUTIONS, Cutting, recut
from disfl_core.errors import DisflError
from disfl_core.server.reading import paragraphs
from disfl_core.server.routes import SCRIPTS
from disfl_core.transcript import Transcript, Turn

MARKED = "A.1: [ It was, + ] {D well, } we {F uh } took [ the, + {F um, } the ] very very slow ferry. /"
PROBABILITY = (0.9, 0.9, 0, 0, 0, 0, 0.6, 0, 0, 0.3, 0, 0.15, 0)


def suggested(origin="suggested"):
    talk = transcript(MARKED)
    return talk.with_units([replace(talk.units[0], probability=PROBABILITY, origin=origin)])


@pytest.mark.parametrize(
    ("options", "clean"),
    [
        ({}, "Well, we took the very very slow ferry."),
        ({"caution": "low"}, "Well, we took the very slow ferry."),
        ({"caution": "lowest"}, "Well, we took the very ferry."),
        ({"caution": "high"}, "Well, we took the the very very slow ferry."),
        ({"caution": "highest"}, "It was, well, we took the the very very slow ferry."),
        ({"keep_pauses": True}, "Well, we uh took the very very slow ferry."),
        ({"keep_false_starts": True}, "It was, well, we took the very very slow ferry."),
        ({"drop_markers": True}, "We took the very very slow ferry."),
    ],
)
def test_each_choice_changes_what_is_cut(options, clean):
    cutting = Cutting(**options)
    assert clean_text(recut(suggested(), cutting), cutting.drop_markers) == f"{clean}\n"


def test_the_default_and_a_persons_repairs_are_left_alone():
    talk, confirmed = suggested(), suggested("confirmed")
    assert recut(talk, Cutting()) is talk
    assert recut(confirmed, Cutting(caution="highest", keep_false_starts=True)) == confirmed
    with pytest.raises(DisflError, match="caution is one of lowest"):
        Cutting(caution="some")


@given(transcripts(plain_words), st.randoms())
def test_more_caution_never_cuts_another_word(talk, random):
    scored = (replace(one, probability=tuple(random.random() for _ in one.words)) for one in talk.units)
    talk = talk.with_units(scored)
    results = [recut(talk, Cutting(caution=caution)).units for caution in CAUTIONS]
    for versions in zip(*results, strict=True):
        assert not any(version.flaw() for version in versions)
        for flags in zip(*(version.edited for version in versions), strict=True):
            assert list(flags) == sorted(flags, reverse=True)


def test_the_command_and_the_library_take_the_same_options(tmp_path, capsys):
    text = "We, um, we took the early ferry, uh, to the island."
    (file := tmp_path / "talk.txt").write_text(text)
    assert main(["detect", str(file), "--to", "clean", "--keep-pauses", "--caution", "low"]) == 0
    kept = disfl_core.clean(text, keep_pauses=True, caution="low")
    assert capsys.readouterr().out == f"{kept}\n" == "We took the early ferry, uh, to the island.\n"
    assert disfl_core.clean([text, "", "Take the the bus."])[1:] == ["", "Take the bus."]


def test_the_least_sure_units_come_first_whether_cut_or_kept():
    sure = replace(unit("A.1: [ we + we ] left /"), probability=(0.999, 0.001, 0.001))
    cut = replace(sure, probability=(0.7, 0, 0))
    kept = replace(unit("A.1: it is so so /"), probability=(0, 0.3, 0.4, 0))
    assert [found[:3] for found in least_sure([sure, cut, kept])] == [(kept, 1, 3), (cut, 0, 1)]
    assert len(least_sure([cut] * 300)) == 30


def test_captions_flow_together_and_a_long_turn_is_divided():
    turns = [Turn("A", ("one",), 0, 1), Turn("A", ("two",), 1, 2), Turn("B", ("word",) * 500, 2, 90)]
    assert list(paragraphs(Transcript.of_turns("talk", turns))) == [(0, "A", 0), (2, "B", 2), (402, "B", None)]


@given(st.lists(transcripts(plain_words), min_size=40, max_size=40))
@settings(max_examples=2)
def test_the_browser_strikes_out_the_words_that_clean_text_cuts(talks):
    if not shutil.which("node"):
        pytest.skip("needs node on PATH")
    cases = [(talk, at % 2 == 1, at % 4 > 1) for at, talk in enumerate(talks)]
    program = f"""import {{ cutPlaces }} from {json.dumps((SCRIPTS / "reading" / "cuts.js").as_uri())};
        import {{ json }} from "node:stream/consumers";
        console.log(JSON.stringify((await json(process.stdin)).map((one) => [...cutPlaces(...one)])));"""
    sent = [(list(map(unit_record, t.units)), {"keep_pauses": p, "drop_markers": m}) for t, p, m in cases]
    struck = subprocess.check_output(
        ["node", "--input-type=module", "--eval", program], input=json.dumps(sent).encode()
    )
    for (talk, pauses, markers), places in zip(cases, json.loads(struck), strict=True):
        kept = {place for place, _ in clean_words(recut(talk, Cutting(keep_pauses=pauses)), markers)}
        assert set(places) == set(range(talk.word_count)) - kept
