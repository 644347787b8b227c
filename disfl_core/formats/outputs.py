"""Which outputs suit a transcript, what each of them loses, and how several documents share one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from mimetypes import guess_type

from disfl_core.errors import DisflError
from disfl_core.formats import FORMATS, Format, writer_named
from disfl_core.formats.tables.table import TABLE_FORMATS
from disfl_core.formats.treebank import dff
from disfl_core.transcript import Transcript

_CAPTIONS = ("vtt", "srt")
_USUAL = ("dff", "clean", "docx", "csv", "xlsx", "jsonl", "conll", "chat")
_KEEP_TIMES = (*TABLE_FORMATS, *_CAPTIONS, "jsonl", "chat")
_UNSAFE_IN_FILE_NAME = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^\.')
_FIRST_TURN = re.compile(rb"\s*[A-Z]\.1:")

_UNINTERPRETED = {
    "dff": "the header, noises and comments",
    "utt": "the header, act tags, noises and comments",
    "utt_csv": "act tags, parses, noises and comments",
    "dps": "the header and part-of-speech tags",
    "conllu": "lemmas, tags and the dependency tree",
    "nxt": "word times, act types, noises and the disfluency types that are not repairs",
    "docx": "formatting",
    **dict.fromkeys(TABLE_FORMATS, "the other columns"),
    **dict.fromkeys(_CAPTIONS, "cue settings and styles"),
    "whisper": "word times and scores",
    "chat": "headers, dependent tiers and codes",
    "textgrid": "the other tiers",
    "eaf": "the other tiers",
}
_CUT_WORDS = "the repairs and filled pauses, which are cut"
_INEXPRESSIBLE = {
    **dict.fromkeys(("whisper", *_CAPTIONS), _CUT_WORDS),
    "text": "all labels",
    "docx": "repair ends and types",
    "conll": "repair ends and fillers",
    "chat": "repair ends and the kinds of filler",
}


@dataclass(frozen=True)
class Download:
    format: str
    title: str
    file_name: str
    mime: str
    loses: str
    """A sentence, or empty where nothing is lost."""


def own_format(transcript: Transcript) -> str | None:
    """The format that gives a transcript back in the form that it came in, if any does."""
    origin = _source_format(transcript)
    return "clean" if origin == "text" else origin if origin and FORMATS[origin].writes else None


def _source_format(transcript: Transcript) -> str | None:
    return transcript.source.format if transcript.source else None


def _is_timed(transcript: Transcript) -> bool:
    return all(turn.start is not None and turn.end is not None for turn in transcript.turns if turn.words)


def _rewrites_source(origin: str | None, target: str) -> bool:
    return (
        origin == target
        or (origin, target) == ("text", "clean")
        or (origin in TABLE_FORMATS and target in TABLE_FORMATS)
    )


def _losses(transcript: Transcript, target: str) -> Iterator[str]:
    origin = _source_format(transcript)
    if transcript.labelled and target in _INEXPRESSIBLE and not origin == target == "conll":
        yield _INEXPRESSIBLE[target]
    if origin == target == "chat" and transcript.source and b"\n%mor:" in transcript.source.data:
        yield "the alignment of %mor and %gra wherever a retrace changes (run MOR again)"
    if origin == "xlsx" and target in TABLE_FORMATS:
        yield "charts and images" if target == "xlsx" else "formatting and the other sheets"
    if _rewrites_source(origin, target):
        return
    if target in ("text", "conll") and len({turn.speaker for turn in transcript.turns}) > 1:
        yield "speakers"
    if target not in _KEEP_TIMES and any(turn.start is not None for turn in transcript.turns):
        yield "end times" if target == "docx" else "times"
    if target == "chat":
        yield "punctuation and symbols that CHAT does not allow in words"
    if (origin, target) == ("utt", "dff"):
        yield "act tags"
    elif origin in _UNINTERPRETED:
        yield _UNINTERPRETED[origin]


def what_is_lost(transcript: Transcript, format_name: str) -> str:
    """A sentence on what this format leaves out of the transcript and its file; empty if nothing."""
    losses = "; ".join(_losses(transcript, format_name))
    return f"Leaves out {losses}." if losses else ""


def file_name(transcript: Transcript, format_name: str) -> str:
    stem = _UNSAFE_IN_FILE_NAME.sub("_", transcript.name)[:120] or "transcript"
    return f"{stem}{'.clean' * (format_name == 'clean')}{FORMATS[format_name].suffixes[0]}"


def downloads_for(transcript: Transcript) -> list[Download]:
    """The formats worth offering, with the transcript's own first. `write_bytes` gives the content of each."""
    own = filter(None, [own_format(transcript)])
    downloads = []
    for name in dict.fromkeys([*own, *_USUAL, *(_CAPTIONS if _is_timed(transcript) else ())]):
        file = file_name(transcript, name)
        mime = guess_type(file)[0] or "application/octet-stream"
        downloads.append(Download(name, FORMATS[name].title, file, mime, what_is_lost(transcript, name)))
    return downloads


def shares_a_file(transcript: Transcript, format_name: str) -> bool:
    """Whether a document can be written to one file with others, and still be told apart."""
    if format_name == "dff":
        return bool(_FIRST_TURN.match(dff.write(transcript)))
    if format_name in TABLE_FORMATS and _source_format(transcript) in TABLE_FORMATS:
        return False
    return hasattr(writer_named(format_name).module, "write_many")


def check_writable(transcript: Transcript, entry: Format, among_others: bool) -> Transcript:
    if entry.needs_source and _source_format(transcript) != entry.name:
        raise DisflError(f"{transcript.name}: only a {entry.title} file can be written as one; try --to jsonl or dff")
    if entry.name in _CAPTIONS and not _is_timed(transcript):
        raise DisflError(f"{transcript.name}: {entry.title} need start and end times, which this transcript lacks")
    if among_others and not shares_a_file(transcript, entry.name):
        raise DisflError(
            f"these documents cannot share one {entry.suffixes[0]} file; "
            "write them to a folder (-o FOLDER/) or use --to jsonl"
        )
    return transcript
