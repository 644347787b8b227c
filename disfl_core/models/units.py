"""Unit boundaries for the models that do not find their own."""

from collections.abc import Sequence

from disfl_core.transcript import Unit


def find_units(passages: Sequence[Unit]) -> list[Unit]:
    units = []
    for passage in passages:
        start = 0
        for index, word in enumerate(passage.words, 1):
            if index == len(passage.words) or word.rstrip("\"'”’)").endswith((".", "?", "!")):
                units.append(Unit(passage.words[start:index], passage.places[start:index], passage.speaker))
                start = index
    return units
