"""A unit as the workspace and the editor hold it, and its JSON form."""

from dataclasses import dataclass, field, replace
from typing import Any, get_args

from disfl_core.errors import DisflError, Problem
from disfl_core.transcript import Ending, Filler, Origin, Repair, Unit, in_opening_order, outermost_first

LONGEST_COMMENT = 2000
Record = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Entry:
    id: int
    """The place where the unit begins. It stays the same when the word in that place is deleted."""
    unit: Unit
    confirmed: bool = False
    """Whether a person has made or accepted these labels. If not, they are as imported or as a model suggested."""
    flagged: bool = False
    comment: str = ""
    by: str = field(default="", compare=False)
    changed: int = field(default=0, compare=False)
    """The operation that last changed or confirmed the labels."""
    decided: bool = field(default=False, compare=False)
    """Whether an owner has made these the final labels, whatever the annotators say."""
    unaided: bool = field(default=False, compare=False)
    """Whether an annotator made these labels from bare words."""

    @property
    def note(self) -> str:
        """The flag and the comment, in one line."""
        return f"{'⚑' if self.flagged else ''} {f'“{self.comment}”' if self.comment else ''}".strip()

    def with_origin(self, origin: Origin) -> "Entry":
        return replace(self, unit=replace(self.unit, origin=origin))


def unit_record(unit: Unit) -> Record:
    return {
        "words": unit.words,
        "places": unit.places,
        "speaker": unit.speaker,
        "repairs": unit.repairs,
        "fillers": unit.fillers,
        "ending": unit.ending,
        "problems": unit.problems,
    }


def unit_from(record: Record) -> Unit:
    """It counts as confirmed, since a layer takes the unit of an unconfirmed entry from the original."""
    return Unit(
        tuple(record["words"]),
        tuple(record["places"]),
        record["speaker"],
        # Early versions could store an edge of 1 as true.
        outermost_first(Repair(*map(int, repair)) for repair in record["repairs"]),
        in_opening_order(Filler(int(start), int(end), kind) for start, end, kind in record["fillers"]),
        record["ending"],
        problems=tuple(Problem(*problem) for problem in record["problems"]),
        origin="confirmed",
    )


def entry_record(entry: Entry) -> Record:
    notes = {"confirmed": entry.confirmed, "flagged": entry.flagged, "comment": entry.comment}
    return {"id": entry.id, **unit_record(entry.unit), **notes}


def entry_from(record: Record, by: str = "", changed: int = 0) -> Entry:
    notes = bool(record["confirmed"]), bool(record["flagged"]), record["comment"]
    return Entry(record["id"], unit_from(record), *notes, by, changed)


def checked_entries(records: Any) -> tuple[Entry, ...]:
    """Entries from JSON that a browser sent."""
    try:
        entries = tuple(entry_from(record) for record in records)
        for entry in entries:
            unit = entry.unit
            edges = [edge for span in (*unit.repairs, *(filler[:2] for filler in unit.fillers)) for edge in span]
            "".join([*unit.words, *(filler.kind for filler in unit.fillers), unit.speaker, entry.comment]).encode()
            if any(type(number) is not int for number in (entry.id, *unit.places)):
                raise TypeError
            if unit.ending not in get_args(Ending) or not 0 < len(unit.words) == len(unit.places):
                raise ValueError
            if any(not 0 <= edge <= len(unit.words) for edge in edges):
                raise ValueError
    except (KeyError, TypeError, ValueError) as error:
        raise DisflError("the edit does not describe a unit") from error
    return entries
