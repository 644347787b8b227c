from contextlib import closing
from dataclasses import replace

import av
import numpy as np
import pytest
from speech import RATE, spoken, write_sound
from starlette.applications import Starlette
from starlette.testclient import TestClient
from workspace_steps import OWNER, team_document

from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.deletion import delete_documents
from disfl_core.annotation.store.documents import get_document
from disfl_core.annotation.store.recordings import add_recording
from disfl_core.errors import DisflError
from disfl_core.inputs.corpus import InputFile
from disfl_core.inputs.selection import Selection
from disfl_core.recordings.decoding import check_playable, convert
from disfl_core.recordings.pairing import SoundFile, paired
from disfl_core.recordings.timeline import timeline
from disfl_core.recordings.waveform import duration, peaks
from disfl_core.server.routes import editor_routes
from disfl_core.server.tokens import issue_token
from disfl_core.transcript import Transcript, Turn
from disfl_core.workspace import current_workspace

TALK = Transcript.of_turns("Talk", [Turn("A", ("hello",))])


@pytest.fixture(scope="module")
def speech():
    return spoken("we took the the ferry")


def at(path):
    return SoundFile(path.name, path)


@pytest.mark.parametrize(
    ("suffix", "codec", "rate"),
    [
        (".wav", "pcm_s24le", 96_000),
        (".wav", "pcm_mulaw", 8000),
        (".mp3", "libmp3lame", 44_100),
        (".m4a", "aac", 44_100),
        (".m4a", "alac", 22_050),
        (".flac", "flac", 16_000),
        (".ogg", "libopus", 48_000),
        (".mp4", "aac", 48_000),
    ],
)
def test_every_kind_of_file_has_its_words_at_their_times(speech, tmp_path, suffix, codec, rate):
    samples, words = speech
    convert(at(write_sound(tmp_path / f"talk{suffix}", samples, codec, rate)), sound := tmp_path / "sound.wav")
    for word in words:
        assert max(peaks(sound, word["start"], word["end"], 4)) > 3000
        assert max(peaks(sound, word["start"] - 0.2, word["start"] - 0.04, 4)) < 600
    assert peaks(sound, 100, 101, 3) == [0, 0, 0]


def test_mp3_files_that_were_joined_are_converted_whole(speech, tmp_path):
    parts = [write_sound(tmp_path / f"{rate}.mp3", speech[0], "libmp3lame", rate) for rate in (44_100, 32_000)]
    (joined := tmp_path / "joined.mp3").write_bytes(b"".join(part.read_bytes() for part in parts))
    convert(at(joined), tmp_path / "sound.wav")
    assert duration(tmp_path / "sound.wav") == pytest.approx(2 * len(speech[0]) / RATE, abs=0.3)


def silent_film(path):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("mpeg4", rate=1, width=16, height=16)
        frame = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))
        for packet in [*stream.encode(frame), *stream.encode(None)]:
            container.mux(packet)


def test_a_file_that_cannot_be_played_is_refused_with_its_cause(speech, tmp_path):
    whole = write_sound(tmp_path / "whole.m4a", speech[0], "aac").read_bytes()
    contents = {
        "empty.wav": b"",
        "text.mp3": b"we took the ferry\n" * 50,
        "half.m4a": whole[: len(whole) // 2],
        "list.mp3": b"ffconcat version 1.0\nfile whole.m4a\n",
    }
    for name, data in contents.items():
        (tmp_path / name).write_bytes(data)
    silent_film(tmp_path / "film.mp4")
    causes = dict.fromkeys(contents, "damaged or cut short, or is not WAV") | {
        "empty.wav": "the file is empty",
        "film.mp4": "no sound track",
        "gone.wav": "No such file",
    }
    for name, cause in causes.items():
        with pytest.raises(DisflError, match=f"^{name} cannot be played: .*{cause}"):
            check_playable(at(tmp_path / name))


@pytest.mark.parametrize(
    ("name", "media", "wanted"),
    [
        ("Talk", None, "talk.WAV"),
        ("Talk.en", None, "talk.WAV"),
        ("Talk", "day one", "Day One.mp4"),
        ("Talk", "file:///C:/field/Day%20One.wav", "Day One.mp4"),
        ("Café", None, "Cafe\u0301.ogg"),
        ("other", "missing", None),
    ],
)
def test_pairing_goes_by_the_media_link_and_then_by_name(tmp_path, name, media, wanted):
    files = [at(tmp_path / file) for file in ("talk.mp3", "talk.WAV", "Day One.mp4", "Cafe\u0301.ogg")]
    found = paired(replace(TALK, name=name, media=media), files)
    assert (found and found.name) == wanted


def test_only_a_transcript_opened_by_its_path_finds_a_recording_on_disk(tmp_path):
    (tmp_path / "talk.txt").write_text("hello there")
    (tmp_path / "talk.mp3").touch()
    selection = Selection("talk", [InputFile.at(tmp_path / "talk.txt")])
    list(selection.read())
    assert selection.paired_recordings() == [None]
    selection.path = str(tmp_path)
    assert selection.paired_recordings() == [at(tmp_path / "talk.mp3")]


def test_a_word_gets_the_finest_times_that_its_file_has():
    turns = [
        Turn("A", ("a", "b", "c"), 1, 4, ((1, 2), None, (3, 4))),
        Turn("B", ("d", "e"), 5),
        Turn("A", ("f",), 8, 9),
        Turn("B", ("g",)),
    ]
    found = timeline(Transcript.of_turns("talk", turns), 20)
    assert found.stretches == [(1, 2), (2, 3), (3, 4), (5, 8), (5, 8), (8, 9), (9, 20)]
    assert (found.finest, found.is_exact[:4]) == ("words", [True, False, True, False])
    assert timeline(Transcript.of_turns("talk", turns[1:]), 20).finest == "turns"
    assert timeline(TALK, 20)[:2] == ("none", [None])


def test_a_recording_is_served_in_ranges_only_to_members_and_goes_with_its_document(speech, tmp_path):
    file = write_sound(tmp_path / "talk.wav", speech[0])
    client = TestClient(Starlette(routes=editor_routes("/", lambda: None)))
    with closing(Database(current_workspace().database)) as database:
        document = get_document(database, OWNER, team_document(database))
        add_recording(database, document, at(file)).result()

        def ask(name, method="GET", **more):
            token = issue_token(database, Person(name)) if name else ""
            return client.request(
                method, f"/recordings/{document.id}", params={"token": token, "name": "x.mp3"}, **more
            )

        member = document.assignees[0]
        part = ask(member, headers={"Range": "bytes=0-3"})
        assert (part.status_code, part.content) == (206, b"RIFF")
        assert (ask("").status_code, ask("stranger").status_code) == (401, 400)
        assert "only an owner" in ask(member, "PUT", content=file.read_bytes()).json()["error"]
        assert "x.mp3 cannot be played" in ask(OWNER.name, "PUT", content=b"not sound").json()["error"]
        assert ask(member).status_code == 200
        delete_documents(database, OWNER, document.project.id, [document.id])
        assert ask(OWNER.name).status_code == 400
    assert [path for path in current_workspace().recordings.rglob("*") if path.is_file()] == []
