"""The sentences behind any number."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import numpy as np
import pandas as pd

from disfl_core.errors import DisflError
from disfl_core.evaluation import curves, error_kinds, measures, slices
from disfl_core.evaluation.alignment.match import DIFFERENCE_KINDS
from disfl_core.evaluation.counts import FALSE_ALARMS, HITS, MISSES
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.system import KEPT, Events, System, word_events
from disfl_core.transcript.alignment import words_of
from disfl_core.transcript.words import main_script, whole_form

OUTCOMES = {"misses": (MISSES,), "false alarms": (FALSE_ALARMS,), "right": (HITS, KEPT)}
ERRORS = ("misses", "false alarms")


def _difference_events(system: System, kind: str) -> Events:
    among = np.zeros(len(system.labels.owner), dtype=bool)
    among[[one.word for one in (system.alignment.differences if system.alignment else ()) if one.kind == kind]] = True
    return word_events(system.gold, system.gold.labels.edited, system.labels.edited, among=among)


_NAMED: dict[str, tuple[Collection[str], Callable[[System, str], Events]]] = {
    "measure": (measures.MEASURES, measures.measure_events),
    "error": (error_kinds.ERROR_KINDS, error_kinds.kind_events),
    "confusion": (error_kinds.CONFUSION_CELLS, error_kinds.confusion_events),
    "probability": (curves.PROBABILITY_BINS, curves.bin_events),
    "alignment": (DIFFERENCE_KINDS, _difference_events),
}


@dataclass(frozen=True)
class Focus:
    """Names a number: ``measure=restart``, ``distance=2 words``, ``error=missed`` or ``threshold=0.4``."""

    by: str = "measure"
    value: str = measures.OVERALL

    @classmethod
    def parse(cls, text: str) -> "Focus":
        """From ``KEY=VALUE``."""
        by, _, value = (part.strip() for part in text.partition("="))
        return cls(by, value)

    def __str__(self) -> str:
        return f"{self.by}={self.value}"

    @property
    def threshold(self) -> float | None:
        """The threshold that it names, if any."""
        if self.by != "threshold":
            return None
        try:
            if 0 <= float(self.value) <= 1:
                return float(self.value)
        except ValueError:
            pass
        raise DisflError(f"{self}: a threshold is a number from 0 to 1")

    def events(self, system: System) -> Events:
        """The words behind this number of the system's."""
        if self.threshold is not None:
            return curves.threshold_events(system, self.threshold)
        if self.by in slices.SLICINGS:
            self.check(self.value, slices.SLICINGS[self.by].code(system)[1])
            return slices.slice_events(system, self.by, self.value)
        self.check(self.by, [*_NAMED, "threshold", *slices.SLICINGS])
        names, events = _NAMED[self.by]
        self.check(self.value, names)
        return events(system, self.value)

    def check(self, name: str, known: Collection[str]) -> None:
        """Raise an error that lists the known names, unless this is one."""
        if name not in known:
            more = ", …" if len(known) > 20 else ""
            raise DisflError(f"{self}: there is no {name!r}; choose from {', '.join(list(known)[:20])}{more}")


@dataclass(frozen=True)
class Listing:
    """The words behind one score of edited words."""

    system: System
    focus: Focus
    events: Events
    rows: np.ndarray
    """The gold's units that hold those events, the ones with errors first."""


def find_sentences(
    system: System, focus: Focus, *, outcomes: Sequence[str] = ERRORS, text: str = "", right: System | None = None
) -> Listing:
    """With `right`, only the units which that system gets wholly right and this one does not."""
    gold = system.gold
    events = focus.events(system)
    events = events.where(np.isin(events.outcomes, [code for name in outcomes for code in OUTCOMES[name]]))
    if right:
        events = events.where((system.wrong_units & ~right.wrong_units)[gold.unit_of[events.words]])
    events = events.where(units_holding(gold, gold.unit_of[events.words], text))
    units = gold.unit_of[events.words]
    wrong = np.unique(units[np.isin(events.outcomes, [MISSES, FALSE_ALARMS])])
    return Listing(system, focus, events, np.concatenate([wrong, np.setdiff1d(units, wrong)]))


def units_holding(gold: Gold, units: np.ndarray, text: str) -> np.ndarray:
    """For each of these units, whether it has the text's words in a row. Case and punctuation do not matter."""
    if not text.strip():
        return np.ones(len(units), dtype=bool)
    wanted = " ".join(filter(None, map(whole_form, words_of(text))))
    if main_script([wanted]) == "Chinese":  # nobody types its word boundaries
        return np.isin(
            units, [row for row in np.unique(units) if wanted.replace(" ", "") in "".join(gold.units[row].words)]
        )
    return np.isin(units, [row for row in np.unique(units) if f" {wanted} " in f" {gold.texts[row]} "])


def bracketed_text(words: Sequence[str], flags: Sequence[bool]) -> str:
    """With each run of flagged words between ⟦ and ⟧."""
    runs = (
        (flag, " ".join(word for word, _ in run))
        for flag, run in groupby(zip(words, flags, strict=True), itemgetter(1))
    )
    return " ".join(f"⟦{text}⟧" if flag else text for flag, text in runs)


def sentence_table(listing: Listing, systems: Sequence[System]) -> pd.DataFrame:
    """A row for each sentence, with the edited words of the gold and of each system between ⟦ and ⟧."""
    gold = listing.system.gold
    flags = [gold.labels.edited, *(curves.flagged_at(system, listing.focus.threshold) for system in systems)]
    counts = listing.system.by_unit(listing.events)
    rows = []
    for row in listing.rows.tolist():
        unit, words = gold.units[row], slice(*gold.unit_starts[row : row + 2])
        texts = [bracketed_text(unit.words, edited[words].tolist()) for edited in flags]
        rows.append([gold.transcript_of(row).name, unit.speaker, *counts[row].tolist(), *texts])
    names = ["gold", *(f"system {system.name}" for system in systems)]
    return pd.DataFrame(rows, columns=["document", "speaker", "hits", "false_alarms", "misses", *names])
