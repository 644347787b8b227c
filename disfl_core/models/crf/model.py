"""The baseline of Wang, Che and Liu (2016): a conditional random field over the pointer network's features."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from disfl_core.models.card import Card
from disfl_core.models.features.copy_features import WORD_REACH, copy_features
from disfl_core.models.features.crfsuite import opened
from disfl_core.models.features.pos_tagger import PosTagger
from disfl_core.models.word_model import Forms, WordModel

EDITED_FILE, FILLER_FILE = "edited.crfsuite", "filler.crfsuite"
Features = list[list[str]]


def filler_features(forms: Forms) -> Features:
    wide = ["<s>", *("<partial>" if form[-1] == "-" else form for form in forms), "</s>"]
    return [
        [f"w={word}", f"l={left}", f"r={right}", f"lw={left} {word}", f"wr={word} {right}"]
        for left, word, right in zip(wide, wide[1:], wide[2:], strict=False)
    ]


def edited_features(batch: Sequence[Forms], tagger: PosTagger) -> Iterator[Features]:
    """Words and tags around each word, the 78 copy features, and the nearest copy ahead joined with the tag."""
    all_tags = tagger.tag(batch)
    for forms, tags, copies in zip(batch, all_tags, copy_features(batch, all_tags), strict=True):
        rows = filler_features(forms)
        for at, number in np.argwhere(copies[: len(forms)]).tolist():
            rows[at].append(f"c{number}")
        ahead = copies[:, WORD_REACH : 2 * WORD_REACH]
        nearest = [0, *(ahead.any(1) * (ahead.argmax(1) + 1)).tolist()]
        wide = [0, 0, *tags, 0, 0]
        for at, row in enumerate(rows):
            a, b, tag, d, e = wide[at : at + 5]
            row += [
                f"t={tag}",
                f"lt={b} {tag}",
                f"tr={tag} {d}",
                f"llt={a} {b} {tag}",
                f"ltr={b} {tag} {d}",
                f"trr={tag} {d} {e}",
            ]
            row += [
                f"n={nearest[at + 1]} {tag}",
                f"ln={nearest[at]} {nearest[at + 1]}",
                f"nr={nearest[at + 1]} {nearest[at + 2]}",
            ]
            if nearest[at + 1]:
                row.append(f"wn={forms[at]} {min(nearest[at + 1], 5)}")
        yield rows


@dataclass
class CrfFiles:
    tagger: PosTagger
    edited: bytes = b""
    filler: bytes = b""


class Crf(WordModel):
    def __init__(self, card: Card, files: CrfFiles) -> None:
        super().__init__(card)
        self.files = files

    def predict(self, batch: list[Forms]) -> Iterator[np.ndarray]:
        edited, filler = opened(self.files.edited), opened(self.files.filler)
        inside = [label for label in edited.labels() if label.startswith("edited")]
        for forms, features in zip(batch, edited_features(batch, self.files.tagger), strict=True):
            edited.set(features)
            probability = np.array(
                [sum(edited.marginal(label, at) for label in inside) for at in range(len(forms))]
            ).clip(0, 1)
            yield np.stack(
                [probability, probability > self.threshold, list(map(int, filler.tag(filler_features(forms))))], 1
            )


def load(folder: Path, card: Card) -> Crf:
    return Crf(
        card, CrfFiles(PosTagger.load(folder), *((folder / name).read_bytes() for name in (EDITED_FILE, FILLER_FILE)))
    )
