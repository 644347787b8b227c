"""The main tiers of a CHAT file, with the place of each word and retrace mark in the text.

CHAT libraries give the words that remain after retracing, and the retraced ones are our labels.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn

from disfl_core.errors import DisflError
from disfl_core.formats.decoding import LINE_END
from disfl_core.transcript import MAX_DEPTH, FillerKind, Span
from disfl_core.transcript.words import FILLED_PAUSES

_MAIN_TIER = re.compile(r"(?:(?<=[\r\n])|\A\ufeff?)\*([^\s:]+):([^\r\n]*(?:(?:\r\n?|\n)[\t ][^\r\n]*)*)")
_TOKEN = re.compile(
    r"""(?P<bullet>\x15[^\x15]{0,300}\x15)
      | (?P<code>\[[^\[\]]*\])
      | (?P<terminator>\+[/."!?]*[.?!](?![^\s\x15\[]) | [.?!](?![^\s\x15\[]))
      | (?P<linker>\+[<,+^"≈≋](?!\S))
      | (?P<pause>\([\d:]*\.{1,3}\d*\))
      | (?P<group>[<>])
      | (?P<comma>[,;‡„])
      | (?P<word>(?:[^\s<>\[\]\x15,;.?!]|[.?!](?=[^\s\x15\[]))+)
      | (?P<stray>\S)""",
    re.VERBOSE,
)
_RETRACE = re.compile(r"\[(?:/{1,3}|/-|/\?)\]")
_FRESH_STARTS = ("[/-]", "[///]")
_TIMES_SAID = re.compile(r"\[x (\d{1,2})\]")
_BULLET_TIMES = re.compile(r"(\d{1,12})_(\d{1,12})\D*\Z")
_NOT_PRONOUNCED = re.compile(r"[()\x01\x02:^ˈˌ↑↓⇗↗→↘⇘∞≈≋≡∙⌈⌉⌊⌋∆∇⁎⁇°◉▁▔☺♋∬Ϋ∮§≠‹›“”↻⤇⤆]")
_UNINTELLIGIBLE = frozenset(("xxx", "yyy", "www", "xx", "yy"))
_MARKERS: dict[str, FillerKind] = {"like": "D", "you_know": "D", "well": "D", "so": "D", "i_mean": "E"}
_MOST_WORDS_REPEATED = 1000


@dataclass(slots=True)
class Word:
    text: str
    span: Span
    """Of its token, which several words may share."""
    codes_end: int
    """Where the codes that follow it end, which is where a retrace mark would go."""
    group: int
    """The offset of the innermost ``<`` around it, or -1."""
    always_edited: bool = False
    """A fragment, or a repeat that has no token of its own."""
    filler: FillerKind | None = None


class Retrace(NamedTuple):
    first: int
    stop: int
    mark: Span
    starts_afresh: bool
    angles: tuple[Span, ...]
    """The ``<`` and ``>`` that only this mark needs."""


@dataclass
class Utterance:
    speaker: str
    offset: int
    words: list[Word] = field(default_factory=list)
    retraces: list[Retrace] = field(default_factory=list)
    terminator: str = ""
    resumes: bool = False
    times: list[float] = field(default_factory=list)
    fault: str = ""
    interposed: list[tuple[str, str]] = field(default_factory=list)


def _spoken(token: str) -> Iterator[tuple[str, bool, FillerKind | None]]:
    """The words of a token, each with whether it is a fragment and its kind of filler."""
    form, _, suffix = token.partition("@")
    if form.isalpha() and not suffix:
        yield from [] if form in _UNINTELLIGIBLE else [(form, False, None)]
        return
    form = _NOT_PRONOUNCED.sub("", form)
    prefix = form[:2] if form[:2] in ("&-", "&+", "&~") else "&" * form.startswith("&")
    if form.startswith(("&=", "&{", "&}", "0")) or not any(map(str.isalnum, form)):
        return
    parts = form[len(prefix) :].split("↫")
    form = "".join(parts[::2])
    for repeated in parts[1::2]:
        yield from ((f"{piece}-", True, None) for piece in repeated.split("-") if piece)
    is_filler = prefix == "&-" or suffix == "fp" or (prefix == "&" and form.lower() in FILLED_PAUSES)
    if is_filler:
        yield from ((piece, False, _MARKERS.get(form.lower(), "F")) for piece in form.split("_") if piece)
    elif form and prefix in ("&+", "&"):
        yield f"{form.rstrip('-')}-", True, None
    elif form:
        yield form.replace("+", "-"), False, None


class _UtteranceParser:
    def __init__(self, speaker: str, offset: int, file: str) -> None:
        self.file = file
        self.utterance = Utterance(speaker, offset)
        self.open_groups: list[tuple[Span, int]] = []
        self.scope: int | None = None
        """The first word that a code would apply to."""
        self.angles: tuple[Span, ...] = ()
        self.follows_word = False

    def word(self, match: re.Match[str]) -> None:
        words = self.utterance.words
        self.scope, self.angles, self.follows_word = len(words), (), True
        if match[0].startswith("&*"):
            speaker, _, said = match[0][2:].partition(":")
            self.utterance.interposed += [(speaker, text) for text, _, _ in _spoken(said)]
            return
        group = self.open_groups[-1][0][0] if self.open_groups else -1
        words += [Word(text, match.span(), match.end(), group, cut, kind) for text, cut, kind in _spoken(match[0])]

    def group(self, match: re.Match[str]) -> None:
        self.follows_word = False
        if match[0] == "<":
            if len(self.open_groups) == MAX_DEPTH:
                self._refuse(match, f"<groups> are nested past the limit of {MAX_DEPTH} levels")
            self.open_groups.append((match.span(), len(self.utterance.words)))
            self.scope = None
        elif self.open_groups:
            opener, self.scope = self.open_groups.pop()
            self.angles = opener, match.span()
        else:
            self.stray(match)

    def code(self, match: re.Match[str]) -> None:
        words, retraces = self.utterance.words, self.utterance.retraces
        if _RETRACE.fullmatch(match[0]):
            if self.scope is None:
                self.utterance.fault = f"{match[0]} has no word or <group> before it"
            elif self.scope < len(words):
                retraces.append(Retrace(self.scope, len(words), match.span(), match[0] in _FRESH_STARTS, self.angles))
            return
        if self.angles and retraces and retraces[-1].angles == self.angles:
            retraces[-1] = retraces[-1]._replace(angles=())
        self.angles = ()
        said = [] if self.scope is None else words[self.scope :]
        if times := _TIMES_SAID.fullmatch(match[0]):
            if len(said) * int(times[1]) > _MOST_WORDS_REPEATED:
                self._refuse(match, f"{match[0]} repeats more than the limit of {_MOST_WORDS_REPEATED:,} words")
            copies = [Word(one.text, one.span, one.codes_end, one.group, True) for one in said] * (int(times[1]) - 1)
            words[len(words) - len(said) : len(words) - len(said)] = copies
            self.scope = None
        for word in said if self.follows_word and not self.utterance.terminator else ():
            word.codes_end = match.end()

    def _refuse(self, match: re.Match[str], cause: str) -> NoReturn:
        raise DisflError(f"{self.file}:{len(LINE_END.findall(match.string, 0, match.start())) + 1}: {cause}")

    def comma(self, match: re.Match[str]) -> None:
        self._punctuate(";" if match[0] == ";" else ",")

    def terminator(self, match: re.Match[str]) -> None:
        self.utterance.terminator = match[0]
        self._punctuate(match[0] if len(match[0]) == 1 else "")

    def _punctuate(self, mark: str) -> None:
        words = self.utterance.words
        if words and mark:
            words[-1].text = words[-1].text.rstrip(",;") + mark

    def linker(self, match: re.Match[str]) -> None:
        self.utterance.resumes |= match[0] == "+,"

    def bullet(self, match: re.Match[str]) -> None:
        if times := _BULLET_TIMES.search(match[0]):
            self.utterance.times += [int(times[1]) / 1000, int(times[2]) / 1000]

    def pause(self, match: re.Match[str]) -> None:
        self.follows_word = False

    def stray(self, match: re.Match[str]) -> None:
        self.utterance.fault = f"{match[0]!r} has no partner"


def utterances(text: str, file: str) -> Iterator[Utterance]:
    for tier in _MAIN_TIER.finditer(text):
        parser = _UtteranceParser(tier[1], tier.start(1), file)
        for match in _TOKEN.finditer(text, *tier.span(2)):
            getattr(parser, match.lastgroup or "stray")(match)
        if parser.open_groups:
            parser.utterance.fault = "'<' has no partner"
        yield parser.utterance
        for speaker, said in parser.utterance.interposed:
            yield Utterance(speaker, -1, [Word(said, (0, 0), 0, -1)])
