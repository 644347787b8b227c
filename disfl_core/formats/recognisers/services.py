"""One reader for the JSON of the services that `layouts` describes."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from operator import methodcaller
from typing import Any

from disfl_core.errors import DisflError
from disfl_core.formats.clock import seconds
from disfl_core.formats.decoding import BOM
from disfl_core.formats.recognisers.layouts import LAYOUTS, Layout
from disfl_core.formats.recognisers.turns import Piece, sentences, speaker_at, speaker_name, transcript_of
from disfl_core.transcript import Source, Transcript

Entry = dict[str, Any]
_PUNCTUATION = re.compile(r"[^\w>&+=♪]+")
_OPENING_MARKS = "¿¡(“«"


def parsed(source: Source, file: str) -> Any:
    try:
        return json.loads(source.text.removeprefix(BOM))
    except json.JSONDecodeError as error:
        hint = "; for JSON Lines, name the file .jsonl" if error.msg == "Extra data" else ""
        raise DisflError(f"{file}:{error.lineno}: this is not valid JSON ({error.msg}){hint}") from error
    except (RecursionError, ValueError) as error:
        raise DisflError(f"{file}: this JSON is nested too deeply, or has too long a number") from error


def _step(value: Any, step: str) -> Any:
    if isinstance(value, dict):
        return value.get(step)
    return value[0] if step == "0" and isinstance(value, list) and value else None


def _getter(paths: str) -> Callable[[Any], Any]:
    choices = [path.split(".") for path in paths.split()]

    if len(choices) == 1 and len(choices[0]) == 1:
        return methodcaller("get", paths)

    def get(entry: Any) -> Any:
        for steps in choices:
            value = entry.get(steps[0])
            for step in steps[1:]:
                value = _step(value, step)
            if value is not None and value != "":
                return value
        return None

    return get


def _entries(value: Any, steps: Sequence[str], above: Entry, wanted: set[str]) -> Iterator[Entry]:
    """Each with the `wanted` keys of what holds it."""
    if not steps:
        yield from [above | value] if isinstance(value, dict) else []
    elif steps[0] == "*":
        for position, item in enumerate(value if isinstance(value, list) else ()):
            if steps[1:]:
                yield from _entries(item, steps[1:], {"#0": position} | above, wanted)
            elif isinstance(item, dict):
                yield above | item
    else:
        held = {key: value[key] for key in wanted & value.keys()} if isinstance(value, dict) else {}
        yield from _entries(_step(value, steps[0]), steps[1:], above | held, wanted)


def _found(result: Any, path: str, layout: Layout) -> list[Entry]:
    inherited = f"{layout.speaker} {layout.channel} {layout.language} {layout.start} {layout.end} {layout.duration}"
    wanted = {path.partition(".")[0] for path in inherited.split()} - {"alternatives"}
    return list(_entries(result, path.split("."), {}, wanted)) if path else []


def _time(value: Any, layout: Layout) -> float | None:
    if value is None:
        return None
    if isinstance(value, dict):  # a Protocol Buffers duration, which leaves out what is 0
        return round(float(value.get("seconds", 0)) + float(value.get("nanos", 0)) / 1e9, 6)
    time = seconds(value)
    return time if time is None or layout.seconds_per_tick == 1 else round(time * layout.seconds_per_tick, 6)


def _times(entries: list[Entry], layout: Layout) -> list[tuple[float | None, float | None]]:
    start_of, end_of, duration_of, offset_of = map(_getter, (layout.start, layout.end, layout.duration, layout.offset))
    times: list[tuple[float | None, float | None]] = []
    for entry in entries:
        start, end = _time(start_of(entry), layout), _time(end_of(entry), layout)
        if layout.duration and start is not None and (duration := _time(duration_of(entry), layout)) is not None:
            end = round(start + duration, 6)
        if layout.offset and start is not None:
            # Only beginnings are known, so a word is taken to last until the next.
            start = round(start + (_time(offset_of(entry), layout) or 0), 6)
            if times and (times[-1][0] or 0) < start < (times[-1][1] or 0):
                times[-1] = times[-1][0], start
        if start is None and end is not None:  # a start of 0 is left out, and a result begins where the last ended
            start = times[-1][1] if times and layout.text == "transcript" else 0.0
        times.append((start, end))
    return times


def _pieces(result: Any, entries: list[Entry], layout: Layout) -> list[list[Piece]]:
    """Of each channel."""
    text_of, speaker_of, channel_of = map(_getter, (layout.text, layout.speaker, layout.channel))
    if layout.title.startswith("Google") and any(map(speaker_of, entries)):
        # With speakers, the last result holds all the words again.
        entries = [entry for entry in entries if speaker_of(entry)]
    said = [(entry, text) for entry in entries if isinstance(text := text_of(entry), str) and text.strip()]
    entries = [entry for entry, _ in said]
    listed = _found(result, layout.speaker_spans, layout)
    names = (speaker_name(speaker_of(one) or one.get("name")) for one in listed)
    spans = sorted((start or 0, name) for (start, _), name in zip(_times(listed, layout), names, strict=True))
    channels = list(map(channel_of, entries))
    has_channels = len(set(channels) - {None}) > 1
    pieces: dict[Any, list[Piece]] = {}
    opening = ""
    for (entry, text), channel, (start, end) in zip(said, channels, _times(entries, layout), strict=True):
        text, own = " ".join(text.split()), pieces.setdefault(channel if has_channels else None, [])
        if text in _OPENING_MARKS or entry.get("attaches_to") == "next":
            opening += text
        elif own and _PUNCTUATION.fullmatch(text):
            own[-1] = own[-1][0], own[-1][1] + text, *own[-1][2:]
        else:
            speaker = speaker_name(speaker_of(entry)) or speaker_at(spans, start)
            speaker = f"Channel {channel} {speaker}".strip() if has_channels else speaker
            text = f"[{'_'.join(text.strip('()[]').split())}]" if entry.get("type") == "audio_event" else text
            own.append((speaker, opening + text, start, end))
            opening = ""
    return list(pieces.values())


def read_service(result: Any, source: Source, file: str) -> Transcript | None:
    """None unless it has one of the layouts."""
    for layout in LAYOUTS:
        if layout.sign and not any(path in result or _getter(path)(result) for path in layout.sign.split()):
            continue
        entries = _found(result, layout.words, layout)
        channels = _pieces(result, entries, layout) if entries else []
        if turns := [turn for pieces in channels for turn in sentences(pieces)]:
            turns = sorted(turns, key=lambda turn: turn.start or 0) if channels[1:] else turns
            language = _getter(layout.language)(entries[0])
            return transcript_of(turns, language, replace(source, format="recogniser"), file)
    return None
