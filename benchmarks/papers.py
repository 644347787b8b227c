"""Rebuild the tables of ours beside the papers' figures, as Markdown. Ablations are trained once, into --runs."""

import argparse
from collections.abc import Iterable, Sequence
from pathlib import Path

from finished_runs import trained

import disfl_core
from disfl_core.analysis import evaluate
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.evaluation.system import score
from disfl_core.models import checkpoint_folder
from disfl_core.models.card import Card
from disfl_core.training.data import TrainingData
from disfl_core.transcript import REPAIR_TYPES

OVERALL = {
    ("cnn", "dev", "acnn-2018"): "89.4 / 74.6 / 81.3",
    ("acnn", "dev", "acnn-2018"): "90.0 / 82.8 / 86.2",
    ("acnn", "test", "acnn-2018"): "89.5 / 80.0 / 84.5",
    ("crf", "dev", "wang-2016"): "93.8 / 77.7 / 85.0",
    ("crf", "test", "wang-2016"): "92.0 / 74.5 / 82.3",
    ("pointer", "dev", "wang-2016"): "93.0 / 81.6 / 86.9",
    ("pointer", "test", "wang-2016"): "91.6 / 82.3 / 86.7",
}
TABLE_3 = {"cnn": "93.3 / 66.0 / 57.1", "acnn": "97.5 / 80.0 / 57.1"}
TABLE_4 = {"cnn": "92.2 / 66.7 / 81.3", "acnn": "96.6 / 73.3 / 86.2"}
ABLATIONS = {
    "acnn": {
        "hadamard": {},
        "dot": {"comparison": "dot"},
        "difference": {"comparison": "difference"},
        "no-correlation": {"comparison": "none"},
    },
    "pointer": {"copy-features": {}, "no-copy-features": {"copy_features": False}},
}
ABLATION_EPOCHS, ABLATION_EVERY = 3, 2


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print("\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]), end="\n\n", flush=True)


def slashed(figures: Iterable[float]) -> str:
    return " / ".join(f"{figure:.1f}" for figure in figures)


def recorded(model: str, split: str, protocol: str) -> dict:
    """From the card, so that rebuilding the tables does not score the test split again."""
    return Card.read(checkpoint_folder(model)).scores[f"{split}/{protocol}"]


def published_tables(dev: list) -> None:
    table(
        ["Model", "Split", "Protocol", "Ours, P / R / F1", "Published"],
        (
            [
                f"`{key[0]}`",
                key[1],
                f"`{key[2]}`",
                slashed(recorded(*key)[name] for name in ("precision", "recall", "f1")),
                theirs,
            ]
            for key, theirs in OVERALL.items()
        ),
    )
    view = evaluate(dev, models=list(TABLE_4), protocol="acnn-2018").paper_view().set_index("system")
    by_type = {name: recorded(name, "dev", "acnn-2018")["by_type"] for name in TABLE_3}
    table(
        ["Model", "Repetition / correction / restart", "Table 3", "Rep. / Other / Either", "Table 4"],
        (
            [
                f"`{name}`",
                slashed(by_type[name][kind]["f1"] for kind in REPAIR_TYPES),
                TABLE_3[name],
                slashed(view.loc[name]),
                TABLE_4[name],
            ]
            for name in TABLE_3
        ),
    )
    gold = Gold(dev, PROTOCOLS["wang-2016"])
    beams = {beam: score(gold, disfl_core.load("pointer", beam).label_all(gold.given)).score.overall for beam in (1, 4)}
    table(
        ["Beam", "Dev P / R / F1"],
        ([str(beam), slashed((one.precision, one.recall, one.f1))] for beam, one in beams.items()),
    )


def ablation_table(data: TrainingData, runs: Path) -> None:
    rows = []
    for architecture, variants in ABLATIONS.items():
        for name, settings in variants.items():
            trained(architecture, {**settings, "epochs": ABLATION_EPOCHS}, data, runs / name)
        analysis = evaluate(list(data.dev), models=[runs / name for name in variants])
        scores, first = analysis.as_json()["systems"], next(iter(variants))
        for name in variants:
            test = "" if name == first else f"{analysis.compare(name, first).iloc[0]['p']:.3f}"
            rows.append([f"`{architecture}`", name, f"{scores[name]['f1']:.1f}", test])
    table(["Model", "Variant", "Dev F1", "p against the first"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, help="the folder that holds swda")
    parser.add_argument("--runs", type=Path, default=Path("runs"))
    options = parser.parse_args()
    train, dev = (disfl_core.read(options.corpora / "swda", split=split) for split in ("train", "dev"))
    ablation_table(TrainingData(train[::ABLATION_EVERY], dev), options.runs / "ablations")
    published_tables(dev)
