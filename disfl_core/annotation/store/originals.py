"""Documents as they were imported. They never change, so they are read once."""

import hashlib
import json
import zlib
from bisect import bisect_left
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import accumulate

import sqlalchemy as sa

from disfl_core.annotation.entries import Entry
from disfl_core.annotation.layers import Layer
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.schema import documents, originals
from disfl_core.errors import DisflError
from disfl_core.transcript import Transcript, codec


@dataclass(frozen=True, eq=False)
class Original:
    transcript: Transcript
    is_suggested: bool

    @cached_property
    def layer(self) -> Layer:
        """Each unit says who made its labels. What another workspace confirmed is merely imported here."""
        units = self.transcript.units
        # Early versions knew the origin of a whole document only.
        all_suggested = self.is_suggested and all(unit.origin == "imported" for unit in units)
        layer = {}
        for unit in units:
            origin = "suggested" if all_suggested else "imported" if unit.origin == "confirmed" else unit.origin
            layer[unit.places[0]] = Entry(unit.places[0], replace(unit, probability=None, origin=origin))
        return layer

    @cached_property
    def blind_layer(self) -> Layer:
        return {key: Entry(key, entry.unit.annotated()).with_origin("unlabelled") for key, entry in self.layer.items()}

    @cached_property
    def probabilities(self) -> dict[int, tuple[float, ...] | None]:
        """By unit, how likely the model that suggested its labels took each word to be cut."""
        return {unit.places[0]: unit.probability for unit in self.transcript.units}

    @cached_property
    def _unspaced(self) -> frozenset[int]:
        return frozenset().union(*(unit.unspaced for unit in self.transcript.units))

    def spaced_as_typed(self, entry: Entry) -> Entry:
        """A stored edit holds words alone. One that was corrected to end in a letter needs its space."""
        marked = (
            place for place, word in zip(entry.unit.places, entry.unit.words, strict=True) if not word[-1:].isalnum()
        )
        return replace(entry, unit=replace(entry.unit, unspaced=self._unspaced.intersection(marked)))

    def is_earlier_reading_of(self, transcript: Transcript) -> bool:
        """Whether an earlier version, which divided words otherwise, read it from the same file."""
        ours, theirs = self.transcript.source, transcript.source
        same_file = ours and theirs and (ours.data, ours.options) == (theirs.data, theirs.options) and ours.is_stale
        return bool(same_file) and self.transcript.name == transcript.name

    def place_for(self, transcript: Transcript, place: int) -> int:
        """The place here of a word in another reading of the same text."""
        ours, theirs = (
            list(accumulate(len(word) for turn in one.turns for word in turn.words))
            for one in (self.transcript, transcript)
        )
        return bisect_left(ours, theirs[place])


def fingerprint(transcript: Transcript, suggested_by: str | None = None) -> str:
    """The same for a file's transcript with or without corrections, and different for each model's suggestions."""
    suggestion = suggested_by and (suggested_by, [unit.places[0] for unit in transcript.units])
    turns = [(turn.speaker, turn.words) for turn in transcript.turns]
    digest = hashlib.sha256(json.dumps([transcript.name, suggestion, turns]).encode())
    digest.update(transcript.source.data if transcript.source else b"")
    return digest.hexdigest()


def original_row(document: int, transcript: Transcript) -> dict[str, object]:
    """The units are kept beside the file's bytes, so that the work on them does not depend on a reader's version."""
    source = transcript.source
    return {
        "document": document,
        "transcript": zlib.compress(codec.encode(transcript), 1),
        "source": zlib.compress(source.data, 1) if source else None,
    }


@lru_cache(maxsize=64)
def read_original(database: Database, document: int) -> Original:
    with database.transaction() as connection:
        row = connection.execute(
            sa.select(originals, documents.c.suggested_by).join(documents).where(documents.c.id == document)
        ).first()
    if row is None:
        raise DisflError("that document was deleted")
    transcript = codec.decode(zlib.decompress(row.transcript), row.source and zlib.decompress(row.source))
    return Original(transcript, is_suggested=bool(row.suggested_by))
