"""CHAT `.cha`: an utterance is a unit, and retraces, fragments and fillers are its labels."""

import re
from bisect import bisect_right
from dataclasses import replace
from pathlib import PurePath

from disfl_core.errors import DisflError, Problem
from disfl_core.formats.chat.editing import rewritten, written_out
from disfl_core.formats.chat.headers import with_headers
from disfl_core.formats.chat.new_file import new_text
from disfl_core.formats.chat.parser import Utterance, other_lines, utterances
from disfl_core.formats.chat.spelling import language_code
from disfl_core.formats.decoding import LINE_END, encode, newline_of
from disfl_core.formats.label_origins import as_stated, with_statement
from disfl_core.formats.passages import quoted
from disfl_core.transcript import Filler, Source, Transcript, Turn, Unit, join_units
from disfl_core.transcript.brackets import bracketed

_ABANDONED = ("+...", "+..?", "+/.", "+/?", "+//.", "+//?")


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


def _turn(utterance: Utterance, unit: Unit, line: int) -> Turn:
    start, end = (utterance.times[0], utterance.times[-1]) if utterance.times else (None, None)
    times = tuple(word.times for word in utterance.words)
    return Turn(
        unit.speaker, unit.words, start, end, times if any(times) else (), line=line, gaps=frozenset(utterance.gaps)
    )


def read(source: Source, file: str) -> list[Transcript]:
    text = source.text
    headed = with_headers(Transcript(PurePath(file).stem, (), (), source=source), text)
    turns, problems = [], []
    units: list[Unit] = []
    interrupted: dict[str, int] = {}
    line_starts = [0, *(end.end() for end in LINE_END.finditer(text))]
    place = 0
    for utterance in utterances(text, file, language_code(headed.language)):
        unit = _unit(utterance, place)
        line = bisect_right(line_starts, utterance.offset)
        if utterance.fault:
            problems.append(Problem(file, line, utterance.fault))
            unit = replace(unit, problems=(problems[-1],))
        turns.append(_turn(utterance, unit, line))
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
    for other in other_lines(text):
        message = f"a line must begin with *, %, @ or a tab, so this is not read: {quoted(other[0])}"
        problems.append(Problem(file, bisect_right(line_starts, other.start()), message))
    problems.sort()
    return [as_stated(replace(headed, turns=tuple(turns), units=tuple(units), problems=tuple(problems)), text)]


def _stating_origins(text: str, transcript: Transcript) -> str:
    first = re.search(r"(?<![^\r\n\ufeff])\*", text)
    return with_statement(text, transcript, first.start() if first else 0, "@Comment:\t", newline_of(text))


def write(transcript: Transcript) -> bytes:
    source = transcript.source
    if source is None or source.format != "chat":
        return _stating_origins(new_text(transcript), transcript).encode()
    (as_read,) = read(source, transcript.name)
    text = written_out(source.text, as_read, transcript)
    if text != source.text:
        (as_read,) = read(Source("chat", text.encode()), transcript.name)
    return encode(_stating_origins(rewritten(text, as_read, transcript), transcript), source)
