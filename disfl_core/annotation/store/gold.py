"""Gold transcripts with the workspace's corrections laid over them."""

from collections.abc import Sequence
from dataclasses import replace

from disfl_core.annotation.layers import in_order, units_of
from disfl_core.annotation.people import Person
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import Copies, read_documents
from disfl_core.annotation.store.labels import get_labels
from disfl_core.annotation.store.originals import fingerprint
from disfl_core.annotation.store.projects import list_projects
from disfl_core.annotation.store.schema import documents
from disfl_core.transcript import Transcript


def with_corrections(
    database: Database, person: Person, transcripts: Sequence[Transcript]
) -> tuple[list[Transcript], int]:
    """Also returns the number of changed units. A document that began as a model's suggestions is never drawn on."""
    visible = [project for project in list_projects(database, person) if project.may_see_others]
    with database.transaction() as connection:
        edited = read_documents(
            connection, visible, documents.c.edited_at.is_not(None), documents.c.suggested_by.is_(None)
        )
    if not edited:
        return list(transcripts), 0
    # Where several projects have a copy, the one that was edited last counts.
    copies = Copies(database, edited)
    corrected, total = [], 0
    for transcript in transcripts:
        if document := copies.of(transcript):
            labels = get_labels(database, document)
            imported = set(units_of(labels.original.layer.values()))
            entries = in_order(labels.current())
            if changed := sum(entry.unit not in imported for entry in entries):
                total += changed
                if document.fingerprint != fingerprint(transcript):
                    # The corrections are on the words as an earlier version divided them.
                    transcript = replace(labels.original.transcript, corpus=transcript.corpus)
                mended = {problem for unit in transcript.units for problem in unit.problems}
                unmended = {unit.places: unit for unit in transcript.units if unit.problems}
                units = [unmended.get(e.unit.places, e.unit) if e.unit.problems else e.unit for e in entries]
                mended -= {problem for unit in units for problem in unit.problems}
                problems = tuple(problem for problem in transcript.problems if problem not in mended)
                transcript = replace(transcript.with_units(units), problems=problems)
        corrected.append(transcript)
    return corrected, total


def with_corrected_suggestions(
    database: Database, person: Person, transcripts: Sequence[Transcript]
) -> tuple[list[Transcript], int]:
    """Text without gold labels, under the suggestions that people have worked on, and how many units they changed.

    The result still holds unreviewed suggestions, so it is for describing, and never for scoring.
    """
    visible = [project for project in list_projects(database, person) if project.may_see_others]
    with database.transaction() as connection:
        edited = read_documents(
            connection, visible, documents.c.edited_at.is_not(None), documents.c.suggested_by.is_not(None)
        )
    copies, found, total = Copies(database, edited), [], 0
    for transcript in transcripts:
        is_gold = transcript.labelled and all(unit.origin != "suggested" for unit in transcript.units)
        if not is_gold and (document := copies.with_the_words_of(transcript)):
            labels = get_labels(database, document)
            suggested = set(units_of(labels.original.layer.values()))
            transcript = replace(labels.transcript(), name=transcript.name)
            total += sum(unit not in suggested for unit in transcript.units)
        found.append(transcript)
    return found, total
