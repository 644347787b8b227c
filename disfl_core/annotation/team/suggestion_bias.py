"""How annotators' labels on bare words differ from those that they made with suggestions in sight."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import list_documents
from disfl_core.annotation.store.labels import get_labels
from disfl_core.annotation.store.projects import Project
from disfl_core.transcript import Unit

EVERYONE = ""


@dataclass
class Tally:
    """Over confirmed units. The suggestions are the labels that a document came with, seen or not."""

    units: int = 0
    words: int = 0
    suggested: int = 0
    """Words that the suggestions mark as edited."""
    left_out: int = 0
    """Those of them that the annotator did not mark."""
    added: int = 0
    """Words that only the annotator marked."""


def _edited_places(units: Iterable[Unit]) -> set[int]:
    return {place for unit in units for place, edited in zip(unit.places, unit.edited, strict=True) if edited}


def suggestion_bias(database: Database, project: Project) -> dict[tuple[str, bool], Tally]:
    """By annotator, or `EVERYONE`, and by whether the units were blind."""
    project.require_sight("how suggestions sway the annotators")
    tallies: dict[tuple[str, bool], Tally] = defaultdict(Tally)
    for document in list_documents(database, project):
        if not (document.edited and document.assignees):
            continue
        labels = get_labels(database, document)
        labelled = [entry.unit for entry in labels.original.layer.values() if entry.unit.origin != "unlabelled"]
        covered, all_suggested = {place for unit in labelled for place in unit.places}, _edited_places(labelled)
        for name in document.assignees:
            for entry in labels.unmerged(name).values():
                if not entry.confirmed or not covered.issuperset(entry.unit.places):
                    continue
                marked, suggested = _edited_places([entry.unit]), all_suggested.intersection(entry.unit.places)
                for tally in (tallies[EVERYONE, entry.unaided], tallies[name, entry.unaided]):
                    tally.units += 1
                    tally.words += len(entry.unit.words)
                    tally.suggested += len(suggested)
                    tally.left_out += len(suggested - marked)
                    tally.added += len(marked - suggested)
    return dict(sorted(tallies.items()))
