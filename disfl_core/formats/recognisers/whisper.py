"""Recogniser JSON from Whisper, WhisperX, whisper.cpp, the OpenAI API and the Transformers pipeline."""

import json
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, islice
from pathlib import PurePath
from typing import Any

from disfl_core.errors import DisflError
from disfl_core.formats.by_place import clean_by_place
from disfl_core.formats.clock import seconds
from disfl_core.formats.decoding import BOM, decode
from disfl_core.formats.passages import ends_sentence, in_passages, speech_runs_on
from disfl_core.transcript import Source, Times, Transcript, Turn
from disfl_core.transcript.words import split_punctuation

Entry = dict[str, Any]

_SEGMENT_LISTS = ("segments", "chunks", "transcription")
_WORD_LISTS = ("words", "word_segments")
_SEARCH_REACH = 200
_PAUSE_BETWEEN_TURNS = 1.0


def _text_key(entry: Entry) -> str:
    return "word" if "word" in entry else "text"


def _text(entry: Entry) -> str:
    return str(entry.get(_text_key(entry)) or "")


def _times(entry: Entry) -> tuple[float | None, float | None]:
    if "offsets" in entry:
        return entry["offsets"]["from"] / 1000, entry["offsets"]["to"] / 1000
    start, end = entry.get("timestamp") or (entry.get("start"), entry.get("end"))
    return seconds(start), seconds(end)


def _both(times: tuple[float | None, float | None]) -> Times | None:
    return None if times[0] is None or times[1] is None else (times[0], times[1])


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


def _segment_turns(segment: Entry) -> Iterator[Turn]:
    """One turn, or several where its words have different speakers."""
    words, entries = _words(segment), segment.get("words") or []
    start, end = _times(segment)
    placed = dict(zip(_positions(entries, words), entries, strict=True))
    labels = [placed.get(index, {}).get("speaker") for index in range(len(words))]
    speaker = next((label for label in (*labels, segment.get("speaker")) if label is not None), "")
    speakers = [speaker := speaker if label is None else label for label in labels]
    for name, group in groupby(range(len(words)), key=speakers.__getitem__):
        indexes = list(group)
        inner = [time for index in indexes if index in placed for time in _times(placed[index]) if time is not None]
        yield Turn(
            str(name),
            tuple(words[indexes[0] : indexes[-1] + 1]),
            inner[0] if inner and (indexes[0] or start is None) else start,
            inner[-1] if inner and (indexes[-1] < len(words) - 1 or end is None) else end,
            tuple(_both(_times(placed[index])) if index in placed else None for index in indexes) if entries else (),
        )


def _sentences(turns: Sequence[Turn]) -> Iterator[Turn]:
    """Where every segment is one word, turns of a readable length."""
    group: list[Turn] = []
    for turn in (*turns, None):
        if group:
            last = group[-1]
            pause = 0 if turn is None or turn.start is None or last.end is None else turn.start - last.end
            changes = turn is None or turn.speaker not in ("", group[0].speaker)
            if changes or ends_sentence(last.words[-1]) or pause > _PAUSE_BETWEEN_TURNS:
                times = [time for one in group for time in (one.start, one.end) if time is not None]
                words = tuple(word for one in group for word in one.words)
                own = tuple(_both((one.start, one.end)) for one in group)
                yield Turn(group[0].speaker, words, min(times, default=None), max(times, default=None), own)
                group = []
        group += [turn] if turn else []


def read(data: bytes, file: str) -> list[Transcript]:
    text, encoding = decode(data, file)
    try:
        result = json.loads(text.removeprefix(BOM))
        turns = [turn for segment in _segments(result) for turn in _segment_turns(segment)]
        "".join(turn.speaker + "".join(turn.words) for turn in turns).encode()  # refuses half a surrogate pair
    except json.JSONDecodeError as error:
        hint = "; for JSON Lines, name the file .jsonl" if error.msg == "Extra data" else ""
        raise DisflError(f"{file}:{error.lineno}: this is not valid JSON ({error.msg}){hint}") from error
    except (TypeError, ValueError, LookupError, AttributeError, RecursionError):
        turns = []
    if not turns:
        raise DisflError(f'{file}: found no words; recogniser JSON has a list of "segments", each with a "text"')
    if all(len(turn.words) == 1 for turn in turns):
        turns = list(_sentences(turns))

    def runs_on(earlier: int, later: int) -> bool:
        if turns[earlier].end is None or turns[later].start is None:
            return later == earlier + 1 and not ends_sentence(turns[earlier].words[-1])
        return speech_runs_on(turns[earlier], turns[later])

    transcript = in_passages(PurePath(file).stem, turns, Source("whisper", data, encoding), runs_on)
    language = result.get("language") if isinstance(result, dict) else None
    return [replace(transcript, language=language.lower() if isinstance(language, str) else None)]


def _set_text(entry: Entry, new: str) -> None:
    entry[_text_key(entry)] = " " * _text(entry).startswith(" ") + new


def _clean_entries(entries: list[Entry], words: Sequence[str], clean: Sequence[str]) -> None:
    kept = []
    for entry, position in zip(entries, _positions(entries, words), strict=True):
        if position is not None and clean[position] != words[position]:
            if not clean[position]:
                continue
            if _text(entry).strip() == words[position]:
                _set_text(entry, clean[position])
        kept.append(entry)
    entries[:] = kept


def write(transcript: Transcript, drop_markers: bool = False) -> bytes:
    assert transcript.source
    text = transcript.source.data.decode(transcript.source.encoding).removeprefix(BOM)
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
    indent = 2 if "\n" in text.strip() else None
    return (json.dumps(result, ensure_ascii=False, indent=indent) + "\n").encode(errors="backslashreplace")
