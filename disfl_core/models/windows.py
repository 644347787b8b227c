"""Run a network over sequences of any length, in batches of overlapping windows."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")


def batches_by_length(lengths: Sequence[int], budget: int) -> Iterator[list[int]]:
    """Indexes in batches of similar length, each with about `budget` positions once padded."""
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > budget:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch


def window_spans(length: int, size: int, margin: int) -> Iterator[tuple[int, int, int, int]]:
    """Start and end of each window, and of the part that it decides, which has `margin` words on each inner side."""
    decided = 0
    while decided < length:
        start = max(0, min(decided - margin, length - size))
        end = min(length, start + size)
        until = end if end == length else end - margin
        yield start, end, decided, until
        decided = until


def predict_in_windows(
    sequences: Sequence[tuple[Item, ...]],
    predict: Callable[[list[tuple[Item, ...]]], Iterable[np.ndarray]],
    size: int,
    margin: int,
    budget: int = 2048,
) -> list[np.ndarray]:
    """One row per item of each non-empty sequence. Equal windows are predicted once."""
    uses = defaultdict(list)
    for number, sequence in enumerate(sequences):
        for start, end, first, until in window_spans(len(sequence), size, margin):
            uses[sequence[start:end]].append((number, slice(first, until), slice(first - start, until - start)))
    windows = list(uses)
    rows: dict[int, np.ndarray] = {}
    for indexes in batches_by_length(list(map(len, windows)), budget):
        batch = [windows[index] for index in indexes]
        for window, predicted in zip(batch, predict(batch), strict=True):
            for number, decided, part in uses[window]:
                if number not in rows:
                    rows[number] = np.empty((len(sequences[number]), *predicted.shape[1:]), predicted.dtype)
                rows[number][decided] = predicted[part]
    return [rows[number] for number in range(len(sequences))]
