"""Where a cut would do harm out of all proportion, the network's scores are overruled before they are decoded."""

from collections.abc import Sequence

import numpy as np

from disfl_core.models.features.filler_tags import FILLER_TAGS
from disfl_core.models.transformer import output
from disfl_core.models.transformer.inputs import JOINED
from disfl_core.transcript.words import plain_form

_PREFIXES = frozenset("re- co- de- pre- sub- un- ex- non- mid- over- under-".split())
_SURELY_NOT = -10.0
_SURE_PAUSE, _SURE_MARKER = 0.9, 0.7
_MAY_BE_MEANT = np.where(output.IS_FILLED_PAUSE, 1 - _SURE_PAUSE, np.where(output.tags_of("D"), 1 - _SURE_MARKER, 1))
_GOES_ON, _MAY_GO_ON = [FILLER_TAGS.index(tag) for tag in ("I-E", "I-D")], 0.2
_IS_EDITING = output.tags_of("ED")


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
    """The halves of what is plainly one word are cut together or not at all. A half is no pause, as in "uh-uh"."""
    for at in reversed(range(len(words) - 1)):
        if spaces[at]:
            continue
        if _is_first_half(words, at):
            rows[at] = rows[at + 1]
            rows[at, output.INTERRUPTION] = rows[at, output.ENDING][1:] = _SURELY_NOT
        elif words[at].endswith(JOINED) and plain_form(words[at]) == plain_form(words[at + 1]) + "-":
            rows[at : at + 2, output.FILLER][:, 1:] = _SURELY_NOT


def keep_doubtful_fillers(rows: np.ndarray) -> None:
    """A word that may be meant, such as a unit of measure, is no pause or marker."""
    scores = rows[:, output.FILLER]
    shares = np.exp(scores - scores.max(1, keepdims=True))
    shares /= shares.sum(1, keepdims=True)
    scores[shares[:, :1] > _MAY_BE_MEANT] = _SURELY_NOT
    # A phrase goes as its first word does, or "you know" could leave "know" behind.
    for at in (np.flatnonzero(shares[1:, _GOES_ON].sum(1) > _MAY_GO_ON) + 1).tolist():
        before = FILLER_TAGS[scores[at - 1].argmax()][-1]
        if before not in "ED":
            scores[at, _GOES_ON] = _SURELY_NOT
        elif not scores[at].argmax():
            scores[at, FILLER_TAGS.index(f"I-{before}")] = scores[at, 0] + 1


def keep_negated_corrections(rows: np.ndarray, words: Sequence[str]) -> None:
    """Cutting "six" alone from "not six, I mean ten" could turn the meaning round, so it stays as it was said."""
    taken_back = rows[:, output.TAKEN_BACK]
    for start in (np.flatnonzero(taken_back[1:] > 0) + 1).tolist():
        if plain_form(words[start - 1]) != "not" or taken_back[start - 1] > 0:
            continue
        end = next((at for at in range(start, len(rows)) if taken_back[at] <= 0), len(rows))
        if _IS_EDITING[rows[end : end + 2, output.FILLER].argmax(1)].any():
            taken_back[start:end] = 0


def take_retraced_words(probability: np.ndarray, threshold: float, rows: np.ndarray, words: Sequence[str]) -> None:
    """Cutting "May, I mean" alone from "in May, I mean in June" would leave "in in", so the first "in" goes too."""
    is_cut = probability > threshold
    is_between = output.IS_PAUSE[rows[:, output.FILLER].argmax(1)]
    for start in (np.flatnonzero(is_cut[1:] & ~is_cut[:-1] & ~is_between[:-1]) + 1).tolist():
        resumed = next((at for at in range(start, len(words)) if not (is_cut[at] or is_between[at])), None)
        form, has_no_pause = plain_form(words[start - 1]), words[start - 1][-1].isalpha()
        if resumed and has_no_pause and form == plain_form(words[resumed]) and form != plain_form(words[start]):
            probability[start - 1] = probability[start]
