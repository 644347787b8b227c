"""What both the editor and the core work out, they work out alike."""

import json
import random
import shutil
import subprocess
from pathlib import Path

import pytest

from disfl_core.formats.treebank.writer import unit_markup
from disfl_core.server.routes import SCRIPTS
from disfl_core.transcript import Filler, Repair, Unit
from disfl_core.transcript.brackets import bracketed

CASES = json.loads(Path(__file__).with_name("cases.json").read_bytes())


def unit_of(case):
    repairs, fillers = case.get("repairs", []), case.get("fillers", [])
    return Unit.of(case["text"].split(" ")).annotated(map(Repair._make, repairs), map(Filler._make, fillers))


def guessed_end(unit, start, stop):
    return bracketed(unit, [start <= at < stop for at in range(len(unit.words))]).repairs[0].end


def in_node(script, function, units, *extras):
    if not shutil.which("node"):
        pytest.skip("needs node on PATH")
    program = f"""import * as script from {json.dumps((SCRIPTS / "editor" / script).as_uri())};
        import {{ json }} from "node:stream/consumers";
        console.log(JSON.stringify((await json(process.stdin)).map({function})));"""
    records = [{name: getattr(unit, name) for name in ("words", "repairs", "fillers", "ending")} for unit in units]
    command = ["node", "--input-type=module", "--eval", program]
    return json.loads(
        subprocess.check_output(command, input=json.dumps([*zip(records, *extras, strict=True)]).encode())
    )


def random_fillers(chance, length):
    return [
        Filler(*sorted(chance.sample(range(length + 1), 2)), chance.choice("FEDCA")) for _ in range(chance.randrange(3))
    ]


@pytest.mark.parametrize("case", CASES["ends"], ids=lambda case: case["text"])
def test_the_end_of_a_repair(case):
    assert guessed_end(unit_of(case), *case["reparandum"]) == case["end"]


@pytest.mark.parametrize("case", CASES["flaws"], ids=lambda case: case["flaw"])
def test_a_flaw(case):
    assert str(case["flaw"]) in str(unit_of(case).flaw())


def test_random_labels_have_the_same_flaw_markup_and_interregnum():
    chance, units = random.Random(0), []
    for _ in range(3000):
        repairs = [Repair(*sorted(chance.choices(range(7), k=3))) for _ in range(chance.randrange(4))]
        units.append(Unit.of("abcdef").annotated(repairs, random_fillers(chance, 6)))
    units += [Unit.of("a" * n).annotated([Repair(0, end, end) for end in range(1, n + 1)]) for n in (100, 101)]
    describe = "([u]) => script.flaw(u) ?? [script.markup(u), u.repairs.map((repair) => script.onset(u, repair))]"
    assert in_node("units.js", describe, units) == [unit.flaw() or [unit_markup(unit), unit.onsets] for unit in units]


def test_random_reparanda_get_the_same_end():
    chance, words = random.Random(0), "We we, we're we’ll go g- going, (to) the th-, town? -- élan".split()
    units = [Unit.of(chance.choices(words, k=9)).annotated((), random_fillers(chance, 9)) for _ in range(2000)]
    spans = [sorted(chance.sample(range(10), 2)) for _ in units]
    found = in_node("guess.js", "([unit, span]) => script.likeliestEnd(unit, ...span)", units, spans)
    assert found == [guessed_end(unit, *span) for unit, span in zip(units, spans, strict=True)]
