"""The old and the new model on the same held-out documents."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from disfl_core.analysis import Analysis
from disfl_core.analysis.export.tables import FEW_NOTE
from disfl_core.analysis.systems import documents_trained_on, model_system
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.jobs.plan import Plan
from disfl_core.models.card import Card
from disfl_core.transcript.words import counted

HELD_OUT = "held-out"


@dataclass(frozen=True)
class Comparison:
    """Plain values, since it is kept as JSON."""

    verdict: str
    outcome: str
    """``better``, ``worse`` or ``unclear``."""
    rows: list[dict[str, Any]]
    notes: list[str]

    @property
    def scores(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows)


def unfairness(old: Card, plan: Plan) -> str:
    """Why the comparison would not be on unseen documents; empty if it would."""
    if not (seen := documents_trained_on(old, plan.compared_on)):
        return ""
    return (
        f"{old.name} was trained on {len(seen):,} of the {counted(len(plan.compared_on), 'document')} that the models "
        f"are compared on, such as {seen[0]}. Its score, and that of any model that starts from it, is too high and is "
        "no held-out score. For a fair one, add documents that it has not seen."
    )


def compare(old: Path, new: Path, plan: Plan) -> Comparison:
    """A score on untouched documents also goes on the new model's card."""
    old_card, card = Card.read(old), Card.read(new)
    unfair = unfairness(old_card, plan)
    is_held_out = bool(plan.test) and not unfair
    gold = Gold(plan.compared_on, PROTOCOLS["words"], split=HELD_OUT if is_held_out else "seen" if unfair else "dev")
    before, after = model_system(f"{old_card.name} (old)", old, gold), model_system(f"{card.name} (new)", new, gold)
    analysis = Analysis(gold, [before, after])
    # The card also names the documents whose held-out ends are scored here. The plan says so more exactly.
    after.warnings.clear()
    if is_held_out:
        card.scores[f"{HELD_OUT}/words"] = analysis.as_json()["systems"][after.name]
        card.write(new)
    scores, test = analysis.scores(), analysis.compare(after.name, before.name).iloc[0]
    outcome = "better" if test["low"] > 0 else "worse" if test["high"] < 0 else "unclear"
    told = {"better": "is better than", "worse": "is worse than", "unclear": "cannot be told apart from"}[outcome]
    if scores["little_support"][0]:
        outcome, told = "unclear", "has too few held-out repairs for a safe comparison with"
    if unfair:
        outcome, told = "unclear", "cannot be fairly compared with"
    verdict = (
        f"{card.name} {told} {old_card.name}: F1 {scores['f1'][1]:.1f} against {scores['f1'][0]:.1f}, "
        f"a difference of {test['difference']:+.1f} (95% interval {test['low']:+.1f} to {test['high']:+.1f})."
    )
    notes = [
        unfair or plan.comparison_note,
        *analysis.warnings,
        *gold.notes,
        f"{gold.summary}. {analysis.interval_note}",
    ]
    if (script := old_card.data.script) != card.data.script:
        notes.insert(1, f"{old_card.name} was trained on {script} script, and cannot judge this text.")
    if scores["little_support"].any():
        notes.append(FEW_NOTE)
    return Comparison(verdict, outcome, scores.to_dict("records"), notes)
