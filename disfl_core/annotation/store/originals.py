"""Documents as they were imported. They never change, so they are read once."""

import hashlib
import json
import zlib
from dataclasses import dataclass
from functools import cached_property, lru_cache

import sqlalchemy as sa

from disfl_core.annotation.layers import Layer, starting_layer
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.schema import originals
from disfl_core.errors import DisflError
from disfl_core.transcript import Transcript, codec


@dataclass(frozen=True, eq=False)
class Original:
    transcript: Transcript

    @cached_property
    def layer(self) -> Layer:
        return starting_layer(self.transcript.units)

    @cached_property
    def blind_layer(self) -> Layer:
        return starting_layer(self.transcript.units, blind=True)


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
        row = connection.execute(sa.select(originals).where(originals.c.document == document)).first()
    if row is None:
        raise DisflError("that document was deleted")
    return Original(codec.decode(zlib.decompress(row.transcript), row.source and zlib.decompress(row.source)))
