"""The one way in which long work says how far it is."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Progress = Callable[[str, float], None]
"""Told what is being done, and the share of that task that is finished, from 0 to 1."""

_Item = TypeVar("_Item")


def no_progress(task: str, done: float) -> None:
    """For work that nobody is watching."""


def tracked(items: Sequence[_Item], task: str, progress: Progress) -> Iterator[_Item]:
    """The items, with a report before each."""
    for done, item in enumerate(items):
        progress(task, done / len(items))
        yield item
