"""What sort of mistake each wrong word is, and which types a system confuses."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from disfl_core.evaluation.counts import FALSE_ALARMS, HITS, MISSES
from disfl_core.evaluation.labels import FLUENT, NONE, TYPE, Labels
from disfl_core.evaluation.system import Events, System, word_events
from disfl_core.transcript import REPAIR_TYPES

ERROR_KINDS = {
    "missed": "no word of the gold reparandum was found",
    "spurious": "a correction or restart where the gold has no edited word",
    "boundary wrong": "the reparandum was found, with words too few or too many",
    "meant repetition cut": "a repetition that the gold calls fluent",
}
WORD_CLASSES = (*REPAIR_TYPES, "fluent")


def _kinds(system: System) -> np.ndarray:
    """For each event, the index of its kind, or NONE for a hit."""
    words, outcomes, _ = system.events

    def partly_right(labels: Labels) -> np.ndarray:
        return np.isin(labels.owner[words], labels.owner[words[outcomes == HITS]])

    missed = (outcomes == MISSES) & ~partly_right(system.gold.labels)
    invented = (outcomes == FALSE_ALARMS) & ~partly_right(system.labels)
    repeated = system.labels.feature(TYPE, words) == REPAIR_TYPES.index("repetition")
    boundary = (outcomes != HITS) & ~missed & ~invented
    return np.select([missed, invented & ~repeated, boundary, invented & repeated], range(len(ERROR_KINDS)), NONE)


def kind_events(system: System, kind: str) -> Events:
    """The words behind one of `ERROR_KINDS`."""
    return system.events.where(_kinds(system) == list(ERROR_KINDS).index(kind))


def error_kinds(systems: Sequence[System]) -> pd.DataFrame:
    """Words and sentences, for each kind and system."""
    rows = []
    for kind in ERROR_KINDS:
        for system in systems:
            events, whole = kind_events(system, kind), system.events.counts
            words = int(events.weights.sum())
            share = 100 * words / max(whole.misses + whole.false_alarms, 1)
            units = len(np.unique(system.gold.unit_of[events.words]))
            rows.append({"kind": kind, "system": system.name, "words": words, "share": share, "sentences": units})
    return pd.DataFrame(rows)


def _cells(system: System) -> np.ndarray:
    wanted, found = (side.feature(TYPE, slice(None), FLUENT) for side in (system.gold.labels, system.labels))
    return wanted * len(WORD_CLASSES) + found


def confusion_name(gold: str, predicted: str) -> str:
    """What a cell is called in `CONFUSION_CELLS`."""
    return f"{gold} as {predicted}"


CONFUSION_CELLS = [confusion_name(gold, predicted) for gold in WORD_CLASSES for predicted in WORD_CLASSES]


def confusion_events(system: System, cell: str) -> Events:
    """The words behind one of `CONFUSION_CELLS`."""
    among = _cells(system) == CONFUSION_CELLS.index(cell)
    return word_events(system.gold, system.gold.labels.edited, system.labels.edited, among=among)


def confusion(systems: Sequence[System]) -> pd.DataFrame:
    """Words, with a row for each gold type and a column for each predicted type."""
    rows = []
    for system in systems:
        table = np.bincount(_cells(system), system.gold.weights, len(CONFUSION_CELLS)).astype(int)
        for gold, counts in zip(WORD_CLASSES, table.reshape(len(WORD_CLASSES), -1).tolist(), strict=True):
            rows.append({"system": system.name, "gold": gold, **dict(zip(WORD_CLASSES, counts, strict=True))})
    return pd.DataFrame(rows)
