"""How annotators' labels on bare words differ from those that they made with suggestions in sight."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import compress

from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import list_documents
from disfl_core.annotation.store.projects import Project
from disfl_core.annotation.team.review import review_of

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


def suggestion_bias(database: Database, project: Project) -> dict[tuple[str, bool], Tally]:
    """By annotator, or `EVERYONE`, and by whether the units were blind."""
    project.require_sight("how suggestions sway the annotators")
    tallies: dict[tuple[str, bool], Tally] = defaultdict(Tally)
    for document in list_documents(database, project):
        review = review_of(database, document)
        for name, entries in review.confirmed.items():
            for entry in entries:
                places = entry.unit.places
                if not all(place in review.suggested for place in places):
                    continue
                marked = set(compress(places, entry.unit.edited))
                suggested = {place for place in places if review.suggested[place]}
                for tally in (tallies[EVERYONE, entry.unaided], tallies[name, entry.unaided]):
                    tally.units += 1
                    tally.words += len(entry.unit.words)
                    tally.suggested += len(suggested)
                    tally.left_out += len(suggested - marked)
                    tally.added += len(marked - suggested)
    return dict(sorted(tallies.items()))
