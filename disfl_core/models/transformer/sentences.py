"""Long punctuated text in short runs of sentences, which need no overlap and can each take their own exit."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from disfl_core.transcript.words import plain_form, split_punctuation

_SHORTEST_RUN = 8
_EDITING_PHRASE_WORDS = 3
_COMPARED_WORDS = 3
_MAY_OPEN_A_REPAIR = frozenset("no sorry wait or actually oh oops correction rather excuse pardon scratch make".split())


def ends_sentence(words: Sequence[str], at: int) -> bool:
    """A short word with a capital and a full stop is more often a title or an initial."""
    _, core, trail = split_punctuation(words[at])
    if trail.rstrip('"”)') not in (".", "?", "!"):
        return False
    return at + 1 == len(words) or not (
        words[at + 1][0].islower() or (trail == "." and len(core) < 4 and core[0].isupper())
    )


def sentence_runs(words: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """A sentence stays with the one before if it might take that one back."""
    edges = [
        0,
        *(at + 1 for at in range(len(words) - 1) if not words[at][-1].isalpha() and ends_sentence(words, at)),
        len(words),
    ]
    start = 0
    for (first, edge), (_, end) in pairwise(pairwise(edges)):
        if edge - start >= _SHORTEST_RUN and not _may_repair(words[first:edge], words[edge:end]):
            yield words[start:edge]
            start = edge
    yield words[start:]


def _may_repair(before: Sequence[str], after: Sequence[str]) -> bool:
    if min(len(before), len(after)) <= _EDITING_PHRASE_WORDS:
        return True
    opening = [plain_form(word) for word in after[:_COMPARED_WORDS]]
    if not _MAY_OPEN_A_REPAIR.isdisjoint(opening[:2]) or "mean" in opening or "meant" in opening:
        return True
    forms = [plain_form(word) for word in before]
    return opening[0] in forms[-2:] or not set(pairwise(opening)).isdisjoint(pairwise(forms[-8:]))
