"""One invented result in each service's layout, and what can be made from it."""

import json

import pytest
import webvtt
from format_checks import passages, read, times, turns, with_repeats, written

from disfl_core.errors import DisflError
from disfl_core.formats.outputs import what_is_lost
from disfl_core.formats.questions import Ambiguous

WORDS = [("We", 0, 1, 0), ("we", 1, 2, 0), ("left.", 2, 3, 0), ("Why?", 3.5, 4, 1)]


def each(make):
    return [make(*word) for word in WORDS]


def with_marks(make, mark):
    """Punctuation as an item of its own."""
    pairs = ((make(text.rstrip(".?"), *rest), text[-1]) for text, *rest in WORDS)
    return [item for word, last in pairs for item in (word, *([mark(last)] if last in ".?" else []))]


def alternatives(**fields):
    return {"alternatives": [fields]}


def google(tagged):
    def word(text, start, end, who):
        return (
            {"word": text, "endTime": f"{end}s"}
            | ({"startTime": f"{start}s"} if start else {})
            | ({"speakerTag": who + 1} if tagged else {})
        )

    return alternatives(words=each(word))


RESULTS = {
    "Amazon": {
        "results": {
            "items": with_marks(
                lambda text, a, b, _: {"start_time": str(a), "end_time": str(b), **alternatives(content=text)},
                lambda mark: alternatives(content=mark),
            ),
            "speaker_labels": {
                "segments": [{"start_time": str(a), "speaker_label": f"spk_{who}"} for _, a, _, who in WORDS]
            },
        }
    },
    "Deepgram": {
        "results": {
            "channels": [
                alternatives(
                    words=each(
                        lambda text, a, b, who: {
                            "word": "x",
                            "punctuated_word": text,
                            "start": a,
                            "end": b,
                            "speaker": who,
                        }
                    )
                )
            ]
        }
    },
    "Deepgram by channel": {
        "results": {
            "channels": [
                alternatives(
                    words=[{"word": text, "start": a, "end": b} for text, a, b, who in WORDS if who == channel]
                )
                for channel in (1, 0)
            ]
        }
    },
    "AssemblyAI": {
        "audio_duration": 4,
        "words": each(lambda text, a, b, who: {"text": text, "start": 1000 * a, "end": 1000 * b, "speaker": "AB"[who]}),
    },
    "Google": {"results": [google(tagged=False), google(tagged=True)]},
    "Speechmatics": {
        "results": with_marks(
            lambda text, a, b, who: {"start_time": a, "end_time": b, **alternatives(content=text, speaker=f"S{who}")},
            lambda mark: {"start_time": 9, "end_time": 9, "attaches_to": "previous", **alternatives(content=mark)},
        )
    },
    "Speechmatics 1": {
        "job": {"lang": "en"},
        "speakers": [{"name": "F1", "time": "0"}, {"name": "M1", "time": "3.5"}],
        "words": with_marks(
            lambda text, a, b, _: {"name": text, "time": str(a), "duration": str(b - a)}, lambda mark: {"name": mark}
        ),
    },
    "ElevenLabs": {
        "text": "We we left. Why?",
        "words": [
            one
            for text, a, b, who in WORDS
            for one in (
                {"text": text, "start": a, "end": b, "type": "word", "speaker_id": f"speaker_{who}"},
                {"text": " ", "type": "spacing"},
            )
        ],
    },
    "words and paragraphs": {
        "words": each(lambda text, a, b, _: {"text": text, "start": a, "end": b}),
        "paragraphs": [{"start": 0, "end": 3, "speaker": "Ida"}, {"start": 3.5, "end": 4, "speaker": "Tom"}],
    },
}


@pytest.mark.parametrize("service", RESULTS)
def test_each_service_gives_words_speakers_and_times(service):
    transcript = read(json.dumps(RESULTS[service]), "a.json")
    (first, said), (second, asked) = turns(transcript)
    assert (said, asked) == ("We we left.", "Why?") and first != second
    assert transcript.word_times() == [word[1:3] for word in WORDS]
    for name in ("srt", "vtt", "sbv", "clean"):
        again = read(written(with_repeats(transcript), name), f"a.{name.replace('clean', 'txt')}")
        assert turns(again) == [(first, "We left."), (second, "Why?")], name


def test_youtubes_json3():
    segments = [{"utf8": "we"}, {"utf8": " left", "tOffsetMs": 400}]
    events = [
        {"tStartMs": 0, "id": 1},
        {"tStartMs": 1000, "dDurationMs": 900, "segs": segments},
        {"tStartMs": 1800, "segs": [{"utf8": "\n"}]},
    ]
    transcript = read(json.dumps({"events": events}), "a.json3")
    assert (passages(transcript), transcript.word_times()) == (["we left"], [(1, 1.4), (1.4, 1.9)])


def test_unnamed_milliseconds_are_asked_about():
    result = json.dumps([{"text": "we left", "start": 1000, "end": 2500}])
    with pytest.raises(Ambiguous, match="--time-unit"):
        read(result, "a.json")
    assert times(read(result, "a.json", time_unit="milliseconds")) == [(1, 2.5)]


def test_structure_is_never_a_word():
    with pytest.raises(DisflError, match=r"found no words.*Deepgram"):
        read('{"text": [{"line": "hello"}]}', "a.json")


def test_no_copy_of_the_text_stays_uncleaned():
    result = {"segments": [{"text": "so so late"}], "paragraphs": [{"id": 1, "sentences": [{"text": "so so late"}]}]}
    output = written(with_repeats(read(json.dumps(result), "a.json")), "whisper")
    assert json.loads(output) == {"segments": [{"text": "so late"}], "paragraphs": [{"id": 1, "sentences": [{}]}]}


def test_cues_are_short_have_a_length_and_keep_word_times():
    words = [{"word": f"word{at}", "start": at / 2, "end": at / 2 + 0.4} for at in range(40)]
    transcript = read(json.dumps({"text": " ".join(word["word"] for word in words), "words": words}), "a.json")
    output = written(transcript, "vtt")
    assert len(cues := webvtt.from_string(output)) > 2 and max(len(cue.text) for cue in cues) <= 84
    assert [start for start, _ in read(output, "a.vtt").word_times()] == [word["start"] for word in words]
    unended = {
        "chunks": [{"timestamp": [1.0, 1.0], "text": "We left."}, {"timestamp": [2.0, None], "text": "Why not?"}]
    }
    assert times(read(written(read(json.dumps(unended), "a.json"), "srt"), "a.srt")) == [(1, 1.8), (2, 2.8)]


def test_cuts_are_audacity_labels_and_never_take_a_kept_word_with_them():
    words = [{"word": text, "start": at, "end": at + 0.5} for at, text in enumerate("So so um we—we left".split())]
    transcript = with_repeats(read(json.dumps({"words": words}), "a.json"))
    assert written(transcript, "cuts") == "0.000000\t0.500000\tSo\n2.000000\t2.500000\tum\n"
    assert "1 cut without times" in what_is_lost(transcript, "cuts")
    with pytest.raises(DisflError, match="a time for each word"):
        written(read("so so", "a.txt"), "cuts")
