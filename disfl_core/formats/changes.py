"""What CHAT and SALT share when they change a file where it stands: each word's labels, and edits to the text."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from disfl_core.transcript import Ending, FillerKind, RepairType, Unit
from disfl_core.transcript.words import plain_form, split_punctuation

Edit = tuple[int, int, str]
MARKERS: dict[str, FillerKind] = {"like": "D", "you know": "D", "well": "D", "so": "D", "i mean": "E"}
"""The fillers other than filled pauses that these formats mark."""


class Labelled(NamedTuple):
    """What has become of the word in one place."""

    text: str
    reparandum: tuple[int, int] | None
    """The first and last place of the innermost one that holds it."""
    type: RepairType | None
    filler: tuple[int, str] | None
    """The first place and the words of a filled pause, or of one of the `MARKERS`."""
    opens_unit: bool
    ending: Ending | None
    """Only on a unit's last word."""

    def terminator(self, abandoned: str) -> str:
        trail = split_punctuation(self.text)[2]
        return abandoned if self.ending == "abandoned" else next((mark for mark in "?!" if mark in trail), ".")


def unit_labels(unit: Unit) -> list[Labelled]:
    """For each word."""
    fillers: list[tuple[int, str] | None] = [None] * len(unit.words)
    for start, end, kind in unit.fillers:
        phrase = " ".join(filter(None, map(plain_form, unit.words[start:end])))
        if kind == "F":
            fillers[start:end] = [(unit.places[at], plain_form(unit.words[at])) for at in range(start, end)]
        elif MARKERS.get(phrase) == kind:
            fillers[start:end] = [(unit.places[start], phrase)] * (end - start)
    last = len(unit.words) - 1
    return [
        Labelled(
            word,
            owner and (unit.places[owner.start], unit.places[owner.interruption - 1]),
            kind,
            fillers[at],
            at == 0,
            unit.ending if at == last else None,
        )
        for at, (word, owner, kind) in enumerate(zip(unit.words, unit.owners, unit.word_types, strict=True))
    ]


def labels_by_place(units: Sequence[Unit]) -> dict[int, Labelled]:
    """A deleted word has no entry, and one that was split has all its words in one."""
    found: dict[int, Labelled] = {}
    for unit in units:
        for place, now in zip(unit.places, unit_labels(unit), strict=True):
            earlier = found.get(place)
            found[place] = (
                now._replace(text=f"{earlier.text} {now.text}", opens_unit=earlier.opens_unit) if earlier else now
            )
    return found


def suggested_places(units: Sequence[Unit]) -> set[int]:
    """A model's labels only add to a transcriber's marks, where a person's corrections may also take them away."""
    suggested = (unit for unit in units if unit.origin == "suggested" or unit.probability is not None)
    return {place for unit in suggested for place in unit.places}


def edited_text(text: str, edits: Iterable[Edit]) -> str:
    """Insertions at one offset keep their order."""
    pieces, position = [], 0
    for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
        pieces += [text[position:start], replacement]
        position = max(position, end)
    return "".join(pieces) + text[position:]


def removal(text: str, start: int, end: int) -> Edit:
    """With one of the spaces beside it."""
    if text[start - 1] == " " and text[end : end + 1] != "" and not text[end].isalnum():
        return start - 1, end, ""
    return start, end + (text[end : end + 1] == " "), ""
