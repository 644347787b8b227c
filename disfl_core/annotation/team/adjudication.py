"""Find where annotators disagree, and decide."""

from dataclasses import replace

from disfl_core.annotation.entries import Entry
from disfl_core.annotation.layers import SHARED, Entries, with_notes
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import StoredDocument
from disfl_core.annotation.store.operations import DECIDE, Edit, writing
from disfl_core.annotation.team.review import Dispute, review_of
from disfl_core.errors import DisflError


def disputes(database: Database, document: StoredDocument, *, with_flagged: bool = False) -> list[Dispute]:
    """Decided ones too: those that annotators still differ on, or have changed since."""
    document.project.require_owner("adjudicate")
    found = review_of(database, document).disputes
    return [one for one in found if with_flagged or one.region.disputed or one.region.changed_since_decision]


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
