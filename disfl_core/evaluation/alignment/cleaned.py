"""Find which words of the gold a cleaned text deleted."""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Indel

from disfl_core.errors import DisflError
from disfl_core.evaluation.alignment.reference import Grouping, Match, Reference, Stream, first_run, pieces
from disfl_core.evaluation.labels import NONE

_FENCE = re.compile(r"\s*```\w*\s*")
_NUMBER = re.compile(r"\s*(\d+)[.):](?:\s+|$)")
_MOST_DIFFERENT = 0.3
_LONGEST_INVENTION = 20
_ASTRAY_LINES = 3
_ANCHOR = 8
_MOST_CELLS = 1_000_000
_SAME, _CHANGED = 1000, 300
_EDITED, _FILLER, _FLUENT = range(3)
_DIFFERENT = "it does not match the gold (is it from another corpus or split?)"

Chunk = tuple[int, int, int, int]
"""A stretch of the gold's pieces and the stretch of the text's pieces that came from it."""


def _lines(text: str, speakers: set[str]) -> list[tuple[int, list[str]]]:
    """Numbered lines of words, without the code fence, list numbers and speaker names that wrap an answer."""
    lines = {number: line for number, line in enumerate(text.splitlines(), 1) if not _FENCE.fullmatch(line)}
    counts = [_NUMBER.match(line) for line in lines.values() if line.strip()]
    if len(counts) > 1 and [count and int(count[1]) for count in counts] == list(range(1, len(counts) + 1)):
        lines = {number: _NUMBER.sub("", line, count=1) for number, line in lines.items()}
    parts = {number: line.partition(":") for number, line in lines.items() if line.strip()}
    if all(colon and name.strip() in speakers for name, colon, _ in parts.values()):
        lines.update({number: rest for number, (_, _, rest) in parts.items()})
    return [(number, line.split()) for number, line in lines.items()]


def fillers_of(reference: Reference) -> np.ndarray:
    """The scored words that a cleaner may delete without calling them edited."""
    gold = reference.gold
    marked = [kind in ("F", "E", "D") for unit in gold.units for kind in unit.filler_kinds]
    return np.array(marked) | reference.is_pause | gold.labels.interregnum


def _whole(reference: Reference, grouping: Grouping) -> Grouping:
    whole = ~reference.partial[grouping.order]
    return grouping._replace(order=grouping.order[whole], group=grouping.group[whole])


def _line_chunks(ours: list[str], grouping: Grouping, stream: Stream, numbers: list[int]) -> list[Chunk] | None:
    """A chunk for each line, unless the lines turn out to be shifted against the gold's."""
    our_edges = np.searchsorted(grouping.group, np.arange(grouping.size + 1)).tolist()
    their_edges = [*np.searchsorted(stream.lines[stream.word_of], numbers).tolist(), len(stream.keys)]
    chunks = [(*one, *other) for one, other in zip(pairwise(our_edges), pairwise(their_edges), strict=True)]
    astray = [
        2 * sum(map(set(ours[start:stop]).__contains__, stream.keys[first:last])) < last - first
        for start, stop, first, last in chunks
        if last > first
    ]
    too_long = any((stop - start) * (last - first) > _MOST_CELLS for start, stop, first, last in chunks)
    return None if too_long or first_run(np.flatnonzero(astray), _ASTRAY_LINES) is not None else chunks


def _anchored_chunks(ours: list[str], theirs: list[str]) -> list[Chunk]:
    """Cut both streams in the middle of long stretches that they share."""
    cuts = [
        (block.a + block.size // 2, block.b + block.size // 2)
        for block in Indel.opcodes(ours, theirs).as_matching_blocks()
        if block.size >= _ANCHOR
    ]
    edges = pairwise([(0, 0), *cuts, (len(ours), len(theirs))])
    return [(start, stop, first, last) for (start, first), (stop, last) in edges]


def _pairs(ours: list[str], theirs: list[str], ranks: list[int]) -> Iterator[tuple[int, int]]:
    """The best pairing of pieces. Where the text could have come from either of two copies, the gold decides.

    A fluent word may be paired with any new word, as changed. An edited word or a filler only with a similar one.
    """
    for kept in (range(len(ours)), *([at for at, rank in enumerate(ranks) if rank >= low] for low in (1, 2))):
        if [ours[at] for at in kept] == theirs:
            yield from zip(kept, range(len(theirs)), strict=True)
            return
    best = [[0] * (len(theirs) + 1)]
    for our, rank in zip(ours, ranks, strict=True):
        above, row = best[-1], [0]
        for column, their in enumerate(theirs):
            gain = _SAME if our == their else _CHANGED if rank == _FLUENT or _similar(our, their) else -_SAME
            row.append(max(above[column] + gain + rank, above[column + 1], row[column]))
        best.append(row)
    at, column = len(ours), len(theirs)
    while at and column:
        if best[at][column] == best[at - 1][column]:
            at -= 1
        elif best[at][column] == best[at][column - 1]:
            column -= 1
        else:
            at, column = at - 1, column - 1
            yield at, column


def _similar(one: str, other: str) -> bool:
    return one[0] == other[0] and Indel.normalized_similarity(one, other) > 0.7


def _chunked(
    reference: Reference, stream: Stream, lines: list[tuple[int, list[str]]]
) -> tuple[Grouping, list[Chunk], bool]:
    """The gold's order, the chunks, and whether those are the text's lines."""
    filled = [number for number, words in lines if words]
    trimmed = [number for number, _ in lines if filled[0] <= number <= filled[-1]]
    groupings = []
    for grouping in (_whole(reference, grouping) for grouping in reference.groupings()):
        groupings.append(grouping)
        for numbers in ([number for number, _ in lines], trimmed, filled):
            if len(numbers) == grouping.size and (
                chunks := _line_chunks(reference.keys[grouping.order].tolist(), grouping, stream, numbers)
            ):
                return grouping, chunks, True
    head = stream.keys[:20_000]
    grouping = max(
        groupings,
        key=lambda one: Indel.similarity(reference.keys[one.order[:30_000]].tolist(), head) - len(one.order[:30_000]),
    )
    return grouping, _anchored_chunks(reference.keys[grouping.order].tolist(), stream.keys), False


def match_cleaned(reference: Reference, text: str, file: str, fillers: np.ndarray) -> tuple[Match, str]:
    """Also says how the lines were matched."""
    gold = reference.gold
    lines = _lines(text, {unit.speaker for unit in gold.units})
    if not any(pieces(word) for _, words in lines for word in words):
        raise DisflError(f"{file}: there are no words in it")
    stream = Stream.of(lines)
    grouping, chunks, by_line = _chunked(reference, stream, lines)
    edited = gold.labels.edited
    word_ranks = np.where(edited, _EDITED, np.where(fillers, _FILLER, _FLUENT))
    ranks = np.append(word_ranks, _FILLER)[reference.number[grouping.order]].tolist()
    ours = reference.keys[grouping.order].tolist()
    partner, changed = np.full(len(ours), NONE), np.zeros(len(ours), dtype=bool)
    for start, stop, first, last in chunks:
        # A stretch this long with nothing in common will be refused, and its beginning is enough to say where.
        if (stop - start) * (last - first) > _MOST_CELLS:
            stop, last = min(stop, start + 500), min(last, first + 500)
            chunks.clear()
        for at, column in _pairs(ours[start:stop], stream.keys[first:last], ranks[start:stop]):
            partner[start + at] = first + column
            changed[start + at] = ours[start + at] != stream.keys[first + column]
    match = Match(reference, grouping.order, stream, partner, changed)
    _refuse_if_astray(match, file, None if by_line else word_ranks != _FLUENT)
    return match, f"cleaned text, a line for each {grouping.name}" if by_line else "cleaned text, as one run of words"


def _refuse_if_astray(match: Match, file: str, optional: np.ndarray | None) -> None:
    """`optional` words, and abandoned units, may vanish without a trace where lines do not show what was deleted."""
    places: list[tuple[int, str, int | None]] = []
    if optional is not None:
        gold = match.reference.gold
        abandoned = np.array([unit.ending == "abandoned" for unit in gold.units])[gold.unit_of]
        cause = "it lacks part of the gold (give a line for each unit, empty if the unit is deleted)"
        places += [(int(number), cause, None) for number in match.lost_units(optional | abandoned)[:1]]
    if (theirs := first_run(match.invented, _LONGEST_INVENTION)) is not None:
        places.append((match.after(theirs), _DIFFERENT, theirs))
    if match.changed.sum() + len(match.invented) > max(_MOST_DIFFERENT * len(match.stream.words), 2):
        new = np.union1d(match.word[match.changed], match.invented)
        first = int(new[0])
        places.append((match.after(first) if first in match.invented else int(match.beside[first]), _DIFFERENT, first))
    if places:
        number, cause, theirs = min(places, key=lambda place: (place[0], place[1] != _DIFFERENT))
        raise match.refusal(file, "line", number, cause, theirs)
