"""Line up a file of labelled words with the gold, whatever its tokens and unit boundaries."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby

import numpy as np
from rapidfuzz.distance import Levenshtein

from disfl_core.evaluation.alignment.reference import Match, Reference, Stream, first_run
from disfl_core.evaluation.labels import NONE

_COMPARED = 150_000
"""Pieces that decide which order of the gold a file follows, if it follows none exactly."""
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


def _partners(ours: list[str], theirs: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each of our pieces, the index of theirs or NONE, and whether it was changed."""
    partner, changed = np.full(len(ours), NONE), np.zeros(len(ours), dtype=bool)
    steps = Levenshtein.opcodes(ours, theirs, score_hint=64)
    for equal, group in groupby(steps, key=lambda step: step.tag == "equal"):
        run = list(group)
        start, stop, first, last = run[0].src_start, run[-1].src_end, run[0].dest_start, run[-1].dest_end
        if not equal and "".join(ours[start:stop]) == "".join(theirs[first:last]):  # "gonna" and "gon na"
            ends = list(accumulate(map(len, theirs[first:last])))
            offsets = list(accumulate(map(len, ours[start:stop]), initial=0))[:-1]
            partner[start:stop] = first + np.searchsorted(ends, offsets, side="right")
            continue
        for step in run:
            if step.tag in ("equal", "replace"):
                partner[step.src_start : step.src_end] = np.arange(step.dest_start, step.dest_end)
                changed[step.src_start : step.src_end] = not equal
    return partner, changed


def match_labelled(reference: Reference, streams: Sequence[Stream], file: str) -> tuple[Match, int]:
    """`streams` are the file's words in each order that they may be meant in. Also gives the index of the one used."""
    order, index, close = _closest(reference, streams)
    stream = streams[index]
    # What is not close will be refused, and its beginning is enough to say where.
    order = order if close else order[: _COMPARED // 5]
    keys = stream.keys if close else stream.keys[: _COMPARED // 5]
    match = Match(reference, order, stream, *_partners(reference.keys[order].tolist(), keys))
    _forgive_split_words(match)
    _refuse_if_astray(match, file)
    return match, index


def _forgive_split_words(match: Match) -> None:
    """The "na" of "gon na" has no piece of the gold to itself, but it is not invented."""
    real = []
    for theirs in match.invented.tolist():
        number = match.beside[theirs]
        first = match.word[number]
        spelt = "".join(filter(str.isalnum, "".join(match.stream.words[max(first, theirs - 4) : theirs + 1]).lower()))
        if 0 <= first < theirs and "".join(filter(str.isalnum, match.reference.words[number])).startswith(spelt):
            match.retokenised[number] = not match.changed[number]
        else:
            real.append(theirs)
    match.invented = np.array(real, dtype=int)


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
