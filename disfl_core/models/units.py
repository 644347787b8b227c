"""Unit boundaries for the models that do not find their own."""

from collections.abc import Sequence
from functools import cache

from disfl_core import models
from disfl_core.models.architectures import ARCHITECTURES
from disfl_core.models.base import Model
from disfl_core.paths import CHECKPOINTS
from disfl_core.transcript import Unit


@cache
def _divider() -> Model:
    """Where the default model cannot find units, `open` does, since its terms allow any use."""
    default = models.load()
    architecture = ARCHITECTURES.get(default.card.architecture)
    return default if architecture and architecture.finds_units else models.load(CHECKPOINTS / "open")


def find_units(passages: Sequence[Unit]) -> list[Unit]:
    return [unit.annotated() for unit in _divider().divide(passages)]
