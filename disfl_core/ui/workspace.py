"""The app's one connection to the workspace, made when a page first needs it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from disfl_core.transcript import Transcript
from disfl_core.ui.access import current_person
from disfl_core.workspace import current_workspace

if TYPE_CHECKING:
    from disfl_core.annotation.store.database import Database


def database() -> Database:
    """Pages that never ask for it are spared the import of SQLAlchemy."""
    from disfl_core.annotation.store.database import current_database

    return current_database()


def corrected_gold(transcripts: Sequence[Transcript]) -> tuple[list[Transcript], int]:
    """The transcripts with people's confirmed corrections, and the number of changed units.

    A transcript without corrections comes back as the very same object.
    """
    if not current_workspace().may_hold_labels:
        return list(transcripts), 0
    from disfl_core.annotation.store.gold import with_corrections

    return with_corrections(database(), current_person(), transcripts)


def corrected_suggestions(transcripts: Sequence[Transcript]) -> tuple[list[Transcript], int]:
    """The same for documents that began as a model's suggestions."""
    if not current_workspace().may_hold_labels:
        return list(transcripts), 0
    from disfl_core.annotation.store.gold import with_corrected_suggestions

    return with_corrected_suggestions(database(), current_person(), transcripts)
