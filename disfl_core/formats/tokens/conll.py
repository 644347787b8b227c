"""Word-per-line labels: a word, a tab and E (edited) or O, with a blank line between units."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import PurePath

from disfl_core.errors import DisflError
from disfl_core.formats.decoding import lines_of
from disfl_core.formats.label_origins import as_stated, with_statement
from disfl_core.formats.verbatim import with_filled_pauses
from disfl_core.transcript import Source, Transcript, Unit
from disfl_core.transcript.brackets import bracketed

_NEW_DOCUMENT = "# newdoc id = "
_LABELLED = re.compile(r"(\S+)\s+([EOeo])")


def _units(lines: Sequence[str], file: str, first_line: int) -> Iterator[Unit]:
    numbered = enumerate(map(str.strip, lines), first_line)
    for is_unit, block in groupby(numbered, key=lambda pair: bool(pair[1])):
        words, edited = [], []
        for number, line in block if is_unit else ():
            if match := _LABELLED.fullmatch(line):
                words.append(match[1])
                edited.append(match[2] in "Ee")
            elif "\t" in line or not line.startswith("#"):
                raise DisflError(f"{file}:{number}: expected a word, a tab and E or O, but found {line[:40]!r}")
        if words:
            yield bracketed(with_filled_pauses(Unit.of(words)), edited)


def read(source: Source, file: str) -> list[Transcript]:
    lines = lines_of(source)
    starts = sorted({0, *(index for index, line in enumerate(lines) if line.startswith(_NEW_DOCUMENT))})
    transcripts = []
    for start, end in pairwise([*starts, len(lines)]):
        is_named = lines[start].startswith(_NEW_DOCUMENT)
        name = lines[start].removeprefix(_NEW_DOCUMENT).strip() if is_named else PurePath(file).stem
        own = Source("conll", "\n".join(lines[start:end]).encode())
        transcript = Transcript.of_units(name, _units(lines[start:end], file, start + 1), own)
        transcripts.append(as_stated(transcript, own.text))
    return transcripts


def write(transcript: Transcript) -> bytes:
    text = "\n".join(
        "".join(f"{word}\t{'E' if edited else 'O'}\n" for word, edited in zip(unit.words, unit.edited, strict=True))
        for unit in transcript.units
    )
    return with_statement(text, transcript, 0, "# ", "\n").encode()


def write_many(transcripts: Iterable[Transcript]) -> Iterator[bytes]:
    for at, one in enumerate(transcripts):
        yield b"\n" * bool(at) + f"{_NEW_DOCUMENT}{' '.join(one.name.split())}\n".encode() + write(one)
