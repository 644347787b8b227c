"""A layer is one annotation of a document: the units that it began with, and the changes laid over them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from disfl_core.annotation.entries import LONGEST_COMMENT, Entry
from disfl_core.errors import DisflError
from disfl_core.transcript import Unit

SHARED = ""
"""The layer that is exported. Once a document is assigned, each annotator also has a layer under their own name."""

Layer = dict[int, Entry]
Entries = tuple[Entry, ...]


def overlaid(start: Layer, changes: Mapping[int, Entry | None]) -> Layer:
    """None stands for a unit that was joined to the one before it."""
    layer = dict(start)
    for key, entry in changes.items():
        if entry is None:
            layer.pop(key, None)
        else:
            # A mere flag or comment must not keep labels in sight that blind mode has since hidden.
            layer[key] = entry if entry.confirmed else replace(entry, unit=start[key].unit)
    return layer


def in_order(layer: Layer) -> list[Entry]:
    return [layer[key] for key in sorted(layer)]


def units_of(entries: Iterable[Entry]) -> tuple[Unit, ...]:
    return tuple(entry.unit for entry in entries)


def _track(layer: Layer, speaker: str) -> list[Entry]:
    return [entry for entry in in_order(layer) if entry.unit.speaker == speaker]


def still_holds(layer: Layer, before: Entries) -> bool:
    """Whether the units that an edit was based on are still there, unchanged and next to each other."""
    track = _track(layer, before[0].unit.speaker)
    return tuple(entry for entry in track if before[0].id <= entry.id <= before[-1].id) == before


def check_replacement(layer: Layer, start: Layer, before: Entries, after: Entries) -> None:
    """Raise unless `after` is well-formed and takes up only the words that `before` stands for."""
    speaker = before[0].unit.speaker
    limit = next((entry.id for entry in _track(layer, speaker) if entry.id > before[-1].id), float("inf"))
    places = {
        place
        for entry in start.values()
        if entry.unit.speaker == speaker and entry.id < limit and entry.unit.places[-1] >= before[0].id
        for place in entry.unit.places
        if before[0].id <= place < limit
    }
    if not after or after[0].id != before[0].id:
        raise DisflError("a unit cannot be removed or moved")
    previous = -1
    for entry in after:
        unit = entry.unit
        if not entry.confirmed and (entry.id not in start or start[entry.id].unit != unit):
            raise DisflError("changed labels must be confirmed")
        if entry.confirmed and (flaw := unit.flaw() or (unit.problems and "a mended unit keeps no faults")):
            raise DisflError(flaw)
        if len(entry.comment) > LONGEST_COMMENT:
            raise DisflError(f"a comment can have at most {LONGEST_COMMENT:,} characters")
        ordered = previous < entry.id <= unit.places[0] and list(unit.places) == sorted(unit.places)
        if unit.speaker != speaker or not ordered or not places >= {entry.id, *unit.places}:
            raise DisflError("an edit cannot move words, or take them from another unit")
        previous = unit.places[-1]


def overwriting(layer: Layer, wanted: Entries, last_place: int) -> tuple[Entries, Entries]:
    """The units to replace, and their replacements, to have `wanted` whatever was split or joined since."""
    first = wanted[0].id
    track = _track(layer, wanted[0].unit.speaker)
    opening = max(entry.id for entry in track if entry.id <= first)
    before = tuple(entry for entry in track if opening <= entry.id <= last_place)
    head, tail = before[0], before[-1]
    left = [index for index, place in enumerate(head.unit.places) if place < first]
    right = [index for index, place in enumerate(tail.unit.places) if place > last_place]
    after = list(wanted)
    if left:
        unit = replace(head.unit.keeping(left), ending="complete", problems=())
        after.insert(0, replace(head, unit=unit, confirmed=True))
    elif head.id < first:
        after[0] = replace(after[0], id=head.id, unit=replace(after[0].unit, problems=()), confirmed=True)
    if right:
        unit = replace(tail.unit.keeping(right), problems=())
        after.append(Entry(unit.places[0], unit, confirmed=True))
    return before, tuple(after)


def with_notes(entries: Entries, noted: Entries) -> Entries:
    """`entries` with the flags and comments of `noted`, which may divide the same words otherwise."""
    limits = [*(entry.id for entry in entries[1:]), float("inf")]
    found = []
    for entry, limit in zip(entries, limits, strict=True):
        within = [other for other in noted if entry.id <= other.id < limit]
        comment = " ".join(other.comment for other in within if other.comment)[:LONGEST_COMMENT]
        notes = any(other.flagged for other in within), comment
        found.append(
            entry if notes == (entry.flagged, entry.comment) else replace(entry, flagged=notes[0], comment=comment)
        )
    return tuple(found)


def same_labels(first: Entries, second: Entries) -> bool:
    """Mending a unit's markup, as Enter does, changes no label."""
    return [replace(entry.unit, problems=()) for entry in first] == [replace(e.unit, problems=()) for e in second]


@dataclass(frozen=True)
class Region:
    """The shortest stretch of one speaker's words at whose edges every layer has a unit boundary."""

    imported: Entries
    shared: Entries
    versions: dict[str, Entries]
    """By annotator."""
    overlap: int
    """How many annotators have to review it."""

    @property
    def id(self) -> int:
        return self.shared[0].id

    @property
    def reviews(self) -> dict[str, Entries]:
        return {name: entries for name, entries in self.versions.items() if all(e.confirmed for e in entries)}

    @property
    def disputed(self) -> bool:
        return len({units_of(entries) for entries in self.reviews.values()}) > 1

    @property
    def decided(self) -> bool:
        return any(entry.decided for entry in self.shared)

    @property
    def last_change(self) -> int:
        return max((entry.changed for entries in self.versions.values() for entry in entries), default=0)

    @property
    def changed_since_decision(self) -> bool:
        return self.decided and self.last_change > max(entry.changed for entry in self.shared)

    @property
    def is_flagged(self) -> bool:
        return any(entry.note for entries in self.versions.values() for entry in entries)

    @property
    def is_open(self) -> bool:
        """Whether annotators differ on it, and no owner has decided."""
        return self.disputed and not self.decided

    @property
    def agreed(self) -> Entries | None:
        reviews = list(self.reviews.values())
        enough = reviews and len(reviews) >= min(self.overlap, len(self.versions))
        return reviews[0] if enough and not self.disputed else None

    @property
    def common(self) -> Entries:
        """Only the marks that all the annotators made. Bare imported units if their units or words differ."""
        versions = list(self.reviews.values())
        if len({tuple((entry.unit.places, entry.unit.words) for entry in version) for version in versions}) != 1:
            return tuple(replace(entry, unit=entry.unit.annotated()) for entry in self.imported)
        common = []
        for first, *others in zip(*versions, strict=True):
            repairs = set(first.unit.repairs).intersection(*(other.unit.repairs for other in others))
            fillers = set(first.unit.fillers).intersection(*(other.unit.fillers for other in others))
            common.append(replace(first, unit=first.unit.annotated(repairs, fillers)))
        return tuple(common)

    @property
    def final(self) -> Entries:
        """The decision, else what the annotators agree on, else the labels from before. An open one is unconfirmed."""
        if self.decided or not self.reviews:
            return self.shared
        return with_notes(self.imported if self.disputed else self.agreed or self.shared, self.shared)


def regions(start: Layer, shared: Layer, annotators: Mapping[str, Layer], overlap: int) -> list[Region]:
    layers = [start, shared, *annotators.values()]
    boundaries = set(start).intersection(*layers)
    grouped = []
    for layer in layers:
        groups: dict[int, list[Entry]] = defaultdict(list)
        opened: dict[str, int] = {}
        for entry in in_order(layer):
            if entry.id in boundaries:
                opened[entry.unit.speaker] = entry.id
            groups[opened[entry.unit.speaker]].append(entry)
        grouped.append(groups)
    found = []
    for key in sorted(boundaries):
        imported, common, *versions = (tuple(groups[key]) for groups in grouped)
        found.append(Region(imported, common, dict(zip(annotators, versions, strict=True)), overlap))
    return found


def final_layer(found: Sequence[Region]) -> Layer:
    return {entry.id: entry for region in found for entry in region.final}
