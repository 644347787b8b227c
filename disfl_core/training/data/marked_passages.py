"""Passages in which only the words taken back are marked, one on each line.

``[a first try,]`` is said again or replaced, ``{a false start-}`` is dropped for another sentence, and ``<uh,>`` is a
pause or an editing phrase. Units, markers and the ends of repairs are not marked, so training leaves them open.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from disfl_core.errors import DisflError
from disfl_core.models.transformer.inputs import heard_words
from disfl_core.transcript import Filler, Repair, Unit
from disfl_core.transcript.words import FILLED_PAUSES, divided, plain_form

_STRETCH = re.compile(r"(\[[^][{}]*\]|\{[^][{}]*\}|<[^][{}<>]*>)")


class MarkedPassage(NamedTuple):
    unit: Unit
    """As the model hears it. A false start is a restart, and any other repair ends one word after its pauses."""
    marks_pauses: bool
    """Whether its file marks pauses at all. If so, a word outside ``< >`` is none."""


def passage_files(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for the ``.txt`` files in it."""
    return [file for path in paths for file in (sorted(path.glob("*.txt")) if path.is_dir() else [path])]


def read_all(paths: Iterable[Path]) -> list[MarkedPassage]:
    """A file that is named twice counts twice."""
    return [passage for file in passage_files(paths) for passage in read_passages(file)]


def read_passages(path: Path) -> list[MarkedPassage]:
    """Raises `DisflError` for a mark that is not closed."""
    try:
        lines = path.read_text("utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise DisflError(f"{path}: marked passages must be saved as UTF-8") from error
    marks_pauses = any(stretch[0] == "<" for line in lines for stretch in _STRETCH.findall(line))
    units = (_unit(line, f"{path}:{number}") for number, line in enumerate(lines, 1))
    return [MarkedPassage(unit, marks_pauses) for unit in units if unit.words]


def _unit(line: str, where: str) -> Unit:
    words: list[str] = []
    spaces: list[bool] = []
    stretches = []
    for number, part in enumerate(_STRETCH.split(line)):
        opener, text = (part[0], part[1:-1]) if number % 2 else ("", part)
        if stray := re.search(r"[][{}]", text):
            raise DisflError(f"{where}: this {stray[0]} has no partner, or lies inside another mark")
        start = len(words)
        for pieces in map(divided, text.split()):
            words += pieces
            spaces += [*[False] * (len(pieces) - 1), True]
        stretches.append((opener, start, len(words)))
    indexes, heard = heard_words(tuple(words), spaces)
    repairs = [Repair(start, end, end) for opener, start, end in stretches if opener in ("[", "{") and start < end]
    replaced = {start for opener, start, _ in stretches if opener == "["}
    fillers = [one for opener, start, end in stretches if opener == "<" for one in _fillers(words, start, end)]
    between = {index for filler in fillers for index in range(filler.start, filler.end)}
    between.update(index for repair in repairs for index in range(repair.start, repair.end))
    following = [at for at in indexes if at not in between and plain_form(words[at]) not in FILLED_PAUSES]
    repairs = [
        repair._replace(end=next((at + 1 for at in following if at >= repair.end), len(words)))
        if repair.start in replaced
        else repair
        for repair in repairs
    ]
    spoken = Unit.of(words).annotated(repairs, fillers).keeping(indexes)
    return Unit.of(heard).annotated(spoken.repairs, spoken.fillers)


def _fillers(words: list[str], start: int, end: int) -> Iterator[Filler]:
    """Each pause stands alone, and the words between pauses are an editing phrase."""
    pauses = [at for at in range(start, end) if plain_form(words[at]) in FILLED_PAUSES]
    for first, stop in pairwise(sorted({start, end, *pauses, *(at + 1 for at in pauses)})):
        yield Filler(first, stop, "F" if first in pauses else "E")


def fluent_passage(words: list[str]) -> MarkedPassage:
    """Edited text, in which brackets are no marks."""
    return MarkedPassage(_unit(re.sub(r"[][{}<>]", "", " ".join(words)), ""), marks_pauses=True)
