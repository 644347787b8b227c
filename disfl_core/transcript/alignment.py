"""The one alignment of two runs of words, with the costs of Jamshid Lou and Johnson (2020).

A copy costs 0, a deletion or an insertion 3, and a substitution 4. On a disfluent word a deletion is 1e-7 cheaper and
the rest 1e-7 dearer, so of two copies of a word, the disfluent one is taken to be the one that was cut.
"""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from disfl_core.progress import Progress, no_progress, tracked
from disfl_core.transcript.words import CHINESE_PUNCTUATION, HAN, divided, plain_form

NONE = -1
_INNER_PUNCTUATION = re.compile(r"[',]|(?<!\d)[-–—./:]|[-–—./:](?!\d)")
_ONE, _LEAN, _SAME_INITIAL = 10**11, 10**4, 1
_MOST_PARTS = 4
_CHARACTER = re.compile(f"[{HAN}][{CHINESE_PUNCTUATION}]*")
_WORDS_COMPARED = 20_000
_ANCHOR_WORDS = 4
_PIECE_WORDS = 60
_EXACT_CELLS, _MOST_CELLS = 100_000, 1_000_000

Piece = tuple[int, int, int, int]
"""Where a stretch of our words starts and stops, and where the stretch of theirs that came from it does."""
_Cuts = list[tuple[int, int]]


@lru_cache(maxsize=1 << 17)
def spelling(word: str) -> str:
    """What is compared: a word in lower case, without punctuation, except what keeps 3.5 apart from 35."""
    return _INNER_PUNCTUATION.sub("", plain_form(word))


def words_of(text: str) -> list[str]:
    """The words of a text that is to be aligned. Chinese comes as characters, which `align` joins into our words."""
    return [word for token in _CHARACTER.sub(r" \g<0> ", text).split() for word in divided(token)]


class Pairing(NamedTuple):
    """The first three have an entry for each of our words."""

    first: np.ndarray
    """The index of their word that stands for it, or NONE if it was deleted."""
    last: np.ndarray
    """The same, unless they split it: ``do n't``."""
    changed: np.ndarray
    inserted: np.ndarray
    """Rows of the index of a word that only they have, how many of ours precede it, and whether it opens a piece."""


def align(
    ours: list[str],
    theirs: list[str],
    *,
    disfluent: list[bool] | None = None,
    pieces: Sequence[Piece] | None = None,
    progress: Progress = no_progress,
) -> Pairing:
    """Pair two lists of spellings. No pair crosses the edge of one of the `pieces`, such as lines, if there are any.

    The cheapest pairing is found within stretches of some 300 words. Longer ones are first cut where the two agree.
    """
    disfluent = disfluent or [False] * len(ours)
    pieces = pieces or [(0, len(ours), 0, len(theirs))]
    for most_cells, find_cuts in _WAYS_TO_CUT:
        pieces = [part for one in pieces for part in _cut(ours, theirs, disfluent, one, most_cells, find_cuts)]
    first, last, changed = [NONE] * len(ours), [NONE] * len(ours), [False] * len(ours)
    inserted: dict[int, tuple[int, bool]] = {}
    for start, stop, their_start, their_stop in tracked(pieces, "Aligning", progress):
        tokens = list(_retokenised(ours[start:stop], theirs[their_start:their_stop]))
        for at, column, is_pair in _steps(ours[start:stop], [token for token, _, _ in tokens], disfluent[start:stop]):
            token, low, high = tokens[column]
            if is_pair:
                first[start + at], last[start + at] = their_start + low, their_start + high
                changed[start + at] = token != ours[start + at]
            else:
                inserted[their_start + low] = start + at + 1, at == NONE
    rows = np.array(sorted((word, *place) for word, place in inserted.items()), dtype=int).reshape(-1, 3)
    return Pairing(np.array(first, dtype=int), np.array(last, dtype=int), np.array(changed, dtype=bool), rows)


def closest(candidates: Iterable[tuple[list[str], list[str]]]) -> int:
    """The index of the first pair of word lists whose beginnings differ least."""
    best, least = 0, _WORDS_COMPARED
    for index, (ours, theirs) in enumerate(candidates):
        heads = ours[:_WORDS_COMPARED], theirs[:_WORDS_COMPARED]
        if (distance := Levenshtein.distance(*heads, score_cutoff=least, score_hint=256)) < least:
            best, least = index, distance
    return best


def _retokenised(ours: list[str], theirs: list[str]) -> Iterator[tuple[str, int, int]]:
    """Their words, joined or split where that gives ours (``gon na``, ``tshirt``), with the first and last of each."""
    known = set(ours)
    if known.issuperset(theirs):
        yield from zip(theirs, range(len(theirs)), range(len(theirs)), strict=True)
        return
    runs = (ours[at : at + size] for size in range(2, _MOST_PARTS) for at in range(len(ours) - size + 1))
    compounds = {"".join(run): run for run in runs}
    at = 0
    while at < len(theirs):
        joinable = (theirs[at : at + size] for size in range(_MOST_PARTS, 1, -1))
        parts = next((run for run in joinable if "".join(run) in known and not known.issuperset(run)), [theirs[at]])
        word = "".join(parts)
        yield from (
            (one, at, at + len(parts) - 1) for one in ([word] if word in known else compounds.get(word, [word]))
        )
        at += len(parts)


def _steps(ours: list[str], theirs: list[str], disfluent: list[bool]) -> Iterator[tuple[int, int, bool]]:
    """For each of their words: ours that it is paired with or inserted after, its own index, and which of the two."""
    for kept in (list(range(len(ours))), [at for at, flag in enumerate(disfluent) if not flag]):
        if len(kept) == len(theirs) and [ours[at] for at in kept] == theirs:
            yield from ((at, column, True) for column, at in enumerate(kept))
            return
    at, column, same = len(ours), len(theirs), 0
    while at > 1 and column and ours[at - 1] == theirs[column - 1] and not any(disfluent[at - 2 : at]):
        at, column = at - 1, column - 1
        yield at, column, True
    while same < min(at, column) and ours[same] == theirs[same] and not disfluent[same]:
        yield same, same, True
        same += 1
    if column == same:
        return
    best, paired = _costs(ours[same:at], theirs[same:column], disfluent[same:at])
    at, column = at - same, column - same
    while column:
        if at and best.item(at, column) == best.item(at - 1, column - 1) + paired.item(at - 1, column - 1):
            at, column = at - 1, column - 1
            yield same + at, same + column, True
        elif at and best.item(at, column) == best.item(at - 1, column):
            at -= 1
        else:
            column -= 1
            yield same + at - 1, same + column, False


def _costs(ours: list[str], theirs: list[str], disfluent: list[bool]) -> tuple[np.ndarray, np.ndarray]:
    """The cheapest cost of each two beginnings, and the cost of pairing each two words.

    Both are less the cost of deleting all ours and inserting all theirs, which makes a row a running minimum.
    """

    def equal(key: Callable[[str], str]) -> np.ndarray:
        return np.equal.outer([hash(key(word)) for word in ours], [hash(key(word)) for word in theirs])

    paired = np.where(equal(str), -6 * _ONE, -2 * _ONE) + 2 * _LEAN * np.array(disfluent, dtype=int)[:, None]
    paired -= _SAME_INITIAL * equal(lambda word: word[:1])
    best = np.zeros((len(ours) + 1, len(theirs) + 1), dtype=np.int64)
    dearer = _LEAN * np.arange(len(theirs) + 1)
    for above, row, costs, leans in zip(best, best[1:], paired, disfluent, strict=False):
        np.minimum(above[:-1] + costs, above[1:], out=row[1:])
        row[:] = np.minimum.accumulate(row - dearer) + dearer if leans else np.minimum.accumulate(row)
    return best, paired


def _cut(
    ours: list[str], theirs: list[str], disfluent: list[bool], piece: Piece, most_cells: int, find: Callable[..., _Cuts]
) -> list[Piece]:
    start, stop, their_start, their_stop = piece
    end = stop - start, their_stop - their_start
    if end[0] * end[1] <= most_cells or ours[start:stop] == theirs[their_start:their_stop]:
        return [piece]
    cuts = [(0, 0)]
    for cut, following in pairwise(
        [*find(ours[start:stop], theirs[their_start:their_stop], disfluent[start:stop]), end]
    ):
        if sum(following) - sum(cuts[-1]) > 2 * _PIECE_WORDS:
            cuts.append(cut)
    return [(start + a, start + c, their_start + b, their_start + d) for (a, b), (c, d) in pairwise([*cuts, end])]


def _in_unique_runs(ours: list[str], theirs: list[str], disfluent: list[bool]) -> _Cuts:
    """The middles of runs of fluent words that each side has just once: as many as keep their order."""

    def once(words: list[str]) -> tuple[np.ndarray, np.ndarray]:
        runs = zip(*(words[skip:] for skip in range(_ANCHOR_WORDS)), strict=False)
        hashes, places, times = np.unique(np.fromiter(map(hash, runs), np.int64), return_index=True, return_counts=True)
        return hashes[times == 1], places[times == 1]

    (our_runs, our_places), (their_runs, their_places) = once(ours), once(theirs)
    _, one, other = np.intersect1d(our_runs, their_runs, assume_unique=True, return_indices=True)
    shared = sorted(zip(our_places[one].tolist(), their_places[other].tolist(), strict=True))
    shared = [(at, column) for at, column in shared if not any(disfluent[at : at + _ANCHOR_WORDS])]
    # The longest increasing subsequence: `ends` holds the lowest end of one of each length.
    ends: list[int] = []
    lengths = []
    for _, column in shared:
        lengths.append(bisect_left(ends, column))
        ends[lengths[-1] : lengths[-1] + 1] = [column]
    wanted, chosen = len(ends) - 1, []
    for length in reversed(lengths):
        chosen.append(length == wanted)
        wanted -= chosen[-1]
    return [(at + _ANCHOR_WORDS // 2, column + _ANCHOR_WORDS // 2) for at, column in compress(shared, chosen[::-1])]


def _in_copied_runs(ours: list[str], theirs: list[str], disfluent: list[bool], shortest: int) -> _Cuts:
    """For text that repeats itself or is much reworded: the middles of the fluent runs that an edit script copies."""
    blocks = Levenshtein.opcodes(ours, theirs, score_hint=64).as_matching_blocks()
    middles = ((block.a + block.size // 2, block.b + block.size // 2) for block in blocks if block.size >= shortest)
    return [(at, column) for at, column in middles if not any(disfluent[at - shortest // 2 : at + shortest // 2])]


def _evenly(ours: list[str], theirs: list[str], _: list[bool]) -> _Cuts:
    parts = max(len(ours), len(theirs)) // (5 * _PIECE_WORDS)
    return [(len(ours) * part // parts, len(theirs) * part // parts) for part in range(1, parts)]


_WAYS_TO_CUT: list[tuple[int, Callable[..., _Cuts]]] = [
    (_EXACT_CELLS, _in_unique_runs),
    (_MOST_CELLS, partial(_in_copied_runs, shortest=8)),
    (_MOST_CELLS, partial(_in_copied_runs, shortest=2)),
    (_MOST_CELLS, _evenly),
]
