"""What `.dff` and `.utt` share: an opaque header, and a body that is written back with only its edits."""

import re
from collections.abc import Callable

from disfl_core.formats.decoding import BOM, newline_of
from disfl_core.formats.label_origins import as_stated, with_statement
from disfl_core.formats.treebank.parser import Markup
from disfl_core.formats.treebank.writer import rewrite
from disfl_core.transcript import Source, Transcript

LINE_START = r"(?:(?<=[\r\n])|\A\ufeff?)"
RULE = "=" * 72
_HEADER_RULE = re.compile(rf"{LINE_START}[ \t]*={{10,}}[ \t]*(?=[\r\n]|\Z)")


def body_start(text: str, first_turn: re.Pattern[str]) -> int:
    """Where the header ends. A rule further down, after the turns have begun, is not the header's."""
    rule = _HEADER_RULE.search(text)
    if rule and not any(label["number"] for label in first_turn.finditer(text, 0, rule.start())):
        return rule.end()
    return int(text.startswith("\ufeff"))


def to_transcript(markup: Markup, name: str, source: Source) -> Transcript:
    transcript = Transcript(name, markup.turns, markup.units, source=source, problems=tuple(markup.problems))
    return as_stated(transcript, markup.text)


def edited_text(transcript: Transcript, source: Source, parse: Callable[[str, str], Markup]) -> str:
    text = rewrite(parse(source.text, transcript.name), transcript.units)
    newline = newline_of(text)
    rule = "" if _HEADER_RULE.search(text) else f"{newline}{RULE}{newline * 2}"
    return with_statement(text, transcript, int(text.startswith(BOM)), after=newline + rule)
