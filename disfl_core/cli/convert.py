"""disfl convert"""

from argparse import ArgumentParser, Namespace

from disfl_core.cli.streams import add_input_format, add_output, read_inputs, refuse_overwriting, write_output
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.formats import write_bytes
from disfl_core.formats.splits import SPLITS


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="files or folders, or - for standard input")
    parser.add_argument("--protocol", choices=PROTOCOLS, help="export the words that this protocol gives a system")
    parser.add_argument("--split", choices=SPLITS, help="only this standard Switchboard split")
    add_input_format(parser)
    add_output(parser, default=None)


def run(options: Namespace) -> None:
    refuse_overwriting(options.output, options.inputs)
    transcripts = list(read_inputs(options.inputs, options.split, options.input_format))
    if options.protocol:
        transcripts = [PROTOCOLS[options.protocol].view(transcript) for transcript in transcripts]
    write_output(write_bytes(transcripts, options.to), options.output)
