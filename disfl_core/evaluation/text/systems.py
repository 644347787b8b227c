"""A system that gives text, and the warnings that go with it."""

from dataclasses import replace

import numpy as np

from disfl_core.evaluation.alignment.match import Match, first_run
from disfl_core.evaluation.alignment.reference import EDITING_TERM, FLUENT, MARKER, PAUSE
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.system import INFERRED, System, judge_flags
from disfl_core.evaluation.text.fates import Fates
from disfl_core.transcript.alignment import NONE
from disfl_core.transcript.words import counted, is_partial

_LONG_INVENTION, _LONG_OPENING, _LONG_LOSS, _LOST_ENDING = 20, 4, 30, 8
_QUOTED_PREAMBLE = 12
_RULE = "A word that it deleted counts as edited, unless the gold marks that word as only a filler."


def text_system(name: str, checkpoint: str, gold: Gold, match: Match, method: str) -> System:
    """From its text, lined up with the gold's reference. The words that it deleted serve as its labels."""
    reference = gold.reference
    is_filler = np.isin(reference.kind, [PAUSE, EDITING_TERM, MARKER]) | reference.is_pause
    is_filler = is_filler[reference.scored] | gold.labels.interregnum
    deleted = match.missing[reference.scored]
    parts = judge_flags(gold, deleted & (gold.labels.edited | ~is_filler), deleted_fillers=deleted & is_filler)
    alignment = match.alignment(method, deletes=True)
    notes = [str(alignment), _RULE, INFERRED]
    if not gold.protocol.as_typed and (partial := sum(map(is_partial, match.stream.words))):
        notes.append(f"Not scored: {counted(partial, 'partial word')} in it, which only the raw protocol counts.")
    system = System.of(name, checkpoint, gold, parts)
    warnings = _warnings(gold, match)
    return replace(system, fates=Fates.of(match), gives_text=True, alignment=alignment, notes=notes, warnings=warnings)


def _warnings(gold: Gold, match: Match) -> list[str]:
    """What the rates count, but a reader would not guess from them."""
    reference, stream, warnings = gold.reference, match.stream, []
    theirs = np.setdiff1d(match.invented[:, 0][reference.near[match.invented[:, 1]] != NONE], stream.asides)
    inserted = np.searchsorted(stream.word_of, theirs)
    if len(stream.asides):
        lines = counted(len(np.unique(stream.lines[stream.asides])), "line")
        first = stream.asides[stream.lines[stream.asides] == stream.lines[stream.asides[0]]]
        warnings.append(
            f"It has a preamble or a remark on {lines}, which adds {counted(len(stream.asides), 'invented word')}: "
            f'"{" ".join(stream.words[at] for at in first[:_QUOTED_PREAMBLE])}"'
        )
    elif first_run(inserted, _LONG_OPENING) == 0:
        warnings.append(f'It opens with a preamble, "{match.quoted(theirs[0])}", whose words count as invented.')
    if (start := first_run(inserted, _LONG_INVENTION)) is not None:
        at = stream.word_of[start]
        warnings.append(
            f'It invents {_LONG_INVENTION} or more words in a row at line {stream.lines[at]}: "{match.quoted(at)}".'
        )
    fluent = match.order[reference.kind[match.order] == FLUENT]
    end = match.unanswered_end(reference.kind == FLUENT)
    if len(end) >= _LOST_ENDING:
        warnings.append(
            f"It looks truncated: it stops where {match.place(gold, end[0])}. "
            f"The {len(end):,} meant words from there on count as lost."
        )
    if (start := first_run(np.flatnonzero(match.missing[fluent[: len(fluent) - len(end)]]), _LONG_LOSS)) is not None:
        warnings.append(f"It skips {_LONG_LOSS} or more meant words in a row where {match.place(gold, fluent[start])}.")
    return warnings
