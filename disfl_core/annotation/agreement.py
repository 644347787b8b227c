"""How far annotators agree. Each pair is compared on all the words that both have labelled."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from operator import add
from typing import Any

from disfl_core.errors import DisflError
from disfl_core.evaluation.counts import Counts
from disfl_core.transcript import REPAIR_TYPES, RepairType, Unit

Annotation = Mapping[str, Sequence[Unit]]
"""One person's units by document. Places line up with everyone else's."""
OVERALL = "overall"
KINDS = (OVERALL, *REPAIR_TYPES)


@dataclass(frozen=True)
class PairScore:
    """A measure is None where it is undefined, as when neither marked anything."""

    words: int
    edited: Counts
    repairs: Counts

    def __add__(self, other: "PairScore") -> "PairScore":
        edited, repairs = map(add, self.edited, other.edited), map(add, self.repairs, other.repairs)
        return PairScore(self.words + other.words, Counts(*edited), Counts(*repairs))

    @property
    def kappa(self) -> float | None:
        both, first, second = self.edited
        neither = self.words - both - first - second
        by_chance = (both + first) * (first + neither) + (both + second) * (second + neither)
        return 2 * (both * neither - first * second) / by_chance if by_chance else None


@dataclass(frozen=True)
class Agreement:
    annotators: tuple[str, ...]
    words: int
    """That at least two have labelled."""
    pairs: dict[tuple[str, str], dict[str, PairScore]]
    alpha: dict[str, float | None]

    def summary(self, kind: str) -> dict[str, float | None]:
        """Alpha is over all annotators at once, and the rest are means over the pairs."""
        measures = [_measures(scores[kind]) for scores in self.pairs.values()]
        means = {name: _mean([one[name] for one in measures]) for name in measures[0]}
        return {"f1": means["f1"], "kappa": means["kappa"], "alpha": self.alpha[kind], "exact": means["exact"]}

    def mean_f1_of(self, annotator: str) -> float | None:
        """Over the pairs that they are in."""
        return _mean([scores[OVERALL].edited.f1 for pair, scores in self.pairs.items() if annotator in pair])

    def pair_summary(self, pair: tuple[str, str], kind: str) -> dict[str, float | None]:
        return _measures(self.pairs[pair][kind])

    def as_json(self) -> dict[str, Any]:
        def by_kind(values: Mapping[str, Mapping[str, float | None]]) -> dict[str, Any]:
            rounded = {kind: {name: one and round(one, 4) for name, one in values[kind].items()} for kind in KINDS}
            return {**rounded.pop(OVERALL), "by_type": rounded}

        pairs = [
            {
                "annotators": pair,
                "words": scores[OVERALL].words,
                **by_kind({kind: _measures(score) for kind, score in scores.items()}),
            }
            for pair, scores in self.pairs.items()
        ]
        overall = by_kind({kind: self.summary(kind) for kind in KINDS})
        return {"annotators": self.annotators, "words": self.words, **overall, "pairs": pairs}


def _measures(score: PairScore) -> dict[str, float | None]:
    f1, exact = (counts.f1 if any(counts) else None for counts in (score.edited, score.repairs))
    return {"f1": f1, "kappa": score.kappa, "exact": exact}


def _mean(values: list[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return sum(defined) / len(defined) if defined else None


class _Marks:
    """One annotator's labels in one document, by place. Malformed units are left out."""

    def __init__(self, units: Sequence[Unit]) -> None:
        self.words: set[int] = set()
        self.edited: dict[str, set[int]] = {kind: set() for kind in KINDS}
        self._repairs: list[tuple[RepairType, Sequence[int], Sequence[int]]] = []
        for unit in (unit for unit in units if not unit.problems):
            words = unit.places
            self.words.update(words)
            if not unit.repairs:
                continue
            for word, kind in zip(words, unit.word_types, strict=True):
                if kind:
                    self.edited[kind].add(word)
                    self.edited[OVERALL].add(word)
            for (start, interruption, end), kind in zip(unit.repairs, unit.repair_types, strict=True):
                self._repairs.append((kind, words[start:interruption], words[interruption:end]))

    def repairs(self, kind: str, among: set[int]) -> set[tuple[frozenset[int], ...]]:
        chosen = (sides for own, *sides in self._repairs if kind in (own, OVERALL))
        found = (tuple(frozenset(among.intersection(side)) for side in sides) for sides in chosen)
        return {sides for sides in found if sides[0]}

    def beside(self, other: "_Marks") -> Iterator[tuple[str, PairScore]]:
        """For each kind, if they have any word in common."""
        common = self.words & other.words
        for kind in KINDS if common else ():
            edited = Counts.between(self.edited[kind] & common, other.edited[kind] & common)
            repairs = Counts.between(self.repairs(kind, common), other.repairs(kind, common))
            yield kind, PairScore(len(common), edited, repairs)


def _alpha(total: int, votes: Counter[tuple[int, int]]) -> float | None:
    """Krippendorff's alpha for `total` answers of yes or no. `votes` counts the words by their yeses and answers."""
    all_yes = sum(words * yes for (yes, _), words in votes.items())
    if all_yes in (0, total):
        return None
    disagreement = sum(words * yes * (count - yes) / (count - 1) for (yes, count), words in votes.items())
    return 1 - (total - 1) * disagreement / (all_yes * (total - all_yes))


def agreement(annotations: Mapping[str, Annotation]) -> Agreement:
    """A document at a time, so that the sets of words stay small."""
    pairs: dict[tuple[str, str], dict[str, PairScore]] = {pair: {} for pair in combinations(annotations, 2)}
    votes: dict[str, Counter[tuple[int, int]]] = {kind: Counter() for kind in KINDS}
    words = answers = 0
    for document in dict.fromkeys(chain.from_iterable(annotations.values())):
        marks = {name: _Marks(own[document]) for name, own in annotations.items() if document in own}
        for (name, one), (other_name, other) in combinations(marks.items(), 2):
            scores = pairs[name, other_name]
            for kind, score in one.beside(other):
                scores[kind] = scores[kind] + score if kind in scores else score
        coders = Counter(chain.from_iterable(one.words for one in marks.values()))
        shared = [count for count in coders.values() if count > 1]
        words, answers = words + len(shared), answers + sum(shared)
        for kind in KINDS:
            marked = Counter(chain.from_iterable(one.edited[kind] for one in marks.values()))
            votes[kind].update((yes, coders[word]) for word, yes in marked.items() if coders[word] > 1)
    if not words:
        raise DisflError("no two annotators have labelled the same words")
    alpha = {kind: _alpha(answers, votes[kind]) for kind in KINDS}
    return Agreement(tuple(annotations), words, {pair: scores for pair, scores in pairs.items() if scores}, alpha)
