"""From words to the transformer's input. Case and punctuation are features of a word, not tokens of their own."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from disfl_core.transcript.words import is_bracketed_pause, is_partial, plain_form, split_punctuation, spoken_indexes

WINDOW = 96
_PIECES = 4
_COPY_REACH = 12
_TRAILS = (",，、", ".。", "?？", "!！", "…", "—", ";:", '"”)')
_SHAPES = len(_TRAILS) + 5
# The features after a word's copies and its shape.
SEGMENTED, _HAS_COMMAS, _HAS_CAPITALS, _CUT_OFF_START, _BEGINS_LATER_WORD, _JOINS_NEXT, _JOINS_LAST, _GOES_ON = range(
    2 * _COPY_REACH + _SHAPES, 2 * _COPY_REACH + _SHAPES + 8
)
WORD_FEATURES = _GOES_ON + 1
_COMMA, _CAPITAL = 0, len(_TRAILS) + 1
_PREFIX_REACH, _NEAR_COPY = 4, 6
# What is known of a word by itself. It is cached as bytes, so that a text becomes an array in one step.
_RECORD = np.dtype(
    [
        ("pieces", "<i4", _PIECES),
        ("piece_count", "<i4"),
        ("initial", "<i4"),
        ("form", "<i8"),
        ("stem", "<i8"),
        ("shape", "?", _SHAPES),
        ("joined", "?"),
    ]
)
_PACKED = struct.Struct(f"<{_PIECES + 2}i2q{_SHAPES + 1}?")
JOINED = "\u2060"
"""Ends a heard word whose hyphen has no space after it, since "so-so" is not "so- so"."""


def heard_words(words: tuple[str, ...], spaces: Sequence[bool] = ()) -> tuple[list[int], tuple[str, ...]]:
    """The spoken words and their indexes. Punctuation that stands alone joins the word before it.

    `spaces` says for each word whether a space follows it.
    """
    if not all(spaces):
        words = tuple(
            word if space or not is_partial(word) else word + JOINED for word, space in zip(words, spaces, strict=True)
        )
    indexes = spoken_indexes(words)
    words = tuple(f"{plain_form(word)}," if word[0] == "[" and is_bracketed_pause(word) else word for word in words)
    if len(indexes) == len(words):
        return indexes, words
    following = (words[index + 1] if index + 1 < len(words) else "" for index in indexes)
    marks = ("—" if word == "-" else "" if plain_form(word) else word for word in following)
    return indexes, tuple(words[index] + mark for index, mark in zip(indexes, marks, strict=True))


@lru_cache(maxsize=1 << 10)
def _marks(trail: str) -> tuple[bool, ...]:
    trail = trail.replace("...", "…").replace("--", "—").replace("–", "—")
    return tuple(any(mark in trail for mark in marks) for marks in _TRAILS)


def _shape(word: str) -> tuple[bool, ...]:
    lead, core, trail = split_punctuation(word)
    is_shouted = len(core) > 1 and core.isupper()
    return *_marks(trail), bool(lead), core[:1].isupper(), is_shouted, is_partial(word), core[:1].isdigit()


class Crop(NamedTuple):
    """The words from `start` to `end` are read, to decide those from `first` to `until`."""

    start: int
    end: int
    first: int
    until: int


class TransformerInput(NamedTuple):
    pieces: np.ndarray  # (batch, pieces)
    word_of_piece: np.ndarray  # (batch, pieces): 0 opens, words count from 1 to n, n + 1 closes, -1 pads
    features: np.ndarray  # (batch, words + 2, WORD_FEATURES), indexed by word_of_piece
    identity: np.ndarray  # (batch, words + 2): equal for words with the same stem, and 0 where there is no word
    first_piece: np.ndarray  # (batch, words)
    decided: np.ndarray  # (batch, words): not those that are only context
    for_cuts: np.ndarray  # (1): whether an exit need only be sure of what is cut


class ScoutInput(NamedTuple):
    pieces: np.ndarray  # (words, 2): the first and the last
    features: np.ndarray  # (words, WORD_FEATURES)
    before: np.ndarray  # (words): how many words of its own text come before each
    after: np.ndarray


@dataclass(frozen=True)
class EncodedTexts:
    """Texts end to end, with a row for each word."""

    records: np.ndarray
    features: np.ndarray
    before: np.ndarray
    after: np.ndarray
    edge_pieces: tuple[int, int]

    def for_scout(self) -> ScoutInput:
        pieces, counts = self.records["pieces"], self.records["piece_count"]
        outer = np.stack([pieces[:, 0], pieces[np.arange(len(counts)), counts - 1]], 1)
        return ScoutInput(outer.astype(np.int64), self.features, self.before, self.after)

    def said_again(self) -> np.ndarray:
        """For each word, whether it comes again soon, or is the cut-off start of one that does."""
        return self.features[:, [*range(_COPY_REACH, _COPY_REACH + _NEAR_COPY), _CUT_OFF_START]].max(1) > 0

    def whole(self) -> list[Crop]:
        """A crop for each text."""
        edges = zip(np.flatnonzero(self.before == 0).tolist(), np.flatnonzero(self.after == 0).tolist(), strict=True)
        return [Crop(start, last + 1, start, last + 1) for start, last in edges]

    def lengths(self, crops: Sequence[Crop]) -> list[int]:
        """In pieces, with the two that open and close a crop."""
        offsets = [0, *self.records["piece_count"].cumsum().tolist()]
        return [offsets[crop.end] - offsets[crop.start] + 2 for crop in crops]

    def batch(self, crops: Sequence[Crop], *, for_cuts: bool = False) -> TransformerInput:
        starts, ends, firsts, untils = np.array(crops).T
        rows, counts = np.arange(len(crops)), ends - starts
        places = starts[:, None] + np.arange(counts.max())
        is_word = places < ends[:, None]
        records = self.records[places * is_word]
        piece_counts = records["piece_count"] * is_word
        first_piece = (piece_counts.cumsum(1) - piece_counts + 1) * is_word
        closing = piece_counts.sum(1) + 1
        pieces = np.zeros((len(crops), closing.max() + 1), dtype=np.int64)
        word_of_piece = np.full_like(pieces, -1)
        row, word, piece = np.nonzero(np.arange(_PIECES) < piece_counts[..., None])
        pieces[row, first_piece[row, word] + piece] = records["pieces"][row, word, piece]
        word_of_piece[row, first_piece[row, word] + piece] = word + 1
        pieces[:, 0], pieces[rows, closing] = self.edge_pieces
        word_of_piece[:, 0], word_of_piece[rows, closing] = 0, counts + 1
        features = np.zeros((len(crops), counts.max() + 2, WORD_FEATURES), dtype=np.float32)
        features[:, 1:-1][is_word] = self.features[places[is_word]]
        features[:, :, SEGMENTED:_CUT_OFF_START] = self.features[starts, None, SEGMENTED:_CUT_OFF_START]
        features[:, 0, _GOES_ON] = self.before[starts] > 0
        features[rows, counts + 1, _GOES_ON] = self.after[ends - 1] > 0
        identity = np.zeros(features.shape[:2], dtype=np.int64)
        identity[:, 1:-1] = records["stem"] * is_word
        decided = (places >= firsts[:, None]) & (places < untils[:, None])
        return TransformerInput(pieces, word_of_piece, features, identity, first_piece, decided, np.array([for_cuts]))


class InputEncoder:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self.opening, self.closing = tokenizer.encode("").ids
        self.pieces = lru_cache(maxsize=1 << 16)(self._pieces)
        self._records = lru_cache(maxsize=1 << 17)(self._record)

    def _pieces(self, form: str) -> list[int]:
        # "don't" is two pieces without its apostrophe, and a partial word's hyphen is a feature.
        text = form[:100].rstrip("-").replace("'", " ").replace("-", " ")
        pieces = self.tokenizer.encode(text, add_special_tokens=False).ids or [self.closing]
        return pieces if len(pieces) <= _PIECES else [*pieces[: _PIECES - 1], pieces[-1]]

    def _record(self, word: str) -> bytes:
        form = plain_form(word)
        pieces, stem = self.pieces(form), form.partition("'")[0]
        padded = (*pieces, *[0] * (_PIECES - len(pieces)))
        is_joined = form[-1] == "-" and word[-1] == JOINED
        return _PACKED.pack(*padded, len(pieces), ord(form[0]), hash(form), hash(stem), *_shape(word), is_joined)

    def length(self, words: Sequence[str]) -> int:
        """In pieces, with those that open and close the text."""
        return 2 + sum(map(len, map(self.pieces, map(plain_form, words))))

    def __call__(self, texts: Sequence[Sequence[str]], segmented: Sequence[bool]) -> EncodedTexts:
        """No text may be empty."""
        words = list(chain.from_iterable(texts))
        records = np.frombuffer(b"".join(map(self._records, words)), _RECORD)
        counts = np.array(list(map(len, texts)))
        starts = counts.cumsum() - counts
        before = np.arange(len(words)) - starts.repeat(counts)
        after = counts.repeat(counts) - 1 - before
        features = np.zeros((len(words), WORD_FEATURES), dtype=np.float32)
        forms, shapes = records["form"].copy(), records["shape"]
        for distance in range(1, _COPY_REACH + 1):
            same = (forms[:-distance] == forms[distance:]) & (after[:-distance] >= distance)
            features[distance:, _COPY_REACH - distance] = features[:-distance, _COPY_REACH + distance - 1] = same
        features[:, 2 * _COPY_REACH : SEGMENTED] = shapes
        # Every word is told what the whole text has, since a missing comma means something only where others are there.
        has_marks = np.logical_or.reduceat(shapes[:, [_COMMA, _CAPITAL]], starts)
        features[:, SEGMENTED:_CUT_OFF_START] = np.column_stack([segmented, has_marks]).repeat(counts, 0)
        features[:, _JOINS_NEXT] = records["joined"]
        features[1:, _JOINS_LAST] = records["joined"][:-1] & (before[1:] > 0)
        _mark_beginnings(features, words, records["initial"], after)
        return EncodedTexts(records, features, before, after, (self.opening, self.closing))


def _mark_beginnings(features: np.ndarray, words: Sequence[str], initials: np.ndarray, after: np.ndarray) -> None:
    """Which words are the beginning of one that soon follows."""
    for distance in range(1, _PREFIX_REACH + 1):
        alike = (initials[:-distance] == initials[distance:]) & (after[:-distance] >= distance)
        for at in np.flatnonzero(alike).tolist():
            form, later = plain_form(words[at]), plain_form(words[at + distance])
            if form[-1] == "-":
                if later.startswith(form[:-1]):
                    features[at, _CUT_OFF_START] = 1
            elif distance < _PREFIX_REACH and later.startswith(form) and later != form:
                features[at, _BEGINS_LATER_WORD] = 1
