"""From a recogniser's words or segments to a transcript."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from disfl_core.formats.passages import ends_sentence, in_passages, speech_runs_on
from disfl_core.transcript import Source, Times, Transcript, Turn

_PAUSE_BETWEEN_TURNS = 1.0

Piece = tuple[str, str, float | None, float | None]
"""A speaker or nothing, a word or a phrase, a start and an end."""
SpeakerSpan = tuple[float, str]
"""When someone begins to speak."""


def speaker_name(label: Any) -> str:
    """A bare number would be taken for a word when it is printed before one."""
    if isinstance(label, str) and label[:1].isalpha():
        return label.strip()
    label = label.get("name") or label.get("id") if isinstance(label, dict) else label
    label = int(label) if isinstance(label, float) and label.is_integer() else label
    name = "" if label is None else str(label).strip()
    return f"Speaker {name}" if name.isdecimal() else name


def both(start: float | None, end: float | None) -> Times | None:
    return None if start is None or end is None else (start, end)


def speaker_at(spans: Sequence[SpeakerSpan], start: float | None) -> str:
    """Of sorted spans."""
    return (
        spans[max(0, bisect_right(spans, start + 0.001, key=lambda span: span[0]) - 1)][1]
        if spans and start is not None
        else ""
    )


def sentences(pieces: Sequence[Piece]) -> Iterator[Turn]:
    """Turns of a readable length: up to a full stop, a pause or another speaker. A phrase is a turn by itself."""
    group: list[Piece] = []
    for piece in pieces:
        if group:
            _, word, _, end = group[-1]
            speaker, text, start, _ = piece
            has_paused = (
                start is not None
                and end is not None
                and not -_PAUSE_BETWEEN_TURNS <= start - end <= _PAUSE_BETWEEN_TURNS
            )
            if (
                speaker not in ("", group[0][0])
                or has_paused
                or " " in word + text
                or text == ">>"
                or ends_sentence(word)
            ):
                yield _turn(group)
                group = []
        group.append(piece)
    yield from [_turn(group)] if group else []


def _turn(group: Sequence[Piece]) -> Turn:
    speaker, text, start, end = group[0]
    if " " in text:
        return Turn(speaker, tuple(text.split()), start, end)
    edges = [time for piece in group for time in piece[2:] if time is not None]
    times = tuple(both(*piece[2:]) for piece in group)
    words = tuple(piece[1] for piece in group)
    return Turn(speaker, words, min(edges, default=None), max(edges, default=None), times if any(times) else ())


def transcript_of(turns: Sequence[Turn], language: Any, source: Source, file: str) -> Transcript:
    "".join(turn.speaker + "".join(turn.words) for turn in turns).encode()  # refuses half a surrogate pair
    # Captions say with >> that someone else speaks.
    changes = [turn.words[0] == ">>" for turn in turns]

    def runs_on(earlier: int, later: int) -> bool:
        if turns[earlier].end is None or turns[later].start is None:
            return later == earlier + 1 and not changes[later] and not ends_sentence(turns[earlier].words[-1])
        return not changes[later] and speech_runs_on(turns[earlier], turns[later])

    transcript = in_passages(PurePath(file).stem, turns, source, runs_on)
    return replace(transcript, language=language.lower() if isinstance(language, str) and language else None)
