"""disfl train"""

import json
import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import Any

from disfl_core import models
from disfl_core.cli.streams import read_inputs
from disfl_core.errors import DisflError

_EXTRAS = {
    "tagged": "pointer, crf: word/TAG text to train the tagger on (default: the bundled tagger)",
    "prose": "transformer: edited text, a sentence a line, whose repeats are meant",
    "disfl_qa": "transformer: Disfl-QA's train.json; goes with --prose",
}


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="GOLD", help="annotated files or folders")
    kind = parser.add_mutually_exclusive_group(required=True)
    kind.add_argument("--model", choices=models.ARCHITECTURES, help="train this kind of model from scratch")
    kind.add_argument("--start", metavar="NAME|DIR", help="go on from this checkpoint")
    parser.add_argument(
        "-o", "--output", type=Path, required=True, metavar="DIR", help="the same command resumes a run here"
    )
    parser.add_argument("--dev", nargs="+", default=[], metavar="GOLD", help="default: the standard split, or a tenth")
    parser.add_argument(
        "--hold-out", nargs="+", type=int, default=[], metavar="CALL", help="Switchboard calls to leave out"
    )
    parser.add_argument("--epochs", type=int, metavar="N")
    parser.add_argument("--seed", type=int, default=1, metavar="N")
    parser.add_argument(
        "--set", type=_setting, action="append", default=[], metavar="NAME=VALUE", help="any other setting"
    )
    for name, meaning in _EXTRAS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=Path, metavar="PATH", help=meaning)


def run(options: Namespace) -> None:
    from disfl_core.training.data import training_data
    from disfl_core.training.run import Request, train

    extras = {name: getattr(options, name) for name in _EXTRAS if getattr(options, name)}
    if ("prose" in extras) != ("disfl_qa" in extras):
        raise DisflError("--prose and --disfl-qa go together")
    dev = list(read_inputs(options.dev)) if options.dev else []
    data = training_data(list(read_inputs(options.inputs)), dev, options.hold_out, extras, options.seed)
    overrides = dict(options.set) | ({} if options.epochs is None else {"epochs": options.epochs})
    # Only the last part of each path goes on the card, which may be shared.
    command = shlex.join(
        [
            "disfl",
            *(Path(word).name if Path(word).exists() or word == str(options.output) else word for word in options.argv),
        ]
    )
    request = Request(options.model, options.output, overrides, options.seed, options.start, command)
    card = train(request, data)
    print(f"{options.output}: best dev F1 {max(row['f1'] for row in card.curve):.1f}")
