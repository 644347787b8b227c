"""What holds for all formats, folders and archives."""

import io
import json
import subprocess
import sys
import tarfile
from collections import Counter
from contextlib import suppress
from dataclasses import replace

import pytest
from format_checks import markup, read, read_source, with_repeats
from hypothesis import given, settings
from hypothesis import strategies as st
from strategies import annotations_of
from test_captions import YOUTUBE, srt, whisperx
from test_chat import chat
from test_labelled_corpora import sentence
from test_tiers import EAF

import disfl_core
from disfl_core.cleaning import clean_turns
from disfl_core.errors import DisflError
from disfl_core.formats import FORMATS, limits, read_bytes, write_bytes
from disfl_core.formats.archives import members, zipped
from disfl_core.formats.outputs import downloads_for, file_name, own_format
from disfl_core.formats.prose.text import from_text
from disfl_core.inputs.choices import Choice
from disfl_core.inputs.corpus import InputFile
from disfl_core.inputs.selection import Selection

SAMPLES = {
    "a.dff": "A.1: {D Well, } [ we, + {F uh } [ we + we ] ] <hm> left --\n\nB.2: # Oh. # /\n\nA.3: -- (( then )) -/\n",
    "a.utt": "====\nsd  A.1 utt1: [ we + we ] <<faint>> --\nb  B.2 utt1: Oh. / *[[note]]\n+  A.3 utt1: -- left /\n",
    "a.txt": "Ana  0:03\nwe we [00:00:05] left\nBo: um fine",
    "a.csv": 'Title\nspeaker,start,end,text\nAna,1,2,"we we, left"\nBo,2,3,um\n',
    "a.vtt": YOUTUBE,
    "a.srt": srt("MAN: we we\n- <i>left</i>", "um"),
    "a.json": json.dumps(whisperx()),
    "a.cha": chat("<we &+le> [/] we we [x 2] ↫l↫left +/. \x151_2\x15", "+, &-um &*MOT:hm so so ."),
    "a.sbv": "0:00:01.000,0:00:02.000\nwe we[br]left\n\n0:00:02.000,0:00:03.000\num so\n",
    "a.slt": "$ Child, Examiner\n+ CA: 5;7\n- 0:04\nC (We um) we walk/ed {hm} X ((so)) left>\nE Why why?\n",
    "a.json3": '{"events": [{"tStartMs": 5, "dDurationMs": 900, "segs": [{"utf8": "we"}, {"utf8": " we"}]}]}',
    "a.TextGrid": '"ooTextFile" "TextGrid" 0 2 <exists> 1 "IntervalTier" "w" 0 2 2 0 1 "we" 1 2 "we"',
    "a.eaf": EAF,
    "a.dps": "SpeakerA1/SYM ./.\n[ we/PRP + we/PRP ] 'd/MD E_S\n",
    "a.utt.csv": "caller,utterance_index,text\nA,1,[ we + we ] /\n",
    "a.conllu": sentence("s1", (1, "we", "X", 2, "reparandum", "_"), (2, "we", "X", 0, "root", "_")),
    "a.conll": "# newdoc id = a\nwe\tE\nwe\tO\n",
    "a.jsonl": '{"words": ["we", "we"], "repairs": [{"reparandum": [0, 1], "repair": [1, 2]}], "start": 1}',
}
OPTIONS = {"tier": "tx"}


def read_sample(file, content):
    return read_bytes(content.encode(), file, options=OPTIONS if file == "a.eaf" else {})


def read_or_refuse(file, data):
    """Whatever is read keeps each word in one unit, and can be written back and as .dff."""
    transcripts = []
    with suppress(DisflError):
        transcripts = read_bytes(data, file, options=OPTIONS if file == "a.eaf" else {})
    for transcript in transcripts:
        places = sorted(place for unit in transcript.units for place in unit.places)
        assert places == list(range(sum(len(turn.words) for turn in transcript.turns)))
        labelled = with_repeats(transcript)
        own = own_format(transcript) or "jsonl"
        output = write_bytes([labelled], own)
        if own == "clean":
            assert all(text in output.decode() for text in clean_turns(labelled))
        elif any(clean_turns(labelled)):
            assert read_bytes(output, file, own, {**transcript.source.options, "encoding": transcript.source.encoding})
        if transcript.source.encoding.startswith("utf"):  # any other was a guess, and may be guessed anew
            again = read_bytes(write_bytes([labelled], "dff"), "a.dff")
            assert Counter(edited_words(again)) == Counter(edited_words([labelled]))
    return transcripts


def edited_words(transcripts):
    return [pair for one in transcripts for unit in one.units for pair in zip(unit.words, unit.edited, strict=True)]


@pytest.mark.parametrize("file", SAMPLES)
def test_every_offered_download_works_and_the_source_reads_again(file):
    (transcript,) = read_sample(file, SAMPLES[file])
    assert replace(read_source(transcript.source, transcript.name), problems=()) == replace(transcript, problems=())
    labelled = with_repeats(transcript)
    for download in downloads_for(labelled):
        output = write_bytes([labelled], download.format)
        again = read(output, download.file_name) if output else labelled
        if download.format in ("dff", "jsonl", "csv", "xlsx", "textgrid", "eaf"):
            assert markup(again) == markup(labelled), download.format


@pytest.mark.parametrize("file", SAMPLES)
@given(data=st.data())
def test_a_damaged_file_is_read_or_refused_but_never_crashes(file, data):
    content = SAMPLES[file]
    for _ in range(2):
        start = data.draw(st.integers(0, len(content)))
        inserted = data.draw(st.sampled_from(["", "\n", '"', "<", ">", "[", "]", ",", "-", "0", " ", "null", "\t"]))
        content = content[:start] + inserted + content[start + data.draw(st.integers(0, 12)) :]
    read_or_refuse(file, content.encode())


@pytest.mark.parametrize(
    ("file", "data"),
    [
        pytest.param("a.utt", b"sd A.1 utt1: so B.2: no\nsd A.1 utt2: yes", id="a turn goes on after a stray label"),
        pytest.param("a.dff", b"A.1: x<y ] and y>z", id="a noise appears when a mark goes"),
        pytest.param("a.dff", b"A.1: so <<[ hm + hm ] x", id="an unclosed comment beside a mark"),
        pytest.param("a.dff", b"A.1: the\n{D B: } option", id="a label appears when a mark goes"),
        pytest.param("a.utt", b"sd A.1 utt1: plan\nsd A.1 utt2: B: rest", id="a label appears when a tag goes"),
        pytest.param("a.utt", b"B.2 utt1:\n+A.1 utt1:so", id="a line's head appears when a mark goes"),
        pytest.param("a.dff", b"A.1: {A+plus", id="a mark appears when a brace goes"),
        pytest.param("a.utt", b"B.2 utt1: hm\n\nA.1:", id="a call without words follows"),
    ],
)
def test_what_fuzzing_found(file, data):
    assert read_or_refuse(file, data)


@pytest.mark.parametrize("data", [b"\xff\xfeodd", b"\xfe\xff[\xff\xfe"])
def test_a_byte_order_mark_that_does_not_fit_is_refused(data):
    with pytest.raises(DisflError, match="not utf-16"):
        read(data, "a.txt")


@pytest.mark.parametrize("file", ["a.txt", "a.csv", "a.vtt", "a.srt", "a.json", "a.cha", "a.TextGrid", "a.eaf"])
@settings(max_examples=40)
@given(data=st.data())
def test_any_annotation_goes_back_into_the_file_with_its_speakers_and_times(file, data):
    (transcript,) = read_sample(file, SAMPLES[file])
    annotated = data.draw(annotations_of(transcript))
    own = own_format(transcript)
    output = write_bytes([annotated], own)
    if own in ("csv", "textgrid", "eaf"):
        again = read(output, file)
        assert (again.turns, again.units) == (transcript.turns, annotated.units)
    elif own == "chat":
        assert {turn.speaker for turn in read(output, file).turns} == {turn.speaker for turn in transcript.turns}
        assert read(output, file).word_count == transcript.word_count and b"\x151_2\x15" in output
    elif clean := " ".join(clean_turns(annotated)).split():
        again = read(output, file)
        assert {turn.start for turn in again.turns} <= {turn.start for turn in transcript.turns} or own == "whisper"
        assert [word for turn in again.turns for word in turn.words] == clean


@pytest.mark.parametrize("file", ["a.csv", "a.srt", "a.json", "a.cha", "a.TextGrid"])
def test_a_word_split_in_two_and_a_deleted_word_reach_the_file(file):
    (transcript,) = read_sample(file, SAMPLES[file].replace("<we &+le> [/] ", "").replace("we we [x 2] ↫l↫", "we we "))
    first, *others = (unit.annotated() for unit in transcript.units)
    places = (first.places[0], first.places[0], *first.places[2:])
    changed = replace(first, words=("you", "all", *first.words[2:]), places=places)
    again = read(write_bytes([transcript.with_units([changed, *others])], own_format(transcript)), file)
    assert again.units[0].words == changed.words


WORDS = st.lists(
    st.sampled_from(["the", "the,", "um", "=x", "'=x", '"', "[", "+", "👩‍👧", "e\u0301", "it’s", "#", "NA"]), min_size=1
)


@pytest.mark.parametrize("name", ["dff", "jsonl", "conll", "csv", "tsv"])
@given(documents=st.lists(WORDS, min_size=1, max_size=3))
def test_documents_in_one_file_read_back_with_each_label_on_its_word(name, documents):
    transcripts = [with_repeats(from_text(" ".join(words), f"d{at}")) for at, words in enumerate(documents)]
    again = read_bytes(write_bytes(transcripts, name), f"a.{name}")
    labels = [[[(unit.words, unit.edited) for unit in one.units] for one in group] for group in (again, transcripts)]
    assert labels[0] == labels[1]


def test_documents_that_cannot_share_a_file_are_refused_and_their_file_names_are_safe():
    transcripts = [with_repeats(read("TOPIC: sheds\n==========\n" + SAMPLES["a.dff"], "talk.dff"))] * 2
    with pytest.raises(DisflError, match=r"cannot share one \.dff file"):
        write_bytes(transcripts, "dff")
    assert file_name(replace(transcripts[0], name="../talk"), "dff") == "_._talk.dff"


def test_downloads_start_with_the_files_own_format_and_say_what_is_lost():
    downloads = {one.format: one for one in downloads_for(with_repeats(read(SAMPLES["a.csv"], "talk.csv")))}
    assert next(iter(downloads)) == "csv"
    assert (downloads["csv"].file_name, downloads["csv"].loses) == ("talk.csv", "")
    assert downloads["dff"].loses == "Leaves out times; the other columns."
    assert "srt" in downloads and "textgrid" not in downloads


FOLDER = {"a/talk.txt": b"one", "b/talk.txt": b"two", "README.txt": b"about", "words": b"a list", "a/._x.txt": b"\0"}


def tarred(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, data in files:
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


@pytest.mark.parametrize("name", ["folder", "all.ZIP", "all.tar.gz"])
def test_a_folder_or_archive_gives_its_transcripts_under_distinct_names(tmp_path, name):
    for file, data in FOLDER.items():
        (tmp_path / "folder" / file).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "folder" / file).write_bytes(data)
    (tmp_path / "all.ZIP").write_bytes(zipped(FOLDER.items()))
    (tmp_path / "all.tar.gz").write_bytes(tarred(FOLDER.items()))
    found = [(one.name, one.units[0].text) for one in disfl_core.read(tmp_path / name)]
    assert found == [("talk", "one"), ("talk-2", "two")]


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "big.txt").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(DisflError, match="limit of 200 MB"):
        disfl_core.read(tmp_path / "big.txt")


def test_an_archive_that_claims_too_much_is_refused_unread():
    data = bytearray(zipped([("a.txt", b"words")]))
    size_field = data.index(b"PK\x01\x02") + 24
    data[size_field : size_field + 4] = (limits.MAX_UNPACKED_BYTES + 1).to_bytes(4, "little")
    with pytest.raises(DisflError, match="unpacks to more than the limit of 500 MB"):
        members(bytes(data), "a.zip")
    with pytest.raises(DisflError, match="unpacks to more than the limit of 200 MB"):
        read(bytes(data), "a.docx")


def test_a_selection_goes_on_past_a_bad_file_and_asks_each_question_once():
    table = b"prompt,reply\nsay it,we left\n"
    files = {"a.csv": table, "b.csv": table, "bad.vtt": b"no cues", "c.txt": b"fine", "bad.zip": b"PK"}
    selection = Selection("files", [InputFile.holding(*file) for file in files.items()])
    assert list(selection.read())[-1] == (3, 4)
    assert [str(failure).partition(":")[0] for failure in selection.failures] == ["bad.zip", "bad.vtt"]
    key = selection.key
    selection.answer(Choice("text_column", "", selection.questions[0].choices), ["reply"])
    assert list(selection.read()) == [(0, 2), (1, 2)]
    assert [one.units[0].text for one in selection.transcripts] == ["we left", "we left", "fine"]
    assert not selection.questions and selection.key != key


def test_skipping_a_question_brings_up_the_next():
    files = {"a.csv": b"prompt,reply\nsay it,we left\n", "b.csv": b"old,new\nsay it,we left\n"}
    selection = Selection("files", [InputFile.holding(*file) for file in files.items()])
    list(selection.read())
    selection.skip_first_question()
    assert ([asked.file for asked in selection.questions], selection.failures) == (["b.csv"], [])


def test_a_formats_library_is_loaded_only_when_it_is_used():
    code = (
        "import sys, disfl_core.cli.detect, disfl_core.cli.convert, disfl_core.inputs.selection;"
        "print({'docx', 'openpyxl', 'num2words', 'lxml', 'pandas', 'torch'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize("entry", FORMATS.values(), ids=FORMATS)
def test_the_list_says_what_each_module_does(entry):
    assert hasattr(entry.module, "read") >= entry.reads and hasattr(entry.module, "write") >= entry.writes
