"""The labels of a disfluent text, from a fluent version that only deletes words."""

from collections.abc import Sequence
from itertools import groupby

from disfl_core.transcript import Filler, FillerKind, Span, Unit
from disfl_core.transcript.alignment import spelling
from disfl_core.transcript.brackets import bracketed
from disfl_core.transcript.words import FILLED_PAUSES, is_partial


def _phrases(text: str) -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(phrase.split()) for phrase in text.split("|"))


_PAUSES = FILLED_PAUSES | {"oh", "ugh", "err", "huh"}
_EDITING_PHRASES = _phrases(
    "no|wait|sorry|i mean|i meant|or rather|rather|or|actually|scratch that|tell me|make that|make it|oops|"
    "im sorry|excuse me|never mind|nevermind|to say|instead|nope|well|hold on|hang on|"
    "better yet|i want to know|no not that|forget that|strike that|my bad|shoot|whoops|more specifically|"
    "specifically|more importantly|let me rephrase|i should say|correction|pardon me|you know|okay|ok"
)
_MARKERS = _phrases(
    "you know|you see|like|well|so|and|but|now|right|okay|ok|yeah|actually|basically|anyway|kind of|sort of|kinda"
)
_LONGEST_PHRASE = 4


def derived(unit: Unit, fluent: Sequence[str], *, most_deletions: int | None = None) -> Unit | None:
    """The unit with labels that cut it down to the fluent words, or None if deleting words cannot do that."""
    spoken = [at for at, word in enumerate(unit.words) if spelling(word)]
    forms = [_form(unit.words[at]) for at in spoken]
    runs = _deletions(forms, [_form(word) for word in fluent if spelling(word)])
    if runs is None or len(runs) > (most_deletions or len(runs)):
        return None
    edited, fillers = [False] * len(unit.words), []
    for start, stop in runs:
        found = _fillers(forms, start, stop)
        fillers += [Filler(spoken[first], spoken[end - 1] + 1, kind) for first, end, kind in found]
        if rest := [at for at in range(start, stop) if not any(first <= at < end for first, end, _ in found)]:
            edited[spoken[rest[0]] : spoken[rest[-1]] + 1] = [True] * (spoken[rest[-1]] + 1 - spoken[rest[0]])
    labelled = bracketed(unit.annotated((), fillers), edited)
    # A restart has no repair, but its closing words are still its interregnum.
    ends = {start: end for start, end, _ in fillers}
    repairs = []
    for repair in labelled.repairs:
        is_restart = repair.end == repair.interruption
        while is_restart and repair.end in ends:
            repair = repair._replace(end=ends[repair.end])
        repairs.append(repair)
    widened = labelled.annotated(repairs, fillers)
    return labelled if widened.flaw() else widened


def _form(word: str) -> str:
    return f"{spelling(word)}-" if is_partial(word) else spelling(word)


def _deletions(forms: list[str], wanted: list[str]) -> list[Span] | None:
    """The fewest runs of words whose deletion leaves the wanted ones, each where a speaker would most likely put it."""
    # By the number of wanted words found and whether the last word went: the fewest runs, and a bit for each cut word.
    ways = {(0, False): (0, 0)}
    for at, form in enumerate(forms):
        grown: dict[tuple[int, bool], tuple[int, int]] = {}
        for (found, went), (count, cuts) in ways.items():
            steps = [((found + 1, False), (count, cuts))] if wanted[found : found + 1] == [form] else []
            if len(forms) - at > len(wanted) - found:
                steps.append(((found, True), (count + (not went), cuts | 1 << at)))
            grown |= {state: min(way, grown.get(state, way)) for state, way in steps}
        ways = grown
    complete = [way for (found, _), way in ways.items() if found == len(wanted)]
    if not complete:
        return None
    cuts = min(complete)[1]
    runs = [list(run) for went, run in groupby(range(len(forms)), lambda at: cuts >> at & 1) if went]
    limits = [*(run[0] for run in runs[1:]), len(forms) + 1]
    return [_slid(forms, run[0], run[-1] + 1, limit) for run, limit in zip(runs, limits, strict=False)]


def _slid(forms: list[str], start: int, stop: int, limit: int) -> Span:
    """Of the later places where the same deletion could sit, the first that ends in an editing word, if any does."""
    first, end = start, stop
    while not _ending(forms, first, end, _EDITING_PHRASES):
        if end + 1 >= limit or forms[first] != forms[end]:
            return start, stop
        first, end = first + 1, end + 1
    return first, end


def _ending(forms: list[str], start: int, end: int, phrases: frozenset[tuple[str, ...]]) -> Filler | None:
    """The phrase or pause that these words end in."""
    for first in range(max(start, end - _LONGEST_PHRASE), end):
        if tuple(forms[first:end]) in phrases:
            kind: FillerKind = "D" if tuple(forms[first:end]) in _MARKERS - _EDITING_PHRASES else "E"
            return Filler(first, end, kind)
    return Filler(end - 1, end, "F") if end > start and forms[end - 1] in _PAUSES else None


def _closing(forms: list[str], start: int, end: int, phrases: frozenset[tuple[str, ...]]) -> list[Filler]:
    fillers: list[Filler] = []
    while filler := _ending(forms, start, end, phrases):
        fillers.insert(0, filler)
        end = filler.start
    return fillers


def _fillers(forms: list[str], start: int, stop: int) -> list[Filler]:
    """The words of a deleted run that are no reparandum: all of them, or the pauses before it and its interregnum."""
    is_said_again = forms[start : start + 1] == forms[stop : stop + 1] and forms[start] not in _PAUSES
    alone = _closing(forms, start, stop, _EDITING_PHRASES | _MARKERS)
    if alone and alone[0].start == start and not is_said_again:
        return [one._replace(kind="D") if tuple(forms[one.start : one.end]) in _MARKERS else one for one in alone]
    first = next((at for at in range(start, stop) if forms[at] not in _PAUSES), stop - 1)
    opening = [Filler(at, at + 1, "F") for at in range(start, first)]
    return opening + _closing(forms, first + 1, stop, _EDITING_PHRASES)
