"""The lines of a system's text, without what a language model wraps around its answer."""

import re
from collections.abc import Iterable
from itertools import pairwise

from disfl_core.evaluation.alignment.match import Line
from disfl_core.evaluation.alignment.reference import Reference
from disfl_core.transcript.alignment import spelling, words_of

_FENCE = re.compile(r"\s*```\w*\s*")
_NUMBER = re.compile(r"\s*(\d+)[.):](?:\s+|$)")
_UP_TO_COLON = re.compile(r"[^:]{1,200}:(?![\d/])")
_ABOUT_THE_TASK = re.compile(
    r"\b(?:here(?: is| are|['’]s)|clean(?:ed)?|fluent|disfluenc\w+|corrected|rewritten|edited|output|transcript)\b",
    re.IGNORECASE,
)


def answer_lines(texts: Iterable[str], reference: Reference, *, is_one_answer: bool = True) -> list[Line]:
    """A code fence, list numbers and the gold's speakers' names are dropped. A preamble is kept, and marked.

    Unless the texts together are one answer, each is an answer of its own, and stays a line.
    """
    lines = {number: text for number, text in enumerate(texts, 1) if not (is_one_answer and _FENCE.fullmatch(text))}
    preambles = _preambles(lines, reference)
    lines = {number: text.removeprefix(preambles.get(number, "")) for number, text in lines.items()}
    counts = {number: int(match[1]) for number, text in lines.items() if (match := _NUMBER.match(text))}
    is_list = list(counts.values()) == list(range(1, len(counts) + 1))
    if is_list and len(counts) >= max(2, sum(map(bool, map(str.strip, lines.values()))) / 2):
        lines.update({number: _NUMBER.sub("", lines[number], count=1) for number in counts})
    speakers = {turn.speaker for document in reference.documents for turn in document.transcript.turns}
    found = []
    for number, text in lines.items():
        name, colon, rest = text.partition(":")
        preamble = words_of(preambles.get(number, ""))
        answer = words_of(rest if colon and name.strip() in speakers else text)
        found.append(Line(number, preamble + answer, len(preamble)))
    return found


def _preambles(lines: dict[int, str], reference: Reference) -> dict[int, str]:
    """What stands before a colon, if it speaks of the task and the gold does not say it."""
    openings = {number: match[0] for number, text in lines.items() if (match := _UP_TO_COLON.match(text))}
    likely = {text for text in openings.values() if _ABOUT_THE_TASK.search(text)}
    said = set(pairwise(reference.keys)) if likely else set()

    def is_new(text: str) -> bool:
        keys = list(filter(None, map(spelling, words_of(text))))
        pairs = list(pairwise(keys))
        return 2 * sum(pair in said for pair in pairs) <= len(pairs) if pairs else keys[0] not in reference.keys

    preambles = set(filter(is_new, likely))
    return {number: text for number, text in openings.items() if text in preambles}
