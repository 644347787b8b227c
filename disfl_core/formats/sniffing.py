"""Tell what a file is from its content, where its name does not say."""

import json
import re

from disfl_core.formats.clock import TIME

HEAD_BYTES = 8_000
_MARKED_TURN = re.compile(rb"^[ \t]*@{0,2}[A-Z]\.\d+:[^\n]{0,2000}?(?:\{[FEDCA] | \+ | -?/(?:\s|$))", re.MULTILINE)
_FEWEST_TURNS = 2
_MARKS = re.compile(r"(?<!\S)\[ (?:\[ )*[^\s\[\]+][^\[\]+\n]{0,300} \+ [^\n]{0,300}?\]|\{[FED] [^{}\n]{1,60}\}")
_SIGNATURES = {
    "vtt": re.compile(r"\s*WEBVTT"),
    "srt": re.compile(rf"\s*\d+\s*[\r\n]{TIME} *--> *{TIME}"),
    "sbv": re.compile(r"\s*\d+:\d\d:\d\d\.\d{3},\d+:\d\d:\d\d\.\d{3}\s*[\r\n]"),
    "chat": re.compile(r"\s*@(?:UTF8|Begin)\s"),
    "salt": re.compile(r"\s*\$ ?[^\W\d][^\r\n]{0,200}[\r\n]+\s*(?:[-+]|[A-Z] )"),
    "textgrid": re.compile(r'\s*File type = "ooTextFile'),
    "dff": re.compile(r"LABEL ORIGINS:\t|SPEAKER_[A-Z]:\t\"|WORDS:\tdivided"),
    "jsonl": re.compile(r'\s*\{"document": '),
}
_XML = re.compile(r"\s*<(?:\?xml|!DOCTYPE|(\w[\w:]*)[\s>](?s:.*)</\w)", re.IGNORECASE)
_JSON = re.compile(r'\s*(?:\[\s*)*\{\s*"[^"\n]*"\s*:')
_RTF = re.compile(r"\{\\rtf")
_TIMED_LINE = re.compile(r"^(?:.{0,60}\d:\d\d[:.,]\d|.{0,80}?\d\.\d+[\s|,;]+\d+\.\d)", re.MULTILINE)


def is_markup(data: bytes) -> bool:
    """Numbered turns with braces, interruption points or unit ends, as in ``A.1: {F Uh, } yes. /``."""
    return len(_MARKED_TURN.findall(data[:HEAD_BYTES])) >= _FEWEST_TURNS


def has_marks(text: str) -> bool:
    """Whether typed text has labels in it, as ``[ the, + the ]`` or ``{F um }``. One in a long text may be chance."""
    head = text[: 10 * HEAD_BYTES]
    marks = sum(bool(re.search(r"[^\W\d]{2}|\bI\b", mark)) for mark in _MARKS.findall(head))
    return marks > 0 and marks >= min(3, len(head) / 2000)


def format_shown(text: str) -> str | None:
    """The format whose beginning this text has."""
    head = text[:HEAD_BYTES].removeprefix("\ufeff")
    return next((name for name, signature in _SIGNATURES.items() if signature.match(head)), None)


def foreign_structure(text: str, has_unknown_suffix: bool) -> str | None:
    """What a file holds that would be misread as speech, in words."""
    head = text[:HEAD_BYTES].removeprefix("\ufeff")
    if _JSON.match(head) or (head.lstrip()[:1] == "[" and _is_json(text)):
        return "JSON"
    if _XML.match(head) or _RTF.match(head):
        return "RTF" if head[0] == "{" else "XML or HTML"
    if has_unknown_suffix and _TIMED_LINE.search(head):
        return "time codes"
    lines = head.splitlines()[:20]
    is_table = len(lines) > 1 and any(all(line.count(mark) >= 3 for line in lines[:-1]) for mark in "|\t")
    return "columns" if has_unknown_suffix and is_table else None


def _is_json(text: str) -> bool:
    try:
        return bool(json.loads(text.removeprefix("\ufeff")))
    except (ValueError, RecursionError):
        return False
