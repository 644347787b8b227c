"""Find where annotators disagree, and decide."""

from dataclasses import dataclass, replace

from disfl_core.annotation.entries import Entry
from disfl_core.annotation.layers import SHARED, Entries, Region, with_notes
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import StoredDocument
from disfl_core.annotation.store.labels import get_labels
from disfl_core.annotation.store.operations import DECIDE, Edit, writing
from disfl_core.errors import DisflError
from disfl_core.transcript import Unit


@dataclass(frozen=True)
class Dispute:
    document: StoredDocument
    region: Region
    previous: Unit | None
    following: Unit | None


def disputes(database: Database, document: StoredDocument, *, with_flagged: bool = False) -> list[Dispute]:
    """Decided ones too: those that annotators still differ on, or have changed since."""
    document.project.require_owner("adjudicate")
    found = get_labels(database, document).regions() if document.assignees and document.edited else []
    return [
        Dispute(
            document,
            region,
            found[at - 1].final[-1].unit if at else None,
            found[at + 1].final[0].unit if at + 1 < len(found) else None,
        )
        for at, region in enumerate(found)
        if region.disputed or region.changed_since_decision or (with_flagged and region.is_flagged)
    ]


def decide(database: Database, dispute: Dispute, choice: Entries) -> None:
    """Make `choice` final, unless anyone has changed these words since the dispute was read."""
    document, seen = dispute.document, dispute.region
    with writing(database, document.project.viewer, document.id, SHARED) as writer:
        region = next((region for region in writer.labels.regions() if region.id == seen.id), None)
        if region is None or (region.shared, region.last_change) != (seen.shared, seen.last_change):
            raise DisflError("someone changed these words while you were looking at them; look again, then decide")
        decision = tuple(Entry(entry.id, replace(entry.unit, problems=()), confirmed=True) for entry in choice)
        decision = with_notes(decision, region.shared)
        writer.apply(Edit(document.id, SHARED, DECIDE, region.final, decision))
