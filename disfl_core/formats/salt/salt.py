"""SALT `.slt`: an utterance is a unit, and the words of a maze are reparanda and fillers."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import PurePath

from disfl_core.errors import DisflError, Problem
from disfl_core.formats.changes import (
    MARKERS,
    Edit,
    edited_text,
    labels_by_place,
    suggested_places,
)
from disfl_core.formats.clock import seconds
from disfl_core.formats.decoding import LINE_END, encode, newline_of
from disfl_core.formats.label_origins import as_stated, with_statement
from disfl_core.formats.passages import quoted
from disfl_core.formats.salt.parser import Utterance, parse_utterance
from disfl_core.formats.salt.writer import new_text, utterance_edits
from disfl_core.transcript import Filler, Participant, Source, Transcript, Turn, Unit
from disfl_core.transcript.brackets import bracketed
from disfl_core.transcript.words import FILLED_PAUSES, plain_form

# An entry goes on over indented lines, and over any line while its utterance has not ended.
_ENTRY = re.compile(
    r"""(?:(?<=[\r\n])|\A\ufeff?+)[ \t]*+(?:
        (?P<speaker>[^\W\d_])(?::?[ \t\xa0]++)
        (?P<said>[^\r\n]*(?:(?<![.?!~^>\]}\s])[ \t]*(?:\r\n?|\n)(?![ \t]*(?:[-+=$:;]|[A-Z]\s))[^\r\n]+)*)
      | (?P<sign>[-+=$:;]?)(?P<rest>[^\r\n]+))""",
    re.VERBOSE,
)
_DETAILS = {
    "name": "name",
    "participantid": "id",
    "gender": "sex",
    "ca": "age",
    "subgroup": "group",
    "context": "context",
}


def _fillers(utterance: Utterance, forms: list[str]) -> Iterator[Filler]:
    words = utterance.words
    for (maze, is_aside), group in groupby(range(len(words)), lambda at: (words[at].maze, words[at].is_aside)):
        run = list(group)
        if is_aside:
            yield Filler(run[0], run[-1] + 1, "A")
        if maze is not None:
            pauses = [at for at in run if forms[at] in FILLED_PAUSES or words[at].is_pause]
            yield from (Filler(at, at + 1, "F") for at in pauses)
            rest = [at for at in run if at not in pauses]
            # In "(so) so" the word is said again, and is no filler.
            is_said_again = forms[run[-1] + 1 : run[-1] + 2] == [forms[at] for at in rest]
            closing = rest[-2:] if not is_said_again else []
            if (
                closing
                and closing[-1] - closing[0] < 2
                and (kind := MARKERS.get(" ".join(forms[at] for at in closing)))
            ):
                yield Filler(closing[0], closing[-1] + 1, kind)


def _unit(utterance: Utterance, speaker: str, first_place: int, text: str) -> Unit:
    unit = Unit.of((word.text for word in utterance.words), first_place, speaker)
    unit = unit.annotated((), _fillers(utterance, list(map(plain_form, unit.words))))
    kinds = zip(utterance.words, unit.filler_kinds, strict=True)
    unit = bracketed(unit, [word.maze is not None and kind in (None, "A") for word, kind in kinds])
    is_unfinished = utterance.terminator and text[slice(*utterance.terminator)] in "^>"
    return replace(unit, ending="abandoned") if is_unfinished else unit


def _speakers(entries: Iterable[re.Match[str]], file: str) -> dict[str, str]:
    """By the letter that begins their utterances."""
    line = next((entry["rest"] for entry in entries if entry["sign"] == "$"), None)
    if line is None:
        raise DisflError(f"{file}: a SALT file begins with its speakers, as in '$ Child, Examiner'")
    names = filter(None, map(str.strip, line.split(",")))
    return {name[0].upper(): re.sub(r"\A[A-Z]_", "", name).replace("_", " ") for name in names}


def _utterances(text: str, file: str) -> Iterator[tuple[re.Match[str], str, Utterance | None]]:
    entries = list(_ENTRY.finditer(text))
    speakers = _speakers(entries, file)
    for entry in entries:
        speaker = speakers.get((entry["speaker"] or "").upper(), "")
        yield entry, speaker, parse_utterance(text, entry.span("said")) if speaker else None


def read(source: Source, file: str) -> list[Transcript]:
    text = source.text
    line_starts = [0, *(end.end() for end in LINE_END.finditer(text))]
    turns, units, problems, facts = [], [], [], dict[str, str]()
    place, start = 0, None
    for entry, speaker, utterance in _utterances(text, file):
        line = bisect_right(line_starts, entry.start())
        if utterance:
            unit = _unit(utterance, speaker, place, text)
            if utterance.fault:
                problems.append(Problem(file, line, utterance.fault))
                unit = replace(unit, problems=(problems[-1],))
            turns.append(Turn(speaker, unit.words, start, line=line, gaps=frozenset(utterance.gaps)))
            units += [unit] if unit.words else []
            place, start = place + len(unit.words), None
        elif entry["sign"] == "+":
            key, _, value = entry["rest"].partition(":")
            facts.setdefault(key.strip().lower(), value.strip())
        elif entry["sign"] == "-" and (time := seconds(entry["rest"])) is not None:
            start = time
        elif entry["sign"] in ("", "-", None) and entry[0].strip("\ufeff \t\x1a"):
            problems.append(
                Problem(file, line, f"this begins with no speaker's letter, and is not read: {quoted(entry[0])}")
            )
    # The header describes the first speaker.
    target = next(iter(_speakers(_ENTRY.finditer(text), file).values()), "")
    details = {name: facts[key] for key, name in _DETAILS.items() if facts.get(key)}
    people = {target: Participant(details, details.get("id", ""))} if details else {}
    transcript = Transcript(PurePath(file).stem, tuple(turns), tuple(units), source=source, problems=tuple(problems))
    return [
        as_stated(replace(transcript, participants=people, language=facts.get("language", "").lower() or None), text)
    ]


def _rewritten(transcript: Transcript, source: Source) -> str:
    text, (as_read,) = source.text, read(source, transcript.name)
    before, after = labels_by_place(as_read.units), labels_by_place(transcript.units)
    suggested, first = suggested_places(transcript.units), 0
    edits: list[Edit] = []
    for entry, _, utterance in _utterances(text, transcript.name):
        places = range(first, first := first + len(utterance.words) if utterance else first)
        old, new = [before[at] for at in places], {at - places.start: after[at] for at in places if at in after}
        if utterance and old != list(new.values()):
            edits += utterance_edits(utterance, entry["speaker"], old, new, not suggested.issuperset(places), text)
    return edited_text(text, edits)


def write(transcript: Transcript) -> bytes:
    source = transcript.source if transcript.source and transcript.source.format == "salt" else None
    text = _rewritten(transcript, source) if source else new_text(transcript)
    first = next((entry.start() for entry in _ENTRY.finditer(text) if entry["speaker"]), len(text))
    text = with_statement(text, transcript, first, "= ", newline_of(text))
    return encode(text, source) if source else text.encode()
