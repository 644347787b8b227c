"""The cues of a WebVTT or SRT file, with the line of each word, so that the file can be changed where it stands."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from disfl_core.formats.clock import TIME, seconds
from disfl_core.formats.prose.speaker_labels import COLON, NAME, is_name, speakers_among

TAG = re.compile(r"</?(?:[cibuv]|lang|ruby|rt|font|span)(?:[.\s][^<>]{0,200})?>|<\d[\d:.]*>|\{\\[^{}]{0,200}\}", re.I)
_TIMING = re.compile(rf"\s*({TIME})\s*-->\s*({TIME})")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s+([^<>]{1,200})>")
_WORD_TIME = re.compile(r"<\d[\d:.]*>")
_HEAD = re.compile(rf"(?P<change>\s*(?:>>+|(?:&gt;){{2,}}|[-–](?=\s)))?(?P<label>\s*\[?(?P<name>{NAME})\]?{COLON})?")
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
    text = TAG.sub("", text)
    return html.unescape(text) if is_vtt else text


def _first_line(lines: Sequence[str], timing: int, is_vtt: bool) -> int:
    before = timing - 1
    if before < 0 or _TIMING.match(lines[before]):
        return timing
    if is_vtt:
        return before if before and lines[before].strip() and not lines[before - 1].strip() else timing
    before -= before > 0 and not lines[before].strip() and (before < 2 or not lines[before - 2].strip())
    return before if lines[before].strip().isdecimal() else timing


def _text_lines(lines: Sequence[str], first: int, stop: int, is_vtt: bool) -> Iterator[int]:
    """Text counts even after a blank line, which YouTube's cues begin with."""
    in_note = False
    for index in range(first, stop):
        if not lines[index].strip():
            in_note = False
        elif is_vtt and not lines[index - 1].strip() and _NOT_A_CUE.match(lines[index]):
            in_note = True
        elif not in_note:
            yield index


def find_cues(lines: Sequence[str], is_vtt: bool) -> list[Cue]:
    cues = [
        Cue(_first_line(lines, index, is_vtt), index, seconds(timing[1]) or 0.0, seconds(timing[2]) or 0.0)
        for index, line in enumerate(lines)
        if "-->" in line and (timing := _TIMING.match(line))
    ]
    for cue, stop in zip(cues, [*(cue.first_line for cue in cues[1:]), len(lines)], strict=False):
        cue.text_lines = list(_text_lines(lines, cue.timing_line + 1, stop, is_vtt))
    _find_phrases(lines, cues, is_vtt)
    _find_rolled_words(cues)
    return cues


def _find_phrases(lines: Sequence[str], cues: list[Cue], is_vtt: bool) -> None:
    heads = {index: head for cue in cues for index in cue.text_lines if (head := _HEAD.match(lines[index]))}
    has_voices = any(_VOICE.search(lines[index]) for index in heads)
    names = set() if has_voices else speakers_among([head["name"] for head in heads.values()])
    # Subtitles name a speaker in capitals, perhaps only once, and Zoom names one in every cue.
    always_named = all(heads[cue.text_lines[0]]["name"] for cue in cues if cue.text_lines)
    printed = {head["name"] for head in heads.values() if head["name"] and not has_voices}
    names |= {name for name in printed if (name.isupper() or always_named) and is_name(name)}
    speaker = ""
    for cue in cues:
        # A voice tag lasts for its cue, and a printed name until the next one.
        speaker = "" if has_voices else speaker
        for index in cue.text_lines:
            line, head = lines[index], heads[index]
            is_named = head["name"] in names
            speaker = head["name"] if is_named else speaker
            first = head.end() if is_named else len(head["change"] or "")
            voices = {voice.start(): voice[1] for voice in _VOICE.finditer(line, first)} if has_voices else {}
            for start, end in pairwise(sorted({first, *voices, len(line)})):
                speaker = html.unescape(voices[start]).strip() if start in voices else speaker
                if words := visible(line[start:end], is_vtt).split():
                    changes = bool(head["change"]) and not is_named
                    timed = bool(_WORD_TIME.search(line, start, end))
                    cue.phrases.append(Phrase(index, start, end, words, speaker, changes, timed))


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
