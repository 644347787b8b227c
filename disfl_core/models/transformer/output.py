"""From the transformer's scores for each word to well-formed units."""

from collections.abc import Iterator

import numpy as np

from disfl_core.models.card import Decision
from disfl_core.models.features.filler_tags import FILLER_TAGS
from disfl_core.transcript import MAX_DEPTH, Ending, Filler, Repair

REACH = 32
ENDINGS: tuple[Ending, ...] = ("open", "complete", "abandoned")

# The columns of a word's row of logits.
EDITED, INTERRUPTION = 0, 1
ENDING = slice(2, 2 + len(ENDINGS))
FILLER = slice(ENDING.stop, ENDING.stop + len(FILLER_TAGS))
START = slice(FILLER.stop, FILLER.stop + REACH)
"""If a `+` follows this word: how many words before it the reparandum starts."""
END = slice(START.stop, START.stop + REACH)
"""If a `+` follows this word: how many words after it the bracket closes."""
TAKEN_BACK = END.stop
"""Edited, or in a false start. Checkpoints of card format 1 lack this column."""
COLUMNS = TAKEN_BACK + 1


def tags_of(kinds: str) -> np.ndarray:
    """For each filler tag, whether it is of one of these kinds."""
    return np.array([tag[-1] in kinds for tag in FILLER_TAGS])


IS_FILLED_PAUSE, IS_PAUSE = tags_of("F"), tags_of("FED")
_UNLIKELY_INTERRUPTION = 0.003
_SURE_INTERRUPTION, _NEVER = 1.5, -10.0
_LONGEST_CHAIN = MAX_DEPTH // 4


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.maximum(logits, -30)))


def _bracket_logits(rows: np.ndarray) -> np.ndarray:
    """The log odds that a word is edited, as implied by where a `+` is likely and where its bracket would open."""
    interruption = _sigmoid(rows[:, INTERRUPTION].astype(float))
    fluent = np.ones(len(rows))
    for last in np.flatnonzero(interruption > _UNLIKELY_INTERRUPTION).tolist():
        starts = rows[last, START][: last + 1][::-1]
        weights = np.exp(starts - starts.max())
        fluent[last + 1 - len(starts) : last + 1] *= 1 - interruption[last] * weights.cumsum() / weights.sum()
    fluent = fluent.clip(1e-6, 1 - 1e-4)
    return np.log((1 - fluent) / fluent)


def edited_probability(rows: np.ndarray, decision: Decision, segmented: bool) -> np.ndarray:
    """The mean of the word's own log odds and the brackets', calibrated by Platt scaling.

    Undivided text is scaled apart, because what looks like a reparandum there may be an abandoned unit.
    """
    logits = (rows[:, EDITED] + _bracket_logits(rows)) / 2
    if not segmented and decision.undivided_scale is not None:
        return _calibrated(logits, decision.undivided_scale, decision.undivided_shift)
    return _calibrated(logits, decision.scale, decision.shift)


def cut_probability(rows: np.ndarray, decision: Decision) -> np.ndarray:
    """That each word was taken back, calibrated by Platt scaling.

    The words of one try share the mean of their log odds, so that no threshold cuts a part of it and leaves a stump.
    A filled pause is taken back only between two words that are.
    """
    logits = rows[:, TAKEN_BACK].astype(float)
    if logits.max() > 0:
        is_pause = IS_FILLED_PAUSE[rows[:, FILLER].argmax(1)]
        words = np.flatnonzero(~is_pause)
        own, ends_try = logits[words], rows[words, INTERRUPTION] > _SURE_INTERRUPTION
        opens_try = np.concatenate([[True], (own[:-1] <= 0) | (own[1:] <= 0) | ends_try[:-1]])[: len(own)]
        tries = opens_try.cumsum() - 1
        logits[words] = shared = (np.bincount(tries, own) / np.bincount(tries))[tries]
        pauses = np.flatnonzero(is_pause)
        around, after = np.concatenate([[_NEVER], shared, [_NEVER]]), np.searchsorted(words, pauses)
        logits[pauses] = np.minimum(around[after], around[after + 1])
    return _calibrated(logits, decision.cut_scale, decision.cut_shift)


def _calibrated(logits: np.ndarray, scale: float | None, shift: float | None) -> np.ndarray:
    return _sigmoid((1.0 if scale is None else scale) * logits + (shift or 0.0))


def unit_ends(rows: np.ndarray, edited: list[bool], tags: list[int]) -> Iterator[tuple[int, Ending]]:
    """Where each unit ends, and how. None ends inside a reparandum or the interregnum after it."""
    endings = rows[:, ENDING]
    likely = np.flatnonzero(np.logaddexp(endings[:-1, 1], endings[:-1, 2]) > endings[:-1, 0]).tolist()
    last_word, looked_until = 0, 0
    for index in [*likely, len(rows) - 1]:
        before = range(index, looked_until - 1, -1)
        last_word = next((at for at in before if edited[at] or not IS_PAUSE[tags[at]]), last_word)
        looked_until = index + 1
        if not edited[last_word] or index == len(rows) - 1:
            yield index + 1, ENDINGS[1 + int(endings[index, 2] > endings[index, 1])]


def best_repairs(rows: np.ndarray, edited: list[bool], fillers: list[Filler]) -> list[Repair]:
    """The best-scored brackets that nest, and whose edited words are exactly `edited`.

    Interruption points are taken from the right, so each repair only has to fit in with those already chosen.
    """
    repairs: list[Repair] = []
    run_start = 0
    # A bracket that closed inside "I mean" would have half of it cut as the interregnum.
    in_filler = {edge for start, end, _ in fillers for edge in range(start + 1, end)}
    for last in reversed(range(len(edited))):
        if not edited[last]:
            continue
        if last + 1 == len(edited) or not edited[last + 1]:
            run_start = next((at for at in range(last, 0, -1) if not edited[at - 1]), 0)
        near = repairs[-2 * REACH - MAX_DEPTH :]
        around = [other for other in near if other.start <= last]
        if around and (rows[last, INTERRUPTION] <= 0 or len(around) >= _LONGEST_CHAIN):
            continue
        # The words before this start need a repair of their own, so it should follow a likely interruption point.
        first = max([run_start, last - REACH + 1, *(other.start for other in around)])
        start = max(
            range(first, last + 1),
            key=lambda at: (
                rows[last, START][last - at]
                - (0 if around or at == run_start else np.logaddexp(0, -rows[at - 1, INTERRUPTION]))
            ),
        )
        limit = min([len(edited), last + REACH, *(other.interruption for other in around)])
        later = [other for other in near if last < other.start < limit]
        ends = [end for end in range(last + 1, limit + 1) if not any(other.start < end < other.end for other in later)]
        repairs.append(
            Repair(start, last + 1, max(ends, key=lambda end: (end not in in_filler, rows[last, END][end - last - 1])))
        )
    return repairs
