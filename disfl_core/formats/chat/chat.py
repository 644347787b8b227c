"""CHAT `.cha`: an utterance is a unit, and retraces, fragments and fillers are its labels."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import PurePath
from typing import NamedTuple

from disfl_core.errors import DisflError, Problem
from disfl_core.formats.by_place import words_by_place
from disfl_core.formats.chat.headers import with_headers
from disfl_core.formats.chat.parser import Utterance, utterances
from disfl_core.formats.decoding import LINE_END, decode, newline_of
from disfl_core.formats.label_origins import as_stated, with_statement
from disfl_core.formats.treebank.marked_file import encode
from disfl_core.transcript import Filler, Repair, Source, Transcript, Turn, Unit, join_units
from disfl_core.transcript.brackets import bracketed
from disfl_core.transcript.words import is_partial, split_punctuation, spoken_indexes

_MARKS = {"repetition": "[/]", "correction": "[//]", "restart": "[/-]"}
_ABANDONED = ("+...", "+..?", "+/.", "+/?", "+//.", "+//?")
_SPEAKER_CODE = re.compile(r"[A-Z0-9]{1,7}")
_NOT_IN_A_WORD = re.compile(r"[^\w'\u0300-\u036f-]+")


def _unit(utterance: Utterance, first_place: int) -> Unit:
    words = utterance.words
    edited = [word.always_edited for word in words]
    for retrace in utterance.retraces:
        edited[retrace.first : retrace.stop] = [True] * (retrace.stop - retrace.first)
    fillers: list[Filler] = []
    for index, word in enumerate(words):
        if word.filler:
            is_continued = fillers and fillers[-1].end == index and words[index - 1].span == word.span
            fillers.append(Filler(fillers.pop().start if is_continued else index, index + 1, word.filler))
    unit = Unit(
        tuple(word.text for word in words),
        tuple(range(first_place, first_place + len(words))),
        utterance.speaker,
        fillers=tuple(fillers),
        ending="abandoned" if utterance.terminator in _ABANDONED else "complete",
    )
    return _with_restarts(bracketed(unit, edited), utterance) if any(edited) else unit


def _with_restarts(unit: Unit, utterance: Utterance) -> Unit:
    """What is marked as a fresh start has a repair only if some word of it is said again."""
    fresh = {retrace.stop for retrace in utterance.retraces if retrace.starts_afresh}
    if not fresh:
        return unit
    repairs = (
        repair._replace(end=repair.interruption) if repair.interruption in fresh and not {*old} & {*new} else repair
        for repair, (old, new) in zip(unit.repairs, unit.compared_words, strict=True)
    )
    restarted = unit.annotated(repairs, unit.fillers)
    return unit if restarted.flaw() else restarted


def read(data: bytes, file: str) -> list[Transcript]:
    text, encoding = decode(data, file)
    turns, problems = [], []
    units: list[Unit] = []
    interrupted: dict[str, int] = {}
    line_starts = [0, *(end.end() for end in LINE_END.finditer(text))]
    place = 0
    for utterance in utterances(text, file):
        unit = _unit(utterance, place)
        line = bisect_right(line_starts, utterance.offset)
        if utterance.fault:
            problems.append(Problem(file, line, utterance.fault))
            unit = replace(unit, problems=(problems[-1],))
        start, end = (utterance.times[0], utterance.times[-1]) if utterance.times else (None, None)
        turns.append(Turn(utterance.speaker, unit.words, start, end, line=line))
        place += len(unit.words)
        if not unit.words:
            continue
        at = interrupted.pop(unit.speaker, None)
        if at is not None and utterance.resumes:
            units[at] = join_units([units[at], unit])
        else:
            at = len(units)
            units.append(unit)
        if unit.ending == "abandoned":
            interrupted[unit.speaker] = at
    if not turns:
        raise DisflError(f"{file}: there is no utterance in it (a line such as '*CHI:<tab>more juice .')")
    source = Source("chat", data, encoding)
    transcript = Transcript(PurePath(file).stem, tuple(turns), tuple(units), source=source, problems=tuple(problems))
    return [as_stated(with_headers(transcript, text), text)]


class _Label(NamedTuple):
    """What retraces a word."""

    repair: tuple[int, Repair]
    mark: str


def _labels(units: Sequence[Unit]) -> dict[int, _Label]:
    """For the place of each edited word."""
    return {
        place: _Label((unit.places[0], owner), _MARKS[kind])
        for unit in units
        if unit.repairs
        for place, owner, kind in zip(unit.places, unit.owners, unit.word_types, strict=True)
        if owner and kind
    }


def _utterance_edits(
    utterance: Utterance, labels: list[_Label | None], as_read: list[_Label | None], may_remove: bool, text: str
) -> Iterator[tuple[int, int, str]]:
    words = utterance.words
    marked = [word.always_edited for word in words]
    for first, stop, (start, end), _, angles in utterance.retraces:
        label, old = labels[stop - 1], as_read[stop - 1]
        if may_remove and not all(labels[first:stop]):
            yield start - (text[start - 1] == " "), end, ""
            yield from ((*angle, "") for angle in angles)
            continue
        marked[first:stop] = [True] * (stop - first)
        if may_remove and label and old and label.mark != old.mark:
            yield start, end, label.mark
    for (label, _), group in groupby(
        range(len(words)), lambda at: (None if marked[at] else labels[at], words[at].group)
    ):
        if label:
            indexes = list(group)
            first_word, last_word = words[indexes[0]], words[indexes[-1]]
            is_group = first_word.span != last_word.span
            yield from [(first_word.span[0], first_word.span[0], "<")] * is_group
            yield last_word.codes_end, last_word.codes_end, f"{'>' * is_group} {label.mark}"


def _edits(transcript: Transcript, text: str) -> Iterator[tuple[int, int, str]]:
    labels, corrected = _labels(transcript.units), words_by_place(transcript)
    # A model's labels only add to a transcriber's marks. A person's corrections may also take them away.
    predicted = {place for unit in transcript.units if unit.probability is not None for place in unit.places}
    place = 0
    for utterance in utterances(text, transcript.name):
        places = range(place, place + len(utterance.words))
        place = places.stop
        if utterance.offset < 0:
            continue
        as_read = _labels([_unit(utterance, places.start)]) if utterance.retraces else {}
        new, old = ([found.get(at) for at in places] for found in (labels, as_read))
        yield from _utterance_edits(utterance, new, old, places.start not in predicted, text)
        tokens = defaultdict(list)
        for at, word in zip(places, utterance.words, strict=True):
            tokens[word.span].append((word, corrected[at]))
        for span, pairs in tokens.items():
            if any(_chat_words(word.text) != _chat_words(now) for word, now in pairs):
                yield *span, " ".join(filter(None, (_chat_words(now, bool(word.filler)) for word, now in pairs)))


def _chat_words(words: str, is_filler: bool = False) -> str:
    cores = (_NOT_IN_A_WORD.sub("_", split_punctuation(word)[1].replace("’", "'")) for word in words.split())
    return " ".join(f"&+{core[:-1]}" if is_partial(core) else "&-" * is_filler + core for core in cores if core)


def _new_utterance(unit: Unit) -> str:
    labels, spoken = _labels([unit]), set(spoken_indexes(unit.words))
    kinds, pieces = unit.filler_kinds, []
    for label, group in groupby(range(len(unit.words)), lambda at: labels.get(unit.places[at])):
        words = [_chat_words(unit.words[at], kinds[at] == "F") if at in spoken else "" for at in group]
        if said := " ".join(filter(None, words)):
            pieces.append(f"{f'<{said}>' if ' ' in said else said} {label.mark}" if label else said)
    stop = next((mark for mark in "?!" if mark in split_punctuation(unit.words[-1])[2]), ".")
    return f"{' '.join(pieces) or '0'} {'+...' if unit.ending == 'abandoned' else stop}"


def _new_text(transcript: Transcript) -> str:
    speakers = list(dict.fromkeys(unit.speaker for unit in transcript.units))
    are_codes = all(map(_SPEAKER_CODE.fullmatch, speakers))
    codes = {name: name if are_codes else f"SP{number}" for number, name in enumerate(speakers, 1)}
    names = {code: "" if are_codes else f"{_NOT_IN_A_WORD.sub('_', name)} " for name, code in codes.items()}
    lines = ["@UTF8", "@Begin", "@Languages:\teng"]
    lines.append("@Participants:\t" + ", ".join(f"{code} {name}Participant" for code, name in names.items()))
    lines += [f"@ID:\teng|disfl|{code}|||||Participant|||" for code in names]
    for unit, turns in zip(transcript.units, transcript.turn_indexes(), strict=True):
        start, end = transcript.turns[turns[0]].start, transcript.turns[turns[-1]].end
        bullet = "" if start is None or end is None else f" \x15{round(start * 1000)}_{round(end * 1000)}\x15"
        lines.append(f"*{codes[unit.speaker]}:\t{_new_utterance(unit)}{bullet}")
    return "\n".join([*lines, "@End", ""])


def _stating_origins(text: str, transcript: Transcript) -> str:
    first = re.search(r"(?<![^\r\n\ufeff])\*", text)
    return with_statement(text, transcript, first.start() if first else 0, "@Comment:\t", newline_of(text))


def write(transcript: Transcript) -> bytes:
    source = transcript.source
    if source is None or source.format != "chat":
        return _stating_origins(_new_text(transcript), transcript).encode()
    text = source.data.decode(source.encoding)
    pieces, position = [], 0
    for start, end, replacement in sorted(_edits(transcript, text), key=lambda edit: edit[:2]):
        pieces += [text[position:start], replacement]
        position = max(position, end)
    return encode(_stating_origins("".join(pieces) + text[position:], transcript), source)
