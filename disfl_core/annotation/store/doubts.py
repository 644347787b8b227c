"""The queue of doubtful units in a workspace's documents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from disfl_core.annotation.layers import in_order
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import StoredDocument
from disfl_core.annotation.store.labels import get_labels
from disfl_core.annotation.suspects import Suspect, rank_suspects
from disfl_core.errors import DisflError
from disfl_core.models.base import Model

LONGEST_QUEUE = 1000
MOST_RANKED = 50_000
_UNSURE = 0.15


@dataclass(frozen=True)
class Doubt:
    document: StoredDocument
    id: int
    suspect: Suspect

    @property
    def place(self) -> int:
        """Of the first word on which the model and the labels differ."""
        unit, predicted = self.suspect.unit, self.suspect.predicted
        flags = zip(unit.places, unit.edited, predicted.edited, strict=True)
        return next((place for place, ours, theirs in flags if ours != theirs), unit.places[0])


def doubt_queue(database: Database, work: Sequence[tuple[StoredDocument, str]], model: Model) -> list[Doubt]:
    """The unconfirmed units of these documents' layers that there is a reason to doubt, the most doubtful first."""
    if (size := sum(document.units for document, _ in work)) > MOST_RANKED:
        raise DisflError(f"the editor ranks up to {MOST_RANKED:,} units, not {size:,}; `disfl suspects` has no limit")
    transcripts = []
    unconfirmed: dict[tuple[str, int], StoredDocument] = {}
    for document, layer in work:
        if document.is_blind(layer):
            raise DisflError(f"the project {document.project.name} is blind, so the model's doubts are hidden")
        labels = get_labels(database, document, layer)
        entries = in_order(labels.current())
        transcripts.append(replace(labels.transcript(), name=document.name))
        unconfirmed |= {(document.name, entry.id): document for entry in entries if not entry.confirmed}
    queue = []
    for suspect in rank_suspects(transcripts, model):
        first = suspect.unit.places[0]
        home = unconfirmed.get((suspect.document, first))
        # A model never contradicts its own suggestions, but it can be unsure of them.
        if home and home.suggested_by and not suspect.reasons and suspect.doubt > _UNSURE:
            suspect = replace(suspect, reasons=("The model is not sure of its suggestion.",))
        if home and suspect.reasons:
            queue.append(Doubt(home, first, suspect))
    return queue[:LONGEST_QUEUE]
