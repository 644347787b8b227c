"""Fillers as one tag per word."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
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


def uncrossed(unit: Unit) -> Unit:
    """Fillers and brackets are predicted apart. A filler that a bracket cuts through becomes two."""
    if not unit.repairs or all(end - start == 1 for start, end, _ in unit.fillers):
        return unit
    repairs_at = defaultdict(list)
    for repair in unit.repairs:
        for edge in repair:
            repairs_at[edge].append(repair)
    fillers = []
    for start, end, kind in unit.fillers:
        inner = range(start + 1, end)
        is_cut = any(repair.start < start or repair.end > end for edge in inner for repair in repairs_at[edge])
        edges = [start, *(edge for edge in inner if is_cut and repairs_at[edge]), end]
        fillers += [Filler(a, b, kind) for a, b in pairwise(edges)]
    return replace(unit, fillers=tuple(fillers))
