"""Line up a file of labelled words with the gold, whatever its tokens and unit boundaries."""

from collections.abc import Iterator, Sequence

import numpy as np

from disfl_core.errors import DisflError
from disfl_core.evaluation.alignment.match import Match, Stream
from disfl_core.evaluation.alignment.reference import Reference
from disfl_core.evaluation.gold import Gold
from disfl_core.progress import Progress
from disfl_core.transcript.alignment import NONE, align, closest

_MOST_DIFFERENT_IF_VERBATIM = 0.02


def _orders(reference: Reference) -> Iterator[np.ndarray]:
    """A system may have kept the stems of partial words, and may have dropped uh and um."""
    for grouping in reference.groupings():
        spoken = grouping.only(reference.spoken)
        whole = spoken.only(~reference.partial).order
        yield from (whole, spoken.order, whole[~reference.is_pause[whole]])


def _closest(reference: Reference, streams: Sequence[Stream]) -> tuple[np.ndarray, int]:
    orders = {}
    for order in _orders(reference):
        orders[hash(order.tobytes())] = order
        for index, stream in enumerate(streams):
            if len(order) == len(stream.keys) and reference.keys[order].tolist() == stream.keys:
                return order, index
    ways = [(order, index) for order in orders.values() for index in range(len(streams))]
    return ways[closest((reference.keys[order].tolist(), streams[index].keys) for order, index in ways)]


def match_labelled(gold: Gold, streams: Sequence[Stream], file: str, progress: Progress) -> tuple[Match, int]:
    """`streams` are the file's words in each order that they may be meant in. Also gives the index of the one used."""
    reference = gold.reference
    order, index = _closest(reference, streams)
    stream = streams[index]
    if not stream.keys:
        raise DisflError(f"{file}: there are no words in it")
    match = Match(reference, order, stream, align(reference.keys[order].tolist(), stream.keys, progress=progress))
    match.refuse_other_data(gold, file, "unit")
    # A tagger's file that copies the gold's words and then stops is damaged. A recogniser may just miss the last words.
    is_verbatim = match.changed.sum() + len(match.invented) <= _MOST_DIFFERENT_IF_VERBATIM * len(stream.keys)
    end = match.unanswered_end((reference.number != NONE) & ~reference.is_pause)
    if is_verbatim and len(end):
        raise DisflError(
            f"{file}: it is truncated: it ends after unit {stream.lines[-1]}, where {match.place(gold, end[0])}"
        )
    return match, index
