"""Tell disfluency markup from plain text where a file's name does not."""

import re

HEAD_BYTES = 8_000
_MARKED_TURN = re.compile(rb"^[ \t]*@{0,2}[A-Z]\.\d+:[^\n]{0,2000}?(?:\{[FEDCA] | \+ | -?/(?:\s|$))", re.MULTILINE)
_FEWEST_TURNS = 2


def is_markup(data: bytes) -> bool:
    """Numbered turns with braces, interruption points or unit ends, as in ``A.1: {F Uh, } yes. /``."""
    return len(_MARKED_TURN.findall(data[:HEAD_BYTES])) >= _FEWEST_TURNS
