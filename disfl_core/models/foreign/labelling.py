"""Units from what a foreign model gives: a probability for each word, or a text."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from disfl_core.formats.pairs.deriving import derived
from disfl_core.models.base import Model
from disfl_core.transcript import Unit
from disfl_core.transcript.alignment import NONE, align, spelling, words_of
from disfl_core.transcript.brackets import inferred
from disfl_core.transcript.words import split_punctuation

_STRETCH_WORDS = 60


class ForeignModel(Model):
    """It knows no units, so it takes a passage in stretches of whole sentences."""

    def divide(self, passages: Sequence[Unit]) -> list[Unit]:
        return self.annotate([passage.part(*span) for passage in passages for span in stretches(passage.words)])


def stretches(words: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Spans that a model trained on sentences can take, cut at a sentence's end where there is one."""
    start = 0
    while len(words) - start > _STRETCH_WORDS:
        edges = range(start + _STRETCH_WORDS, start, -1)
        stop = next((at for at in edges if set(split_punctuation(words[at - 1])[2]) & set(".?!。？！")), edges[0])
        yield start, stop
        start = stop
    yield start, len(words)


def from_probabilities(unit: Unit, probability: Sequence[float], is_filler: Sequence[bool] | None = None) -> Unit:
    """A word is edited if that is likelier than not."""
    labelled = inferred(unit, [value > 0.5 for value in probability], is_filler or [False] * len(unit.words))
    return replace(labelled, probability=tuple(probability))


def from_text(unit: Unit, text: str) -> Unit:
    """Labels for the words that the text deletes. Labels cannot hold the words that it changes or adds."""
    spoken = [word for word in unit.words if spelling(word)]
    pairing = align(list(map(spelling, spoken)), list(filter(None, map(spelling, words_of(text)))))
    kept = [word for word, partner in zip(spoken, pairing.first, strict=True) if partner != NONE]
    labelled = derived(unit, kept) or unit.annotated()
    return replace(labelled, probability=tuple(map(float, labelled.edited)))
