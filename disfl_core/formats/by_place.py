"""What becomes of each word that was read, for the writers that change a file where it stands.

Each list has an entry for every place: empty for a word that is gone, and several words for one that was split.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from disfl_core.cleaning import clean_turns
from disfl_core.formats.treebank.writer import marked_words
from disfl_core.transcript import Transcript, Unit
from disfl_core.transcript.words import plain_form


def _gathered(transcript: Transcript, placed: Iterable[tuple[int, str]]) -> list[str]:
    texts = [""] * sum(len(turn.words) for turn in transcript.turns)
    for place, text in placed:
        texts[place] = f"{texts[place]} {text}".strip() if texts[place] else text
    return texts


def by_place(transcript: Transcript, texts_of: Callable[[Unit], Iterable[str]]) -> list[str]:
    placed = (pair for unit in transcript.units for pair in zip(unit.places, texts_of(unit), strict=True))
    return _gathered(transcript, placed)


def words_by_place(transcript: Transcript) -> list[str]:
    """The words, with any corrections."""
    return by_place(transcript, lambda unit: unit.words)


def markup_by_place(transcript: Transcript) -> list[str]:
    return by_place(transcript, marked_words)


def clean_by_place(transcript: Transcript, drop_markers: bool) -> list[str]:
    return _gathered(transcript, _clean_words(transcript, drop_markers))


def _clean_words(transcript: Transcript, drop_markers: bool) -> Iterator[tuple[int, str]]:
    unedited: list[list[tuple[int, str]]] = [[] for _ in transcript.turns]
    for unit, turns in zip(transcript.units, transcript.turn_indexes(), strict=True):
        for place, word, edited, turn in zip(unit.places, unit.words, unit.edited, turns, strict=True):
            if not edited:
                unedited[turn].append((place, word))
    # Cleaning only cuts words and mends their capitals and punctuation, so the clean words are a subsequence.
    for words, clean in zip(unedited, clean_turns(transcript, drop_markers), strict=True):
        left = clean.split()[::-1]
        for index, (place, word) in enumerate(words):
            if left and (len(left) >= len(words) - index or plain_form(word) == plain_form(left[-1])):
                yield place, left.pop()


def regrouped(texts: Sequence[str], sizes: Iterable[int]) -> list[str]:
    """The entries joined in consecutive groups of these sizes."""
    remaining = iter(texts)
    return [" ".join(filter(None, islice(remaining, size))) for size in sizes]


def by_turn(transcript: Transcript, texts: Sequence[str]) -> list[str]:
    return regrouped(texts, (len(turn.words) for turn in transcript.turns))
