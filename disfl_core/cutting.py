"""How much is cut. The choices change the labels, so whatever is drawn or written from those agrees."""

from dataclasses import dataclass, replace
from itertools import groupby

from disfl_core.errors import DisflError
from disfl_core.transcript import Transcript, Unit
from disfl_core.transcript.brackets import bracketed

CAUTIONS = ("lowest", "low", "normal", "high", "highest")
_ALSO_CUT_FROM = {"lowest": 0.1, "low": 0.25}
_ONLY_CUT_FROM = {"high": 0.88, "highest": 0.95}


@dataclass(frozen=True, kw_only=True)
class Cutting:
    """The defaults give exactly the model's own cuts."""

    caution: str = "normal"
    """One of `CAUTIONS`. Higher undoes the cuts that the model is less sure of, and lower adds the next likeliest."""
    keep_pauses: bool = False
    """Keeps "uh" and "um", except inside a repair."""
    keep_false_starts: bool = False
    drop_markers: bool = False
    """Also cuts "you know" and "well". Their labels stay as they are, so the writers of clean text are told this."""

    def __post_init__(self) -> None:
        if self.caution not in CAUTIONS:
            raise DisflError(f"caution is one of {', '.join(CAUTIONS)}, not {self.caution!r}")


def recut(transcript: Transcript, cutting: Cutting) -> Transcript:
    """The transcript under these choices, without running a model. Repairs that a person confirmed always stay."""
    if replace(cutting, drop_markers=False) == Cutting():
        return transcript
    gaps = transcript.gaps()
    return replace(transcript, units=tuple(_recut_unit(unit, cutting, gaps) for unit in transcript.units))


def _recut_unit(unit: Unit, cutting: Cutting, gaps: set[int]) -> Unit:
    if unit.origin != "confirmed" and not unit.problems:
        unit = _with_caution(unit, cutting.caution, gaps)
        if cutting.keep_false_starts and unit.repairs:
            unit = _without_false_starts(unit)
    return _without_lone_pauses(unit) if cutting.keep_pauses and unit.fillers else unit


def _with_caution(unit: Unit, caution: str, gaps: set[int]) -> Unit:
    probability = unit.probability
    if probability and caution in _ALSO_CUT_FROM and max(probability) >= _ALSO_CUT_FROM[caution]:
        edited = unit.edited
        wider = [flag or value >= _ALSO_CUT_FROM[caution] for flag, value in zip(edited, probability, strict=True)]
        if wider != edited and (bolder := bracketed(unit, wider).without_repairs_across(gaps)).edited == wider:
            return replace(bolder, probability=probability)
    if probability and caution in _ONLY_CUT_FROM and unit.repairs:
        # A cut stays or goes whole, since half of one would leave a stump.
        runs = (list(run) for flag, run in groupby(range(len(probability)), unit.edited.__getitem__) if flag)
        sure = (run for run in runs if sum(probability[at] for at in run) >= _ONLY_CUT_FROM[caution] * len(run))
        kept = {at for run in sure for at in run}
        return replace(unit, repairs=tuple(repair for repair in unit.repairs if repair.start in kept))
    return unit


def _without_false_starts(unit: Unit) -> Unit:
    others = [repair for repair, kind in zip(unit.repairs, unit.repair_types, strict=True) if kind != "restart"]
    inside = {at for repair in others for at in range(repair.start, repair.interruption)}
    return replace(unit, repairs=tuple(repair for repair in unit.repairs if repair in others or repair.start in inside))


def _without_lone_pauses(unit: Unit) -> Unit:
    in_repair = {at for (start, _), (_, onset), _ in unit.repair_spans for at in range(start, onset)}
    return replace(unit, fillers=tuple(one for one in unit.fillers if one.kind != "F" or one.start in in_repair))
