"""SwDA `.utt`: disfluency markup with a dialogue-act tag and a label on every line."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from disfl_core.errors import DisflError
from disfl_core.formats.decoding import encode
from disfl_core.formats.passages import quoted
from disfl_core.formats.treebank.lexer import escape_labels
from disfl_core.formats.treebank.marked_file import LINE_START, body_start, edited_text, to_transcript
from disfl_core.formats.treebank.parser import Markup, Stretch
from disfl_core.transcript import Source, Transcript

_LINE = re.compile(rf"{LINE_START}[ \t]*(?:\S+?[ \t]+)?(?P<label>@*(?P<speaker>[A-Z])\.(?P<number>\d+))[ \t]+utt\d+:")


def _lines(text: str) -> Iterator[tuple[re.Match[str], Stretch]]:
    heads = list(_LINE.finditer(text, body_start(text, _LINE)))
    previous = None
    for head, end in zip(heads, [*(head.start() for head in heads[1:]), len(text)], strict=False):
        turn = head["speaker"], head["number"]
        yield head, Stretch(head["speaker"], head.end(), end, continues_turn=turn == previous)
        previous = turn


def parse(text: str, file: str) -> Markup:
    stretches = [stretch for _, stretch in _lines(text)]
    if not stretches:
        raise DisflError(f"{file}: no line looks like SwDA's 'sd  A.1 utt1: words /'")
    markup = Markup(text, stretches, file)
    start = body_start(text, _LINE)
    if unread := text[start : next(_LINE.finditer(text, start)).start()].strip("= \t\r\n"):
        markup.warn(text.index(unread, start), f"this comes before the first label, and is not read: {quoted(unread)}")
    return markup


def read(source: Source, file: str) -> list[Transcript]:
    return [to_transcript(parse(source.text, file), PurePath(file).stem, source)]


def write(transcript: Transcript) -> bytes:
    source = transcript.source
    assert source
    return encode(edited_text(transcript, source, parse), source)


def as_dff_text(text: str) -> str:
    """Drop the act tags and keep all else: header, noises, comments and markup."""
    newline = "\r\n" if "\r\n" in text else "\n"
    pieces = [text[: body_start(text, _LINE)]]
    for head, stretch in _lines(text):
        gap = newline * 2 if pieces[-1].strip("\ufeff") else ""
        pieces.append(f"{newline} " if stretch.continues_turn else f"{gap}{head['label']}:  ")
        pieces.append(escape_labels(text[stretch.start : stretch.end].strip()) or " ")
    return "".join(pieces) + newline
