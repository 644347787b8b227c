"""Filled pauses, and the transcripts that have been stripped of them."""

from dataclasses import replace
from itertools import pairwise

from disfl_core.transcript import Filler, Transcript, Unit
from disfl_core.transcript.words import FILLED_PAUSES, SURE_PAUSES, is_partial, plain_form

_FEWEST_WORDS = 300
_FEWEST_SIGNS_PER_WORD = 0.003


def with_filled_pauses(unit: Unit) -> Unit:
    """For labels that mark no fillers: without this, "the uh the" would be typed as a correction."""
    found = (index for index, word in enumerate(unit.words) if plain_form(word) in SURE_PAUSES)
    return replace(unit, fillers=tuple(Filler(index, index + 1, "F") for index in found))


def verbatim_notice(transcript: Transcript) -> str | None:
    """A warning for a long transcript with almost no filled pauses, repeated words or partial words."""
    forms = [form for turn in transcript.turns for word in turn.words if (form := plain_form(word))]
    if len(forms) < _FEWEST_WORDS:
        return None
    signs = sum(form in FILLED_PAUSES or is_partial(form) for form in forms)
    signs += sum(first == second for first, second in pairwise(forms))
    if signs >= _FEWEST_SIGNS_PER_WORD * len(forms):
        return None
    return (
        f"{transcript.name} does not look verbatim: its {len(forms):,} words hold {signs or 'no'} filled pauses, "
        "repeated words or partial words. Recognisers and editors often leave these out, so a low repair rate here "
        "says little about the speaker."
    )
