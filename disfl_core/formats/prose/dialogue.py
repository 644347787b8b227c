"""The speech in lines of text, apart from the speaker labels and time stamps that transcription services print."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from disfl_core.formats.clock import TIME, clock, seconds
from disfl_core.formats.passages import ends_sentence, in_passages, names_speakers, turns_as_units
from disfl_core.formats.prose.speaker_labels import (
    NAME_ALONE,
    STAMP,
    is_name,
    is_role,
    name_of,
    speakers_among,
    unusual_labels,
    usual_label,
)
from disfl_core.transcript import Source, Transcript, Turn

_LEADING_STAMP = re.compile(rf"\s*+{STAMP}(?::| [-–|])?(?:(?!\S)|(?<=\]))")
_AUDACITY_LABEL = re.compile(r"(?P<open>)(?P<start>\d+\.\d+)\t(?P<end>\d+\.\d+)\t")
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


def _heads(lines: Sequence[str], every_line: bool, answer: str, file: str | None) -> list[_Head]:
    heads = []
    follows_range = False
    for line in lines:
        stamp = _LEADING_STAMP.match(line) or _AUDACITY_LABEL.match(line)
        after = stamp.end() if stamp else 0
        label = usual_label(line, after)
        if not label and (stamp or follows_range):
            label = NAME_ALONE.match(line, after)
        follows_range = bool(stamp and stamp["end"] and not line[after:].strip())
        heads.append(_Head(stamp, label))
    worded = {
        at: (line, start)
        for at, (line, (stamp, _)) in enumerate(zip(lines, heads, strict=True))
        if line[(start := stamp.end() if stamp else 0) :].strip()
    }
    labels = {} if answer == "no" else _labels(heads, worded, answer, file)
    stamps = [head.stamp for head in heads if head.stamp]
    times = [seconds(stamp["start"]) or 0 for stamp in stamps]
    stand_out = all(stamp["start"].count(":") == 2 or not stamp.string[stamp.end() :].strip() for stamp in stamps)
    steps_back = sum(later < time for time, later in pairwise(times))
    is_timed = len(times) >= (2 if stand_out else 3) and steps_back <= (
        len(times) // 2 if stand_out else len(times) // 5
    )
    confirmed = []
    for at, (line, (stamp, _)) in enumerate(zip(lines, heads, strict=True)):
        label = labels.get(at)
        # "10:30 is fine" only looks stamped.
        is_stamp = stamp and (label or is_timed or stamp["open"] is not None or "-->" in stamp[0])
        parts = stamp if is_stamp else None, label
        if every_line and label and not line[label.end() :].strip():
            parts = parts[0], None
        confirmed.append(_Head(None, None) if every_line and at not in worded else _Head(*parts))
    return confirmed


def _labels(
    heads: list[_Head], worded: dict[int, tuple[str, int]], answer: str, file: str | None
) -> dict[int, re.Match[str]]:
    """By line, without what only looks like a label, as in "Note: it rained"."""
    found = {at: label for at in worded if (label := heads[at].label)}
    counts = Counter(map(name_of, found.values()))
    found = {
        at: label
        for at, label in found.items()
        if label.re is not NAME_ALONE or is_name(name_of(label), counts[name_of(label)])
    }
    # A name without a colon heads a turn only where nearly all stamps have one: "0:07 Thanks" is speech.
    bare = sum(label.re is NAME_ALONE for label in found.values())
    if bare < 0.8 * sum(bool(head.stamp) for head in heads) or 2 * bare > len(worded):
        found = {at: label for at, label in found.items() if label.re is not NAME_ALONE}
    names = [name_of(found[at]) if at in found else None for at in worded]
    speakers = set(filter(None, names)) if answer == "yes" else speakers_among(names) - _title(names, worded)
    found = {at: label for at, label in found.items() if name_of(label) in speakers}
    if 2 * len(found) < len(worded) and (others := unusual_labels(list(worded.values()), answer, file)):
        unusual = {at: label for at, label in zip(worded, others, strict=True) if label}
        return found | unusual if len(unusual) > len(found) else found
    return found


def _title(names: Sequence[str | None], worded: dict[int, tuple[str, int]]) -> set[str]:
    """Heads such as "Interview 4" on a line that is no sentence, before a dialogue of sentences."""
    counts = Counter(filter(None, names))
    first = next((at for at, name in enumerate(names) if name and counts[name] > 1), 0)
    are_sentences = [ends_sentence(line.split()[-1]) for line, _ in list(worded.values())[: first + 10]]
    if 2 * sum(are_sentences[first:]) <= len(are_sentences[first:]):
        return set()
    before = zip(names[:first], (line.rstrip() for line, _ in worded.values()), strict=False)
    return {name for name, text in before if name and text[-1].isalnum() and name[-1].isdigit() and not is_role(name)}


def find_speech(lines: Sequence[str], source: Source, file: str | None = None) -> list[Speech]:
    """With the option `lines`, each non-empty line gives exactly one turn. Only a `file` can be asked about."""
    every_line = bool(source.options.get("lines"))
    return list(_speech(lines, _heads(lines, every_line, source.options.get("speakers", ""), file), every_line))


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
            speaker, is_labelled = name_of(label), True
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


def turn_heads(transcript: Transcript) -> list[str]:
    """The time stamp and the label that each turn gets in a new text, in a form that is read back."""
    is_named = names_speakers(transcript)
    stamps = ("" if turn.start is None else f"[{clock(turn.start)[:-4]}] " for turn in transcript.turns)
    labels = (f"{' '.join(turn.speaker.split())}: " if is_named else "" for turn in transcript.turns)
    return [stamp + label for stamp, label in zip(stamps, labels, strict=True)]


def dialogue(name: str, lines: Sequence[str], source: Source, file: str | None = None) -> Transcript:
    speech = find_speech(lines, source, file)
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
    return turns_as_units(transcript) if source.options.get("lines") else transcript
