"""A line in a `.dff` header that says where its labels came from, so that a model's guesses do not pass for gold."""

import re
from dataclasses import astuple, dataclass

from disfl_core.errors import DisflError
from disfl_core.formats.decoding import BOM, decode, newline_of
from disfl_core.formats.treebank.lexer import LABEL
from disfl_core.formats.treebank.marked_file import LINE_START, body_start
from disfl_core.transcript import Transcript

_FIRST_TURN = re.compile(rf"{LINE_START}[ \t]*{LABEL}")
_LINE = re.compile(r"\ALABEL ORIGINS:[^\r\n]*?(?P<suggested>\d[\d,]{0,12}) suggested by a model[^\r\n]*(?:\r\n?|\n)")
_LONGEST_LINE = 1024


@dataclass(frozen=True)
class Origins:
    """How many units have labels of each origin."""

    imported: int = 0
    suggested: int = 0
    confirmed: int = 0

    def __add__(self, other: "Origins") -> "Origins":
        return Origins(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def __str__(self) -> str:
        return (
            f"{self.confirmed:,} confirmed by a person, {self.imported:,} as imported, "
            f"{self.suggested:,} suggested by a model and not reviewed"
        )


def with_origins(dff: bytes, origins: Origins) -> bytes:
    text, encoding = decode(dff, "the export")
    mark, text = BOM * text.startswith(BOM), text.removeprefix(BOM)
    newline = newline_of(text)
    rule = "" if body_start(text, _FIRST_TURN) else f"{newline}{'=' * 72}{newline * 2}"
    return f"{mark}LABEL ORIGINS:\t{origins}{newline}{rule}{_LINE.sub('', text)}".encode(encoding)


def unreviewed_suggestions(transcript: Transcript) -> int:
    """How many of its units the file itself says that nobody has reviewed."""
    source = transcript.source
    if source is None or source.format != "dff":
        return 0
    line = _LINE.match(source.data[:_LONGEST_LINE].decode(source.encoding, "ignore").removeprefix(BOM))
    return int(line["suggested"].replace(",", "")) if line else 0


def require_gold(transcript: Transcript, purpose: str) -> None:
    """`purpose` completes "labels to"."""
    if not transcript.labelled:
        raise DisflError(f"{transcript.name}: it has no labels to {purpose}")
    if number := unreviewed_suggestions(transcript):
        raise DisflError(
            f"{transcript.name}: it has a model's unreviewed suggestions in {number:,} of its units, which are no "
            f"labels to {purpose}; export it with 'Confirmed only' or --gold-only"
        )
