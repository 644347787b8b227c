import csv
import io
import zipfile
from dataclasses import replace

import pytest

from disfl_core.corpora.description import copy_distances, describe
from disfl_core.evaluation.protocols import PROTOCOLS, plain_unit
from disfl_core.formats import read_bytes

TALK = """A.1:  {D Well, } [ The red, + {F uh, } the blue ] kite [ flew, + flew ] off. /

B.2:  [ We could + ] {C and } it's {F uh } go- gone. /  It [ fell + fell /
"""


def read(text, name="talk"):
    return read_bytes(text.encode(), f"{name}.dff")[0]


@pytest.mark.parametrize(
    ("markup", "distances"),
    [
        ("[ We, + we ] left", [0]),
        ("[ to York, + {F uh, } {E I mean } to Leeds ]", [4, None]),
        ("[ [ a + a ] + a ] kite", [0, 0]),
        ("[ a big a + a big a ] kite", [2, 2, 2]),
        ("[ no no + no ] way", [1, None]),
        ("[ we + ] we left", [None]),
        ("[ the k- + the ] kite", [0]),
    ],
)
def test_the_distance_from_a_word_to_its_copy(markup, distances):
    (unit,) = read(f"A.1:  {markup} /").units
    assert [between for _, between in copy_distances(plain_unit(unit))] == distances


def test_every_table_of_a_small_corpus():
    found = describe([read(TALK), read("A.1:  All fluent here. /", "calm")])
    tables = {name: frame.round(1).to_numpy().tolist() for name, frame in found.tables.items()}
    assert tables["summary"] == [[2, 3, 3, 20, 25, 15, 5, 3, 1, 1, 1, 2, 40]]
    assert tables["types"] == [
        ["repetition", 1, 33.3, 1, 20, 1, 100],
        ["correction", 1, 33.3, 2, 40, 1, 50],
        ["restart", 1, 33.3, 2, 40, 0, 0],
    ]
    assert tables["distances"] == [[0, 1, 50, 50, 1, 50, 50], [1, 0, 0, 50, 1, 50, 100], [2, 1, 50, 100, 0, 0, 100]]
    assert [row[:4] for row in tables["speakers"]] == [
        ["talk", "A", 1, 10],
        ["talk", "B", 1, 7],
        ["calm", "A", 1, 3],
    ]
    assert [row[:4] for row in tables["documents"]] == [["talk", 2, 17, 29.4], ["calm", 1, 3, 0]]
    assert [row[:3] for row in tables["fillers"]] == [["uh", "filled pause", 2], ["well", "discourse marker", 1]]
    assert tables["reparanda"] == [["the red", 1, 0, 1, 0], ["flew", 1, 1, 0, 0], ["we could", 1, 0, 0, 1]]
    assert found.notes == ["Left out: 1 malformed unit."]


def test_a_corpus_without_repairs_exports_every_table():
    found = describe([read("A.1:  All fluent here. /")])
    assert len(zipfile.ZipFile(io.BytesIO(found.zip())).namelist()) == 7
    assert found.tables["summary"][["edited_percent", "copied_percent"]].to_numpy().tolist() == [[0, 0]]


def test_an_export_holds_no_formula_and_says_whose_labels_it_counts():
    exported = describe([replace(read(TALK), name="=1+1")], "predicted by mine").csv("documents")
    (row,) = csv.DictReader(io.StringIO(exported.decode("utf-8-sig")))
    assert (row["document"], row["labels"]) == ("'=1+1", "predicted by mine")


def test_one_code_in_two_files_is_two_people_unless_the_files_name_one():
    def session(file, name, age):
        text = f"@Participants:\tPAR {name} Participant\n@ID:\teng|study|PAR|{age};|||||Participant|||\n*PAR:\tyes ."
        return read_bytes(text.encode(), file)[0]

    found = describe(
        [session("a.cha", "", 61), session("b.cha", "", 72), *(session(f"{n}.cha", "Ida", n) for n in (3, 4))]
    )
    assert found.tables["summary"]["speakers"][0] == 3
    assert found.tables["speakers"]["age"].tolist() == ["61;", "72;", "3;", "4;"]


def test_switchboard_dev_has_the_reference_counts_and_mostly_copies(swda_dev):
    tables = describe([PROTOCOLS["words"].scored(call) for call in swda_dev]).tables
    assert tables["types"]["edited_words"].tolist() == pytest.approx([2098, 1760, 232], rel=0.02, abs=10)
    assert 60 < tables["summary"]["copied_percent"][0] < 80
