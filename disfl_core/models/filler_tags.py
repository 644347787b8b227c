"""Fillers as one tag per word."""

from collections.abc import Sequence
from typing import cast

from disfl_core.transcript import FILLER_NAMES, Filler, FillerKind, Unit

FILLER_TAGS = ("O", *(f"{edge}-{kind}" for kind in FILLER_NAMES for edge in "BI"))
_NUMBER = {tag: number for number, tag in enumerate(FILLER_TAGS)}


def filler_tags(unit: Unit) -> list[int]:
    tags = [0] * len(unit.words)
    for start, end, kind in unit.fillers:
        tags[start:end] = [_NUMBER[f"B-{kind}"], *[_NUMBER[f"I-{kind}"]] * (end - start - 1)]
    return tags


def fillers_from_tags(tags: Sequence[int]) -> list[Filler]:
    fillers: list[Filler] = []
    for index, number in enumerate(tags):
        if number:
            edge, kind = FILLER_TAGS[number].split("-")
            if edge == "I" and fillers and fillers[-1][1:] == (index, kind):
                fillers[-1] = fillers[-1]._replace(end=index + 1)
            else:
                fillers.append(Filler(index, index + 1, cast(FillerKind, kind)))
    return fillers
