"""Which words the scout is unsure of, and the stretches around them that the encoder reads."""

from typing import NamedTuple

import numpy as np

from disfl_core.models.transformer import output
from disfl_core.models.transformer.inputs import WINDOW, Crop, EncodedTexts
from disfl_core.models.windows import window_spans

_WINDOW_MARGIN = 20
# The encoder also decides this many words on each side, since it may draw a cut wider than the scout did.
_SPREAD = 2
_SURE_PAUSE = 4.0


class Care(NamedTuple):
    """How much the encoder reads."""

    unlikely: float
    """Below these log odds of being cut, a word is left alone."""
    sure_of_repeat: float
    before: int
    after: int
    """Words of context."""


CUTTING = Care(-1.5, 2.0, 4, 6)
# The threshold that is best for F1 is lower than the one for cuts, so less likely words can still pass it.
SCORING = Care(-6.0, 6.0, 12, 12)


def doubtful(rows: np.ndarray, texts: EncodedTexts, care: Care) -> np.ndarray:
    """The scout alone cuts only what is said again, since it cannot tell a correction from a list of similar things."""
    repair, fillers = rows[:, [output.EDITED, output.TAKEN_BACK]], rows[:, output.FILLER]
    pause = fillers[:, output.IS_FILLED_PAUSE].max(1) - fillers[:, ~output.IS_FILLED_PAUSE].max(1)
    may_be_repair = (repair.max(1) > care.unlikely) & ((repair.min(1) < care.sure_of_repeat) | ~texts.said_again())
    # A filled pause goes whether or not it lies in a reparandum.
    return (may_be_repair | (pause > care.unlikely)) & (pause < _SURE_PAUSE)


def crops_around(is_doubtful: np.ndarray, texts: EncodedTexts, care: Care) -> list[Crop]:
    """Doubtful words whose contexts would overlap share a crop. None passes its own text's edge, or a window's size."""
    places = np.flatnonzero(is_doubtful)
    if not len(places):
        return []
    starts = places - np.minimum(texts.before[places], care.before)
    ends = places + np.minimum(texts.after[places], care.after) + 1
    opens = np.flatnonzero(np.concatenate([[True], starts[1:] >= ends[:-1]]))
    closes = np.append(opens[1:], len(places)) - 1
    crops = []
    for start, end, first, last in np.stack([starts[opens], ends[closes], places[opens], places[closes]], 1).tolist():
        for window in window_spans(end - start, WINDOW, _WINDOW_MARGIN):
            crop = Crop(*(start + edge for edge in window))
            crops.append(
                crop._replace(first=max(crop.first, first - _SPREAD), until=min(crop.until, last + 1 + _SPREAD))
            )
    return crops
