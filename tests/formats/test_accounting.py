"""Every word of a file is speech, or a speaker, or is named in a warning, however the file is damaged."""

import json
import re
from contextlib import suppress
from dataclasses import replace

import pytest
from format_checks import markup, read, with_repeats, written
from hypothesis import given, settings
from hypothesis import strategies as st
from test_tiers import EAF

from disfl_core.errors import DisflError
from disfl_core.formats import read_bytes, write_bytes
from disfl_core.formats.archives import members, zipped
from disfl_core.formats.prose.text import from_text

WORD = re.compile(r"zq[a-z]")
SEPARATOR = re.compile(r"[^a-z]")
TALK = with_repeats(
    from_text(
        "[00:01 --> 00:03] Ida: zqa zqb, um zqc.\n"
        "[00:03 --> 00:05] Tom: zqd so so zqe?\n[00:05 --> 00:07] Ida: zqf zqg."
    )
)
FILES = {f"a.{suffix}": written(TALK, name) for name, suffix in (("clean", "txt"), ("chat", "cha"), ("salt", "slt"))}
FILES |= {f"a.{name}": written(TALK, name) for name in ("dff", "vtt", "srt", "sbv", "conll", "jsonl")}
FILES |= {
    "a.csv": 'speaker,text\nIda,"zqa, zqb"\nTom,zqc zqd\nIda,zqe zqf\n',
    "a.tsv": "speaker\ttext\tstart\nIda\tzqa zqb\t1\nTom\tzqc zqd\t2\n",
    "a.json": json.dumps({"segments": [{"start": 1, "end": 2, "text": text} for text in ("zqa zqb", "zqc")]}),
    "a.json3": json.dumps({"events": [{"tStartMs": 1, "segs": [{"utf8": "zqa"}, {"utf8": " zqb"}]}]}),
    "a.utt": "sd A.1 utt1: zqa [ zqb + zqc ] /\nb B.2 utt1: zqd /\n",
    "a.utt.csv": "caller,utterance_index,text\nA,1,zqa [ zqb + zqc ] /\nB,2,zqd /\n",
    "a.dps": "SpeakerA1/SYM ./.\nzqa/X zqb/X E_S\nSpeakerB2/SYM ./.\nzqc/X E_S\n",
    "a.conllu": "".join(f"{at}\tzq{letter}\t_\tX\t_\t_\t0\troot\t_\t_\n" for at, letter in enumerate("abc", 1)),
    "a.TextGrid": '"ooTextFile" "TextGrid" 0 2 <exists> 1 "IntervalTier" "w" 0 2 2 0 1 "zqa zqb" 1 2 "zqc"',
    "a.eaf": EAF.replace(">we ", ">zqa "),
}


def unaccounted(file, data, text):
    try:
        transcripts = read_bytes(data, file, options={"tier": "tx"})
    except DisflError:
        return set()
    turns = [turn for one in transcripts for turn in one.turns]
    problems = [problem for one in transcripts for problem in one.problems]
    lines = text.splitlines()
    named = [lines[problem.line - 1] if 0 < problem.line <= len(lines) else "" for problem in problems]
    shown = " ".join([*(f"{turn.speaker} {turn.text}" for turn in turns), *named, *map(str, problems)])
    return set(WORD.findall(text)) - set(WORD.findall(shown))


@st.composite
def damaged(draw, text, first=0):
    """With separators lost or added, as a slip of the hand would."""
    for _ in range(2):
        at = draw(st.sampled_from([match.start() for match in SEPARATOR.finditer(text, first)]))
        text = (
            text[:at]
            + draw(st.sampled_from(["", " ", "\n", "\n\n", ",", '"', "\t"]))
            + text[at + draw(st.integers(0, 1)) :]
        )
    return text


@pytest.mark.parametrize("file", FILES)
@settings(max_examples=60)
@given(data=st.data())
def test_every_word_is_accounted_for(file, data):
    assert not unaccounted(file, FILES[file].encode(), FILES[file])
    text = data.draw(damaged(FILES[file], FILES[file].index("\n") + 1 if file.endswith("sv") else 0))
    is_json = "json" in file  # a changed key makes another field, which is known structure
    if not is_json or set(re.findall(r'"([^"]*)"\s*:', text)) == set(re.findall(r'"([^"]*)":', FILES[file])):
        assert not unaccounted(file, text.encode(), text), text


@pytest.mark.parametrize(("name", "part"), [("docx", "word/document.xml"), ("xlsx", "xl/worksheets/sheet1.xml")])
@settings(max_examples=15)
@given(data=st.data())
def test_a_damaged_office_file_is_read_whole_or_refused(name, part, data):
    parts = dict(members(OFFICE[name], "a"))
    text = data.draw(damaged(parts[part].decode()))
    packed = zipped((parts | {part: text.encode()}).items())
    with suppress(DisflError):
        (transcript,) = read_bytes(packed, f"a.{name}")
        assert read(write_bytes([with_repeats(transcript)], name), f"a.{name}").word_count >= transcript.word_count - 2


OFFICE = {
    name: write_bytes([TALK.with_units(unit.annotated() for unit in TALK.units)], name) for name in ("docx", "xlsx")
}


def test_a_stored_document_keeps_its_words_and_edits_where_its_file_is_now_read_otherwise():
    stored = with_repeats(read("Ida\twe we left\nTom\tyes\nIda\tso\n", "a.txt", speakers="no"))
    stale = replace(stored, source=replace(stored.source, options={}, is_stale=True))
    assert written(stale, "clean") == "Ida we left\nTom yes\nIda so\n"
    assert markup(read(written(stale, "dff"), "a.dff")) == markup(stored)
