"""disfl detect"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING

from disfl_core import models
from disfl_core.cli.destination import Destination, add_output
from disfl_core.cli.streams import STANDARD_STREAM, Inputs, add_inputs, warn, write_output
from disfl_core.cutting import CAUTIONS, Cutting, recut
from disfl_core.formats.verbatim import verbatim_notice
from disfl_core.progress import no_progress
from disfl_core.transcript import Transcript, in_groups

if TYPE_CHECKING:
    from disfl_core.models.base import Model

_DEFAULT_FORMAT = "dff"
_LIVE_FORMATS = ("clean", "text", "jsonl", "dff")
_WORDS_READ_AHEAD = 500_000
_WORDS_WORTH_A_BAR = 20_000


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    parser.add_argument("--model", metavar="NAME|DIR", help=f"default: {models.default_model()}")
    parser.add_argument("--beam", type=int, default=1, metavar="N", help="pointer: search among N readings")
    add_output(parser, _DEFAULT_FORMAT)
    parser.add_argument(
        "--caution", choices=CAUTIONS, default=Cutting.caution, help="higher cuts only what the model is surer of"
    )
    parser.add_argument("--keep-pauses", action="store_true", help='do not cut "uh" and "um", except inside a repair')
    parser.add_argument("--keep-false-starts", action="store_true", help="do not cut sentences that were dropped")


def run(options: Namespace) -> int:
    destination = Destination(options, _DEFAULT_FORMAT)
    models.checkpoint_folder(options.model)  # a mistyped name should not wait for a corpus to be read
    cutting = Cutting(
        caution=options.caution, keep_pauses=options.keep_pauses, keep_false_starts=options.keep_false_starts
    )
    load_model, stdin = cache(partial(models.load, options.model, options.beam)), None
    if _may_be_live(options, destination):
        from disfl_core.cli import live

        if live.is_live_text(pipe := live.Pipe(), load_model(), options):
            write_output(live.answers(pipe, load_model(), cutting, destination.format, options), None)
            return 0
        stdin = pipe.everything()
    inputs = Inputs(options, stdin=stdin)
    # The first load tells whether there are several documents.
    loads = in_groups(inputs, _WORDS_READ_AHEAD, fewest=2)
    if first := next(loads, None):
        destination.check(first)
        labelled = _labelled(load_model(), first, loads, destination)
        destination.write(recut(transcript, cutting) for transcript in labelled)
    return inputs.exit_status


def _may_be_live(options: Namespace, destination: Destination) -> bool:
    is_piped = options.inputs == [STANDARD_STREAM] and sys.stdin is sys.__stdin__ and not destination.path
    return options.lines and is_piped and destination.format in _LIVE_FORMATS and not options.reference


def _labelled(
    model: "Model", load: list[Transcript], later: Iterator[list[Transcript]], destination: Destination
) -> Iterator[Transcript]:
    from disfl_core.cli.progress import progress_bars

    while load:
        is_quick = sum(transcript.word_count for transcript in load) <= _WORDS_WORTH_A_BAR
        prints_as_it_goes = not destination.path and sys.stdout.isatty() and len(load) > 1
        is_watched = sys.stderr.isatty() and not is_quick and not prints_as_it_goes
        notices: dict[str | None, None] = {}
        with progress_bars() as progress:
            # Taken out of the load, a document is freed once it is written.
            documents = (load.pop(0) for _ in range(len(load)))
            for labelled in model.label_each(documents, progress=progress if is_watched else no_progress):
                notices |= dict.fromkeys([model.notice(labelled), verbatim_notice(labelled)])
                yield labelled
        for notice in filter(None, notices):
            warn(notice)
        if load := next(later, []):
            destination.check(load)
