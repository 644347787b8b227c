"""Training examples for the models that read lower-case words without punctuation."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

from disfl_core.models.features.filler_tags import filler_tags
from disfl_core.models.features.vocabulary import Vocabulary
from disfl_core.models.word_model import WINDOW, Forms, heard_forms
from disfl_core.transcript import Unit
from disfl_core.transcript.words import UH_AND_UM

_MOST_WORDS = 12_000
_PARTIAL_WORDS_KEPT = 0.3
_LONE_WORDS_KEPT = 0.1
_FORGETTING = 2.0
_ALWAYS_FORGOTTEN = 0.04


class WordExample(NamedTuple):
    forms: Forms
    edited: list[bool]
    fillers: list[int]


@dataclass
class WordExamples:
    units: Sequence[Unit]
    fluent_share: float
    uh_dropped: float = 0.0
    """The share of units shown without uh and um, which recognisers and the wang-2016 protocol leave out."""

    def __post_init__(self) -> None:
        self.whole = []
        for unit in self.units:
            indexes, forms = heard_forms(unit.words)
            spoken = unit.keeping(indexes)
            self.whole.append(WordExample(forms[:WINDOW], spoken.edited[:WINDOW], filler_tags(spoken)[:WINDOW]))
        self.counts = Counter(form for example in self.whole for form in example.forms if not form.endswith("-"))

    def vocabulary(self) -> Vocabulary:
        return Vocabulary([form for form, count in self.counts.most_common(_MOST_WORDS) if count > 1])

    def draw(self, random: Random) -> Iterable[WordExample]:
        for example in self.whole:
            share = _LONE_WORDS_KEPT if len(example.forms) == 1 else self.fluent_share
            if any(example.edited) or random.random() < share:
                partial_kept, uh_kept = random.random() < _PARTIAL_WORDS_KEPT, random.random() >= self.uh_dropped
                kept = [
                    index
                    for index, form in enumerate(example.forms)
                    if (partial_kept or form[-1] != "-") and (uh_kept or form not in UH_AND_UM)
                ]
                if len(kept) == len(example.forms) > 0:
                    yield example
                elif kept:
                    forms, edited, fillers = ([column[index] for index in kept] for column in example)
                    yield WordExample(tuple(forms), edited, fillers)  # type: ignore[arg-type]

    def forgotten(self, batch: Sequence[WordExample], random: Random) -> set[str]:
        """Words to treat as unknown in this batch, the rarer the likelier, so that the unknown vectors are trained."""
        forms = dict.fromkeys(form for example in batch for form in example.forms)
        chances = (_ALWAYS_FORGOTTEN + _FORGETTING / (_FORGETTING + self.counts[form]) for form in forms)
        return {form for form, chance in zip(forms, chances, strict=True) if random.random() < chance}
