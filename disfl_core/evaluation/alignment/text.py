"""Line up a system's text with the gold: line by line where it keeps the gold's lines, and else as one run."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from disfl_core.evaluation.alignment.match import Line, Match, Stream, first_run
from disfl_core.evaluation.alignment.reference import ABSENT, FLUENT, Grouping, Reference
from disfl_core.progress import Progress, no_progress
from disfl_core.transcript.alignment import Piece, align, closest

_ASTRAY_LINES = 3
_MANY_LINES = 100
_MOST_EXTRA_LINES = 4


def match_lines(
    reference: Reference, grouping: Grouping, lines: Sequence[Line], progress: Progress = no_progress
) -> Match:
    """For a text that is known to have exactly a line for each of the grouping's."""
    stream = Stream.of(lines, with_partial_words=reference.protocol.as_typed)
    grouping = grouping.only(reference.kind != ABSENT)
    return _match(reference, grouping, stream, _pieces(grouping, stream, lines), progress)


def match_text(reference: Reference, lines: Sequence[Line], progress: Progress) -> tuple[Match, str]:
    """Also says how the lines were matched."""
    by_line, name, astray = None, "", 0
    for grouping, answers in _line_ups(reference, lines):
        kept = {line.number for line in answers}
        marked = [line if line.number in kept else line._replace(preamble=len(line.words)) for line in lines]
        stream = Stream.of(marked, with_partial_words=reference.protocol.as_typed)
        pieces = _pieces(grouping, stream, answers)
        wrong = _astray_words(reference.keys[grouping.order].tolist(), stream.keys, pieces)
        if by_line is None or wrong + len(stream.asides) < astray + len(by_line[1].asides):
            by_line, name, astray = (grouping, stream, pieces), f"text, a line for each {grouping.name}", wrong
        if not wrong and not len(stream.asides):
            break
    lined = _match(reference, *by_line, progress) if by_line else None
    new = int(lined.changed.sum()) + len(lined.invented) if lined else 0
    # A recogniser may have as many lines as a short gold by chance, but not as a long one.
    if lined and (not new or (not astray and len(lines) >= _MANY_LINES)):
        return lined, name
    stream = Stream.of(lines, with_partial_words=reference.protocol.as_typed)
    orders = [grouping.only(reference.kind != ABSENT) for grouping in reference.orders()]
    grouping = orders[closest((reference.keys[one.order].tolist(), stream.keys) for one in orders)]
    whole = _match(reference, grouping, stream, None, progress)
    # Lines that are reworded stay apart from the gold either way. Lines that are shifted find their words in one run.
    if lined and whole.copies - lined.copies < max(min(astray or new, new) / 2, 2):
        return lined, name
    return whole, "text, in one run of words"


def _match(
    reference: Reference, grouping: Grouping, stream: Stream, pieces: list[Piece] | None, progress: Progress
) -> Match:
    ours, disfluent = reference.keys[grouping.order].tolist(), (reference.kind[grouping.order] != FLUENT).tolist()
    pairing = align(ours, stream.keys, disfluent=disfluent, pieces=pieces, progress=progress)
    return Match(reference, grouping.order, stream, pairing)


def _line_ups(reference: Reference, lines: Sequence[Line]) -> Iterator[tuple[Grouping, Sequence[Line]]]:
    """Each choice of lines that has as many as a grouping: blank ones, a preamble and a closing remark may be extra."""
    lines = [line for line in lines if not line.preamble or len(line.words) > line.preamble]
    filled = [line for line in lines if line.words]
    for grouping in reference.groupings() if len(lines) > 1 else [reference.view(reference.protocol)]:
        for some in (lines, filled) if len(filled) < len(lines) else (lines,):
            extra = len(some) - grouping.size
            for head in range(extra + 1) if extra <= _MOST_EXTRA_LINES else ():
                yield grouping.only(reference.kind != ABSENT), some[head : head + grouping.size]


def _pieces(grouping: Grouping, stream: Stream, answers: Sequence[Line]) -> list[Piece]:
    ours = np.searchsorted(grouping.group, np.arange(grouping.size + 1)).tolist()
    starts = np.searchsorted(stream.lines[stream.word_of], [line.number for line in answers]).tolist()
    return [(*one, *other) for one, other in zip(pairwise(ours), pairwise([*starts, len(stream.keys)]), strict=True)]


def _astray_words(ours: list[str], theirs: list[str], pieces: list[Piece]) -> int:
    """How many of their words are on lines that are mostly new, if enough of those come in a row to suggest a shift."""
    sizes, astray = [], []
    for start, stop, first, last in pieces:
        if last > first:
            sizes.append(last - first)
            astray.append(2 * sum(map(set(ours[start:stop]).__contains__, theirs[first:last])) < last - first)
    is_shifted = first_run(np.flatnonzero(astray), min(_ASTRAY_LINES, max(len(sizes), 1))) is not None
    return int(np.dot(sizes, astray)) if is_shifted else 0
