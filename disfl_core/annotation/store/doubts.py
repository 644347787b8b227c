"""The queue of doubtful units in a workspace's documents."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import StoredDocument
from disfl_core.annotation.store.labels import get_labels
from disfl_core.annotation.store.originals import read_original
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
        transcripts.append(replace(labels.transcript(), name=document.name))
        shown = (entry for entry in labels.current().values() if not document.hides(layer, entry.id))
        unconfirmed |= {(document.name, entry.id): document for entry in shown if not entry.confirmed}
    queue = []
    for suspect in rank_suspects(transcripts, model):
        first = suspect.unit.places[0]
        home = unconfirmed.get((suspect.document, first))
        if home and suspect.unit.origin == "suggested" and home.suggested_by == model.card.name:
            suspect = _own_suggestion(suspect, read_original(database, home.id).probabilities.get(first))
        if home and suspect.reasons:
            queue.append(Doubt(home, first, suspect))
    return sorted(queue, key=lambda doubt: -doubt.suspect.doubt)[:LONGEST_QUEUE]


def _own_suggestion(suspect: Suspect, probability: Sequence[float] | None) -> Suspect:
    """Out of context a model may read a unit otherwise, which is no reason to doubt what it said in context.

    What counts is how unsure it was then, or for a document that does not say, how unsure it is now.
    """
    values = probability or suspect.predicted.probability or ()
    doubt, word = max(zip((min(value, 1 - value) for value in values), suspect.unit.words, strict=True))
    reasons = (f"The model is not sure of its suggestion for “{word}”.",) if doubt > _UNSURE else ()
    return replace(suspect, predicted=suspect.unit, doubt=doubt, reasons=reasons)
