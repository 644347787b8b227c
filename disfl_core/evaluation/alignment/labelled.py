"""Line up a file of labelled words with the gold, whatever its tokens and unit boundaries."""

from collections.abc import Iterator, Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein

from disfl_core.evaluation.alignment.reference import Match, Reference, Stream, first_run
from disfl_core.transcript.alignment import NONE, align

_COMPARED = 150_000
"""Words that decide which order of the gold a file follows, if it follows none exactly."""
_MOST_DIFFERENT = 0.15
_LONGEST_DIFFERENCE = 10


def _orders(reference: Reference) -> Iterator[np.ndarray]:
    """A system may have kept the stems of partial words, and may have dropped uh and um."""
    is_pause = np.append(reference.is_pause, False)[reference.number]
    for grouping in reference.groupings():
        whole = grouping.order[~reference.partial[grouping.order]]
        yield whole
        for other in (grouping.order, whole[~is_pause[whole]]):
            if len(other) != len(whole):
                yield other


def _closest(reference: Reference, streams: Sequence[Stream]) -> tuple[np.ndarray, int, bool]:
    """The order of the gold and the stream that differ least, and whether they are close at all."""
    for order in _orders(reference):
        for index, stream in enumerate(streams):
            if len(order) == len(stream.keys) and reference.keys[order].tolist() == stream.keys:
                return order, index, True
    best = next(_orders(reference)), 0, False
    length = min(len(streams[0].keys), _COMPARED)
    least = length // 3
    for order in _orders(reference):
        for index, stream in enumerate(streams):
            ours, theirs = reference.keys[order[:length]].tolist(), stream.keys[:length]
            distance = Levenshtein.distance(ours, theirs, score_cutoff=least, score_hint=64)
            if distance < least:
                best, least = (order, index, True), distance
    return best


def match_labelled(reference: Reference, streams: Sequence[Stream], file: str) -> tuple[Match, int]:
    """`streams` are the file's words in each order that they may be meant in. Also gives the index of the one used."""
    order, index, close = _closest(reference, streams)
    stream = streams[index]
    # What is not close will be refused, and its beginning is enough to say where.
    order = order if close else order[: _COMPARED // 5]
    keys = stream.keys if close else stream.keys[: _COMPARED // 5]
    match = Match(reference, order, stream, align(reference.keys[order].tolist(), keys))
    _refuse_if_astray(match, file)
    return match, index


def _refuse_if_astray(match: Match, file: str) -> None:
    reference = match.reference
    size = len(reference.words)
    limit = max(_MOST_DIFFERENT * size, min(3, size // 3))
    absent = match.missing & ~reference.is_pause
    different = "it does not match the gold (is it from another corpus or split?)"
    if match.changed.sum() > limit:
        number, theirs = match.first_difference()
        raise match.refusal(file, "unit", number, different, theirs)
    places: list[tuple[int, str, int | None]] = []
    no_labels = "it has no labels for part of the gold (was it made under another protocol?)"
    places += [(int(number), no_labels, None) for number in match.lost_units(reference.is_pause)[:1]]
    if (start := first_run(np.flatnonzero(match.missing | match.changed), _LONGEST_DIFFERENCE)) is not None:
        places.append((start, no_labels if match.missing[start] else different, None))
    tail = int(np.flatnonzero(~match.missing).max(initial=NONE)) + 1
    if absent[tail:].any():
        places.append((tail, no_labels, None))
    spoken = np.unique(match.stream.word_of)
    if (at := first_run(np.searchsorted(spoken, match.invented), _LONGEST_DIFFERENCE)) is not None:
        extra = "it has text that the gold lacks (is it from another corpus or split?)"
        places.append((match.after(int(spoken[at])), extra, int(spoken[at])))
    if places:
        number, cause, theirs = min(places, key=lambda place: place[0])
        raise match.refusal(file, "unit", number, cause, theirs)
    if match.changed.sum() + absent.sum() + len(match.invented) > limit:
        number, theirs = match.first_difference()
        raise match.refusal(file, "unit", number, different, theirs)
