"""A trained transformer whose probabilities another model learns."""

from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from disfl_core import models
from disfl_core.errors import DisflError
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.inputs.corpus import read_corpus
from disfl_core.models.card import Card
from disfl_core.models.transformer.inputs import WINDOW
from disfl_core.models.transformer.model import BundledTransformer
from disfl_core.training.data.passages import Example, as_heard, example
from disfl_core.transcript import Transcript
from disfl_core.transcript.words import counted

_GROUP = 500
# Without punctuation a scout has most to learn.
_PLAIN_SHARE = 0.65


class Lesson(NamedTuple):
    example: Example
    rows: np.ndarray | None = None
    """A teacher's logits, which then stand in for the example's targets."""


class Teacher:
    def __init__(self, checkpoint: Path, unlabelled: Path | None, card: Card) -> None:
        """It is named among the sources on its pupil's `card`."""
        model = models.load(checkpoint)
        if not isinstance(model, BundledTransformer):
            raise DisflError(f"{checkpoint}: only a transformer can be a teacher")
        self.model, self.unlabelled = model, read_corpus([unlabelled]) if unlabelled else []
        card.data.sources.append(f"The probabilities of a teacher, {model.card.settings['encoder']}")
        if unlabelled:
            documents = counted(len(self.unlabelled), "document")
            card.data.sources.append(f"{documents} of {unlabelled.name}, model-labelled")

    def labelled(self) -> list[Transcript]:
        """It finds their units too, since another corpus's may follow other rules."""
        return self.model.for_scoring().label_all(map(PROTOCOLS["raw"].given, self.unlabelled))

    def lessons(self, random: Random) -> Iterator[Lesson]:
        """Each stretch in one style, since the teacher is less sure of some styles and the pupil should be too."""
        units = [as_heard(unit.annotated()) for transcript in self.unlabelled for unit in transcript.units]
        parts = [
            unit.part(start, min(start + WINDOW, len(unit.words)))
            for unit in units
            for start in range(0, len(unit.words), WINDOW)
        ]
        for first in range(0, len(parts), _GROUP):
            group = [
                example([part], random, segmented=False, plain_share=_PLAIN_SHARE)
                for part in parts[first : first + _GROUP]
            ]
            yield from map(Lesson, group, self.model.logits([tuple(one.words) for one in group], segmented=False))
