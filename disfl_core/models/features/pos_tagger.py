"""A small part-of-speech tagger on CRFsuite, for the features of the pointer network and the CRF."""

from collections.abc import Sequence
from pathlib import Path

from disfl_core.models.features.crfsuite import opened

TAGGER_FILE = "tagger.crfsuite"


def tagger_features(forms: Sequence[str]) -> list[list[str]]:
    wide = ["<s>", *forms, "</s>", "</s>"]
    return [
        [
            f"w={form}",
            f"end1={form[-1:]}",
            f"end2={form[-2:]}",
            f"end3={form[-3:]}",
            f"begin={form[:2]}",
            f"hyphen={'-' in form}",
            f"before={wide[at]}",
            f"after={wide[at + 2]}",
            f"after_end={wide[at + 2][-2:]}",
        ]
        for at, form in enumerate(forms)
    ]


class PosTagger:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.numbers = {tag: number for number, tag in enumerate(opened(data).labels(), 1)}

    def tag(self, batch: Sequence[Sequence[str]]) -> list[list[int]]:
        """Tag numbers, from 1."""
        tagger = opened(self.data)
        return [[self.numbers[tag] for tag in tagger.tag(tagger_features(forms))] for forms in batch]

    def save(self, folder: Path) -> None:
        (folder / TAGGER_FILE).write_bytes(self.data)

    @classmethod
    def load(cls, folder: Path) -> "PosTagger":
        return cls((folder / TAGGER_FILE).read_bytes())
