import json

import pytest
import webvtt
from format_checks import markup, passages, read, times, turns, with_repeats, written

from disfl_core.errors import DisflError
from disfl_core.formats import write_bytes
from disfl_core.formats.prose.text import from_text


def vtt(*texts):
    cues = (f"00:00:{2 * at:02}.000 --> 00:00:{2 * at + 2:02}.000\n{text}\n" for at, text in enumerate(texts))
    return "\n".join(["WEBVTT\n", *cues])


def srt(*texts):
    cues = (f"{at + 1}\n00:00:{at:02},000 --> 00:00:{at + 1:02},000\n{text}\n" for at, text in enumerate(texts))
    return "\n".join(cues)


YOUTUBE = vtt(
    " \nwe<00:00:00.5><c> left</c><00:00:01.0><c> so</c>",
    "we left so\n ",
    "we left so\nso<00:00:04.5><c> it</c><00:00:05.0><c> shut</c>",
    "so it shut\n ",
    "so it shut\nshut",
    "shut\n ",
)


@pytest.mark.parametrize("content", [YOUTUBE, YOUTUBE.replace("\n \n", "\n\n")])
def test_rolled_lines_are_not_repetitions_but_spoken_ones_are(content):
    assert markup(with_repeats(read(content, "a.vtt"))) == ["we left [ so + so ] it [ shut + shut ] /"]


def test_rolling_and_growing_captions_without_word_times():
    assert passages(read(srt("we left so", "we left so\nso it shut", "so it shut\nearly"), "a.srt")) == [
        "we left so so it shut early"
    ]
    assert passages(read(srt("we", "we left", "we left at", "we left at ten"), "a.srt")) == ["we left at ten"]


@pytest.mark.parametrize(
    "texts", [("and so", "so we left"), ("so", "so"), ("I think", "I think"), ("and\nso", "so\nwe left")]
)
def test_words_said_again_in_the_next_cue_are_kept(texts):
    assert passages(read(vtt(*texts), "a.vtt")) == [" ".join(" ".join(texts).split())]


def test_cleaning_rolled_captions_cleans_each_showing_and_keeps_word_times():
    output = written(with_repeats(read(YOUTUBE, "a.vtt")), "vtt")
    assert "we<00:00:00.5><c> left</c><00:00:01.0><c></c>" in output
    assert "\nwe left\nso<00:00:04.5>" in output
    assert passages(read(output, "a.vtt")) == ["we left so it shut"]


@pytest.mark.parametrize(
    "content",
    [
        vtt("Ana Ruiz: tea &amp; cake", "Bo: the plan is: wait"),
        vtt("<v Ana Ruiz>tea &amp;\n<i>cake</i></v>", "<v.loud Bo>the plan is: wait"),
        vtt("[Ana Ruiz]: tea &amp; cake", "[Bo]: the plan is: wait").replace("\n00:", "\nNOTE aside\n\nid/1-0\n00:"),
    ],
)
def test_speakers_of_zoom_teams_and_whisperx(content):
    transcript = read(content, "a.vtt")
    assert turns(transcript) == [("Ana Ruiz", "tea & cake"), ("Bo", "the plan is: wait")]
    assert times(transcript) == [(0, 2), (2, 4)]
    assert written(transcript, "vtt") == content


def test_a_passage_runs_on_past_an_interjection_but_not_past_a_pause_or_a_dash():
    assert passages(read(vtt("<v A>take the", "<v B>Mm.", "<v A>the bus"), "a.vtt")) == ["take the the bus", "Mm."]
    assert (
        passages(read(vtt("no", "no").replace("00:00:02.000 --> 00:00", "00:01:02.000 --> 00:01"), "a.vtt"))
        == ["no"] * 2
    )
    assert passages(read(srt("- no\n- no"), "a.srt")) == ["no", "no"]


def test_cleaned_webvtt_keeps_times_settings_and_voices():
    content = vtt("<v Ana>The the <i>end</i>, um, &lt;3</v>", "<v Bo>Um</v>", "<v Ana>Yes.</v>")
    content = content.replace("02.000\n", "02.000 align:left\n")
    output = written(with_repeats(read(content, "a.vtt")), "vtt")
    assert "02.000 align:left\n<v Ana>The <i>end</i> &lt;3</v>\n" in output
    cues = [(cue.start, cue.voice) for cue in webvtt.from_string(output)]
    assert cues == [("00:00:00.000", "Ana"), ("00:00:04.000", "Ana")]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_cleaned_srt_is_numbered_anew_in_its_own_encoding(newline):
    content = srt("MAN: café café", "um", "uh\n42").replace("\n", newline).encode("utf-16")
    output = write_bytes([with_repeats(read(content, "a.SRT"))], "srt").decode("utf-16")
    expected = "1\n00:00:00,000 --> 00:00:01,000\nMAN: café\n\n2\n00:00:02,000 --> 00:00:03,000\n42\n"
    assert output == expected.replace("\n", newline)


def test_dialogue_dashes_part_speakers_and_survive_cleaning():
    transcript = read(srt("-Is is it the\n-The pier. -Um, no.", "{\\an8}IDA: so so"), "a.srt")
    assert passages(transcript) == ["Is is it the", "The pier.", "Um, no.", "so so"]
    assert written(with_repeats(transcript), "srt") == srt("-Is it the\n-The pier. -No.", "{\\an8}IDA: so")


def test_the_label_of_an_emptied_cue_passes_to_the_next():
    output = written(with_repeats(read(srt("IDA: Yes.", "TOM: Um,", "we left."), "a.srt")), "srt")
    assert turns(read(output, "a.srt")) == [("IDA", "Yes."), ("TOM", "we left.")]


def test_styles_and_readings_are_not_words():
    assert passages(read(vtt("<s>old</s><br>gate <ruby>門<rt>mon</rt></ruby> <sighs>"), "a.vtt")) == [
        "old gate 門 <sighs>"
    ]


def test_a_mistyped_time_is_read_or_named():
    content = (
        srt("one", "two", "three").replace(" --> 00:00:01", " -> 00:00:01").replace("00:00:02,000 -->", "00:00: -->")
    )
    transcript = read(f"A title\n\n{content}", "a.srt")
    assert " ".join(passages(transcript)) == "one two three"
    assert [problem.line for problem in transcript.problems] == [1, 12]


def test_captions_need_times():
    with pytest.raises(DisflError, match="need start and end times"):
        written(from_text("hello"), "srt")


def word(text, start=None, **more):
    return {"word": text, **({} if start is None else {"start": start, "end": start + 0.5}), **more}


def whisperx():
    words = [word("The", 0, speaker="S0"), word("the", 1, speaker="S0"), word("2019"), word("one.", 3, speaker="S0")]
    words.append(word("Right.", 4, speaker="S1", score=0.9))
    segment = {"start": 0, "end": 5, "text": " The the 2019 one. Right.", "words": words, "tokens": [1], "mine": 7}
    return {"language": "en", "segments": [segment], "word_segments": words}


def test_words_without_times_are_kept_with_their_speaker():
    transcript = read(json.dumps(whisperx()), "a.json")
    assert turns(transcript) == [("S0", "The the 2019 one."), ("S1", "Right.")]
    assert times(transcript) == [(0, 3.5), (4, 5)]


def test_cleaned_json_keeps_times_and_unknown_fields():
    output = json.loads(written(with_repeats(read(json.dumps(whisperx()), "a.json")), "whisper"))
    words = [word("The", 1, speaker="S0"), *whisperx()["word_segments"][2:]]
    segment = {"start": 0, "end": 5, "text": " The 2019 one. Right.", "words": words, "mine": 7}
    assert output == {"language": "en", "segments": [segment], "word_segments": words}


@pytest.mark.parametrize(
    "result",
    [
        {"segments": [{"start": 1, "end": 2, "text": " a a 4-way tie", "words": [word(" a", 1), word(" tie", 1.5)]}]},
        {"segments": [{"start": 1, "end": 2, "words": [word("a", 1), word("a"), word("4-way"), word("tie")]}]},
        [{"start": "1", "end": "2", "text": "a a 4-way tie"}],
        {"text": "a a 4-way tie", "words": [word("a", 1), word("a", 1), word("4"), word("way"), word("tie", 1.5)]},
        {"word_segments": [word("a", 1), word("a", 1), word("4-way"), word("tie", 1.5)]},
        {"text": " a a 4-way tie", "chunks": [{"timestamp": [1, 2], "text": " a a 4-way tie"}]},
        {"transcription": [{"offsets": {"from": 1000, "to": 2000}, "text": " a a 4-way tie"}]},
    ],
)
def test_each_recognisers_json(result):
    transcript = read(json.dumps(result), "a.json")
    assert (passages(transcript), times(transcript)) == (["a a 4-way tie"], [(1, 2)])
    assert passages(read(written(with_repeats(transcript), "whisper"), "a.json")) == ["a 4-way tie"]


def test_recogniser_output_becomes_subtitles():
    output = written(with_repeats(read(json.dumps(whisperx()), "a.json")), "srt")
    assert output.startswith("1\n00:00:00,000 --> 00:00:03,500\nS0: The 2019 one.\n\n2\n")


@pytest.mark.parametrize(
    ("content", "cause"), [('{"a": 1}', "found no words"), ("{\n,}", "a.json:2: this is not valid")]
)
def test_other_json_is_refused(content, cause):
    with pytest.raises(DisflError, match=cause):
        read(content, "a.json")
