"""Find which words of the gold a cleaned text deleted."""

import re
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import Indel

from disfl_core.errors import DisflError
from disfl_core.evaluation.alignment.reference import Grouping, Match, Reference, Stream, first_run
from disfl_core.transcript.alignment import Piece, align, spelling

_FENCE = re.compile(r"\s*```\w*\s*")
_NUMBER = re.compile(r"\s*(\d+)[.):](?:\s+|$)")
_MOST_DIFFERENT = 0.3
_LONGEST_INVENTION = 20
_ASTRAY_LINES = 3
_DIFFERENT = "it does not match the gold (is it from another corpus or split?)"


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


def _line_chunks(ours: list[str], grouping: Grouping, stream: Stream, numbers: list[int]) -> list[Piece] | None:
    """A chunk for each line, unless the lines turn out to be shifted against the gold's."""
    our_edges = np.searchsorted(grouping.group, np.arange(grouping.size + 1)).tolist()
    their_edges = [*np.searchsorted(stream.lines[stream.word_of], numbers).tolist(), len(stream.keys)]
    chunks = [(*one, *other) for one, other in zip(pairwise(our_edges), pairwise(their_edges), strict=True)]
    astray = [
        2 * sum(map(set(ours[start:stop]).__contains__, stream.keys[first:last])) < last - first
        for start, stop, first, last in chunks
        if last > first
    ]
    return None if first_run(np.flatnonzero(astray), _ASTRAY_LINES) is not None else chunks


def _chunked(
    reference: Reference, stream: Stream, lines: list[tuple[int, list[str]]]
) -> tuple[Grouping, list[Piece], bool]:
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
    return grouping, [], False


def match_cleaned(reference: Reference, text: str, file: str, fillers: np.ndarray) -> tuple[Match, str]:
    """Also says how the lines were matched."""
    gold = reference.gold
    lines = _lines(text, {unit.speaker for unit in gold.units})
    if not any(spelling(word) for _, words in lines for word in words):
        raise DisflError(f"{file}: there are no words in it")
    stream = Stream.of(lines)
    grouping, chunks, by_line = _chunked(reference, stream, lines)
    disfluent = gold.labels.edited | fillers
    flags = np.append(disfluent, True)[reference.number[grouping.order]].tolist()
    pairing = align(reference.keys[grouping.order].tolist(), stream.keys, disfluent=flags, pieces=chunks)
    match = Match(reference, grouping.order, stream, pairing)
    _refuse_if_astray(match, file, None if by_line else disfluent)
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
