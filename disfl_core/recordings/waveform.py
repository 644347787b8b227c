"""What is read from a converted recording, without loading it."""

import wave
from pathlib import Path

import numpy as np

_MOST_SAMPLES_A_PEAK = 8192


def duration(sound: Path) -> float:
    """In seconds."""
    with wave.open(str(sound)) as file:
        return file.getnframes() / file.getframerate()


def peaks(sound: Path, start: float, end: float, count: int) -> list[int]:
    """The loudest sample in each of `count` equal steps between two times. Of a long step, only the start is read."""
    found = []
    with wave.open(str(sound)) as file:
        edges = (np.linspace(start, end, count + 1) * file.getframerate()).clip(0, file.getnframes()).astype(int)
        for first, size in zip(edges.tolist(), np.diff(edges).clip(0, _MOST_SAMPLES_A_PEAK).tolist(), strict=False):
            file.setpos(first)
            samples = np.frombuffer(file.readframes(size), np.int16)
            found.append(max(int(samples.max(initial=0)), -int(samples.min(initial=0))))
    return found
