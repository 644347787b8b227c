"""Twelve invented conversations, written and labelled by a language model. They show the tools; they test nothing."""

from pathlib import Path

from disfl_core.inputs.corpus import read_corpus
from disfl_core.transcript import Transcript

FOLDER = Path(__file__).parent
TITLE = "Bundled sample (invented, model-labelled)"


def read_sample() -> list[Transcript]:
    return read_corpus(sorted(FOLDER.glob("*.dff")))
