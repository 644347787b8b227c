import json
from collections import Counter
from itertools import permutations

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, f1_score
from workspace_steps import CALL, FIRST, SECOND, mark, team_document, transcript_of

from disfl_core.annotation.agreement import OVERALL, agreement
from disfl_core.cli import main
from disfl_core.formats import write_bytes
from disfl_core.transcript import Repair, Unit


def annotation(flags):
    """A unit for each word, and none where the flag is None."""
    units = (
        Unit.of(["word"], place).annotated([Repair(0, 1, 1)] * flag)
        for place, flag in enumerate(flags)
        if flag is not None
    )
    return {"document": list(units)}


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=2, max_size=30))
def test_kappa_and_f1_match_scikit_learn(pairs):
    one, other = zip(*pairs, strict=True)
    assume(len({*one, *other}) == 2)
    found = agreement({"one": annotation(one), "other": annotation(other)}).summary(OVERALL)
    assert found["kappa"] == pytest.approx(cohen_kappa_score(one, other))
    assert found["f1"] == pytest.approx(100 * f1_score(one, other))


@given(st.lists(st.tuples(*[st.sampled_from([True, False, None])] * 3), min_size=2, max_size=20))
def test_alpha_matches_its_definition_by_coincidences(words):
    coincidences = Counter()
    for word in words:
        values = [value for value in word if value is not None]
        for pair in permutations(values, 2):
            coincidences[pair] += 1 / (len(values) - 1)
    yes, no = (coincidences[value, True] + coincidences[value, False] for value in (True, False))
    assume(yes and no)
    observed = (coincidences[True, False] + coincidences[False, True]) / (yes + no)
    expected = 2 * yes * no / ((yes + no) * (yes + no - 1))
    found = agreement({str(name): annotation(flags) for name, flags in enumerate(zip(*words, strict=True))})
    assert found.alpha[OVERALL] == pytest.approx(1 - observed / expected)


@pytest.fixture
def compare(tmp_path, capsys):
    def run(*files):
        for name, data in files:
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(data)
        inputs = dict.fromkeys(str(tmp_path / name.split("/")[0]) for name, _ in files)
        status = main(["agreement", *inputs, "--json"])
        output = capsys.readouterr()
        return output.err if status else json.loads(output.out)

    return run


def test_a_repair_that_only_one_marked_is_disagreement(compare):
    result = compare(
        ("a.dff", b"A.1:  [ we + we ] left on [ Monday + Friday ] at [ the + the ] latest /"),
        ("b.dff", b"A.1:  [ we + we ] left on Monday Friday at [ the + the latest ] /"),
    )
    assert (result["words"], result["f1"], result["exact"]) == (10, 80, 40)
    assert result["kappa"] == pytest.approx(14 / 19, abs=1e-4)
    assert result["by_type"]["correction"]["f1"] == 0
    assert result["by_type"]["restart"] == {"f1": None, "kappa": None, "alpha": None, "exact": None}


def test_formats_boundaries_and_corrected_words_do_not_count_as_disagreement(compare):
    changed = CALL.replace(b"painted the shed. /", b"really paint the shed.")
    result = compare(("a.dff", CALL), ("b.jsonl", write_bytes([transcript_of(changed)], "jsonl")))
    assert (result["words"], result["f1"], result["kappa"], result["exact"]) == (20, 100, 1, 100)


def test_folders_are_paired_by_document_name(compare):
    other = b"A.1:  [ so + so ] be it /"
    result = compare(("a/1.dff", CALL), ("a/2.dff", other), ("b/2.dff", other), ("c/1.dff", CALL))
    assert [pair["words"] for pair in result["pairs"]] == [4, 20]


def test_files_that_cannot_be_compared_are_refused(compare):
    assert "does not have the words of" in compare(("a.dff", CALL), ("b.dff", b"A.1:  Quite another talk. /"))
    assert "has no labels to compare" in compare(("a.dff", CALL), ("b.txt", b"plain words"))
    assert "two or more" in compare(("a.dff", CALL))


def test_a_project_is_compared_on_what_both_confirmed(embedded, capsys):
    document = team_document(embedded)
    mark(embedded, document, 0, (1, 2, 3), person=FIRST)
    mark(embedded, document, 1, person=FIRST)
    mark(embedded, document, 0, (1, 3, 3), person=SECOND)
    assert main(["agreement", "--project", "Sheds"]) == 0
    title, _, overall, *_ = capsys.readouterr().out.splitlines()
    assert title == "2 annotators, 6 words labelled by two or more"
    assert overall.split() == ["overall", "66.7", "0.571", "0.593", "0.0"]
