"""Unit boundaries for the models that do not find their own."""

from collections.abc import Sequence
from functools import cache

from disfl_core import models
from disfl_core.models.base import Model
from disfl_core.transcript import Unit


@cache
def _divider() -> Model:
    return models.load()


def find_units(passages: Sequence[Unit]) -> list[Unit]:
    return [unit.annotated() for unit in _divider().divide(passages)]
