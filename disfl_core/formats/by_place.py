"""What becomes of each run of text between spaces, for the writers that change a file where it stands.

Each list has an entry for every such run: empty for one that is gone, and several words for one that was split.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, islice

from disfl_core.cleaning import clean_words
from disfl_core.formats.treebank.writer import marked_words
from disfl_core.transcript import Transcript, Unit


def _gathered(transcript: Transcript, placed: Iterable[tuple[int, str]]) -> list[str]:
    spaces = (at not in turn.unspaced for turn in transcript.turns for at in range(len(turn.words)))
    run_of = list(accumulate(spaces, initial=0))
    texts = [""] * run_of[-1]
    for place, text in placed:
        texts[run_of[place]] += text
    return [text.strip() for text in texts]


def by_place(transcript: Transcript, texts_of: Callable[[Unit], Iterable[str]], separator: str = " ") -> list[str]:
    placed = (pair for unit in transcript.units for pair in zip(unit.places, texts_of(unit), strict=True))
    return _gathered(transcript, ((place, text + separator) for place, text in placed if text))


def as_typed(unit: Unit) -> list[str]:
    """Each word, with the space that follows it if one does."""
    return [f"{word} " if space else word for word, space in zip(unit.words, unit.spaces, strict=True)]


def words_by_place(transcript: Transcript) -> list[str]:
    """The words, with any corrections."""
    return by_place(transcript, as_typed, "")


def markup_by_place(transcript: Transcript) -> list[str]:
    return by_place(transcript, lambda unit: marked_words(unit, merge=True))


def clean_by_place(transcript: Transcript, drop_markers: bool) -> list[str]:
    return _gathered(transcript, clean_words(transcript, drop_markers))


def regrouped(texts: Sequence[str], sizes: Iterable[int]) -> list[str]:
    """The entries joined in consecutive groups of these sizes."""
    remaining = iter(texts)
    return [" ".join(filter(None, islice(remaining, size))) for size in sizes]


def by_turn(transcript: Transcript, texts: Sequence[str]) -> list[str]:
    return regrouped(texts, (len(turn.words) - len(turn.unspaced) for turn in transcript.turns))
