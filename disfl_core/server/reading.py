"""The answers to the document view's requests. Its edits go the editor's way."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate
from weakref import WeakValueDictionary

from msgspec import Struct
from starlette.responses import Response

from disfl_core.annotation.entries import entry_record
from disfl_core.annotation.layers import SHARED, in_order
from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import StoredDocument
from disfl_core.annotation.store.drafts import Draft, with_probabilities
from disfl_core.annotation.store.history import latest_revision
from disfl_core.annotation.store.labels import get_labels
from disfl_core.annotation.store.originals import Original
from disfl_core.annotation.unsure import least_sure
from disfl_core.cleaning import clean_words
from disfl_core.cutting import Cutting, recut
from disfl_core.errors import DisflError
from disfl_core.server.answers import Actions, as_json
from disfl_core.transcript import Transcript

_PARAGRAPH_WORDS = 90
_LONGEST_PARAGRAPH = 400
_WORTH_TELLING = 0.02

open_drafts: WeakValueDictionary[str, Draft] = WeakValueDictionary()
"""By key, for as long as a page holds them."""


class _Named(Struct):
    draft: str


class _Read(_Named):
    cutting: Cutting
    with_units: bool = False
    with_mends: bool = False


def _draft(person: Person, request: _Named) -> Draft:
    draft = open_drafts.get(request.draft)
    if draft is None or draft.person.name != person.name:
        raise DisflError("this text is no longer open; reload the page")
    return draft


def _home(document: StoredDocument) -> dict[str, object]:
    return {"document": document.id, "layer": document.own_layer or SHARED, "project": document.project.name}


def paragraphs(transcript: Transcript) -> Iterator[tuple[int, str, float | None]]:
    """The first place, speaker and time of each. One speaker's timed turns, such as captions, flow together."""
    unit_starts = {unit.places[0] for unit in transcript.units}
    firsts = accumulate((len(turn.words) for turn in transcript.turns), initial=0)
    opened, speaker = 0, None
    for first, turn in zip(firsts, transcript.turns, strict=False):
        for at in range(len(turn.words)):
            place, length = first + at, first + at - opened
            is_new_turn = not at and (turn.speaker != speaker or turn.start is None)
            has_time = not at or turn.times or turn.start is None or length >= 2 * _PARAGRAPH_WORDS
            is_full = length >= _PARAGRAPH_WORDS and place in unit_starts and has_time
            if is_new_turn or is_full or length >= _LONGEST_PARAGRAPH:
                own = turn.times[at] if turn.times else None
                yield place, turn.speaker, own[0] if own else None if at else turn.start
                opened, speaker = place, turn.speaker


def _mends(transcript: Transcript, drop_markers: bool) -> dict[int, str]:
    """By place, the clean text wherever it is not the word as it was typed."""
    typed: dict[int, str] = defaultdict(str)
    for unit in transcript.units:
        for place, word, space in zip(unit.places, unit.words, unit.spaces, strict=True):
            typed[place] += f"{word} " if space else word
    clean: dict[int, str] = defaultdict(str)
    for place, text in clean_words(transcript, drop_markers):
        clean[place] += text
    return {place: clean[place] for place, text in typed.items() if clean[place] != text}


def _read(database: Database, person: Person, request: _Read) -> Response:
    """The stored units, and how the chosen cutting changes their repairs."""
    draft, cutting = _draft(person, request), request.cutting
    view: dict[str, object] = {"home": None, "revision": 0}
    if document := draft.stored(database):
        with database.transaction() as connection:
            view = {"home": _home(document), "revision": latest_revision(connection, document)}
        labels = get_labels(database, document, document.own_layer or SHARED)
        transcript, layer = with_probabilities(labels), labels.current
    else:
        transcript, layer = draft.transcript, lambda: Original(draft.transcript, bool(draft.suggested_by)).layer
    # Pauses keep their labels in the browser, or an edit would store its unit without them.
    shown = recut(transcript, replace(cutting, keep_pauses=False))
    changed = (new for new, old in zip(shown.units, transcript.units, strict=True) if new.repairs != old.repairs)
    view["variants"] = [(unit.places[0], unit.repairs, unit.repair_types) for unit in changed]
    judged = recut(transcript, Cutting(caution=cutting.caution)) if cutting.keep_false_starts else shown
    view["doubts"] = [(unit.places[start], unit.places[stop - 1]) for unit, start, stop, _ in least_sure(judged.units)]
    if request.with_mends:
        view["mends"] = _mends(recut(transcript, cutting).respaced(), cutting.drop_markers)
    if request.with_units:
        view["entries"] = [entry_record(entry) | {"types": entry.unit.repair_types} for entry in in_order(layer())]
        view["paragraphs"] = list(paragraphs(transcript))
        view["unspaced"] = [place for unit in transcript.units for place in unit.unspaced]
        view["percents"] = {
            place: round(100 * value)
            for unit in transcript.units
            if unit.probability and max(unit.probability) >= _WORTH_TELLING
            for place, value in zip(unit.places, unit.probability, strict=True)
            if value >= _WORTH_TELLING
        }
    return as_json(view)


def _store(database: Database, person: Person, request: _Named) -> Response:
    return as_json(_home(_draft(person, request).store(database)))


ACTIONS: Actions = {"read": (_Read, _read), "store": (_Named, _store)}
