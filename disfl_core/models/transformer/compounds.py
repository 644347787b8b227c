"""Words that are divided in case they hide a repair, but are plainly one word. They are cut together or not at all."""

from collections.abc import Sequence

import numpy as np

from disfl_core.models.transformer import output
from disfl_core.models.transformer.inputs import JOINED
from disfl_core.transcript.words import plain_form

_PREFIXES = frozenset("re- co- de- pre- sub- un- ex- non- mid- over- under-".split())
_SURELY_NOT = -10.0


def _is_first_half(words: Sequence[str], at: int) -> bool:
    """Of "re-read", or of a range such as "2013–2017"."""
    first, second = plain_form(words[at]), plain_form(words[at + 1])
    if words[at].endswith(JOINED):
        return first in _PREFIXES and not second.endswith("-") and not (at and words[at - 1].endswith(JOINED))
    is_range = first[-1].isdigit() and second[0].isdigit() and words[at].endswith(("–", "—", "--"))
    return first != second and (
        is_range or (words[at].endswith("–") and words[at][0].isupper() and words[at + 1].istitle())
    )


def tie_compounds(rows: np.ndarray, words: Sequence[str], spaces: Sequence[bool]) -> None:
    """Give a first half the scores of the second. A half is never a pause, as in "uh-uh"."""
    for at in reversed(range(len(words) - 1)):
        if spaces[at]:
            continue
        if _is_first_half(words, at):
            rows[at] = rows[at + 1]
            rows[at, output.INTERRUPTION] = rows[at, output.ENDING][1:] = _SURELY_NOT
        elif words[at].endswith(JOINED) and plain_form(words[at]) == plain_form(words[at + 1]) + "-":
            rows[at : at + 2, output.FILLER][:, 1:] = _SURELY_NOT
