"""disfl detect"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from disfl_core import models
from disfl_core.cli.destination import Destination, add_output
from disfl_core.cli.streams import add_inputs, read_what_can_be_read, warn
from disfl_core.formats.verbatim import verbatim_notice
from disfl_core.transcript import Transcript, Unit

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


def _batches(transcripts: Sequence[Transcript]) -> Iterator[dict[int, list[Unit]]]:
    """Units by the index of their document: short documents share a batch, and a long one fills several."""
    batch: dict[int, list[Unit]] = {}
    words = 0
    for index, transcript in enumerate(transcripts):
        for unit in transcript.units:
            batch.setdefault(index, []).append(unit)
            words += len(unit.words)
            if words >= _WORDS_AT_ONCE:
                yield batch
                batch, words = {}, 0
    yield from [batch] if batch else []


def _labelled(model: "Model", transcripts: Sequence[Transcript]) -> list[Transcript]:
    from tqdm import tqdm

    found: list[list[Unit]] = [[] for _ in transcripts]
    total = sum(len(unit.words) for transcript in transcripts for unit in transcript.units)
    is_short = total <= _WORDS_AT_ONCE
    with tqdm(total=total, unit=" words", unit_scale=True, leave=False, disable=is_short or None) as bar:
        for batch in _batches(transcripts):
            parts = [replace(transcripts[index], units=tuple(units)) for index, units in batch.items()]
            for index, part in zip(batch, model.label_all(parts), strict=True):
                found[index] += part.units
                bar.update(sum(len(unit.words) for unit in part.units))
    return [replace(one.with_units(units), problems=()) for one, units in zip(transcripts, found, strict=True)]
