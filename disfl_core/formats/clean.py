"""Clean text, a line for each turn."""

from disfl_core.cleaning import clean_text
from disfl_core.transcript import Transcript


def write(transcript: Transcript) -> bytes:
    return clean_text(transcript).encode()
