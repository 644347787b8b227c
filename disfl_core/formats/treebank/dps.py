"""Treebank `.dps`: a unit on each line, with a part-of-speech tag on each token."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from disfl_core.errors import DisflError
from disfl_core.formats.decoding import lines_of
from disfl_core.formats.treebank.embedded import parse_lines
from disfl_core.formats.treebank.lexer import escape
from disfl_core.formats.treebank.marked_file import to_transcript
from disfl_core.transcript import Source, Transcript

_SPEAKER = re.compile(r"\s*Speaker([A-Z])\d+/\S+(?:\s+\./\.)?")
_ENDINGS = {"E_S": "/", "N_S": "-/"}
_JOINS_THE_WORD_BEFORE = re.compile(r"n't|'(?:s|m|d|re|ve|ll)?|[,.?!;:]+", re.IGNORECASE)
_UNINTELLIGIBLE = "MUMBLEx"


def _markup(line: str) -> str:
    pieces: list[str] = []
    words: dict[int, str] = {}
    last = None
    for token in line.split():
        form = token.rpartition("/")[0]
        if not form:
            pieces.append(_ENDINGS.get(token, token))
        elif last is not None and _JOINS_THE_WORD_BEFORE.fullmatch(form):
            words[last] += form
        elif form != _UNINTELLIGIBLE and any(map(str.isalnum, form)):
            last = len(pieces)
            words[last] = form
            pieces.append(form)
        else:
            last = None
    return " ".join(escape(words[at]) if at in words else piece for at, piece in enumerate(pieces))


def _lines(body: list[str]) -> Iterator[tuple[str, str, bool]]:
    speaker = ""
    for line in body:
        label = _SPEAKER.match(line)
        speaker = label[1] if label else speaker
        yield speaker, _markup(line[label.end() :] if label else line), not label


def read(source: Source, file: str) -> list[Transcript]:
    lines = lines_of(source)
    first = next((index for index, line in enumerate(lines) if _SPEAKER.match(line)), None)
    if first is None:
        raise DisflError(f"{file}: no line looks like a .dps speaker label such as 'SpeakerA1/SYM ./.'")
    if stray := next((number for number, line in enumerate(lines[:first], 1) if line.endswith(tuple(_ENDINGS))), 0):
        raise DisflError(f"{file}:{stray}: this unit comes before the first speaker label")
    markup = parse_lines(_lines(lines[first:]), file, first + 1)
    return [to_transcript(markup, PurePath(file).stem, source)]
