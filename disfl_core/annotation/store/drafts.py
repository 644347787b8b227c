"""A transcript on a page. It enters the workspace only when somebody edits it or gives it a recording."""

import secrets
from dataclasses import dataclass, field, replace
from threading import Lock

from disfl_core.annotation.layers import SHARED
from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database, Unavailable
from disfl_core.annotation.store.documents import StoredDocument, add_documents, find_document, get_document
from disfl_core.annotation.store.labels import Labels, get_labels
from disfl_core.annotation.store.projects import default_project
from disfl_core.errors import DisflError
from disfl_core.transcript import Transcript

_storing = Lock()


@dataclass(eq=False)
class Draft:
    """As one person has it open. `suggested_by` is the model that made its labels, if one did."""

    person: Person
    transcript: Transcript
    suggested_by: str | None
    key: str = field(default_factory=secrets.token_hex)
    _document: int | None = None

    def stored(self, database: Database) -> StoredDocument | None:
        """The workspace's copy, if it has one that this person may work on."""
        if self._document is not None:
            try:
                if (document := get_document(database, self.person, self._document)).own_layer is not None:
                    return document
            except Unavailable:
                raise
            except DisflError:
                self._document = None
        found = find_document(database, self.person, self.transcript, self.suggested_by)
        self._document = found.id if found else None
        return found

    def store(self, database: Database) -> StoredDocument:
        """The workspace's copy, which is made among the person's own documents if there is none."""
        with _storing:
            if found := self.stored(database):
                return found
            project = default_project(database, self.person).id
            [added] = add_documents(database, self.person, project, [(self.transcript, self.suggested_by)])
            self._document = added
            return get_document(database, self.person, added)

    def edited(self, database: Database) -> Transcript:
        """With all the edits that have been stored."""
        document = self.stored(database)
        if document is None:
            return self.transcript
        labels = get_labels(database, document, document.own_layer or SHARED)
        return replace(with_probabilities(labels), name=self.transcript.name)


def with_probabilities(labels: Labels) -> Transcript:
    """Units that are still a model's suggestions say how sure it was."""
    known, transcript = labels.original.probabilities, labels.transcript()
    units = (
        replace(unit, probability=known.get(unit.places[0])) if unit.origin == "suggested" else unit
        for unit in transcript.units
    )
    return replace(transcript, units=tuple(units))
