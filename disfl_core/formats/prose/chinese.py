"""Chinese is written without spaces, so its words have to be found."""

import re

from disfl_core.transcript.words import CHINESE_PUNCTUATION, HAN

# Longer than a word: text that its author has already divided keeps that division.
_UNDIVIDED = re.compile(rf"[{HAN}][{HAN}{CHINESE_PUNCTUATION}]{{4,}}[{HAN}]")
_RUN = re.compile(rf"[{HAN}{CHINESE_PUNCTUATION}]+")
_HAIR_SPACE = "\u200a"


def divided(line: str) -> str:
    """The line with a hair space between Chinese words. Punctuation stays with the word before it."""
    if line.isascii() or not _UNDIVIDED.search(line):
        return line
    from rjieba import cut

    def spaced(run: re.Match[str]) -> str:
        return "".join(
            word if word in CHINESE_PUNCTUATION or not at else _HAIR_SPACE + word for at, word in enumerate(cut(run[0]))
        )

    return _RUN.sub(spaced, line)
