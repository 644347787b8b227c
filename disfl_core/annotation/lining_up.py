"""Give several people's files of the same documents the same places, so that they can be compared."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import count

from rapidfuzz.distance import Levenshtein

from disfl_core.annotation.agreement import Annotation
from disfl_core.errors import DisflError
from disfl_core.transcript import Transcript, Unit
from disfl_core.transcript.alignment import NONE, align
from disfl_core.transcript.gold import usable_as_gold
from disfl_core.transcript.words import plain_form

_MOST_DIFFERENT = 0.2
_Position = tuple[int, int]


def lined_up(files: Mapping[str, Sequence[Transcript]]) -> dict[str, Annotation]:
    """Documents are paired by name, or in order where no two people have a name in common."""
    files = {person: _reviewed(person, transcripts) for person, transcripts in files.items()}
    for person, transcripts in files.items():
        if len({transcript.name for transcript in transcripts}) < len(transcripts):
            raise DisflError(f"{person}: two documents have the same name, so it is unclear which to compare")
    in_order = len({len(transcripts) for transcripts in files.values()}) == 1
    names = [transcript.name for transcripts in files.values() for transcript in transcripts]
    in_order = in_order and (len(set(names)) == len(names) or len(names) == len(files))
    spare = count(-1, -1)
    first: dict[str, tuple[str, Transcript]] = {}
    annotations: dict[str, dict[str, Sequence[Unit]]] = defaultdict(dict)
    for person, transcripts in files.items():
        for position, transcript in enumerate(transcripts):
            key = str(position) if in_order else transcript.name
            other, reference = first.setdefault(key, (person, transcript))
            units = transcript.units if other == person else _in_places_of(reference, transcript, spare)
            if units is None:
                raise DisflError(f"{person}: {transcript.name} does not have the words of {reference.name} in {other}")
            annotations[person][key] = units
    return dict(annotations)


def _reviewed(person: str, transcripts: Sequence[Transcript]) -> list[Transcript]:
    try:
        return usable_as_gold(transcripts, "compare").transcripts
    except DisflError as error:
        raise DisflError(f"{person}: {error}") from error


def _orders(transcript: Transcript) -> Iterator[list[_Position]]:
    """Formats differ on where a unit that crosses turns goes, and on whether they keep the speakers."""
    units = transcript.units
    by_unit = [(row, index) for row, unit in enumerate(units) for index in range(len(unit.words))]
    speakers = {speaker: rank for rank, speaker in enumerate(dict.fromkeys(unit.speaker for unit in units))}
    yield sorted(by_unit, key=lambda at: speakers[units[at[0]].speaker])
    yield by_unit
    yield sorted(by_unit, key=lambda at: units[at[0]].places[at[1]])


def _in_places_of(reference: Transcript, transcript: Transcript, spare: Iterator[int]) -> list[Unit] | None:
    """A word that one person corrected keeps its partner. One that only they have gets a `spare` place."""
    best = None
    for ours, theirs in zip(_orders(reference), _orders(transcript), strict=True):
        forms = [
            [plain_form(one.units[row].words[index]) for row, index in order]
            for one, order in ((reference, ours), (transcript, theirs))
        ]
        limit = best[0] - 1 if best else max(int(_MOST_DIFFERENT * len(ours)), min(2, len(ours) // 3))
        if (distance := Levenshtein.distance(*forms, score_cutoff=limit, score_hint=32)) <= limit:
            best = distance, ours, theirs, forms
            if not distance:
                break
    if best is None:
        return None
    _, ours, theirs, forms = best
    pairs = zip(ours, align(*forms).first.tolist(), strict=True)
    places = {theirs[at]: reference.units[row].places[index] for (row, index), at in pairs if at != NONE}
    return [
        replace(unit, places=tuple(places.get((row, index), next(spare)) for index in range(len(unit.words))))
        for row, unit in enumerate(transcript.units)
    ]
