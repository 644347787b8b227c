"""How far annotators agree. Each pair is compared on all the words that both have labelled."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from disfl_core.errors import DisflError
from disfl_core.evaluation.counts import Counts
from disfl_core.transcript import REPAIR_TYPES, RepairType, Unit

Annotation = Mapping[str, Sequence[Unit]]
"""One person's units by document. Places line up with everyone else's."""
Word = tuple[str, int]
OVERALL = "overall"
KINDS = (OVERALL, *REPAIR_TYPES)


@dataclass(frozen=True)
class PairScore:
    """A measure is None where it is undefined, as when neither marked anything."""

    words: int
    edited: Counts
    repairs: Counts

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
    """One annotator's labels. Malformed units are left out."""

    def __init__(self, annotation: Annotation) -> None:
        self.words: set[Word] = set()
        self.edited: dict[str, set[Word]] = {kind: set() for kind in KINDS}
        self._repairs: list[tuple[RepairType, list[Word], list[Word]]] = []
        for document, units in annotation.items():
            for unit in (unit for unit in units if not unit.problems):
                words = [(document, place) for place in unit.places]
                self.words.update(words)
                if not unit.repairs:
                    continue
                for word, kind in zip(words, unit.word_types, strict=True):
                    if kind:
                        self.edited[kind].add(word)
                        self.edited[OVERALL].add(word)
                for (start, interruption, end), kind in zip(unit.repairs, unit.repair_types, strict=True):
                    self._repairs.append((kind, words[start:interruption], words[interruption:end]))

    def repairs(self, kind: str, among: set[Word]) -> set[tuple[frozenset[Word], ...]]:
        chosen = (sides for own, *sides in self._repairs if kind in (own, OVERALL))
        found = (tuple(frozenset(word for word in side if word in among) for side in sides) for sides in chosen)
        return {sides for sides in found if sides[0]}


def _alpha(coders: Counter[Word], marked: Counter[Word]) -> float | None:
    """Krippendorff's alpha for a yes or no on each word, which any number of annotators may have labelled."""
    total = sum(count for count in coders.values() if count > 1)
    votes = [(yes, coders[word]) for word, yes in marked.items() if coders[word] > 1]
    all_yes = sum(yes for yes, _ in votes)
    if all_yes in (0, total):
        return None
    disagreement = sum(yes * (count - yes) / (count - 1) for yes, count in votes)
    return 1 - (total - 1) * disagreement / (all_yes * (total - all_yes))


def agreement(annotations: Mapping[str, Annotation]) -> Agreement:
    marks = {name: _Marks(annotation) for name, annotation in annotations.items()}
    pairs: dict[tuple[str, str], dict[str, PairScore]] = defaultdict(dict)
    for (name, one), (other_name, other) in combinations(marks.items(), 2):
        common = one.words & other.words
        for kind in KINDS if common else ():
            edited = Counts.between(one.edited[kind] & common, other.edited[kind] & common)
            repairs = Counts.between(one.repairs(kind, common), other.repairs(kind, common))
            pairs[name, other_name][kind] = PairScore(len(common), edited, repairs)
    if not pairs:
        raise DisflError("no two annotators have labelled the same words")
    coders = Counter(word for one in marks.values() for word in one.words)
    alpha = {kind: _alpha(coders, Counter(w for one in marks.values() for w in one.edited[kind])) for kind in KINDS}
    return Agreement(tuple(marks), sum(count > 1 for count in coders.values()), dict(pairs), alpha)
