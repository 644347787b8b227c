"""The main tiers of a CHAT file, with the place of each word and retrace mark in the text.

CHAT libraries give the words that remain after retracing, and the retraced ones are our labels.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, NoReturn

from disfl_core.errors import DisflError
from disfl_core.formats.changes import MARKERS, Edit
from disfl_core.formats.chat.spelling import spelled_number
from disfl_core.formats.decoding import LINE_END
from disfl_core.transcript import MAX_DEPTH, FillerKind, Span, Times
from disfl_core.transcript.words import FILLED_PAUSES, plain_form

_MAIN_TIER = re.compile(
    r"(?:(?<=[\r\n])|\A\ufeff?)[ \t]*\*[ ]?([^\s:]+)[ ]*:([^\r\n]*(?:(?:\r\n?|\n)(?![ \t]*\*[^\s:]+ *:)[\t ][^\r\n]*)*)"
)
_OTHER_LINE = re.compile(
    r"(?:(?<=[\r\n])|\A\ufeff?+)"
    r"(?![ \t]*\*[ ]?[^\s:]+ *:|[@%]|[\t ](?<!\n\n.)(?<!\n\r\n.))[^\r\n]+(?:(?:\r\n?|\n)(?![ \t]*\*)[\t ][^\r\n]*)*"
)
_WORD_TIER = re.compile(r"(?:[\r\n]+[%\t][^\r\n]*)*?[\r\n]+%x?wor:([^\r\n]*(?:[\r\n]+\t[^\r\n]*)*)")
_TIMED_WORD = re.compile(r"(\S+)\s+\x15(\d{1,12})_(\d{1,12})\x15")
_NUMBER = re.compile(r"\[= (\S*\d\S*)\]")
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
_TIMES_SAID = re.compile(r"\[x (\d{1,9})\]")
_BULLET_TIMES = re.compile(r"(\d{1,12})_(\d{1,12})\D*\Z")
_NOT_PRONOUNCED = re.compile(r"[()\x01\x02:^ˈˌ↑↓⇗↗→↘⇘∞≈≋≡∙⌈⌉⌊⌋∆∇⁎⁇°◉▁▔☺♋∬Ϋ∮§≠‹›“”↻⤇⤆]")
_UNINTELLIGIBLE = frozenset(("xxx", "yyy", "www", "xx", "yy"))
_MOST_WORDS_REPEATED = 1000


@dataclass(slots=True)
class Word:
    text: str
    span: Span
    """Of its token, which several words may share."""
    codes_end: int
    """Where the codes that follow it end, which is where a retrace mark would go."""
    groups: tuple[int, ...]
    """The offset of each ``<`` around it."""
    always_edited: bool = False
    """A fragment, or a repeat that has no token of its own."""
    filler: FillerKind | None = None
    comma: Span | None = None
    times: Times | None = None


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
    terminator_span: Span = (0, 0)
    body: int = 0
    """Where its first token is."""
    resumes: Span | None = None
    gaps: set[int] = field(default_factory=set)
    shorthands: list[tuple[range, Edit]] = field(default_factory=list)
    """The words of each ``[x 2]`` and ``↫b↫ball``, and the edit that would write them out."""
    times: list[float] = field(default_factory=list)
    fault: str = ""
    interposed: list[tuple[str, str]] = field(default_factory=list)


@lru_cache(maxsize=1 << 16)
def _spoken(token: str) -> tuple[tuple[str, bool, FillerKind | None], ...]:
    return tuple(_words_of(token))


def _words_of(token: str) -> Iterator[tuple[str, bool, FillerKind | None]]:
    """The words of a token, each with whether it is a fragment and its kind of filler."""
    form, _, suffix = token.partition("@")
    if form.isalpha() and not suffix:
        yield from [] if form in _UNINTELLIGIBLE else [(form, False, None)]
        return
    form = _NOT_PRONOUNCED.sub("", form)
    prefix = form[:2] if form[:2] in ("&-", "&+", "&~") else "&" * form.startswith("&")
    if (
        form in _UNINTELLIGIBLE
        or form.startswith(("&=", "&{", "&}"))
        or (form[:1] == "0" and not form[1:2].isdigit() and form[1:2] not in (".", ":"))
        or not any(map(str.isalnum, form))
    ):
        return
    parts = form[len(prefix) :].split("↫")
    form = "".join(parts[::2])
    for repeated in parts[1::2]:
        yield from ((f"{piece}-", True, None) for piece in repeated.split("-") if piece)
    is_filler = prefix == "&-" or suffix == "fp" or (prefix == "&" and form.lower() in FILLED_PAUSES)
    if is_filler:
        yield from (
            (piece, False, MARKERS.get(form.lower().replace("_", " "), "F")) for piece in form.split("_") if piece
        )
    elif form and prefix in ("&+", "&"):
        yield f"{form.rstrip('-')}-", True, None
    elif form:
        yield form.replace("+", "-"), False, None


def _written_out(words: list[Word]) -> str:
    return " ".join(
        f"&+{word.text[:-1]}" if word.text[-1] == "-" else f"&-{word.text}" if word.filler else word.text
        for word in words
    )


class _UtteranceParser:
    def __init__(self, speaker: str, offset: int, file: str, language: str) -> None:
        self.file, self.language = file, language
        self.utterance = Utterance(speaker, offset)
        self.open_groups: list[tuple[Span, int]] = []
        self.scope: int | None = None
        """The first word that a code would apply to."""
        self.angles: tuple[Span, ...] = ()
        self.follows_word = False

    def word(self, match: re.Match[str]) -> None:
        words = self.utterance.words
        self.scope, self.angles, self.follows_word = len(words), (), True
        if match[0].isalpha() and not self.open_groups and _spoken(match[0]):  # most words are plain
            words.append(Word(match[0], match.span(), match.end(), ()))
            return
        if match[0].startswith("&*"):
            speaker, _, theirs = match[0][2:].partition(":")
            self.utterance.interposed += [(speaker, text) for text, _, _ in _spoken(theirs)]
            return
        groups = tuple(opener[0] for opener, _ in self.open_groups)
        said = [Word(text, match.span(), match.end(), groups, cut, kind) for text, cut, kind in _spoken(match[0])]
        if not said and words and _NOT_PRONOUNCED.sub("", match[0]) in _UNINTELLIGIBLE:
            self.utterance.gaps.add(len(words) - 1)
        if "↫" in match[0]:
            self.utterance.shorthands.append(
                (range(len(words), len(words) + len(said)), (*match.span(), _written_out(said)))
            )
        words += said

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
            copies = [Word(one.text, one.span, one.codes_end, one.groups, True, one.filler) for one in said] * (
                int(times[1]) - 1
            )
            once = _written_out(said)
            again = [f"<{once}>" if said[1:] else once] * (int(times[1]) - 2) + [once]
            edit = *match.span(), " ".join(f"[/] {copy}" for copy in again)
            if copies:
                self.utterance.shorthands.append((range(len(words) - len(said), len(words) + len(copies)), edit))
            words[len(words) - len(said) : len(words) - len(said)] = copies
            self.scope = None
        if (
            (number := _NUMBER.fullmatch(match[0]))
            and len(said) == 1
            and said[0].text == spelled_number(number[1], self.language)
        ):
            said[0].text = number[1]
        for word in said if self.follows_word and not self.utterance.terminator else ():
            word.codes_end = match.end()

    def _refuse(self, match: re.Match[str], cause: str) -> NoReturn:
        raise DisflError(f"{self.file}:{len(LINE_END.findall(match.string, 0, match.start())) + 1}: {cause}")

    def comma(self, match: re.Match[str]) -> None:
        self._punctuate(";" if match[0] == ";" else ",")
        for word in self.utterance.words[-1:]:
            word.comma = match.span()

    def terminator(self, match: re.Match[str]) -> None:
        self.utterance.terminator, self.utterance.terminator_span = match[0], match.span()
        self._punctuate(match[0] if len(match[0]) == 1 else "")

    def _punctuate(self, mark: str) -> None:
        words = self.utterance.words
        if words and mark:
            words[-1].text = words[-1].text.rstrip(",;") + mark

    def linker(self, match: re.Match[str]) -> None:
        if match[0] == "+,":
            self.utterance.resumes = match.span()

    def bullet(self, match: re.Match[str]) -> None:
        if times := _BULLET_TIMES.search(match[0]):
            self.utterance.times += [int(times[1]) / 1000, int(times[2]) / 1000]

    def pause(self, match: re.Match[str]) -> None:
        self.follows_word = False

    def stray(self, match: re.Match[str]) -> None:
        self.utterance.fault = f"{match[0]!r} has no partner"


def _time_words(words: list[Word], tier: str) -> None:
    """A %wor tier has the spoken words in order, though not always the fillers and fragments."""
    at = 0
    for form, start, end in _TIMED_WORD.findall(tier):
        wanted = [plain_form(text) for text, _, _ in _spoken(form)][-1:]
        found = next(
            (index for index in range(at, min(at + 10, len(words))) if [plain_form(words[index].text)] == wanted), None
        )
        if found is not None:
            words[found].times, at = (int(start) / 1000, int(end) / 1000), found + 1


def other_lines(text: str) -> Iterator[re.Match[str]]:
    """Those that are no tier, no header and no continuation of one."""
    return (line for line in _OTHER_LINE.finditer(text) if line[0].strip("\ufeff \t\x1a"))


def utterances(text: str, file: str, language: str) -> Iterator[Utterance]:
    has_word_tiers = "wor:" in text
    for tier in _MAIN_TIER.finditer(text):
        parser = _UtteranceParser(tier[1], tier.start(1), file, language)
        utterance, end = parser.utterance, tier.start(2) + len(tier[2].partition("\x15")[0].rstrip())
        utterance.body, utterance.terminator_span = tier.end(2) - len(tier[2].lstrip()), (end, end)
        for match in _TOKEN.finditer(text, *tier.span(2)):
            getattr(parser, match.lastgroup or "stray")(match)
        if parser.open_groups:
            utterance.fault = "'<' has no partner"
        if has_word_tiers and (timed := _WORD_TIER.match(text, tier.end())):
            _time_words(utterance.words, timed[1])
        yield utterance
        for speaker, said in utterance.interposed:
            yield Utterance(speaker, -1, [Word(said, (0, 0), 0, ())])
