"""disfl convert"""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from disfl_core.cli.destination import Destination, add_output
from disfl_core.cli.streams import Inputs, add_inputs, warn
from disfl_core.evaluation.protocols import PROTOCOLS, Protocol
from disfl_core.formats.switchboard import SPLITS
from disfl_core.transcript import Transcript

_PLAIN_STREAMS = ("text", "conll")
_READ_AS_LABELLED = ("dff", "conll", "chat", "salt")


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    parser.add_argument("--protocol", choices=PROTOCOLS, help="export the words that this protocol gives a system")
    parser.add_argument("--split", choices=SPLITS, help="only this standard Switchboard split")
    add_output(parser, default=None)


def run(options: Namespace) -> int:
    destination = Destination(options, default=None, txt_means="text" if options.protocol else "clean")
    inputs = Inputs(options, options.split)
    transcripts = list(inputs)
    if not transcripts:
        return inputs.exit_status
    if options.protocol:
        transcripts = [_as_given(transcript, PROTOCOLS[options.protocol]) for transcript in transcripts]
        if destination.format in _PLAIN_STREAMS and not destination.is_folder(len(transcripts) > 1):
            # An outside system expects nothing but units here, and its answer is lined up by words.
            units = (unit for transcript in transcripts for unit in transcript.units)
            transcripts = [Transcript.of_units(transcripts[0].name, units)]
    destination.check(transcripts)
    destination.write(transcripts)
    if destination.format in _READ_AS_LABELLED and (bare := [one.name for one in transcripts if not one.labelled]):
        warn(f"{bare[0]} has no labels, so the output calls all of it fluent; disfl detect would find its repairs")
    return inputs.exit_status


def _as_given(transcript: Transcript, protocol: Protocol) -> Transcript:
    units = protocol.view(transcript).units
    return replace(Transcript.of_units(transcript.name, units), labelled=transcript.labelled)
