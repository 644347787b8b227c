"""Train on French and Cantonese, and compare the transformer with the CRF. Finished runs are reused."""

import argparse
from itertools import pairwise
from pathlib import Path

from finished_runs import trained

import disfl_core
from disfl_core.analysis import evaluate
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.training.data import TrainingData, training_data
from disfl_core.transcript import Transcript

SYSTEMS = {"transformer": {"encoder": "FacebookAI/xlm-roberta-base"}, "crf": {}}
FRENCH_SIZES = (100, 500, None)
FOLDS = 3


def report(
    title: str, gold: list[Transcript], predicted: dict[str, list[Transcript]], seconds: dict[str, float]
) -> None:
    analysis = evaluate(gold, annotations=dict(predicted))
    print(f"\n{title}; training seconds {seconds}")
    print(analysis.scores().groupby("system").head(1).round(1).to_string(index=False))
    print(analysis.compare().round(3).to_string(index=False), flush=True)


def predictions(
    architecture: str, data: TrainingData, test: list[Transcript], folder: Path
) -> tuple[list[Transcript], float]:
    model = trained(architecture, SYSTEMS[architecture], data, folder)
    labelled = model.label_all([PROTOCOLS["words"].given(transcript) for transcript in test])
    return labelled, round(sum(row["seconds"] for row in model.card.curve))


def french(corpora: Path, runs: Path) -> None:
    train, dev, test = (
        disfl_core.read(next((corpora / "french").glob(f"*-{part}.conllu"))) for part in ("train", "dev", "test")
    )
    units = [unit for transcript in train for unit in transcript.units]
    for size in FRENCH_SIZES:
        chosen = units[:size]
        # Someone with 100 labelled sentences has no large dev set to steer by.
        data = training_data(
            [Transcript.of_units("french", chosen)], dev[: max(2, len(dev) * len(chosen) // (3 * len(units)))]
        )
        results = {name: predictions(name, data, test, runs / f"french-{len(chosen)}-{name}") for name in SYSTEMS}
        report(
            f"French, {len(chosen)} sentences",
            test,
            {n: r[0] for n, r in results.items()},
            {n: r[1] for n, r in results.items()},
        )


def cantonese(corpora: Path, runs: Path) -> None:
    units = [
        unit for transcript in disfl_core.read(*(corpora / "cantonese").glob("*.conllu")) for unit in transcript.units
    ]
    # Nearly all repairs are in one part of the treebank, so the blocks are cut to hold equally many.
    repaired = [at for at, unit in enumerate(units) if unit.repairs]
    edges = [0, *(repaired[len(repaired) * fold // FOLDS] for fold in range(1, FOLDS)), len(units)]
    gold: list[Transcript] = []
    predicted: dict[str, list[Transcript]] = {name: [] for name in SYSTEMS}
    seconds = dict.fromkeys(SYSTEMS, 0.0)
    for fold, (start, end) in enumerate(pairwise(edges)):
        gold.append(Transcript.of_units(f"block-{fold}", units[start:end]))
        data = training_data([Transcript.of_units("cantonese", units[:start] + units[end:])])
        for name in SYSTEMS:
            labelled, taken = predictions(name, data, gold[-1:], runs / f"cantonese-{fold}-{name}")
            predicted[name] += labelled
            seconds[name] += taken
    report(f"Cantonese, {FOLDS} contiguous blocks", gold, predicted, seconds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, help="the folder that holds french and cantonese")
    parser.add_argument("--runs", type=Path, default=Path("runs"))
    options = parser.parse_args()
    french(options.corpora, options.runs)
    cantonese(options.corpora, options.runs)
