"""From words to the transformer's input. Case and punctuation are features of a word, not tokens of their own."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from disfl_core.models.features.copy_features import duplicates
from disfl_core.transcript.words import is_bracketed_pause, is_partial, plain_form, split_punctuation, spoken_indexes

WINDOW, MARGIN = 96, 20
_PIECES = 4
_COPY_REACH = 12
_TRAILS = (",，、", ".。", "?？", "!！", "…", "—", ";:", '"”)')
_SHAPES = len(_TRAILS) + 5
# The features after a word's copies and its shape.
SEGMENTED, _HAS_COMMAS, _HAS_CAPITALS, _CUT_OFF_START, _BEGINS_LATER_WORD, _JOINS_NEXT, _JOINS_LAST, WORD_FEATURES = (
    range(2 * _COPY_REACH + _SHAPES, 2 * _COPY_REACH + _SHAPES + 8)
)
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


@lru_cache(maxsize=1 << 16)
def _shape(word: str) -> tuple[bool, ...]:
    lead, core, trail = split_punctuation(word)
    trail = trail.replace("...", "…").replace("--", "—").replace("–", "—")
    return (
        *(any(mark in trail for mark in marks) for marks in _TRAILS),
        bool(lead),
        core[:1].isupper(),
        len(core) > 1 and core.isupper(),
        plain_form(word).endswith("-"),
        core[:1].isdigit(),
    )


class TransformerInput(NamedTuple):
    pieces: np.ndarray  # (batch, pieces)
    word_of_piece: (
        np.ndarray
    )  # (batch, pieces): 0 for the opening token, 1 to n, n + 1 for the closing one, -1 for padding
    features: np.ndarray  # (batch, words + 2, WORD_FEATURES), indexed by word_of_piece
    identity: np.ndarray  # (batch, words + 2): equal for words with the same stem, and 0 where there is no word
    first_piece: np.ndarray  # (batch, words)


class InputEncoder:
    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self.opening, self.closing = tokenizer.encode("").ids
        self.pieces = lru_cache(maxsize=1 << 16)(self._pieces)

    def _pieces(self, form: str) -> list[int]:
        # "don't" is two pieces without its apostrophe, and a partial word's hyphen is a feature.
        text = form[:100].rstrip("-").replace("'", " ").replace("-", " ")
        pieces = self.tokenizer.encode(text, add_special_tokens=False).ids or [self.closing]
        return pieces if len(pieces) <= _PIECES else [*pieces[: _PIECES - 1], pieces[-1]]

    def length(self, words: Sequence[str]) -> int:
        """In pieces, with those that open and close the text."""
        return 2 + sum(map(len, map(self.pieces, map(plain_form, words))))

    def __call__(self, batch: Sequence[Sequence[str]], segmented: Sequence[bool]) -> TransformerInput:
        forms = [[plain_form(word) for word in words] for words in batch]
        split = [[self.pieces(form) for form in row] for row in forms]
        width, piece_width = max(map(len, batch)), max(sum(map(len, row)) for row in split) + 2
        pieces = np.zeros((len(batch), piece_width), dtype=np.int64)
        word_of_piece = np.full_like(pieces, -1)
        first_piece = np.zeros((len(batch), width), dtype=np.int64)
        same_word, identity = (np.zeros((len(batch), width + 2), dtype=np.int64) for _ in range(2))
        features = np.zeros((len(batch), width + 2, WORD_FEATURES), dtype=np.float32)
        shapes = features[:, :, 2 * _COPY_REACH : SEGMENTED]
        for row, (words, own_forms, own_pieces) in enumerate(zip(batch, forms, split, strict=True)):
            count = len(words)
            owners = [0, *(at for at, word in enumerate(own_pieces, 1) for _ in word), count + 1]
            pieces[row, : len(owners)] = [self.opening, *(piece for word in own_pieces for piece in word), self.closing]
            word_of_piece[row, : len(owners)] = owners
            first_piece[row, :count] = [at for at in range(1, len(owners) - 1) if owners[at] != owners[at - 1]]
            seen: dict[str, int] = {}
            same_word[row, 1 : count + 1] = [seen.setdefault(form, len(seen) + 1) for form in own_forms]
            identity[row, 1 : count + 1] = [
                seen.setdefault(form.partition("'")[0], len(seen) + 1) for form in own_forms
            ]
            shapes[row, 1 : count + 1] = [_shape(word) for word in words]
            for at, form in enumerate(own_forms, 1):
                if form[-1] == "-":
                    begins = any(later.startswith(form[:-1]) for later in own_forms[at : at + 4])
                    features[row, at, _CUT_OFF_START] = begins
                    features[row, at, _JOINS_NEXT] = features[row, at + 1, _JOINS_LAST] = words[at - 1][-1] == JOINED
                    continue
                for later in own_forms[at : at + 3]:
                    if later.startswith(form) and later != form:
                        features[row, at, _BEGINS_LATER_WORD] = 1
        # Every word is told what the whole text has, since a missing comma means something only where others are there.
        features[:, :, SEGMENTED] = np.array(segmented)[:, None]
        features[:, :, _HAS_COMMAS] = shapes[:, :, 0].any(1, keepdims=True)
        features[:, :, _HAS_CAPITALS] = shapes[:, :, len(_TRAILS) + 1].any(1, keepdims=True)
        features[:, :, : 2 * _COPY_REACH] = duplicates(same_word, _COPY_REACH)
        return TransformerInput(pieces, word_of_piece, features, identity, first_piece)
