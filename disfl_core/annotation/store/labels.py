"""The present labels of a document."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import sqlalchemy as sa

from disfl_core.annotation.entries import Entry, entry_from
from disfl_core.annotation.layers import SHARED, Layer, Region, final_layer, overlaid, regions, units_of
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import StoredDocument
from disfl_core.annotation.store.originals import Original, read_original
from disfl_core.annotation.store.schema import labels
from disfl_core.transcript import Transcript


@dataclass
class Labels:
    """One layer. The shared layer of an assigned document also draws on the annotators' layers."""

    document: StoredDocument
    layer: str
    original: Original
    changes: dict[str, dict[int, Entry | None]]
    revisions: dict[tuple[str, int], int]

    @property
    def is_merged(self) -> bool:
        return self.layer == SHARED and bool(self.document.assignees)

    def start(self, layer: str) -> Layer:
        if self.document.is_blind(layer):
            return self.original.blind_layer
        if layer == SHARED or not self.document.project.blind_share:
            return self.original.layer
        return _partly_blind(self.original, self.document, layer)

    def unmerged(self, layer: str) -> Layer:
        return overlaid(self.start(layer), self.changes[layer])

    def regions(self) -> list[Region]:
        annotators = {name: self.unmerged(name) for name in self.document.assignees}
        return regions(self.original.layer, self.unmerged(SHARED), annotators, self.document.project.overlap)

    def current(self) -> Layer:
        return final_layer(self.regions()) if self.is_merged else self.unmerged(self.layer)

    def open_disputes(self) -> list[Region]:
        return [region for region in self.regions() if region.is_open] if self.is_merged else []

    def transcript(self) -> Transcript:
        """The document under these labels, with each unit's origin."""
        return self.original.transcript.with_units(units_of(self.current().values()))

    def touched_since(self, revision: int) -> list[int]:
        return [key for (layer, key), last in self.revisions.items() if last > revision and layer == self.layer]


@lru_cache(maxsize=64)
def _partly_blind(original: Original, document: StoredDocument, layer: str) -> Layer:
    return {
        key: original.blind_layer[key] if document.hides(layer, key) else entry for key, entry in original.layer.items()
    }


class _Known(NamedTuple):
    """The rows of one document up to a revision. Never changed, since requests run in several threads."""

    revision: int
    changes: dict[str, dict[int, Entry | None]]
    revisions: dict[tuple[str, int], int]


# Rows are written in the order of their revisions, so a request needs to read only those that are new.
_known: WeakKeyDictionary[Original, _Known] = WeakKeyDictionary()
_NEW_ROWS = sa.select(labels).where(
    labels.c.document == sa.bindparam("document"), labels.c.revision > sa.bindparam("since")
)


def read_labels(connection: sa.Connection, document: StoredDocument, layer: str, original: Original) -> Labels:
    """Call it before the transaction has written any labels."""
    document.require_sight(layer)
    known = _known.get(original, _Known(0, {}, {}))
    if rows := connection.execute(_NEW_ROWS, {"document": document.id, "since": known.revision}).all():
        changes = _copied(known.changes)
        for row in rows:
            entry = row.entry and original.spaced_as_typed(entry_from(row.entry, row.person, row.changed))
            changes[row.layer][row.unit] = entry and replace(entry, decided=row.decided, unaided=row.unaided)
        revisions = known.revisions | {(row.layer, row.unit): row.revision for row in rows}
        known = _known[original] = _Known(max(row.revision for row in rows), changes, revisions)
    return Labels(document, layer, original, _copied(known.changes), known.revisions)


def _copied(changes: dict[str, dict[int, Entry | None]]) -> dict[str, dict[int, Entry | None]]:
    return defaultdict(dict, {layer: dict(entries) for layer, entries in changes.items()})


def get_labels(database: Database, document: StoredDocument, layer: str = SHARED) -> Labels:
    original = read_original(database, document.id)
    with database.transaction() as connection:
        return read_labels(connection, document, layer, original)
