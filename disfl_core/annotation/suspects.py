"""Rank units by how doubtful their labels are, and say why."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice

from disfl_core.models.base import Model
from disfl_core.transcript import Transcript, Unit, join_units
from disfl_core.transcript.words import plain_form

_MALFORMED = 2.0
_WORTH_SAYING = 0.5
_CONSISTENCY_WEIGHT = 0.3
_FEWEST_ELSEWHERE = 3
_LONGEST_COPY = 4

Pattern = tuple[str, ...]


@dataclass(frozen=True)
class Suspect:
    document: str
    unit: Unit
    predicted: Unit
    doubt: float
    """For ranking only: about 1 where the model is sure that a label is wrong, and more for malformed markup."""
    reasons: tuple[str, ...]


def rank_suspects(gold: Sequence[Transcript], model: Model) -> list[Suspect]:
    """Every unit, the most doubtful first."""
    model = model.for_scoring()
    units = [(transcript.name, unit) for transcript in gold for unit in transcript.units]
    labelled = model.label_each(replace(transcript, segmented=True) for transcript in gold)
    predictions = (unit for transcript in labelled for unit in transcript.units)
    usage: dict[Pattern, Counter[bool]] = defaultdict(Counter)
    for _, unit in units:
        for pattern, edited in _doubled_words(unit):
            usage[pattern][edited] += 1
    suspects = []
    for (document, unit), predicted, restart in zip(units, predictions, _restarts(gold, model), strict=True):
        disagreements = sorted([*_disagreements(unit, predicted), restart], reverse=True)
        oddities = sorted(_inconsistencies(unit, usage), reverse=True)
        doubt = _MALFORMED * bool(unit.problems)
        doubt += disagreements[0][0] if disagreements else 0
        doubt += _CONSISTENCY_WEIGHT * oddities[0][0] if oddities else 0
        reasons = [f"Malformed markup: {problem.message}." for problem in unit.problems]
        reasons += [reason for strength, reason in [*disagreements[:3], *oddities[:1]] if strength > _WORTH_SAYING]
        suspects.append(Suspect(document, unit, predicted, doubt, tuple(reasons)))
    return sorted(suspects, key=lambda suspect: -suspect.doubt)


def _disagreements(unit: Unit, predicted: Unit) -> Iterator[tuple[float, str]]:
    """For each stretch of words, the model's probability that its label is wrong."""
    edited = unit.edited
    wrong = [abs(flag - value) for flag, value in zip(edited, predicted.probability or (), strict=True)]
    for (flag, _), group in groupby(range(len(wrong)), key=lambda at: (edited[at], wrong[at] > _WORTH_SAYING)):
        indexes = list(group)
        strength = max(wrong[at] for at in indexes)
        words = " ".join(unit.words[at] for at in indexes)
        verdict = "fluent, but it is marked as edited" if flag else "edited, but it is not marked"
        yield strength, f"The model is {strength:.0%} sure that “{words}” is {verdict}."


def _restarts(gold: Sequence[Transcript], model: Model) -> Iterator[tuple[float, str]]:
    """For each unit that is marked as abandoned, the probability that what follows really repairs it."""
    joined: dict[int, Unit] = {}
    units = [(number, unit) for number, transcript in enumerate(gold) for unit in transcript.units]
    latest: dict[tuple[int, str], int] = {}
    for at, (number, unit) in enumerate(units):
        before = latest.get((number, unit.speaker))
        if before is not None and units[before][1].ending == "abandoned":
            joined[before] = join_units([units[before][1], unit])
        latest[number, unit.speaker] = at
    divided = model.divide(list(joined.values())) if joined else []
    values = (value for unit in divided for value in unit.probability or ())
    probabilities = {at: list(islice(values, len(passage.words))) for at, passage in joined.items()}
    for at, (_, unit) in enumerate(units):
        unmarked = [value for value, flag in zip(probabilities.get(at, ()), unit.edited, strict=False) if not flag]
        strength = max(unmarked, default=0.0)
        yield (
            strength,
            f"It is marked as abandoned, but the model is {strength:.0%} sure that the next unit repairs it.",
        )


def _doubled_words(unit: Unit) -> Iterator[tuple[Pattern, bool]]:
    """Each run of words that is said twice in a row, and whether the first is marked as edited."""
    said = [
        (plain_form(word), flag)
        for word, flag, kind in zip(unit.words, unit.edited, unit.filler_kinds, strict=True)
        if kind != "F"
    ]
    forms = tuple(form for form, _ in said)
    if len(set(forms)) < len(forms):
        for length in range(1, _LONGEST_COPY + 1):
            for start in range(len(forms) - 2 * length + 1):
                if forms[start] and forms[start : start + length] == forms[start + length : start + 2 * length]:
                    yield forms[start : start + 2 * length], said[start][1]


def _inconsistencies(unit: Unit, usage: dict[Pattern, Counter[bool]]) -> Iterator[tuple[float, str]]:
    for pattern, edited in _doubled_words(unit):
        otherwise, others = usage[pattern][not edited], usage[pattern].total() - 1
        if otherwise >= _FEWEST_ELSEWHERE:
            label = "left unmarked" if edited else "marked as a repair"
            yield otherwise / (others + 1), f"Elsewhere “{' '.join(pattern)}” is {label} {otherwise} times in {others}."
