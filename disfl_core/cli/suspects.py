"""disfl suspects"""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from disfl_core import models
from disfl_core.cli.streams import add_reading_options, read_inputs, reading_options, refuse_overwriting, write_output
from disfl_core.errors import DisflError
from disfl_core.formats.tokens.jsonl import unit_record
from disfl_core.formats.treebank.writer import unit_markup


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="GOLD", help="annotated files or folders")
    add_reading_options(parser)
    parser.add_argument("--model", metavar="NAME|DIR", help=f"default: {models.default_model()}")
    parser.add_argument(
        "--to", choices=("text", "jsonl"), default="text", help="text lists only the units with a reason for doubt"
    )
    parser.add_argument("-o", "--output", type=Path, metavar="PATH", help="write here, not to standard output")


def run(options: Namespace) -> None:
    from disfl_core.annotation.suspects import rank_suspects

    refuse_overwriting(options.output, options.inputs)
    gold = list(read_inputs(options.inputs, options=reading_options(options)))
    if unlabelled := next((transcript for transcript in gold if not transcript.labelled), None):
        raise DisflError(f"{unlabelled.name}: it has no labels to doubt; use disfl detect to label it")
    lines = []
    for suspect in rank_suspects(gold, models.load(options.model)):
        if options.to == "jsonl":
            record = unit_record(suspect.document, replace(suspect.unit, probability=suspect.predicted.probability))
            record |= {"doubt": round(suspect.doubt, 4), "reasons": suspect.reasons}
            lines.append(json.dumps(record, ensure_ascii=False))
        elif suspect.reasons:
            heading = f"{suspect.document}  {suspect.unit.speaker}: {unit_markup(suspect.unit)}"
            lines += [heading, *(f"    {reason}" for reason in suspect.reasons)]
    write_output(["".join(f"{line}\n" for line in lines).encode()], options.output)
