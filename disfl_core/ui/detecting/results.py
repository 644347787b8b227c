"""The labels that Detect shows for a text, with the visitor's edits."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from disfl_core.annotation.people import Person
from disfl_core.formats.verbatim import verbatim_notice
from disfl_core.recordings.pairing import SoundFile
from disfl_core.transcript import Transcript
from disfl_core.ui import place, state, workspace
from disfl_core.ui.access import current_person
from disfl_core.ui.predictions import labelled
from disfl_core.workspace import current_workspace

if TYPE_CHECKING:
    from disfl_core.annotation.store.drafts import Draft

FILE_LABELS, MODEL_LABELS = "file", "model"
_KEPT = 4


@dataclass(eq=False)
class Result:
    """`model` is None where the labels are the file's own."""

    person: Person
    transcript: Transcript
    model: str | None
    key: object = None
    notices: list[str] = field(default_factory=list)
    offered: SoundFile | None = None
    """The last recording that the page gave to the document."""

    @cached_property
    def draft(self) -> Draft:
        """A short text in an empty workspace never asks for it, and so is spared the database."""
        from disfl_core.annotation.store.drafts import Draft

        return Draft(self.person, self.transcript, self.model)

    def edited(self) -> Transcript:
        """With what the visitor has changed, here or in Annotate."""
        return self.draft.edited(workspace.database()) if current_workspace().may_hold_labels else self.transcript


def uses_own_labels(given: Transcript, choice: str) -> bool:
    """Without a choice, a transcriber's marks are never passed over for a model's."""
    has_repairs = any(unit.repairs for unit in given.units)
    return given.labelled and (choice == FILE_LABELS or (not choice and has_repairs))


def result_for(given: Transcript, key: object, model: str | None) -> Result:
    """`key` identifies `given`."""
    kept: dict[object, Result] = place.results("detect")
    loaded = state.load_model(model) if model else None
    whole_key = key, model, loaded and loaded.card.checkpoint_hash, current_person()
    if whole_key not in kept:
        transcript = labelled(model, given, key) if model else given
        notices = list(filter(None, [loaded.notice(given), verbatim_notice(given)])) if loaded else []
        kept[whole_key] = Result(current_person(), transcript, model, (key, model), notices)
        if len(kept) > _KEPT:
            del kept[next(iter(kept))]
    return kept[whole_key]
