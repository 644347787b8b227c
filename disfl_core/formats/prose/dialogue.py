"""The speech in lines of text, apart from the speaker labels and time stamps that transcription services print."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from disfl_core.formats.clock import TIME, seconds
from disfl_core.formats.passages import ends_sentence, in_passages, turns_as_units
from disfl_core.formats.prose.speaker_labels import COLON, NAME, speakers_among
from disfl_core.transcript import Source, Transcript, Turn

_STAMP = rf"(?P<open>[\[(])?(?P<start>{TIME})(?: ?(?:-->|-|–) ?(?P<end>{TIME}))?(?(open)[\])])"
_LEADING_STAMP = re.compile(rf"\s*+{_STAMP}(?::| [-–|])?(?!\S)")
_SPEAKER = rf"\s*+(?P<bracket>\[)?(?P<name>{NAME})(?(bracket)\])"
_LABELS = [
    re.compile(rf"{_SPEAKER}(?: ?[-–|]|:)?\s*+{_STAMP}(?:{COLON}|\s*+\Z|(?<=[\])])(?!\S))"),
    re.compile(rf"{_SPEAKER} ?{COLON}"),
]
_NAME_ALONE = re.compile(rf"{_SPEAKER}(?<![.])\s*+\Z")
_INNER_STAMP = re.compile(rf"(?<!\S)(?:\[({TIME})\]|\((\d\d:\d\d:\d\d)\)|#(\d\d:\d\d:\d\d)-\d#)(?!\S)")
_WRAP_WIDTHS = range(40, 136)
_FULL_LINE, _FULL_LINES_IF_WRAPPED = 0.85, 0.7


class Speech(NamedTuple):
    """A turn, and where its words are in the lines."""

    line: int
    start: int
    end: int
    turn: Turn
    is_labelled: bool
    follows_stamp: bool


class _Head(NamedTuple):
    """What stands at the start of a line, if it is what it seems to be."""

    stamp: re.Match[str] | None
    label: re.Match[str] | None


def _heads(lines: Sequence[str], every_line: bool) -> list[_Head]:
    heads = []
    follows_range = False
    for line in lines:
        stamp = _LEADING_STAMP.match(line)
        after = stamp.end() if stamp else 0
        label = None
        if ":" in line or "：" in line:
            label = next(filter(None, (pattern.match(line, after) for pattern in _LABELS)), None)
        if not label and (stamp or follows_range):
            label = _NAME_ALONE.match(line, after)
        follows_range = bool(stamp and stamp["end"] and not line[after:].strip())
        if every_line:
            stamp, label = (part if part and line[part.end() :].strip() else None for part in (stamp, label))
        heads.append(_Head(stamp, label))
    return _confirmed(lines, heads)


def _confirmed(lines: Sequence[str], heads: list[_Head]) -> list[_Head]:
    """Without what only looks like a label or a stamp, as in "10:30 is fine" and "Note: it rained"."""
    filled = [head for head, line in zip(heads, lines, strict=True) if line.strip()]
    # A name without a colon heads a turn only where nearly all stamps have one: "0:07 Thanks" is speech.
    bare = Counter(head.label["name"] for head in filled if head.label and head.label.re is _NAME_ALONE)
    stamps = [head.stamp for head in filled if head.stamp]
    if bare.total() < 0.8 * len(stamps) or 2 * bare.total() > len(filled):
        heads = [head._replace(label=None) if head.label and head.label.re is _NAME_ALONE else head for head in heads]
    worded = (
        head for head, line in zip(heads, lines, strict=True) if line[head.stamp.end() if head.stamp else 0 :].strip()
    )
    speakers = speakers_among([head.label["name"] if head.label else None for head in worded])
    times = [seconds(stamp["start"]) or 0 for stamp in stamps]
    stand_out = all(stamp["start"].count(":") == 2 or not stamp.string[stamp.end() :].strip() for stamp in stamps)
    is_timed = len(times) >= (2 if stand_out else 3) and times == sorted(times)
    confirmed = []
    for stamp, label in heads:
        label = label if label and label["name"] in speakers else None
        is_stamp = stamp and (label or is_timed or stamp["open"] or "-->" in stamp[0])
        confirmed.append(_Head(stamp if is_stamp else None, label))
    return confirmed


def find_speech(lines: Sequence[str], every_line: bool = False) -> list[Speech]:
    """With `every_line`, each non-empty line gives exactly one turn."""
    return list(_speech(lines, _heads(lines, every_line), every_line))


def _speech(lines: Sequence[str], heads: list[_Head], every_line: bool) -> Iterator[Speech]:
    speaker, is_labelled = "", False
    start = end = None
    for number, (line, (stamp, label)) in enumerate(zip(lines, heads, strict=True)):
        position = 0
        for part in filter(None, (stamp, label)):
            position = part.end()
            if part.groupdict().get("start"):
                start, end = seconds(part["start"]), seconds(part["end"])
        if label:
            speaker, is_labelled = label["name"], True
        inner = () if every_line or ":" not in line else _INNER_STAMP.finditer(line, position)
        for mark in (*inner, None):
            stop = mark.start() if mark else len(line)
            time = seconds(mark[mark.lastindex or 0]) if mark else None
            if words := tuple(line[position:stop].split()):
                turn = Turn(speaker, words, start, time if end is None else end, line=number + 1)
                yield Speech(number, position, stop, turn, is_labelled, start is not None)
                is_labelled, start, end = False, None, None
            if mark:
                position, start = mark.end(), time


def _wrapped_lines(lines: Sequence[str], speech: Sequence[Speech]) -> set[int]:
    """The lines that end only because the next word would not have fitted."""
    width = max((len(line.rstrip()) for line in lines), default=0)
    pairs = [(one, next_) for one, next_ in pairwise(speech) if next_.line == one.line + 1 and not next_.is_labelled]
    unfinished = [(one, next_) for one, next_ in pairs if not ends_sentence(one.turn.words[-1])]
    full = {
        one.line
        for one, next_ in unfinished
        if len(lines[one.line].rstrip()) + len(next_.turn.words[0]) >= _FULL_LINE * width
    }
    return full if width in _WRAP_WIDTHS and len(full) >= _FULL_LINES_IF_WRAPPED * len(unfinished) else set()


def dialogue(name: str, lines: Sequence[str], source: Source, every_line: bool = False) -> Transcript:
    speech = find_speech(lines, every_line)
    wrapped = _wrapped_lines(lines, speech)
    # Where sentences have full stops, a line without one is unfinished. Where none has, a line is all we know.
    is_punctuated = any(ends_sentence(one.turn.words[-1]) and one.turn.words[-1][0].isalpha() for one in speech)
    has_capitals = any(one.turn.words[0][0].isupper() for one in speech)

    def runs_on(earlier: int, later: int) -> bool:
        one, next_ = speech[earlier], speech[later]
        last, first = one.turn.words[-1], next_.turn.words[0]
        if ends_sentence(last):
            return False
        if later > earlier + 1:  # resumed after an interruption
            return later == earlier + 2 and last.endswith(("-", "—", "–", "…", "...")) and not first[0].isupper()
        if next_.follows_stamp:
            return True
        if next_.is_labelled:
            return last.endswith((",", "-", "—", "–"))
        is_unfinished = last.endswith((",", "-")) or (is_punctuated and has_capitals and first[0].islower())
        return next_.line == one.line + 1 and (one.line in wrapped or is_unfinished or bool(one.turn.speaker))

    transcript = in_passages(name, [one.turn for one in speech], source, runs_on)
    return turns_as_units(transcript) if every_line else transcript
