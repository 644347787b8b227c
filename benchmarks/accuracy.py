"""Score a checkpoint on every measure that the manual reports, and optionally record the scores on its card."""

import argparse
from pathlib import Path

import disfl_core
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.evaluation.system import score
from disfl_core.evaluation.thresholds import calibration_error
from disfl_core.formats import read_bytes
from disfl_core.formats.treebank.writer import unit_markup
from disfl_core.models import checkpoint_folder
from disfl_core.models.base import Model
from disfl_core.training.data.disfl_qa import read_pairs
from disfl_core.transcript import Transcript

REGRESSION = Path(__file__).parents[1] / "tests" / "models" / "regression.dff"


def scored(model: Model, gold: list[Transcript], split: str, protocol_name: str) -> dict:
    prepared = Gold(gold, PROTOCOLS[protocol_name], split=split)
    system = score(prepared, model.for_scoring().label_all(prepared.given), checkpoint=model.card.checkpoint_hash)
    result = {"signature": str(system.signature), **system.score.as_json()}
    if split in ("dev", "test"):
        result["exact_repair_f1"] = round(system.exact_repairs.f1, 2)
        result["calibration_error"] = round(calibration_error(*system.labels_and_probabilities), 4)
    recalls = " ".join(f"{counts['recall']:.1f}" for counts in result["by_type"].values())
    figures = {name: value for name, value in result.items() if name not in ("signature", "by_type")}
    print(f"{split}/{protocol_name}: {figures}, recall by type {recalls}", flush=True)
    return result


def typed_sentences(model: Model, path: Path, show: bool) -> None:
    """Each line is typed on its own, and is right if exactly its edited words are found."""
    lines = [line.partition(":  ")[2] or line for line in path.read_text().rpartition("=\n")[2].splitlines() if line]
    right = cut = 0
    for line in lines:
        (gold,) = read_bytes(line.encode(), "line.dff")[0].units
        predicted = model.detect(gold.text).units
        is_right = [flag for unit in predicted for flag in unit.edited] == gold.edited
        right, cut = right + is_right, cut + (not is_right and not gold.repairs)
        if show and not is_right:
            print("   ", *map(unit_markup, predicted))
    print(f"{path.name}: {right} of {len(lines)} wholly right, {cut} fluent ones cut")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--corpora", type=Path, required=True, help="the folder that holds swda, gum and disfl-qa")
    parser.add_argument("--protocols", nargs="*", default=list(PROTOCOLS))
    parser.add_argument("--held-out", action="store_true", help="also score test and gum: once, for a final checkpoint")
    parser.add_argument("--typed", type=Path, nargs="*", default=[], help="more files of marked sentences, one a line")
    parser.add_argument("--record", action="store_true", help="write the scores to the card")
    options = parser.parse_args()
    model = disfl_core.load(options.model)
    scores = {}
    for split in ("dev", "test")[: 1 + options.held_out]:
        gold = disfl_core.read(options.corpora / "swda", split=split)
        scores |= {f"{split}/{name}": scored(model, gold, split, name) for name in options.protocols}
    questions = Transcript.of_units("disfl-qa", read_pairs(options.corpora / "disfl-qa" / "dev.json")[0])
    scores["disfl-qa/words"] = scored(model, [questions], "disfl-qa", "words")
    if options.held_out:
        gum = disfl_core.read(*sorted((options.corpora / "gum").glob("*.conllu")))
        scores["gum/words"] = scored(model, gum, "gum", "words")
    for path in [REGRESSION, *options.typed]:
        typed_sentences(model, path, show=path == REGRESSION)
    if options.record:
        model.card.scores |= scores
        model.card.write(checkpoint_folder(options.model))


if __name__ == "__main__":
    main()
