"""Measure how many of a model's wrong words lie in the units that "Next doubtful" leads to."""

import argparse
from collections import Counter
from pathlib import Path

from disfl_core import models
from disfl_core.annotation.unsure import least_sure
from disfl_core.models.base import Model
from disfl_core.training.data.marked_passages import passage_files, read_passages
from disfl_core.transcript import Transcript, Turn
from disfl_core.transcript.words import FILLED_PAUSES, plain_form


def tally(model: Model, file: Path) -> Counter[str]:
    """A file is one document. Pauses are not judged, since the marks take them in or leave them out at will."""
    gold = [passage.unit for passage in read_passages(file)]
    taken_back = [flag for unit in gold for flag in unit.edited]
    units = model.label(Transcript.of_turns(file.stem, [Turn("A", unit.words) for unit in gold])).units
    wrong = {
        place
        for unit in units
        for place, word, flag in zip(unit.places, unit.words, unit.edited, strict=True)
        if flag != taken_back[place] and plain_form(word) not in FILLED_PAUSES
    }
    stops = least_sure(units)
    read = {place for stop in stops for place in stop.unit.places}
    return Counter(
        units=len(units),
        stops=len(stops),
        words=len(taken_back),
        read=len(read),
        wrong=len(wrong),
        caught=len(wrong & read),
        fruitful=sum(not wrong.isdisjoint(stop.unit.places) for stop in stops),
    )


def row(name: str, counts: Counter[str]) -> str:
    pairs = ("stops", "units"), ("read", "words"), ("caught", "wrong"), ("fruitful", "stops")
    shares = "".join(f"{counts[part] / max(counts[whole], 1):>16.0%}" for part, whole in pairs)
    return f"{name:<12}{counts['wrong']:>12,}{shares}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("passages", type=Path, nargs="+", help="files of marked passages, or their folder")
    parser.add_argument("--model")
    options = parser.parse_args()
    model, total = models.load(options.model), Counter[str]()
    headings = "units checked", "words read", "errors caught", "stops with one"
    print(f"{'':<12}{'wrong words':>12}{''.join(f'{heading:>16}' for heading in headings)}")
    for file in passage_files(options.passages):
        total += (counts := tally(model, file))
        print(row(file.stem, counts))
    print(row("all", total))
