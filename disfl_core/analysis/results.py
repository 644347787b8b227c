"""Every result as a pandas frame. The app, the command and the report all read them here."""

from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from disfl_core.errors import DisflError
from disfl_core.evaluation import bootstrap, curves, error_kinds, measures, slices
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.sentences import ERRORS, Focus, Listing, find_sentences, sentence_table
from disfl_core.evaluation.system import System
from disfl_core.evaluation.text import measures as text_measures
from disfl_core.evaluation.text.differences import (
    ALL_WORDS,
    FATES,
    TEXT_ERRORS,
    TextListing,
    difference_table,
    find_differences,
)
from disfl_core.transcript import REPAIR_TYPES
from disfl_core.transcript.words import counted


class Analysis:
    """Scores run from 0 to 100, and `_low` and `_high` columns are the ends of 95% intervals."""

    def __init__(self, gold: Gold, systems: Sequence[System]) -> None:
        self.gold = gold
        self.systems = {system.name: system for system in systems}
        self._all = list(systems)
        self._frames: dict[tuple[Any, ...], pd.DataFrame] = {}

    def _frame(self, compute: Callable[..., pd.DataFrame], *arguments: Any) -> pd.DataFrame:
        key = (compute, *arguments)
        if key not in self._frames:
            self._frames[key] = compute(self._all, *arguments)
        return self._frames[key].copy()

    def system(self, name: str | None = None) -> System:
        """The first, unless one is named."""
        if name is not None and name not in self.systems:
            raise DisflError(f"there is no system {name!r}; choose from {', '.join(self.systems)}")
        return self._all[0] if name is None else self.systems[name]

    @property
    def text_leads(self) -> bool:
        """Whether the scores of text come first: some system gives text, or the gold is pairs of texts."""
        return self.gold.has_pairs or any(system.gives_text for system in self._all)

    def text_scores(self) -> pd.DataFrame:
        """FER, DER, exact match, removal scores, and words lost and left per 1,000: overall and by type."""
        return self._frame(text_measures.text_scores).query("fluent + disfluent > 0").reset_index(drop=True)

    def removal(self) -> pd.DataFrame:
        """The removal scores of `text_scores`, laid out as the scores of edited words are."""
        frame = self.text_scores().rename(columns={"disfluent": "support"})
        frame = frame.filter(regex="^(measure|system|removal_.*|support|little_support|resampled)$")
        return frame.rename(columns=lambda name: name.removeprefix("removal_"))

    def removed(self) -> pd.DataFrame:
        """The share removed of each class of disfluent word."""
        return self._frame(text_measures.removed_by_class)

    def text_slices(self, by: str, most: int | None = None) -> pd.DataFrame:
        """The scores of text by one property. With `most`, only the slices with the most errors."""
        return self._frame(text_measures.text_slices, _slicing(by), most)

    def text_compare(self, first: str | None = None, second: str | None = None) -> pd.DataFrame:
        """Paired tests of the scores of text, for two systems or for every pair."""
        return self._frame(text_measures.text_comparisons, self._pair(first, second))

    def text_listing(
        self,
        system: str | None = None,
        where: Focus | str | None = None,
        show: Sequence[str] = TEXT_ERRORS,
        text: str = "",
        right: str | None = None,
        *,
        among: str = ALL_WORDS,
    ) -> TextListing:
        """The words behind a score of text. `among` may be the ``meant`` or the ``disfluent`` words."""
        other = self.system(right) if right else None
        return find_differences(self.system(system), _focus(where), show=show, among=among, text=text, right=other)

    def text_sentences(self, *arguments: Any, **filters: Any) -> pd.DataFrame:
        """Each system's version of the sentences of `text_listing`: ``text_sentences("llm", show=["invented"])``."""
        return difference_table(self.text_listing(*arguments, **filters), self._all)

    def _pair(self, first: str | None, second: str | None) -> tuple[System, System] | None:
        return (self.system(first), self.system(second)) if first and second else None

    def scores(self) -> pd.DataFrame:
        """Edited words, overall and by type."""
        return self._frame(measures.scores, measures.BY_TYPE)

    def structure(self) -> pd.DataFrame:
        """Exact repairs, interruption points and interregnum words."""
        return self._frame(measures.scores, measures.STRUCTURE)

    def paper_view(self) -> pd.DataFrame:
        """F1 as Table 4 of the ACNN paper lays it out."""
        return self._frame(measures.paper_view)

    def confusion(self) -> pd.DataFrame:
        """Words, by their gold type and their predicted type."""
        return self._frame(error_kinds.confusion)

    def error_kinds(self) -> pd.DataFrame:
        """Wrong words, by the sort of mistake."""
        return self._frame(error_kinds.error_kinds)

    def slices(self, by: str, most: int | None = None) -> pd.DataFrame:
        """Edited words by one property. With `most`, only the costliest slices."""
        return self._frame(slices.slice_scores, _slicing(by), most)

    def ranked_slices(self) -> pd.DataFrame:
        """The slices that cost each system the most F1."""
        return self._frame(slices.ranked_slices)

    def compare(self, first: str | None = None, second: str | None = None) -> pd.DataFrame:
        """A paired test of two systems, or without names, of every pair."""
        return self._frame(measures.comparisons, self._pair(first, second))

    def beside(self, corrected: "Analysis") -> pd.DataFrame:
        """Each system's overall scores here, and on a corrected gold."""
        rows = []
        for name in (name for name in self.systems if name in corrected.systems):
            old, new = (one.system(name).score.overall for one in (self, corrected))
            rows.append([name, old.f1, new.f1, new.f1 - old.f1, new.precision - old.precision, new.recall - old.recall])
        return pd.DataFrame(
            rows, columns="system original_f1 corrected_f1 f1_change precision_change recall_change".split()
        )

    def precision_recall(self) -> pd.DataFrame:
        """At each threshold, for the systems that give probabilities."""
        return self._frame(curves.precision_recall)

    def calibration(self) -> pd.DataFrame:
        """For each tenth of probability, how many of its words are edited."""
        return self._frame(curves.calibration)

    def at_threshold(self, threshold: float = 0.5) -> pd.DataFrame:
        """Scores with the words above this probability taken as edited."""
        return curves.at_threshold(self._all, threshold)

    def alignment(self) -> pd.DataFrame:
        """How many words of each prediction file were aligned, and how."""
        rows = [[one.name, one.alignment.method, *one.alignment.counts.values()] for one in self._all if one.alignment]
        return pd.DataFrame(rows, columns="system method same retokenised deleted changed invented missing".split())

    def differences(self) -> pd.DataFrame:
        """Each word that a prediction file changed, invented or left without a label."""
        rows = []
        for system in self._all:
            for kind, number, ours, theirs in system.alignment.differences if system.alignment else ():
                row = self.gold.unit_of[number]
                rows.append([system.name, kind, ours, theirs, self.gold.transcript_of(row).name, self.gold.texts[row]])
        return pd.DataFrame(rows, columns=["system", "kind", "gold_word", "system_word", "document", "sentence"])

    def listing(
        self,
        system: str | None = None,
        where: Focus | str | None = None,
        show: Sequence[str] = ERRORS,
        text: str = "",
        right: str | None = None,
    ) -> Listing:
        """The words behind a score of edited words."""
        other = self.system(right) if right else None
        return find_sentences(self.system(system), _focus(where), outcomes=show, text=text, right=other)

    def sentences(self, *arguments: Any, **filters: Any) -> pd.DataFrame:
        """The sentences behind a number, chosen as for `listing`: ``sentences("acnn", "distance=2 words")``."""
        return sentence_table(self.listing(*arguments, **filters), self._all)

    @property
    def interval_note(self) -> str:
        """How the intervals were made."""
        documents = len(self.gold.documents)
        over = counted(documents, "conversation")
        if documents < bootstrap.FEWEST_CONVERSATIONS:
            over = f"{counted(len(self.gold.units), 'unit')} (there are too few conversations to resample: {documents})"
        return f"95% intervals from {bootstrap.SAMPLES:,} bootstrap samples over {over}."

    @property
    def signatures(self) -> dict[str, str]:
        """By system, as text."""
        return {system.name: str(system.signature) for system in self._all}

    @property
    def warnings(self) -> list[str]:
        """What must stand beside any score."""
        return [*self.gold.warnings, *(f"{one.name}: {warning}" for one in self._all for warning in one.warnings)]

    @property
    def text_reminders(self) -> dict[str, str]:
        """For each system that gives text, what must stand beside its scores of edited words."""
        rates = {one.name: text_measures.point_rates(one) for one in self._all if one.gives_text}
        return {
            name: f"{name} gives text, with a FER of {own['fer']:.1f} and a DER of {own['der']:.1f}. Its scores of "
            "edited words do not see words that it changed or invented, or fillers that it left in."
            for name, own in rates.items()
        }

    @property
    def notes(self) -> list[str]:
        """What was left out of the gold, and how each file was read."""
        return [*self.gold.notes, *(f"{system.name}: {' '.join(system.notes)}" for system in self._all if system.notes)]

    def as_json(self) -> dict[str, Any]:
        """What ``disfl evaluate --json`` prints."""
        rows = pd.concat([self.scores(), self.structure()]).set_index(["system", "measure"]).round(2)

        def with_interval(name: str, measure: str, scores: dict[str, Any] | None = None) -> dict[str, Any]:
            row = rows.loc[(name, measure)]
            point = {key: float(row[key]) for key in ("precision", "recall", "f1")} | {"support": int(row["support"])}
            return {**(scores or point), "f1_interval": [float(row["f1_low"]), float(row["f1_high"])]}

        systems = {}
        for name, system in self.systems.items():
            score = system.score
            systems[name] = {
                "signature": str(system.signature),
                "text": self._text_json(name),
                **with_interval(name, measures.OVERALL, score.overall.as_json()),
                "by_type": {
                    kind: with_interval(name, kind, counts.as_json()) for kind, counts in score.by_type.items()
                },
                **{measure.replace(" ", "_"): with_interval(name, measure) for measure in measures.STRUCTURE},
                **({"alignment": system.alignment.counts} if system.alignment else {}),
                "warnings": [*self.gold.warnings, *system.warnings],
            }
        gold = {
            "documents": len(self.gold.documents),
            "units": len(self.gold.units),
            "words": self.gold.word_count,
            "malformed_units": self.gold.malformed,
            "unannotated_calls": self.gold.unannotated,
        }
        if self.gold.has_pairs:
            failed = int(self.gold.text_only.sum())
            gold |= {"pairs_with_labels": len(self.gold.units) - failed, "pairs_as_text_alone": failed}
        return {"systems": systems, "gold": gold, "resampled": rows["resampled"].iloc[0]}

    def _text_json(self, name: str) -> dict[str, Any]:
        def rates(row: dict[str, Any], undefined: float | None) -> dict[str, Any]:
            values = {rate: undefined if pd.isna(row[rate]) else row[rate] for rate in text_measures.RATES}
            ends = {
                f"{rate}_interval": [row[f"{rate}_low"], row[f"{rate}_high"]] for rate in values if pd.notna(row[rate])
            }
            return {**values, **ends, "fluent_words": row["fluent"], "disfluent_words": row["disfluent"]}

        every_type = self._frame(text_measures.text_scores)
        scores, removed = (frame[frame["system"] == name].round(2) for frame in (every_type, self.removed()))
        rows = {row["measure"]: row for row in scores.to_dict("records")}
        return {
            **rates(rows[measures.OVERALL], 0.0),
            "removed": {
                kind.replace(" ", "_"): share for kind, share in zip(removed["class"], removed["removed"], strict=True)
            },
            "by_type": {kind: rates(rows[kind], None) for kind in REPAIR_TYPES},
            "words": {
                fate.replace(" ", "_"): n for fate, n in self.text_listing(name, show=list(FATES)).counts.items()
            },
        }


def _slicing(name: str) -> str:
    if name not in slices.SLICINGS:
        raise DisflError(f"there is no slicing {name!r}; choose from {', '.join(slices.SLICINGS)}")
    return name


def _focus(where: Focus | str | None) -> Focus:
    return Focus.parse(where) if isinstance(where, str) else where or Focus()
