"""Synthesised speech whose word times are known, and files of it."""

import io
import json
import shutil
import subprocess
import wave

import av
import numpy as np
import pytest

RATE = 22_050
GAP_SECONDS = 0.25


def spoken(text):
    """The samples, and each word with its start and end. Words are said one by one, with silence between them."""
    if not shutil.which("espeak-ng"):
        pytest.skip("needs espeak-ng on PATH")
    pieces, words, time = [], [], 0
    for word in text.split():
        with wave.open(io.BytesIO(subprocess.check_output(["espeak-ng", "--stdout", word]))) as said:
            samples = np.frombuffer(said.readframes(10 * RATE), np.int16)
        loud = np.flatnonzero(np.abs(samples) > 300)
        pieces += [np.zeros(int(GAP_SECONDS * RATE), np.int16), samples[loud[0] : loud[-1]]]
        start = time + len(pieces[-2]) / RATE
        time = start + len(pieces[-1]) / RATE
        words.append({"word": f" {word}", "start": round(start, 3), "end": round(time, 3)})
    return np.concatenate([*pieces, np.zeros(RATE // 2, np.int16)]), words


def recogniser_json(words):
    segment = {"start": words[0]["start"], "end": words[-1]["end"], "text": "".join(one["word"] for one in words)}
    return json.dumps({"segments": [{**segment, "words": words}], "language": "en"}).encode()


def write_sound(path, samples, codec="pcm_s16le", rate=RATE):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=rate, layout="stereo")
        frame = av.AudioFrame.from_ndarray(samples[None], format="s16", layout="mono")
        frame.sample_rate, frame.pts = RATE, 0
        for packet in [*stream.encode(frame), *stream.encode(None)]:
            container.mux(packet)
    return path
