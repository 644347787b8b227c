"""The 78 hand-crafted features of Wang, Che and Liu (2016)."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

WORD_REACH, PAIR_REACH = 15, 4
COPY_FEATURES = 4 * WORD_REACH + 4 * PAIR_REACH + 2
_FUZZY_THRESHOLD = 0.8


@lru_cache(maxsize=1 << 16)
def fuzzy_match(first: str, second: str) -> bool:
    """The slides' ratio cannot pass 0.5 as printed; with the factor 2 it is Dice's coefficient over letters."""
    shared = (Counter(first) & Counter(second)).total()
    return 2 * shared > _FUZZY_THRESHOLD * (len(first) + len(second))


def duplicates(numbers: np.ndarray, reach: int) -> np.ndarray:
    """Whether each item equals the one k away, for k from -reach to reach without 0. The number 0 equals nothing."""
    neighbours = sliding_window_view(np.pad(numbers, ((0, 0), (reach, reach))), 2 * reach + 1, axis=1)
    return np.delete((neighbours == numbers[..., None]) & (numbers[..., None] != 0), reach, axis=-1)


def copy_features(batch: Sequence[Sequence[str]], tags: Sequence[Sequence[int]]) -> np.ndarray:
    """Shape (units, longest unit + 1, 78): same word, same tag, same word pair, same tag pair, fuzzy neighbours."""
    shape = len(batch), max(map(len, batch)) + 1
    word_numbers, tag_numbers = np.zeros(shape, dtype=np.int64), np.zeros(shape, dtype=np.int64)
    fuzzy = np.zeros((*shape, 2), dtype=bool)
    for row, forms in enumerate(batch):
        seen: dict[str, int] = {}
        word_numbers[row, : len(forms)] = [seen.setdefault(form, len(seen) + 1) for form in forms]
        tag_numbers[row, : len(forms)] = tags[row]
        matches = list(map(fuzzy_match, forms, forms[1:]))
        fuzzy[row, 1 : len(forms), 0] = fuzzy[row, : len(forms) - 1, 1] = matches
    singles = [duplicates(numbers, WORD_REACH) for numbers in (word_numbers, tag_numbers)]
    pairs = [duplicates(_pair_numbers(numbers), PAIR_REACH) for numbers in (word_numbers, tag_numbers)]
    return np.concatenate([*singles, *pairs, fuzzy], axis=-1)


def _pair_numbers(numbers: np.ndarray) -> np.ndarray:
    following = np.roll(numbers, -1, axis=1)
    return np.where((numbers > 0) & (following > 0), numbers * (numbers.max() + 1) + following, 0)
