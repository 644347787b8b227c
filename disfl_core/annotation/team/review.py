"""What the annotators have made of one document, worked out once for each of its revisions."""

from dataclasses import dataclass
from functools import lru_cache

from disfl_core.annotation.entries import Entry
from disfl_core.annotation.layers import Region, in_order
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import StoredDocument
from disfl_core.annotation.store.history import latest_revision
from disfl_core.annotation.store.labels import get_labels
from disfl_core.transcript import Unit


@dataclass(frozen=True)
class Dispute:
    """A region that an owner should look at, between the units around it."""

    document: StoredDocument
    region: Region
    previous: Unit | None
    following: Unit | None


@dataclass(frozen=True)
class Review:
    confirmed: dict[str, list[Entry]]
    """By annotator."""
    disputes: list[Dispute]
    """Where annotators differ, have changed their labels since a decision, or have left a note."""
    suggested: dict[int, bool]
    """For the place of each word that came with labels, whether they have it as edited."""


def review_of(database: Database, document: StoredDocument) -> Review:
    """The team pages go over all of a project's documents at every click, and few of them have changed."""
    if not (document.assignees and document.edited):
        return Review({}, [], {})
    with database.transaction() as connection:
        revision = latest_revision(connection, document)
    return _review(database, document, revision)


@lru_cache(maxsize=2048)
def _review(database: Database, document: StoredDocument, revision: int) -> Review:
    labels = get_labels(database, document)
    confirmed = {name: [one for one in in_order(labels.unmerged(name)) if one.confirmed] for name in document.assignees}
    regions = labels.regions()
    disputes = [
        Dispute(
            document,
            region,
            regions[at - 1].final[-1].unit if at else None,
            regions[at + 1].final[0].unit if at + 1 < len(regions) else None,
        )
        for at, region in enumerate(regions)
        if region.disputed or region.changed_since_decision or region.is_flagged
    ]
    labelled = (entry.unit for entry in labels.original.layer.values() if entry.unit.origin != "unlabelled")
    suggested = {place: edited for unit in labelled for place, edited in zip(unit.places, unit.edited, strict=True)}
    return Review(confirmed, disputes, suggested)
