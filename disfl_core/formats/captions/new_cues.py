"""New captions from any transcript with times. Where words are timed, cues are short enough to read."""

import html
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from disfl_core.cleaning import clean_words
from disfl_core.formats.clock import clock
from disfl_core.formats.passages import ends_sentence, names_speakers
from disfl_core.transcript import Times, Transcript

_MOST_CHARACTERS, _LONGEST, _SHORTEST = 84, 7.0, 0.3
_SECONDS_TO_READ_A_WORD = 0.4

_Word = tuple[str, Times | None]


class _Cue(NamedTuple):
    speaker: str
    start: float
    end: float | None
    words: list[_Word]


def _parts(words: list[_Word]) -> Iterator[list[_Word]]:
    """A long turn is parted between two timed words: after a sentence, or where it has filled a cue."""
    timed = [times for _, times in words if times]
    first = size = 0
    is_long = timed and (
        sum(len(text) for text, _ in words) > _MOST_CHARACTERS or timed[-1][1] - timed[0][0] > _LONGEST
    )
    for at, (text, times) in enumerate(words if is_long else ()):
        before, opening = words[at - 1], words[first][1] or timed[0]
        if at > first and times and before[1] and times != before[1]:
            is_full = size + len(text) > _MOST_CHARACTERS or times[1] - opening[0] > _LONGEST
            if is_full or ends_sentence(before[0].strip()):
                yield words[first:at]
                first, size = at, 0
        size += len(text)
    yield words[first:]


def _cues(transcript: Transcript, drop_markers: bool) -> Iterator[_Cue]:
    turn_of = [index for index, turn in enumerate(transcript.turns) for _ in turn.words]
    times, kept = transcript.word_times(), defaultdict(list)
    for place, text in clean_words(transcript, drop_markers):
        kept[turn_of[place]].append((text, times[place]))
    for index, words in sorted(kept.items()):
        turn, parts = transcript.turns[index], list(_parts(words))
        for part in parts:
            first, last = part[0][1], part[-1][1]
            start = first[0] if first and part is not parts[0] else turn.start
            yield _Cue(turn.speaker, start or 0, last[1] if last and part is not parts[-1] else turn.end, part)


def _end(cue: _Cue, following: _Cue | None) -> float:
    """One without an end, or without a length, is shown for as long as it takes to read, or until the next."""
    if cue.end is not None and cue.end - cue.start >= 0.001:
        return cue.end
    end = cue.start + max(_SHORTEST, _SECONDS_TO_READ_A_WORD * len(cue.words))
    return min(end, following.start) if following and following.start - cue.start >= 0.001 else end


def _stamped(cue: _Cue, end: float) -> Iterator[str]:
    """WebVTT's stamps must lie inside their cue, and in order."""
    latest = cue.start
    for at, (text, times) in enumerate(cue.words):
        if at and times and latest + 0.001 <= times[0] <= end - 0.001:
            latest = times[0]
            yield f"<{clock(latest)}>"
        yield html.escape(text, quote=False)


def new_captions(transcript: Transcript, format_name: str, drop_markers: bool) -> str:
    cues = sorted(_cues(transcript, drop_markers), key=lambda cue: cue.start)
    is_named = names_speakers(transcript)
    blocks = ["WEBVTT\n"] if format_name == "vtt" else []
    for number, (cue, following) in enumerate(zip(cues, [*cues[1:], None], strict=False), 1):
        end, speaker = _end(cue, following), " ".join(cue.speaker.split())
        timing = f"{clock(cue.start)} --> {clock(end)}"
        text = (f"{speaker}: " if is_named else "") + "".join(text for text, _ in cue.words).strip()
        if format_name == "vtt":
            voice = f"<v {html.escape(speaker, quote=False)}>" if is_named else ""
            blocks.append(f"{timing}\n{voice}{''.join(_stamped(cue, end)).strip()}\n")
        elif format_name == "srt":
            blocks.append(f"{number}\n{timing.replace('.', ',')}\n{text}\n")
        else:
            blocks.append(f"{clock(cue.start).removeprefix('0')},{clock(end).removeprefix('0')}\n{text}\n")
    return "\n".join(blocks)
