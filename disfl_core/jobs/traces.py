"""Which of a workspace's models, and of its unfinished runs, hold the words of some documents."""

from collections.abc import Iterable
from contextlib import suppress

from disfl_core import models
from disfl_core.errors import DisflError
from disfl_core.evaluation.signature import opening_hash
from disfl_core.jobs.job import DATA_FILE, read_plan
from disfl_core.models.card import CARD_FILE, Card
from disfl_core.transcript import Transcript
from disfl_core.workspace import current_workspace


def models_that_hold(transcripts: Iterable[Transcript]) -> list[str]:
    """A model keeps a vocabulary and its documents' names, and a run keeps its whole data until it has finished."""
    workspace = current_workspace()
    held: dict[str, set[str]] = {}
    for name in models.available_models():
        if (workspace.models / name / CARD_FILE).is_file():
            with suppress(DisflError):
                held[name] = set(Card.read(workspace.models / name).data.openings)
    for data in workspace.runs.glob(f"*/{DATA_FILE}"):
        with suppress(OSError, ValueError, DisflError):
            plan = read_plan(data.parent)
            openings = map(opening_hash, (*plan.data.train, *plan.data.dev, *plan.test))
            held.setdefault(data.parent.name, set()).update(openings)
    wanted = set(map(opening_hash, transcripts)) if held else set()
    return sorted(name for name, openings in held.items() if openings & wanted)
