import json

from marked import transcript

import disfl_core
from disfl_core.annotation.suspects import rank_suspects
from disfl_core.cli import main

FILE = """A.1: We saw [ the, + the ] coast. / It was [ the, + the ] best day. / I took [ the, + the ] bus. /
B.2: We liked the, the harbour. / The rain [ stopped + at ] noon. / It was [ late /
A.3: That sounds nice. /
"""


def test_wrong_labels_come_first_with_their_reasons(tmp_path, capsys):
    (tmp_path / "talk.dff").write_text(FILE)
    assert main(["suspects", str(tmp_path / "talk.dff"), "--to", "jsonl"]) == 0
    ranked = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    reasons = {" ".join(record["words"]): " ".join(record["reasons"]) for record in ranked[:3]}
    assert len(ranked) == 7 and not any(record["reasons"] for record in ranked[3:])
    assert "Malformed markup" in reasons["It was late"]
    assert "“stopped” is fluent" in reasons["The rain stopped at noon."]
    assert "“the,” is edited" in reasons["We liked the, the harbour."]
    assert "“the the” is marked as a repair 3 times in 3" in reasons["We liked the, the harbour."]


def test_an_abandoned_unit_that_the_next_one_repairs_is_doubted():
    gold = transcript("A.1: It rained. / We went to the, -/\nB.2: Mm. /\nA.3: we went to the coast. /")
    first = rank_suspects([gold], disfl_core.load())[0]
    assert first.unit.text == "We went to the," and "marked as abandoned" in first.reasons[-1]
