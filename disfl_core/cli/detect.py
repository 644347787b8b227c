"""disfl detect"""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from typing import TYPE_CHECKING

from disfl_core import models
from disfl_core.cli.destination import Destination, add_output
from disfl_core.cli.streams import add_inputs, read_what_can_be_read, warn
from disfl_core.formats.verbatim import verbatim_notice
from disfl_core.transcript import Transcript

if TYPE_CHECKING:
    from disfl_core.models.base import Model

_DEFAULT_FORMAT = "dff"
_WORDS_AT_ONCE = 10_000


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    parser.add_argument("--model", metavar="NAME|DIR", help=f"default: {models.DEFAULT_MODEL}")
    parser.add_argument("--beam", type=int, default=1, metavar="N", help="pointer: search among N readings")
    add_output(parser, _DEFAULT_FORMAT)


def run(options: Namespace) -> int:
    destination = Destination(options, _DEFAULT_FORMAT)
    models.checkpoint_folder(options.model)  # a mistyped name should not wait for a corpus to be read
    transcripts, status = read_what_can_be_read(options)
    if transcripts:
        destination.check(transcripts)
        model = models.load(options.model, options.beam)
        for notice in dict.fromkeys([*map(model.notice, transcripts), *map(verbatim_notice, transcripts)]):
            if notice:
                warn(notice)
        destination.write(_labelled(model, transcripts))
    return status


def _labelled(model: "Model", transcripts: Sequence[Transcript]) -> list[Transcript]:
    from tqdm import tqdm

    total = sum(len(unit.words) for transcript in transcripts for unit in transcript.units)
    is_short = total <= _WORDS_AT_ONCE
    with tqdm(total=total, unit=" words", unit_scale=True, leave=False, disable=is_short or None) as bar:
        return model.label_in_steps(transcripts, lambda done: bar.update(round(done * total) - bar.n), _WORDS_AT_ONCE)
