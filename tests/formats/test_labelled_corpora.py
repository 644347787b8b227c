import json

import pytest
from format_checks import markup, read, read_source, times, with_repeats, written

import disfl_core
from disfl_core.errors import DisflError
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.formats import read_bytes
from disfl_core.formats.prose.text import from_text
from disfl_core.inputs.corpus import corpus_files


def test_word_per_line_labels_get_brackets():
    content = "the\tE\nuh\tO\nthe\tO\n#\tO\n\ndo\tO\nn't\tO\n"
    transcript = read(content, "a.conll")
    assert markup(transcript) == [r"[ the + {F uh } the ] \# /", "do n't /"]
    assert written(transcript, "conll") == content


def test_an_unknown_label_is_refused_at_its_line():
    with pytest.raises(DisflError, match=r"a\.conll:3: expected a word, a tab and E or O"):
        read("a\tO\n\nb\tX\n", "a.conll")


@pytest.mark.parametrize(
    "labels",
    [
        {"edited": [True, False, False]},
        {"edited": [1, 0, 0], "repairs": []},
        {"probability": [0.9, 0.1, 0]},
        {"edited": [True, False, False], "repairs": [{"reparandum": [1, 2], "repair": [2, 3]}]},
    ],
)
def test_json_lines_need_only_words_and_a_label_for_each(labels):
    transcript = read(json.dumps({"words": ["we", "we", "left"], **labels}), "a.jsonl")
    assert (transcript.labelled, markup(transcript)) == (True, ["[ we + we ] left /"])


@pytest.mark.parametrize(
    "line", ['{"words": ["a"], "edited": []}', '{"words": "a b"}', "[1]", '{"text": "a"}', '{"words": ["a b"]}', "{"]
)
def test_a_bad_record_is_refused_at_its_line(line):
    with pytest.raises(DisflError, match=r"a\.jsonl:2: not a unit"):
        read('{"words": ["a"]}\n' + line, "a.jsonl")


def test_json_lines_keep_times_and_do_not_call_unlabelled_text_fluent():
    text = from_text("[00:01 --> 00:02] we we\u2060 left")
    again = read(written(text, "jsonl"), "a.jsonl")
    assert (again.labelled, again.segmented, times(again)) == (False, False, [(1, 2)])
    assert read(written(with_repeats(text), "jsonl"), "a.jsonl").labelled


def test_a_malformed_unit_stays_out_of_scoring_after_json_lines():
    again = read(written(read("A.1: [ we left /\nA.2: fine /\n", "a.dff"), "jsonl"), "a.jsonl")
    assert [bool(unit.problems) for unit in again.units] == [True, False]


def test_dps_joins_clitics_and_punctuation():
    content = (
        "FILENAME:\t9999_1_2 \n==========\n\nSpeakerA1/SYM ./. \n"
        "{F Um/UH ,/, } [ it/PRP ,/, + it/PRP ] did/VBD n't/RB MUMBLEx/XX fit/VB ./. E_S \nSo/RB N_S \n\n"
        "SpeakerB2/SYM ./. \n\nSpeakerA3/SYM ./. \n[ Oh/UH E_S \n"
    )
    transcript = read(content, "sw9999.dps")
    assert markup(transcript)[:2] == ["{F Um, } [ it, + it ] didn't fit. /", "So -/"]
    assert [problem.line for problem in transcript.problems] == [11]


def test_swda_table_joins_a_repair_across_turns():
    content = (
        "act_tag,caller,utterance_index,subutterance_index,text,pos\n"
        'sd,A,1,1,"We took [ the, + --",[ We/PRP ]\n"""",@B,2,1,Right. /,\n+,A,3,1,-- the ] bus. /,\n'
    )
    transcript = read(content, "sw_0001_9999.utt.csv")
    assert (transcript.name, markup(transcript)) == ("sw_0001_9999", ["We took [ the, + the ] bus. /", "Right. /"])


def sentence(name, *rows):
    lines = (
        f"{number}\t{form}\t_\t{tag}\t_\t_\t{head}\t{arc}\t_\t{misc}" for number, form, tag, head, arc, misc in rows
    )
    return "\n".join([f"# sent_id = {name}", "# speaker = Ana", *lines, "\n"])


def test_conllu_reparandum_subtrees_and_documents():
    rows = [
        (1, "my", "PRON", 2, "nmod", "_"),
        (2, "cat", "NOUN", 5, "reparandum", "SpaceAfter=No"),
        (3, ",", "PUNCT", 2, "punct", "_"),
        (4, "my", "PRON", 5, "nmod", "_"),
        (5, "dog", "NOUN", 6, "nsubj", "_"),
        ("6-7", "won't", "_", "_", "_", "_"),
        (6, "wo", "AUX", 0, "root", "_"),
        (7, "n't", "PART", 6, "advmod", "_"),
    ]
    content = "".join(sentence(name, *rows) for name in ("pets_1", "pets_2bis", "walk__1"))
    pets, walk = read_bytes(content.encode(), "a.conllu")
    assert (pets.name, len(pets.units), walk.name, walk.units[0].speaker) == ("pets", 2, "walk", "Ana")
    assert markup(walk) == ["[ my cat, + my dog ] won't /"]
    assert read_source(walk.source, "walk") == walk


def nxt_files():
    def root(body):
        return f'<nite:root xmlns:nite="http://nite.sourceforge.net/">{body}</nite:root>'

    def child(first, last):
        return f'<nite:child href="M1.A.words.xml#id(w{first})..id(w{last})"/>'

    def dsfl(number, *inside):
        return f'<dsfl><nite:pointer role="dsfl-type" href="t.xml#id(ami_dsfl_{number})"/>{"".join(inside)}</dsfl>'

    def pair(number, first, second, *inside):
        return dsfl(number, dsfl(19, child(*first), *inside), dsfl(18, child(*second)))

    kinds = {",": ' punc="true"', "bu": ' trunc="true"'}
    tokens = "the the red um , the blue bu Them is".split()
    words = "".join(
        f'<w nite:id="w{at}" starttime="{at}" endtime="{at + 1}"{kinds.get(w, "")}>{w}</w>'
        for at, w in enumerate(tokens)
    )
    labels = pair(13, (0, 2), (5, 6), pair(12, (0, 0), (1, 1))) + dsfl(5, child(3, 3)) + pair(7, (8, 8), (9, 9))
    acts = "".join(f"<dact>{child(*span)}</dact>" for span in [(0, 4), (5, 7), (8, 9)])
    return {
        "words/M1.A.words.xml": root(words),
        "x/M1.A.disfluency.xml": root(labels),
        "y/M1.A.dialog-act.xml": root(acts),
    }


def test_ami_nests_repairs_joins_acts_and_ignores_grammar_corrections(tmp_path):
    for name, content in nxt_files().items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(content)
    (meeting,) = disfl_core.read(tmp_path)
    assert markup(meeting) == ["[ [ the + the ] red + {F um, } the blue ] bu- /", "Them is /"]
    assert (meeting.name, times(meeting)) == ("M1", [(0, 8), (8, 10)])
    assert read_source(meeting.source, "M1") == meeting


@pytest.mark.parametrize(
    ("folder", "documents", "words", "edited"),
    [("gum", 15, 13_416, 482), ("french", 66, 34_072, 2_970), ("ami", 32, 162_747, 6_546)],
)
def test_real_corpora(corpora, folder, documents, words, edited):
    transcripts = disfl_core.read(corpora / folder)
    units = [unit for transcript in transcripts for unit in PROTOCOLS["words"].scored(transcript).units]
    counts = len(transcripts), sum(len(unit.words) for unit in units), sum(sum(unit.edited) for unit in units)
    assert counts == (documents, words, edited)


def test_corpus_folders_give_only_their_calls(corpora):
    assert [file.suffix for file in corpus_files([corpora / "swda"])] == [".utt"] * 1114
    assert len(disfl_core.read(corpora / "switchboard-sample")) == 36


def test_conllu_keeps_its_spacing_and_its_speaker_ids():
    forms = ["eye", "-", "to", "-", "eye"]
    tokens = [
        (at, form, "PUNCT" if form == "-" else "X", 0, "root", "SpaceAfter=No") for at, form in enumerate(forms, 1)
    ]
    (unit,) = read(sentence("s1", *tokens).replace("speaker = Ana", "speaker_id = L2"), "a.conllu").units
    assert (unit.speaker, unit.text, unit.words) == ("L2", "eye-to-eye", ("eye", "-to", "-eye"))
