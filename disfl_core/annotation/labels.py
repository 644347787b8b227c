"""The present labels of a document."""

from collections import defaultdict
from dataclasses import dataclass

import sqlalchemy as sa

from disfl_core.annotation.database import Database
from disfl_core.annotation.documents import Document
from disfl_core.annotation.entries import Entry, entry_from
from disfl_core.annotation.layers import SHARED, Layer, Region, final_layer, in_order, overlaid, regions, units_of
from disfl_core.annotation.originals import Original, read_original
from disfl_core.annotation.schema import labels
from disfl_core.transcript import Transcript


@dataclass
class Labels:
    """One layer. The shared layer of an assigned document also draws on the annotators' layers."""

    document: Document
    layer: str
    original: Original
    changes: dict[str, dict[int, Entry | None]]

    @property
    def is_merged(self) -> bool:
        return self.layer == SHARED and bool(self.document.assignees)

    def start(self, layer: str) -> Layer:
        return self.original.blind_layer if self.document.is_blind(layer) else self.original.layer

    def unmerged(self, layer: str) -> Layer:
        return overlaid(self.start(layer), self.changes[layer])

    def regions(self) -> list[Region]:
        annotators = {name: self.unmerged(name) for name in self.document.assignees}
        return regions(self.original.layer, self.unmerged(SHARED), annotators, self.document.project.overlap)

    def current(self) -> Layer:
        return final_layer(self.regions()) if self.is_merged else self.unmerged(self.layer)

    def transcript(self) -> Transcript:
        return self.original.transcript.with_units(units_of(in_order(self.current())))


def read_labels(connection: sa.Connection, document: Document, layer: str, original: Original) -> Labels:
    document.require_sight(layer)
    rows = sa.select(labels).where(labels.c.document == document.id)
    changes: dict[str, dict[int, Entry | None]] = defaultdict(dict)
    for row in connection.execute(rows if layer == SHARED else rows.where(labels.c.layer == layer)):
        changes[row.layer][row.unit] = row.entry and entry_from(row.entry, row.person, row.changed)
    return Labels(document, layer, original, changes)


def get_labels(database: Database, document: Document, layer: str = SHARED) -> Labels:
    original = read_original(database, document.id)
    with database.transaction() as connection:
        return read_labels(connection, document, layer, original)
