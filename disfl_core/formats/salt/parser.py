"""The utterances of a SALT file, with the place of each word and of each maze's parentheses."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from disfl_core.transcript import Span

_TOKEN = re.compile(
    r"""\s*+(?:(?P<unspoken>\{[^{}]*\} | \[[^\[\]]*\] | [:;]\d*(?::\d+)*(?![^\s)]) | ["“”<] | >(?!\s*(?:[\[{].*)?\Z))
      | (?P<aside>\(\( | \)\)(?!\)))
      | (?P<maze>[()])
      | (?P<terminator>[.?!~^>])
      | (?P<comma>,)
      | (?P<word>(?:[^\s(){}\[\]<>,.?!~^"“”]++|(?<=\w)[.,](?=\d))+(?:\[[^\[\]]*\])*\*?)
      | (?P<stray>\S))""",
    re.VERBOSE | re.DOTALL,
)
_CODES = re.compile(r"\[[^\[\]]*\]")
_UNINTELLIGIBLE = re.compile(r"[Xx]{1,3}(?:\[|\Z)")
_DOUBLES = re.compile(
    r"[^aeiou]*(?:qu)?[aeiou][^aeiouwxy]|.*(?:begin|forget|admit|prefer|occur|control)", re.IGNORECASE
)
_CONTRACTED = {"can/n't": "can't", "will/n't": "won't", "let/'us": "let's"}
_SUFFIXES = {"3s": "s", "z": "'s", "'z": "'s", "'nt": "n't", "h's": "'s", "h'd": "'d", "d's": "'s", "d'd": "'d"}


@dataclass(slots=True)
class Word:
    text: str
    span: Span
    maze: int | None
    """The offset of its ``(``."""
    is_aside: bool
    is_pause: bool


@dataclass
class Utterance:
    words: list[Word] = field(default_factory=list)
    parentheses: list[int] = field(default_factory=list)
    terminator: Span | None = None
    gaps: set[int] = field(default_factory=set)
    fault: str = ""


def _with_suffix(stem: str, suffix: str) -> str:
    """SALT keeps a root's spelling before a slash, so English's spelling rules are applied here."""
    suffix, lower = _SUFFIXES.get(suffix.lower(), suffix), stem.lower()
    if suffix == "'s" and lower.endswith("s"):
        return stem + "'"
    if suffix in ("s", "ed", "er", "est", "ly") and re.search(r"[^aeiou]y\Z", lower):
        return stem[:-1] + ("ies" if suffix == "s" else "i" + suffix)
    if suffix == "s" and lower.endswith(("s", "x", "z", "ch", "sh", "go", "do")):
        return stem + "es"
    if suffix in ("ed", "en", "er", "est", "ing", "y"):
        if suffix == "ing" and lower.endswith("ie"):
            return stem[:-2] + "ying"
        if lower.endswith("e") and not (
            suffix == "ing" and lower.endswith(("ee", "oe", "ye", "be")) and lower != "describe"
        ):
            return stem[:-1] + suffix
        if _DOUBLES.fullmatch(stem):
            return stem + stem[-1] + suffix
    return stem + suffix


@lru_cache(maxsize=1 << 16)
def spoken(token: str) -> str:
    """The word as it was said: nothing for an omitted word, and a hyphen for the star of a part of one."""
    form = _CODES.sub("", token)
    if form.startswith("*") or not any(map(str.isalnum, form)):
        return ""
    is_part = form.endswith("*")
    form = form.partition("|")[0].strip("%*").replace("’", "'")
    stem, *suffixes = _CONTRACTED.get(form.lower(), form).split("/")
    for suffix in suffixes:
        stem = stem if suffix.startswith("*") else _with_suffix(stem, suffix)
    return stem + "-" if is_part and stem else stem


def parse_utterance(text: str, span: Span) -> Utterance:
    found, maze, is_aside = Utterance(), None, False
    for match in _TOKEN.finditer(text, *span):
        kind, words = match.lastgroup or "", found.words
        token, (start, end) = match[kind], match.span(kind)
        if kind == "word" and token[0] in "Xx" and _UNINTELLIGIBLE.match(token):
            found.gaps.update([len(words) - 1] if words else [])
        elif kind == "word" and (said := spoken(token)):
            words.append(Word(said, (start, end), maze, is_aside, "[FP]" in token.upper()))
        elif kind == "aside":
            is_aside = token == "(("
        elif kind == "maze":
            found.fault = found.fault or ("" if (maze is None) == (token == "(") else f"{token!r} has no partner")
            found.parentheses.append(start)
            maze = start if token == "(" else None
        elif kind in ("comma", "terminator"):
            found.terminator = (start, end) if kind == "terminator" else found.terminator
            if words and token in ",.?!":
                words[-1].text = words[-1].text.rstrip(",.") + token
        elif kind == "stray":
            found.fault = f"{token!r} has no partner"
    found.fault = found.fault or ("" if maze is None else "'(' has no partner")
    return found
