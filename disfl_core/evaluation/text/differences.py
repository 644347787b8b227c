"""The sentences behind a score of text, and each sentence as a system left it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from disfl_core.evaluation.alignment.reference import DISFLUENT_CLASSES, FLUENT, IGNORED
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.sentences import Focus, bracketed_text, units_holding
from disfl_core.evaluation.slices import SLICINGS, text_codes
from disfl_core.evaluation.system import System
from disfl_core.evaluation.text import fates
from disfl_core.evaluation.text.fates import TextEvents
from disfl_core.evaluation.text.measures import TEXT_MEASURES, slice_events

FATES = {
    "lost": (fates.LOST,),
    "left in": (fates.LEFT_IN,),
    "changed": (fates.CHANGED_FLUENT, fates.CHANGED_DISFLUENT),
    "invented": (fates.INVENTED_AMONG_FLUENT, fates.INVENTED_AMONG_DISFLUENT),
    "rightly cut": (fates.CUT,),
    "kept": (fates.KEPT,),
}
TEXT_ERRORS = ("lost", "left in", "changed", "invented")
ALL_WORDS = "all"
AMONG = {
    ALL_WORDS: range(fates.OUTCOME_COUNT),
    "meant": range(fates.LEFT_IN),
    "disfluent": range(fates.LEFT_IN, fates.OUTCOME_COUNT),
}
_NAME_OF = {outcome: name for name, outcomes in FATES.items() for outcome in outcomes}


@dataclass(frozen=True)
class TextListing:
    """The words behind one score of text."""

    system: System
    focus: Focus
    events: TextEvents
    rows: np.ndarray
    """The gold's units that hold those events, the ones with errors first."""

    @property
    def counts(self) -> dict[str, int]:
        """How many words met each fate."""
        return {name: int(np.isin(self.events.outcomes, outcomes).sum()) for name, outcomes in FATES.items()}

    def counted_in(self, row: int) -> set[tuple[int, str]]:
        """The index and the fate of each of these words in one unit."""
        events = self.events.where(self.events.units == row)
        return set(zip(events.words.tolist(), map(_NAME_OF.__getitem__, events.outcomes.tolist()), strict=True))


def find_differences(
    system: System,
    focus: Focus,
    *,
    show: Sequence[str] = TEXT_ERRORS,
    among: str = ALL_WORDS,
    text: str = "",
    right: System | None = None,
) -> TextListing:
    """With `right`, only the units whose text that system gets exactly right and this one does not."""
    named: dict[str, Collection[str]] = {"measure": TEXT_MEASURES, "class": DISFLUENT_CLASSES}
    focus.check(focus.by, [*named, *SLICINGS])
    focus.check(focus.value, named.get(focus.by) or text_codes(system, focus.by)[1])
    for name in show:
        focus.check(name, FATES)
    focus.check(among, AMONG)
    events = slice_events(system, focus.by, focus.value)
    events = events.where(
        np.isin(events.outcomes, [outcome for name in show for outcome in FATES[name] if outcome in AMONG[among]])
    )
    if right:
        events = events.where((system.inexact_units & ~right.inexact_units)[events.units])
    events = events.where(units_holding(system.gold, events.units, text))
    wrong = np.unique(events.units[events.is_error])
    return TextListing(system, focus, events, np.concatenate([wrong, np.setdiff1d(events.units, wrong)]))


class Marked(NamedTuple):
    """A word of the gold, a word of a system's, or the one in place of the other."""

    fate: str
    at: int
    """The index of the reference's word, or the one beside an invented word."""
    gold: str
    system: str = ""


def counted_words(gold: Gold, row: int) -> list[int]:
    """The indexes of the reference's words that count in this unit."""
    return [at for at in gold.reference_span(row) if gold.reference.kind[at] < IGNORED]


def marked_words(system: System, row: int) -> list[Marked]:
    """One unit, with what became of each word."""
    reference, span = system.gold.reference, system.gold.reference_span(row)
    low, high = np.searchsorted(system.text.new_places[:, 0], [span.start, span.stop])
    new: dict[tuple[int, int], list[str]] = {}
    for (at, side), word in zip(
        system.text.new_places[low:high].tolist(), system.text.new_words[low:high], strict=True
    ):
        new.setdefault((at, side), []).append(word)
    marked = []
    for at in span:
        marked += [Marked("invented", at, "", word) for word in new.get((at, fates.BEFORE), ())]
        if reference.kind[at] < IGNORED:
            fate = _NAME_OF[system.text.fate[at] + (0 if reference.kind[at] == FLUENT else fates.LEFT_IN)]
            marked.append(Marked(fate, at, reference.words[at], " ".join(new.get((at, fates.IN_PLACE), ()))))
        marked += [Marked("invented", at, "", word) for word in new.get((at, fates.AFTER), ())]
    return marked


def _marked_text(words: list[Marked]) -> str:
    parts = []
    for fate, run in groupby(words, key=lambda word: word.fate):
        _, _, *sides = zip(*run, strict=True)
        text = " > ".join(" ".join(side) for side in sides if any(side))
        parts.append(text if fate == "kept" else f"⟦{text}⟧" if fate == "rightly cut" else f"[{fate}: {text}]")
    return " ".join(parts)


def difference_table(listing: TextListing, systems: Sequence[System]) -> pd.DataFrame:
    """A row for each sentence. Disfluent words of the gold, and those rightly cut, stand between ⟦ and ⟧."""
    gold, reference = listing.system.gold, listing.system.gold.reference
    counts = listing.events.by_unit(len(gold.units))
    rows = []
    for row in listing.rows.tolist():
        words = counted_words(gold, row)
        said = bracketed_text([reference.words[at] for at in words], (reference.kind[words] != FLUENT).tolist())
        errors = [int(counts[row, FATES[name]].sum()) for name in TEXT_ERRORS]
        texts = [_marked_text(marked_words(system, row)) for system in systems]
        rows.append([gold.transcript_of(row).name, gold.units[row].speaker, *errors, said, *texts])
    names = [*(name.replace(" ", "_") for name in TEXT_ERRORS), "gold", *(f"system {one.name}" for one in systems)]
    return pd.DataFrame(rows, columns=["document", "speaker", *names])
