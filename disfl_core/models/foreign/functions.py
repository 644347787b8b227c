"""A Python function as a model."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from numbers import Real
from typing import Any

import numpy as np

from disfl_core.errors import DisflError
from disfl_core.models.card import Card, Provenance
from disfl_core.models.foreign import ARCHITECTURE, TextFunction, function_name
from disfl_core.models.foreign.labelling import ForeignModel, from_probabilities, from_text
from disfl_core.progress import Progress, no_progress, tracked
from disfl_core.transcript import Unit


class FunctionModel(ForeignModel):
    """The function is called once for each distinct text, since a call may cost money."""

    def __init__(self, function: TextFunction) -> None:
        super().__init__(Card(function_name(function), ARCHITECTURE, {}, data=Provenance(script=None)))
        self.function, self._answer = function, cache(lambda text: function(text))

    def __reduce__(self) -> tuple[Any, ...]:
        return FunctionModel, (self.function,), {"is_scored": self.is_scored}

    def rewrite(self, texts: Sequence[str], *, progress: Progress = no_progress) -> list[str] | None:
        """None if the function gives labels."""
        if not texts or not isinstance(self._answer(texts[0]), str):
            return None
        answers = []
        for text in tracked(texts, f"Running {self.name}", progress):
            if not isinstance(answer := self._answer(text), str):
                raise DisflError(f"{self.name} gave {answer!r:.60} for {text!r:.60}, where it gave text before")
            answers.append(answer)
        return answers

    def annotate(self, units: Sequence[Unit]) -> list[Unit]:
        return [self._labelled(unit, self._answer(unit.text)) for unit in units]

    def _labelled(self, unit: Unit, answer: Any) -> Unit:
        if isinstance(answer, str):
            return from_text(unit, answer)
        values = list(map(_probability, answer)) if isinstance(answer, Sequence | np.ndarray) else []
        tokens = len(unit.text.split())
        if len(values) != tokens or None in values:
            raise DisflError(
                f"{self.name} gave {answer!r:.60} for {unit.text!r:.60}; it must give a text, or for each of the "
                f"{tokens} words a flag, a probability, or E or O"
            )
        token_of = accumulate(unit.spaces[:-1], initial=0)
        return from_probabilities(unit, [values[token] or 0.0 for token in token_of])


def _probability(label: object) -> float | None:
    if isinstance(label, str):
        return {"E": 1.0, "O": 0.0}.get(label)
    return float(label) if isinstance(label, Real | np.bool_) and 0 <= float(label) <= 1 else None
