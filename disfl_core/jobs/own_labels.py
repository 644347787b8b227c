"""The labels that people have confirmed in a workspace, as transcripts to train on."""

from collections.abc import Sequence
from dataclasses import replace

from disfl_core.annotation.layers import in_order
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import read_documents
from disfl_core.annotation.store.labels import get_labels
from disfl_core.annotation.store.projects import Project
from disfl_core.transcript import Transcript


def confirmed_labels(database: Database, projects: Sequence[Project], with_imported: bool = False) -> list[Transcript]:
    """The final labels of each document, the most recently edited first.

    A unit that annotators still dispute is not confirmed. `with_imported` adds the unreviewed labels that a file came
    with, but never those that a model suggested.
    """
    with database.transaction() as connection:
        documents = read_documents(connection, projects)
    found = []
    for document in documents:
        trusts_imported = with_imported and not document.suggested_by
        if (document.edited or trusts_imported) and not document.is_sample:
            labels = get_labels(database, document)
            disputed = {entry.id for region in labels.open_disputes() for entry in region.final}
            settled = (entry for entry in in_order(labels.current()) if entry.id not in disputed)
            units = [e.unit for e in settled if e.confirmed or (trusts_imported and e.unit.origin == "imported")]
            if units:
                found.append(replace(labels.original.transcript.with_units(units), source=None))
    return found
