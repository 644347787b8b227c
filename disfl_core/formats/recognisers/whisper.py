"""Recogniser JSON from Whisper, WhisperX, whisper.cpp, the OpenAI API and the Transformers pipeline."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, groupby, islice
from typing import Any

from disfl_core.errors import DisflError
from disfl_core.formats.by_place import clean_by_place
from disfl_core.formats.clock import seconds
from disfl_core.formats.decoding import BOM
from disfl_core.formats.recognisers.layouts import LAYOUTS
from disfl_core.formats.recognisers.services import parsed, read_service
from disfl_core.formats.recognisers.turns import SpeakerSpan, both, sentences, speaker_at, speaker_name, transcript_of
from disfl_core.formats.time_units import NO_TIMES, UNITS, require_seconds
from disfl_core.transcript import Source, Times, Transcript, Turn
from disfl_core.transcript.words import split_punctuation

Entry = dict[str, Any]

_SEGMENT_LISTS = ("segments", "chunks", "transcription", "utterances")
_WORD_LISTS = ("words", "word_segments")
_SEARCH_REACH = 200
_SPEAKER_KEY = re.compile(r"(?:speaker|spk)[ _-]?(?:id|label|name|tag)?", re.IGNORECASE)
_COPIES = ("text", "word", "transcript", "punctuated_word", "sentence", "content")


def _text_key(entry: Entry) -> str:
    return "word" if "word" in entry else "text"


def _text(entry: Entry) -> str:
    text = entry.get(_text_key(entry))
    if isinstance(text, (list, dict)):
        raise TypeError("the text is not a string")
    return "" if text is None else str(text)


def _times(entry: Entry) -> tuple[float | None, float | None]:
    if "offsets" in entry:
        return entry["offsets"]["from"] / 1000, entry["offsets"]["to"] / 1000
    if "start" in entry and "end" in entry:
        return seconds(entry["start"]), seconds(entry["end"])
    if isinstance(entry.get("timestamp"), list):
        return seconds(entry["timestamp"][0]), seconds(entry["timestamp"][1])
    start, end = (
        seconds(entry.get(key, entry.get(f"{key}_time", entry.get(f"{key}Time")))) for key in ("start", "end")
    )
    duration = seconds(entry.get("duration"))
    return start, round(start + duration, 6) if end is None and start is not None and duration else end


@lru_cache(maxsize=64)
def _speaker_keys(keys: tuple[str, ...]) -> list[str]:
    return sorted(filter(_SPEAKER_KEY.fullmatch, keys), key=lambda key: "name" not in key.lower())


def _speaker(entry: Entry) -> str:
    for key in _speaker_keys(tuple(entry)):
        if name := speaker_name(entry[key]):
            return name
    return ""


def _speaker_spans(result: Any, segments: list[Entry]) -> list[SpeakerSpan]:
    """From any other list that says who speaks when."""
    for key, listed in result.items() if isinstance(result, dict) else ():
        is_other = isinstance(listed, list) and listed and listed is not segments and key not in _WORD_LISTS
        if is_other and all(isinstance(one, dict) and _speaker(one) and _times(one)[0] is not None for one in listed):
            return sorted((_times(one)[0] or 0, _speaker(one)) for one in listed)
    return []


def _words(segment: Entry) -> list[str]:
    """From the text where there is one, because a word list may lack the words that could not be timed."""
    return _text(segment).split() or [word for entry in segment.get("words") or () for word in _text(entry).split()]


def _segments(result: Any) -> list[Entry]:
    if isinstance(result, list):
        return result
    listed = next((result[key] for key in _SEGMENT_LISTS if isinstance(result.get(key), list) and result[key]), None)
    if listed:
        return listed
    return [result] if result.get("text") else next((result[key] for key in _WORD_LISTS if result.get(key)), [])


def _positions(entries: Sequence[Entry], words: Sequence[str]) -> list[int | None]:
    """The word that each entry is, or is a part of."""
    if len(entries) == len(words) and all(
        _text(entry).strip() == word for entry, word in zip(entries, words, strict=True)
    ):
        return list(range(len(words)))
    lowered = [word.lower() for word in words]
    text, ends = " ".join(lowered), list(accumulate(len(word) + 1 for word in lowered))
    positions: list[int | None] = []
    after = 0
    for entry in entries:
        form = _text(entry).strip().lower()
        form = split_punctuation(form)[1] or form
        found = text.find(form, after, after + len(form) + _SEARCH_REACH) if form else -1
        # An entry starts a word, unless it goes straight on from the entry before it.
        while found > after and text[found - 1].isalnum():
            found = text.find(form, found + 1, after + len(form) + _SEARCH_REACH)
        positions.append(None if found < 0 else bisect_right(ends, found))
        after = after if found < 0 else found + len(form)
    return positions


def _segment_turns(segment: Entry, spans: Sequence[SpeakerSpan]) -> Iterator[Turn]:
    """One turn, or several where its words have different speakers."""
    words, entries = _words(segment), segment.get("words") or []
    start, end = _times(segment)
    times: list[Times | None] = [None] * len(words)
    labels = [""] * len(words)
    for entry, at in zip(entries, _positions(entries, words), strict=True):
        if at is not None:
            own, earlier = both(*_times(entry)), times[at]
            times[at] = (earlier[0], own[1]) if earlier and own else own or earlier
            labels[at] = _speaker(entry) or ("" if _speaker(segment) else speaker_at(spans, own and own[0]))
    speaker = next(filter(None, labels), "") or _speaker(segment) or speaker_at(spans, start)
    first = 0
    for name, group in groupby([speaker := label or speaker for label in labels]):
        stop = first + len(list(group))
        inner = [one for one in times[first:stop] if one]
        opens = inner[0][0] if inner and (first or start is None) else start
        closes = inner[-1][1] if inner and (stop < len(words) or end is None) else end
        yield Turn(name, tuple(words[first:stop]), opens, closes, tuple(times[first:stop]) if inner else ())
        first = stop


def _in_unit(turn: Turn, unit: str) -> Turn:
    if unit == NO_TIMES:
        return Turn(turn.speaker, turn.words)
    scale = UNITS.get(unit, 1)
    start, end = (time and round(time * scale, 6) for time in (turn.start, turn.end))
    times = tuple(one and (round(one[0] * scale, 6), round(one[1] * scale, 6)) for one in turn.times)
    return Turn(turn.speaker, turn.words, start, end, times)


def _transcript(result: Any, source: Source, file: str) -> Transcript | None:
    segments = _segments(result)
    spans = _speaker_spans(result, segments)
    turns = [turn for segment in segments for turn in _segment_turns(segment, spans)]
    if unit := source.options.get("time_unit"):
        turns = [_in_unit(turn, unit) for turn in turns]
    elif all(time is None or time.is_integer() for turn in turns for time in (turn.start, turn.end)):
        require_seconds(turns, file)
    if all(len(turn.words) == 1 for turn in turns):
        turns = list(sentences([(turn.speaker, turn.words[0], turn.start, turn.end) for turn in turns]))
    facts = result.get("result", result) if isinstance(result, dict) else {}
    language = facts.get("language") or facts.get("language_code") if isinstance(facts, dict) else None
    return transcript_of(turns, language, replace(source, format="whisper"), file) if turns else None


def read(source: Source, file: str) -> list[Transcript]:
    """Any recogniser's JSON. Only that of Whisper's kin can be written back."""
    result = parsed(source, file)
    with suppress(TypeError, ValueError, LookupError, AttributeError, OverflowError):
        service = read_service(result, source, file) if isinstance(result, dict) else None
        if transcript := service or _transcript(result, source, file):
            return [transcript]
    known = ", ".join(dict.fromkeys(layout.title for layout in LAYOUTS))
    raise DisflError(
        f"{file}: found no words; disfl reads the JSON of {known}, "
        'and a list of "segments" with a "text" in each, as Whisper writes'
    )


def _drop_copies(value: Any, cleaned: set[int]) -> None:
    """Remove the text from any part that was not cleaned, since it would still show what was cut."""
    waiting = [value]
    for part in waiting:
        if isinstance(part, dict):
            for key in _COPIES:
                if isinstance(part.get(key), str) and not (id(part) in cleaned and key == _text_key(part)):
                    del part[key]
        inner = part.values() if isinstance(part, dict) else part
        waiting += (one for one in inner if isinstance(one, dict | list))


def _set_text(entry: Entry, new: str) -> None:
    entry[_text_key(entry)] = " " * _text(entry).startswith(" ") + new


def _clean_entries(entries: list[Entry], words: Sequence[str], clean: Sequence[str]) -> None:
    """From the end, because where a word has several entries, it is the earlier ones that a stutter loses."""
    kept, left = [], [text.lower() for text in clean]
    for entry, at in reversed(list(zip(entries, _positions(entries, words), strict=True))):
        if at is not None and clean[at] != words[at]:
            form = split_punctuation(_text(entry).strip())[1].lower().rstrip("-")
            if clean[at] and _text(entry).strip().strip(".,?!") == words[at].strip(".,?!"):
                _set_text(entry, clean[at])
            elif left[at] and form in left[at]:
                left[at] = left[at][: left[at].rindex(form)]
            else:
                continue
        kept.append(entry)
    entries[:] = reversed(kept)


def write(transcript: Transcript, drop_markers: bool = False) -> bytes:
    assert transcript.source
    text = transcript.source.text.removeprefix(BOM)
    result = json.loads(text)
    segments = _segments(result)
    clean = clean_by_place(transcript, drop_markers)
    remaining, kept = iter(clean), []
    for segment in segments:
        words = _words(segment)
        new = list(islice(remaining, len(words)))
        if new != words:
            if _text(segment):
                _set_text(segment, " ".join(filter(None, new)))
            _clean_entries(segment.get("words") or [], words, new)
            for stale in ("tokens", "chars"):
                segment.pop(stale, None)
        if any(new) or not words:
            kept.append(segment)
    all_words = [word for turn in transcript.turns for word in turn.text.split()]
    if isinstance(result, dict) and not any(segment is result for segment in segments):
        for entries in (result.get(key) for key in _WORD_LISTS):
            if isinstance(entries, list) and entries is not segments and all(isinstance(e, dict) for e in entries):
                _clean_entries(entries, all_words, clean)
        if result.get("text") and clean != all_words:
            _set_text(result, " ".join(filter(None, clean)))
    segments[:] = kept
    if clean != all_words:
        lists = [
            one.get(key) or () for one in (result, *kept) if isinstance(one, dict) for key in (*_WORD_LISTS, "tokens")
        ]
        _drop_copies(
            result, {id(one) for listed in ([result], kept, *lists) if isinstance(listed, list) for one in listed}
        )
    indent = 2 if "\n" in text.strip() else None
    return (json.dumps(result, ensure_ascii=False, indent=indent) + "\n").encode(errors="backslashreplace")
