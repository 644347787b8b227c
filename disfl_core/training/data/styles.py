"""The ways in which people and recognisers write the same speech down."""

import re
from dataclasses import replace
from random import Random
from typing import NamedTuple

from disfl_core.models.transformer.inputs import JOINED
from disfl_core.transcript import Unit
from disfl_core.transcript.words import UH_AND_UM, is_partial, plain_form, split_punctuation

_INNER_MARKS = re.compile(r"[^\w'’]+")
_BREAK_MARKS = re.compile(r"(?:--|[-—–…]|\.\.\.),?$")


class Style(NamedTuple):
    """One way of writing, for a whole passage."""

    case: str
    punctuated: bool
    commas_kept: float
    breaks: str | None
    """What is written where speech breaks off, or None for what the transcriber typed."""
    partial_words: str
    dropped: frozenset[str]
    stutters: float
    """The share of repeated words that are written with a hyphen and no space."""

    @classmethod
    def drawn(cls, random: Random, plain_share: float) -> "Style":
        """As a recogniser prints it, as a hurried typist writes it, or as it is."""
        plain = random.random() < plain_share
        return cls(
            case="upper" if random.random() < 0.005 else "lower" if plain or random.random() < 0.06 else "typed",
            punctuated=not plain and random.random() > 0.04,
            commas_kept=random.choices([1, 0.5, 0], [84, 8, 8])[0],
            breaks=random.choices([None, ",", "", "—", "...", "-"], [70, 10, 6, 7, 4, 3])[0],
            partial_words=random.choices(["typed", "bare", "dropped"], [4, 64, 32] if plain else [90, 4, 6])[0],
            dropped=UH_AND_UM if random.random() < 0.06 else frozenset(),
            stutters=0.7 if not plain and random.random() < 0.12 else 0,
        )

    def heard(self, unit: Unit) -> Unit:
        """Without the words that this style leaves out."""
        forms, edited = list(map(plain_form, unit.words)), unit.edited

        def is_fragment(at: int) -> bool:
            # A whole word may be typed with a hyphen too, and "pre-" may be meant.
            return edited[at] and forms[at].endswith("-") and forms[at][:-1] not in forms

        drops_fragments = self.partial_words == "dropped"
        return unit.keeping(
            [
                at
                for at, kind in enumerate(unit.filler_kinds)
                if not (drops_fragments and is_fragment(at)) and not (kind == "F" and forms[at] in self.dropped)
            ]
        )

    def written(self, unit: Unit, random: Random) -> Unit:
        breaks = {repair.interruption - 1 for repair in unit.repairs}
        if unit.ending == "abandoned":
            breaks.add(len(unit.words) - 1)
        stuttered = {
            start
            for start, interruption, _ in unit.repairs
            if start + 1 == interruption < len(unit.words)
            and plain_form(unit.words[interruption]).startswith(plain_form(unit.words[start]).rstrip("-"))
            and random.random() < self.stutters
        }
        words = []
        for at, word in enumerate(unit.words):
            lead, core, trail = split_punctuation(word)
            if at in stuttered:
                core, trail = core.rstrip("-") + "-", JOINED
            elif self.breaks is not None and trail != JOINED and self._breaks_off(unit, at, at in breaks):
                core, trail = core.rstrip("-"), self.breaks
            elif trail == "," and random.random() >= self.commas_kept:
                trail = ""
            if self.partial_words != "typed" and (trail != JOINED or not self.punctuated):
                core = core.rstrip("-")
            word = lead + core + trail if self.punctuated else core
            words.append(word.upper() if self.case == "upper" else word.lower() if self.case == "lower" else word)
        return replace(unit, words=tuple(words))

    def _breaks_off(self, unit: Unit, at: int, is_interrupted: bool) -> bool:
        word = unit.words[at]
        if is_partial(word):
            return is_interrupted and plain_form(word)[:-1] in map(plain_form, unit.words[at + 1 : at + 6])
        if is_interrupted and word.endswith(","):
            return True
        # A dash that only sets off an aside is restyled too, or every dash that is left would mark a repair.
        return bool(_BREAK_MARKS.search(word)) and (is_interrupted or self.breaks != "-")

    def pieces(self, word: str) -> list[str]:
        """Some recognisers write "follow-up" and "3.5" as two words."""
        if self.punctuated or self.partial_words != "bare":
            return [word]
        return _INNER_MARKS.sub(" ", word).split() or [word]
