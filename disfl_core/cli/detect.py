"""disfl detect"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from disfl_core import models
from disfl_core.cli.streams import add_input_format, add_output, read_inputs, refuse_overwriting, write_output
from disfl_core.formats import write_bytes


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="files or folders, or - for standard input")
    parser.add_argument("--model", metavar="NAME|DIR", help=f"default: {models.DEFAULT_MODEL}")
    parser.add_argument("--lines", action="store_true", help="each non-empty line is exactly one unit")
    add_input_format(parser)
    add_output(parser, default="dff")


def run(options: Namespace) -> None:
    refuse_overwriting(options.output, options.inputs)
    transcripts = list(read_inputs(options.inputs, format_name=options.input_format))
    model = models.load(options.model)
    labelled = [model.label(replace(one, segmented=one.segmented or options.lines)) for one in transcripts]
    write_output(write_bytes(labelled, options.to), options.output)
