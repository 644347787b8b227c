"""What the models that give one label per word have in common."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from disfl_core.models.base import Model, on_all_words
from disfl_core.models.features.filler_tags import fillers_from_tags
from disfl_core.models.units import find_units
from disfl_core.models.windows import predict_in_windows
from disfl_core.transcript import Unit
from disfl_core.transcript.brackets import bracketed
from disfl_core.transcript.words import plain_form, spoken_indexes

Forms = tuple[str, ...]
WINDOW, MARGIN = 256, 40


def heard_forms(words: tuple[str, ...]) -> tuple[list[int], Forms]:
    indexes = spoken_indexes(words)
    return indexes, tuple(plain_form(words[index]) for index in indexes)


def with_labels(
    unit: Unit, heard: list[int], probability: Sequence[float], edited: Sequence[bool], tags: list[int]
) -> Unit:
    """The unit under per-word labels for the words that were heard."""
    spoken = unit.annotated().keeping(heard).annotated((), fillers_from_tags(tags))
    return on_all_words(unit, heard, replace(bracketed(spoken, edited), probability=tuple(probability)))


class WordModel(Model):
    @abstractmethod
    def predict(self, batch: list[Forms]) -> Iterable[np.ndarray]:
        """For each word, a row of its probability, whether it is edited, and its filler tag."""

    def annotate(self, units: Sequence[Unit]) -> list[Unit]:
        heard = [heard_forms(unit.words) for unit in units]
        rows = iter(predict_in_windows([forms for _, forms in heard if forms], self.predict, WINDOW, MARGIN))
        annotated = []
        for unit, (indexes, forms) in zip(units, heard, strict=True):
            probability, edited, tags = (next(rows) if forms else np.zeros((0, 3))).T.tolist()
            annotated.append(with_labels(unit, indexes, probability, list(map(bool, edited)), list(map(int, tags))))
        return annotated

    def divide(self, passages: Sequence[Unit]) -> list[Unit]:
        return self.annotate(find_units(passages))
