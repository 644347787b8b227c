"""The cues of a WebVTT, SRT or SBV file, with the line of each word, so that it can be changed where it stands."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from disfl_core.formats.clock import TIME, seconds
from disfl_core.formats.prose.speaker_labels import is_name, name_of, speakers_among, unusual_labels, usual_label
from disfl_core.transcript import Times

_TAG_NAMES = "[cibsuvp]|lang|ruby|rt|font|span|em|strong|br|del|ins|strike|sub|sup|small|big|mark|div"
TAG = re.compile(
    r"<rt>[^<>]{0,200}(?:</rt>)?"  # how a word is pronounced, which is not said a second time
    rf"|</?(?:{_TAG_NAMES})(?:[.\s][^<>]{{0,200}})?/?>|<\d[\d:.]*>|\{{\\[^{{}}]{{0,200}}\}}|\{{/?[biu]\}}|\[br\]",
    re.IGNORECASE,
)
_BREAK = re.compile(r"<br ?/?>|\[br\]", re.IGNORECASE)
_TIMING = re.compile(rf"\s*({TIME})\s*(?:[-–—]+\s*>+|→|(?<=\.\d\d\d),)\s*({TIME})(?!\S)")
_BROKEN_TIMING = re.compile(r"[^a-zA-Z<]*\d:\d\d(?:[^a-zA-Z]*(?:->|\d:\d\d[.,:]\d)|:\d\d[.,]\d)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]{1,200})>")
_WORD_TIME = re.compile(r"<(\d[\d:.]*)>")
_CHANGE = r"(?:>>+|(?:&gt;){2,})"
_LEAD = re.compile(
    rf"(?P<tags>(?:\s*(?!<v)(?:{TAG.pattern}))*)(?P<change>\s*(?:{_CHANGE}|[-–—](?![-–—\d])))?", TAG.flags
)
_INNER_CHANGE = re.compile(rf"(?<=\s){_CHANGE}(?!\S)|(?<=[.?!] )-(?= ?[A-Z])")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|\Z)")


@dataclass
class Phrase:
    """One speaker's words on one line."""

    line: int
    start: int
    end: int
    words: list[str]
    speaker: str = ""
    changes_speaker: bool = False
    has_word_times: bool = False
    head: str = ""
    """The dash or the label before it."""


@dataclass
class Cue:
    first_line: int
    """Its identifier or number, or else its timing."""
    timing_line: int
    start: float
    end: float
    text_lines: list[int] = field(default_factory=list)
    phrases: list[Phrase] = field(default_factory=list)
    repeated: int = 0
    """How many of its first words only show the end of the cue before it again."""

    @property
    def words(self) -> list[str]:
        return [word for phrase in self.phrases for word in phrase.words]


def visible(text: str, is_vtt: bool) -> str:
    text = TAG.sub("", _BREAK.sub(" ", text)) if "<" in text or "{" in text or "[" in text else text
    return html.unescape(text) if is_vtt else text


def word_times(cue: Cue, lines: Sequence[str]) -> list[Times | None]:
    """A stamp says when the words after it begin, and they are taken to last until the next."""
    starts, times = [cue.start], []
    for phrase in cue.phrases:
        for at, part in enumerate(_WORD_TIME.split(lines[phrase.line][phrase.start : phrase.end])):
            if at % 2:
                starts.append(seconds(part) or starts[-1])
            else:
                times += [len(starts) - 1] * len(visible(part, True).split())
    starts.append(cue.end)
    return [(starts[at], starts[at + 1]) for at in times] if len(times) == len(cue.words) else [None] * len(cue.words)


def unread_lines(lines: Sequence[str], cues: Sequence[Cue], is_vtt: bool) -> Iterator[int]:
    """Those that are in no cue, and are not the header or a note."""
    read = {index for cue in cues for index in (cue.first_line, cue.timing_line, *cue.text_lines)}
    # Only settings such as align:left may follow a cue's times.
    read -= {
        cue.timing_line
        for cue in cues
        if any(":" not in part for part in _TIMING.sub("", lines[cue.timing_line]).split())
    }
    is_block_known = False
    for index, line in enumerate(lines):
        if is_vtt and (index == 0 or not lines[index - 1].strip()):
            is_block_known = bool(_NOT_A_CUE.match(line)) or line.lstrip().startswith("WEBVTT")
        is_header = (
            is_block_known and not _BROKEN_TIMING.match(line) and not (index and _BROKEN_TIMING.match(lines[index - 1]))
        )
        if index not in read and line.strip() and not is_header and not line.strip().isdecimal():
            yield index


def _first_line(lines: Sequence[str], timing: int, is_vtt: bool) -> int:
    before = timing - 1
    if before < 0 or _TIMING.match(lines[before]):
        return timing
    if is_vtt:
        return before if before and lines[before].strip() and not lines[before - 1].strip() else timing
    before -= before > 0 and not lines[before].strip() and (before < 2 or not lines[before - 2].strip())
    return before if lines[before].strip().isdecimal() else timing


def _is_broken(lines: Sequence[str], index: int) -> bool:
    return index < len(lines) and bool(_BROKEN_TIMING.match(lines[index])) and not _TIMING.match(lines[index])


def _text_lines(lines: Sequence[str], first: int, stop: int, is_vtt: bool) -> Iterator[int]:
    """Text counts even after a blank line, which YouTube's cues begin with."""
    in_note = False
    for index in range(first, stop):
        if not lines[index].strip():
            in_note = False
        elif is_vtt and not lines[index - 1].strip() and _NOT_A_CUE.match(lines[index]):
            in_note = True
        elif _BROKEN_TIMING.match(lines[index]) or (lines[index].strip().isdecimal() and _is_broken(lines, index + 1)):
            continue
        elif not in_note:
            yield index


def find_cues(lines: Sequence[str], is_vtt: bool) -> list[Cue]:
    cues = [
        Cue(_first_line(lines, index, is_vtt), index, seconds(timing[1]) or 0.0, seconds(timing[2]) or 0.0)
        for index, line in enumerate(lines)
        if ":" in line and (timing := _TIMING.match(line))
    ]
    for cue, stop in zip(cues, [*(cue.first_line for cue in cues[1:]), len(lines)], strict=False):
        cue.text_lines = list(_text_lines(lines, cue.timing_line + 1, stop, is_vtt))
    _find_phrases(lines, cues, is_vtt)
    _find_rolled_words(cues)
    return cues


def _labels(lines: Sequence[str], cues: list[Cue], starts: dict[int, int]) -> dict[int, re.Match[str]]:
    found = {index: label for index, start in starts.items() if (label := usual_label(lines[index], start))}
    found = {index: label for index, label in found.items() if not label.groupdict().get("start")}
    printed = {index: name_of(label) for index, label in found.items()}
    firsts = [cue.text_lines[0] for cue in cues if cue.text_lines]
    # Subtitles name a speaker in capitals, perhaps only once, and Zoom names one in every cue.
    names = speakers_among([printed.get(index) for index in starts]) | speakers_among(list(map(printed.get, firsts)))
    always_named = all(index in printed for index in firsts)
    names |= {name for name in set(printed.values()) if (name.isupper() or always_named) and is_name(name)}
    if not names and (unusual := unusual_labels([(lines[index], starts[index]) for index in firsts], "", None)):
        return {index: label for index, label in zip(firsts, unusual, strict=True) if label}
    return {index: label for index, label in found.items() if printed[index] in names}


def _find_phrases(lines: Sequence[str], cues: list[Cue], is_vtt: bool) -> None:
    leads = {index: lead for cue in cues for index in cue.text_lines if (lead := _LEAD.match(lines[index]))}
    has_voices = any(_VOICE.search(lines[index]) for index in leads)
    labels = {} if has_voices else _labels(lines, cues, {index: lead.end() for index, lead in leads.items()})
    speaker = ""
    for cue in cues:
        # A voice tag lasts for its cue, and a printed name until the next one.
        speaker = "" if has_voices else speaker
        for index in cue.text_lines:
            line, lead, label = lines[index], leads[index], labels.get(index)
            speaker = name_of(label) if label else speaker
            first = label.end() if label else lead.end() if lead["change"] else 0
            voices = {voice.start(): voice[1] for voice in _VOICE.finditer(line, first)} if has_voices else {}
            changes = {change.end(): change for change in _INNER_CHANGE.finditer(line, first)}
            marks = {change.start() for change in changes.values()}
            for start, end in pairwise(sorted({first, *voices, *changes, *marks, len(line)})):
                speaker = html.unescape(voices[start]).strip() if start in voices else speaker
                if start not in marks and (words := visible(line[start:end], is_vtt).split()):
                    is_new = start in changes or (bool(lead["change"]) and not label)
                    head = line[lead.end("tags") : first] if start == first else ""
                    timed = bool(_WORD_TIME.search(line, start, end))
                    cue.phrases.append(Phrase(index, start, end, words, speaker, is_new, timed, head))


def _overlap(earlier: Cue, later: Cue) -> int:
    """The most words at the start of a cue that are the last whole lines of the one before."""
    before, after = earlier.words, later.words
    limit = len(after)
    if earlier.phrases[-1].speaker not in {phrase.speaker for phrase in later.phrases}:
        return 0
    for phrase in reversed(later.phrases):  # only newly spoken words have times of their own
        limit -= len(phrase.words) * phrase.has_word_times
    size = len(before)
    for phrase in earlier.phrases:
        if size <= limit and before[-size:] == after[:size]:
            return size
        size -= len(phrase.words)
    return 0


def _find_rolled_words(cues: list[Cue]) -> None:
    """Captions roll throughout a file or not at all, so one "so" after another is left as spoken."""
    pairs = list(pairwise(cue for cue in cues if cue.phrases))
    overlaps = [_overlap(earlier, later) for earlier, later in pairs]
    scrolled = sum(
        size > 1 and max(len(earlier.phrases), len(later.phrases)) > 1
        for (earlier, later), size in zip(pairs, overlaps, strict=True)
    )
    grown = sum(0 < size < len(later.words) for (_, later), size in zip(pairs, overlaps, strict=True))
    has_word_times = any(phrase.has_word_times for cue in cues for phrase in cue.phrases)
    is_common = 2 * sum(map(bool, overlaps)) >= len(pairs)
    if (is_common and (scrolled or grown >= 3 or has_word_times)) or (has_word_times and scrolled):
        for (_, later), size in zip(pairs, overlaps, strict=True):
            later.repeated = size
