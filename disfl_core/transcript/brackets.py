"""Brackets for per-word labels, found by aligning each reparandum with the words after it."""

from collections.abc import Sequence
from itertools import groupby

from disfl_core.transcript import MAX_DEPTH, Filler, FillerKind, Repair, Unit
from disfl_core.transcript.words import UH_AND_UM, plain_form

_EDITING_PHRASES: dict[tuple[str, ...], FillerKind] = {("i", "mean"): "E", ("you", "know"): "D"}
_LONGEST_ALIGNED = 30
_EXTRA_REPAIR_WORDS = 4
_SKIP_COST, _SUBSTITUTION_COST, _COPY_GAIN = 0.6, 0.7, 1.5


def bracketed(unit: Unit, edited: Sequence[bool]) -> Unit:
    """The unit, keeping its fillers, with repairs whose edited words are exactly `edited`."""
    if not any(edited):
        return unit.annotated((), unit.fillers)
    forms = [plain_form(word) for word in unit.words]
    is_filler = [kind in ("F", "E", "D") for kind in unit.filler_kinds]
    runs = [list(run) for flag, run in groupby(range(len(forms)), key=edited.__getitem__) if flag]
    first_word = next((index for index, flag in enumerate(is_filler) if not flag), len(forms))
    repairs: list[Repair] = []
    # From the right, so that a repair which takes in a later one can be stretched over all of it.
    for run in reversed(runs):
        start, stop = run[0], run[-1] + 1
        attempt_starts = _attempt_starts(forms, is_filler, start, stop)
        last = [forms[i] for i in range(attempt_starts[-1], stop) if not is_filler[i]]
        reach = range(stop, min(len(forms), stop + 2 * _LONGEST_ALIGNED))
        after = [i for i in reach if not edited[i] and not (is_filler[i] and last)]
        opens_unit = start <= first_word
        length = _repair_length(last or forms[attempt_starts[-1] : stop], [forms[i] for i in after], opens_unit)
        end = after[length - 1] + 1 if length else stop
        inside = [later for later in repairs[-2 * MAX_DEPTH :] if later.start < end]
        end = max([end, *(later.end for later in inside)]) if len(inside) < MAX_DEPTH // 2 else stop
        points = [*attempt_starts[1:], stop]
        repairs += [Repair(start, point, until) for point, until in zip(points, [*points[1:], end], strict=True)]
    return unit.annotated(repairs, unit.fillers)


def inferred(unit: Unit, edited: Sequence[bool], is_filler: Sequence[bool]) -> Unit:
    """For labels that name no fillers. Without guessing those, "the uh the" would look like a correction."""
    forms = tuple(map(plain_form, unit.words))
    fillers: list[Filler] = []
    at, after_reparandum = 0, False
    while at < len(forms):
        phrase = _EDITING_PHRASES.get(forms[at : at + 2]) if after_reparandum and not edited[at] else None
        length = 2 if phrase else 1
        kind = phrase or ("F" if forms[at] in UH_AND_UM else "D" if is_filler[at] else None)
        if kind:
            fillers.append(Filler(at, at + length, kind))
        after_reparandum = edited[at] or (after_reparandum and kind is not None)
        at += length
    return bracketed(unit.annotated((), fillers), edited)


def _attempt_starts(forms: list[str], is_filler: list[bool], start: int, stop: int) -> list[int]:
    """Where the speaker starts over within one run of edited words: "we, we went, we drove" has three attempts."""
    starts = [start]
    first = forms[start].partition("'")[0]
    for index in range(start + 1, stop):
        if forms[index].partition("'")[0] == first and len(starts) < MAX_DEPTH // 4:
            while index - 1 > starts[-1] and is_filler[index - 1] and not is_filler[start]:
                index -= 1
            starts.append(index)
    return starts


def _repair_length(reparandum: list[str], following: list[str], opens_unit: bool) -> int:
    """How many of the following words are the cheapest rough copy of the reparandum; 0 for a restart."""
    reparandum = reparandum[-_LONGEST_ALIGNED:]
    if following[: len(reparandum)] == reparandum:
        return len(reparandum)
    following = following[: len(reparandum) + _EXTRA_REPAIR_WORDS]
    related = any(_same(old, new) for old in reparandum for new in following)
    if not following or (not related and len(reparandum) > (1 if opens_unit else 2)):
        return 0
    costs = [_SKIP_COST * length for length in range(len(following) + 1)]
    for old in reparandum:
        previous, costs = costs, [costs[0] + 2 * _SKIP_COST]
        for at, new in enumerate(following):
            paired = previous[at] + (-_COPY_GAIN if _same(old, new) else _SUBSTITUTION_COST)
            costs.append(min(paired, previous[at + 1] + 2 * _SKIP_COST, costs[at] + _SKIP_COST))
    return min(range(1, len(costs)), key=costs.__getitem__)


def _same(old: str, new: str) -> bool:
    return new.startswith(old[:-1]) if old.endswith("-") else old.partition("'")[0] == new.partition("'")[0]
