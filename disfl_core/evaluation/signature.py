"""What a score was measured on, in a form that can be quoted."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from disfl_core import __version__
from disfl_core.evaluation import bootstrap
from disfl_core.transcript import Transcript
from disfl_core.transcript.words import whole_form

_OPENING_WORDS = 20


def data_hash(transcripts: Iterable[Transcript]) -> str:
    """Covers the words, the units and their labels, and not file names or layout."""
    digest = hashlib.sha256()
    for transcript in transcripts:
        labels = [(u.words, list(map(tuple, u.repairs)), list(map(tuple, u.fillers))) for u in transcript.units]
        digest.update(ascii(labels).encode())
        if transcript.fluent is not None:
            digest.update(ascii(list(map(transcript.fluent_version, transcript.units))).encode())
    return digest.hexdigest()[:12]


def identity(transcript: Transcript) -> int | str:
    """Its number in its corpus, which every release's file name shares, or else its name."""
    return transcript.corpus.number if transcript.corpus else transcript.name


def opening_hash(transcript: Transcript) -> str:
    """Recognises a conversation by its first words, under any name, format or labels."""
    forms = filter(None, (whole_form(word) for turn in transcript.turns for word in turn.words))
    return hashlib.sha256(ascii(list(islice(forms, _OPENING_WORDS))).encode()).hexdigest()[:10]


@dataclass(frozen=True)
class Signature:
    """All that decides a score and its interval. As text, it is what a paper quotes."""

    protocol: str
    split: str | None
    data: str
    checkpoint: str
    corrected: int = 0
    """How many units of the gold were corrected after it was read."""
    samples: int = bootstrap.SAMPLES
    seed: int = bootstrap.SEED
    version: str = __version__

    def __str__(self) -> str:
        parts = {**vars(self), "split": self.split or "all"}
        return "|".join(f"{name}:{value}" for name, value in parts.items() if value or name != "corrected")
