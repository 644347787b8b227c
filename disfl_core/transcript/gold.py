"""The one decision on which labels may be scored against, trained on or counted as agreement."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from disfl_core.errors import DisflError, Problem
from disfl_core.transcript import Transcript
from disfl_core.transcript.words import counted

Purpose = Literal["score against", "train on", "compare"]


class Usable(NamedTuple):
    """A unit that must be left out has `problems`, like a malformed one, so that its words still line up."""

    transcripts: list[Transcript]
    notes: list[str]
    """A sentence for each kind of thing that was left out."""


def usable_as_gold(transcripts: Sequence[Transcript], purpose: Purpose) -> Usable:
    """Only labels that a person made or confirmed. A document without any is refused.

    Agreement is stricter: where a file says which units its annotator confirmed, the others are not their work.
    """
    usable = []
    left_out: Counter[tuple[str, str]] = Counter()
    for transcript in transcripts:
        if transcript.corpus and not transcript.corpus.is_annotated:
            left_out["call", " of sw13utt, which nobody annotated"] += 1
            continue
        origins = {unit.origin for unit in transcript.units}
        trusted = {"confirmed"} if purpose == "compare" and "confirmed" in origins else {"confirmed", "imported"}
        if not transcript.labelled or origins == {"unlabelled"}:
            raise DisflError(f"{transcript.name}: it has no labels to {purpose}")
        if origins and not origins & trusted:
            raise DisflError(
                f"{transcript.name}: it has a model's unreviewed suggestions, which are no labels to {purpose}; "
                "confirm them in Annotate or, if a person has reviewed this file, say so with --reviewed"
            )
        left_out["malformed unit", ""] += sum(bool(unit.problems) for unit in transcript.units)
        if origins - trusted:
            unreviewed = (Problem(transcript.name, 0, "nobody has reviewed this unit"),)
            units = [
                u if u.origin in trusted or u.problems else replace(u, problems=unreviewed) for u in transcript.units
            ]
            why = ("unit", " that nobody has reviewed") if transcript.fluent is None else ("pair", " without labels")
            left_out[why] += sum(unit.problems == unreviewed for unit in units)
            transcript = replace(transcript, units=tuple(units))
        usable.append(transcript)
    if transcripts and not usable:
        raise DisflError(f"{transcripts[0].name}: the sw13utt calls were never annotated, so they cannot serve as gold")
    return Usable(usable, [f"Left out: {counted(n, noun)}{why}." for (noun, why), n in left_out.items() if n])
