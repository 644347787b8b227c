"""disfl tune"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from disfl_core.cli.streams import add_reading_options, read_inputs, reading_options
from disfl_core.errors import DisflError
from disfl_core.extras import require
from disfl_core.models.architectures import ARCHITECTURES


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="GOLD", help="annotated files or folders")
    add_reading_options(parser)
    parser.add_argument("--model", choices=ARCHITECTURES, default="acnn", help="default: acnn")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="DIR", help="the same command resumes a search here"
    )
    parser.add_argument(
        "--trials", type=int, default=20, metavar="N", help="in all, with those of earlier runs (default: 20)"
    )
    parser.add_argument("--minutes", type=float, metavar="M", help="start no new trial after this long")
    parser.add_argument("--epochs", type=int, metavar="N", help="of each trial")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="train on every Nth document only")
    parser.add_argument("--seed", type=int, default=1, metavar="N")


def run(options: Namespace) -> None:
    require("optuna")
    from disfl_core.training.data import TrainingData, training_data
    from disfl_core.training.tuning import tune

    if min(options.trials, options.every) < 1:
        raise DisflError("--trials and --every must be at least 1")
    data = training_data(list(read_inputs(options.inputs, options=reading_options(options))), seed=options.seed)
    fixed = {} if options.epochs is None else {"epochs": options.epochs}
    share = TrainingData(data.train[:: options.every], data.dev)
    study = tune(options.model, share, options.output, options.trials, options.minutes, fixed, options.seed)
    for trial in sorted(
        (trial for trial in study.trials if trial.value is not None), key=lambda trial: -(trial.value or 0)
    ):
        row = {"trial": trial.number, "state": trial.state.name.lower(), "dev_f1": trial.value, **trial.user_attrs}
        print(json.dumps(row))
