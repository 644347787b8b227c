"""Random edits, stored as the editor stores them, then exported and read back."""

import itertools
from collections import Counter
from contextlib import closing
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from workspace_steps import (
    CALL,
    FIRST,
    OWNER,
    add,
    entries,
    exported,
    halves,
    mark,
    submit,
    team_document,
    transcript_of,
)

from disfl_core.annotation.store.database import Database
from disfl_core.formats import write_bytes
from disfl_core.transcript import Filler, Repair, join_units
from disfl_core.transcript.words import plain_form

CHAT = b"""@UTF8
@Begin
@Languages:\teng
@Participants:\tPAR Participant, INV Investigator
*PAR:\t<the kiln> [/] the kiln was &-um too hot . \x151000_3200\x15
*INV:\twas it red [//] white inside ? \x153300_5000\x15
%com:\tleans forward
*PAR:\tit [x 2] &+cr cracked the jug . \x155100_7000\x15
*PAR:\tI was gonna [: going to] glaze it +...
*INV:\tthat is a pity .
@End
"""
TIDY = transcript_of(CALL.replace(b"like that", b"like ] that"))
FILES = {"dff": CALL, "cha": CHAT, "jsonl": write_bytes([TIDY], "jsonl"), "csv": write_bytes([TIDY], "csv")}
NUMBERS = itertools.count()
KINDS = ["repair", "unmark", "filler", "split", "join", "abandon", "correct", "delete"]
EDITS = st.lists(st.tuples(st.sampled_from(KINDS), *[st.integers(0, 50)] * 4), min_size=1, max_size=5)


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    with closing(Database(tmp_path_factory.mktemp("exports") / "workspace.sqlite")) as database:
        yield database


def edit(database, document, kind, which, *positions):
    """Does nothing where the editor would refuse."""
    current = entries(database, document)
    entry = current[which % len(current)]
    unit, before = replace(entry.unit, problems=()), [entry]
    first, middle, last = sorted(position % len(unit.words) for position in positions)
    after = None
    if kind == "repair":
        unit = unit.annotated([*unit.repairs, Repair(first, middle + 1, last + 1)], unit.fillers)
    elif kind == "unmark":
        unit = unit.annotated()
    elif kind == "filler":
        unit = unit.annotated(unit.repairs, [*unit.fillers, Filler(first, first + 1, "FED"[last % 3])])
    elif kind == "abandon":
        unit = replace(unit, ending="complete" if unit.ending == "abandoned" else "abandoned")
    elif kind == "correct":
        unit = replace(unit, words=(*unit.words[:middle], "plum", *unit.words[middle + 1 :]))
    elif kind == "delete" and unit.words[1:]:
        unit = unit.keeping([at for at in range(len(unit.words)) if at != middle])
    elif kind == "split" and middle and not any(start < middle < end for start, _, end in unit.repairs):
        after = halves(replace(entry, unit=unit), middle)
        after[0] = replace(after[0], id=entry.id, unit=replace(after[0].unit, ending="complete"))
    elif kind == "join":
        before += [other for other in current if other.id > entry.id and other.unit.speaker == unit.speaker][:1]
        unit = replace(join_units([one.unit for one in before]), problems=())
    if not unit.flaw():
        outcome = submit(database, document, before, after or [replace(entry, unit=unit, confirmed=True)])
        assert outcome.status == "stored", outcome.reason


def said(words):
    return tuple(form for word in words if (form := plain_form(word).rstrip("-")))


def speech(units):
    speakers = dict.fromkeys(unit.speaker for unit in units)
    return [said(word for unit in units if unit.speaker == one for word in unit.words) for one in speakers]


def labels(units):
    return Counter((said(unit.words), tuple(unit.edited), unit.ending == "abandoned") for unit in units)


@settings(max_examples=25)
@given(edits=EDITS)
@pytest.mark.parametrize("suffix", FILES)
def test_every_word_is_written_and_every_correction_is_written_or_counted(store, suffix, edits):
    source = transcript_of(FILES[suffix], f"talk{next(NUMBERS)}.{suffix}")
    document = add(store, source)
    for step in edits:
        edit(store, document, *step)
    stored = [entry.unit for entry in entries(store, document)]
    for format_name in ("dff", None):
        export = exported(store, document, format_name=format_name)
        again = transcript_of(export.data, export.name).units
        assert speech(again) == speech(stored)
        assert (labels(stored) - labels(again)).total() <= export.lost
        assert suffix == "cha" or not export.lost


@pytest.mark.parametrize("blind", [True, False])
@pytest.mark.parametrize("format_name", ["dff", "chat", "docx", "csv", "jsonl", "clean"])
def test_leaving_out_unreviewed_labels_leaves_the_words(embedded, format_name, blind):
    source = transcript_of(CHAT, "talk.cha")
    if blind:
        document = team_document(embedded, blind=True, transcript=source)
        mark(embedded, document, -1, person=FIRST)
        export = exported(embedded, document, FIRST, format_name=format_name, layer=FIRST.name)
    else:
        document = add(embedded, source, suggested_by="some model")
        mark(embedded, document, -1, person=OWNER)
        export = exported(embedded, document, format_name=format_name, gold_only=True)
    again = transcript_of(export.data, export.name).units
    assert speech(again) == speech(source.units)
    assert not any(unit.repairs for unit in again) and not export.lost
    assert export.name.startswith(f"talk.{FIRST.name}." if blind else "talk.confirmed.")
