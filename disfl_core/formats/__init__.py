"""The one list of formats. A format's module, and so its library, is imported only when it is used."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from pathlib import PurePath
from types import ModuleType
from typing import Any

from disfl_core.collector import collector_paused
from disfl_core.errors import DisflError
from disfl_core.formats.decoding import decode
from disfl_core.formats.label_origins import reviewed
from disfl_core.formats.limits import check_size, check_words
from disfl_core.formats.sniffing import foreign_structure, format_shown, has_marks, is_markup
from disfl_core.formats.switchboard import recognised
from disfl_core.transcript import Source, Transcript


@dataclass(frozen=True)
class Format:
    """A module with ``read(source, file) -> list[Transcript]``, ``write(transcript) -> bytes``, or both.

    One that can hold several documents also has ``write_many(transcripts) -> Iterator[bytes]``.
    """

    name: str
    module_name: str
    title: str
    suffixes: tuple[str, ...]
    reads: bool = True
    writes: bool = True
    options: tuple[str, ...] = ()
    """The answers that `read` looks for in its source's options."""
    cleans: bool = False
    """Whether `write` gives clean text, and so takes `drop_markers`."""
    needs_source: bool = False
    """Whether `write` can only change a file of this format, and not make a new one."""
    needs_times: bool = False
    is_usual: bool = False
    """Whether it is offered for every transcript."""
    needs_word_times: bool = False
    is_binary: bool = False
    decodes_itself: bool = False
    is_table: bool = False
    shares_module: bool = False
    """Whether its module serves several formats, so that its writers are told the name of this one."""
    passes_over: str = ""
    """What its files hold that no other format is given."""
    cannot_hold: str = ""
    """What it leaves out of the labels."""
    holds_speakers: bool = True
    holds_times: bool = False

    @property
    def module(self) -> ModuleType:
        return import_module(f"{__name__}.{self.module_name}")

    def call(self, function: str, *arguments: object, **keywords: object) -> Any:
        """Call one of its module's writers."""
        named = {"format_name": self.name} if self.shares_module else {}
        return getattr(self.module, function)(*arguments, **keywords, **named)


_CUT = "the repairs and filled pauses, which are cut"
_COLUMNS = ("text_column", "speaker_column", "time_unit")
_table = partial(
    Format, options=_COLUMNS, cleans=True, is_table=True, holds_times=True, passes_over="the other columns"
)
_timed = partial(Format, cleans=True, holds_times=True, cannot_hold=_CUT)
_captions = partial(_timed, needs_times=True, shares_module=True, passes_over="cue settings and styles")
_tiers = partial(Format, options=("tier",), needs_source=True, passes_over="the other tiers")
_corpus = partial(Format, writes=False)
# fmt: off
FORMATS = {entry.name: entry for entry in (
    Format("dff", "treebank.dff", "Treebank disfluency markup", (".dff",), is_usual=True,
           passes_over="the header, noises and comments"),
    Format("text", "prose.text", "Plain text", (".txt",), options=("lines", "speakers"), holds_speakers=False,
           cannot_hold="all labels"),
    Format("clean", "prose.clean", "Clean text", (".txt",), reads=False, cleans=True, is_usual=True),
    Format("docx", "prose.docx", "Word document", (".docx",), options=("speakers",), cleans=True,
           is_usual=True, is_binary=True,
           passes_over="formatting", cannot_hold="repair ends and types"),
    _corpus("utt_csv", "treebank.utt_csv", "SwDA table", (".utt.csv",),
            passes_over="act tags, parses, noises and comments"),
    _table("csv", "tables.table", "CSV table", (".csv",), shares_module=True, is_usual=True),
    _table("tsv", "tables.table", "TSV table", (".tsv",), shares_module=True),
    _table("xlsx", "tables.xlsx", "Excel workbook", (".xlsx",), options=(*_COLUMNS, "sheet"), is_usual=True,
           is_binary=True),
    Format("jsonl", "tokens.jsonl", "JSON Lines", (".jsonl",), is_usual=True, holds_times=True),
    Format("conll", "tokens.conll", "Word-per-line labels", (".conll",), is_usual=True, holds_speakers=False,
           cannot_hold="repair ends and fillers"),
    Format("chat", "chat.chat", "CHAT", (".cha",), is_usual=True, holds_times=True,
           passes_over="headers, dependent tiers and codes", cannot_hold="repair ends and the kinds of filler"),
    _captions("vtt", "captions.cue_files", "WebVTT captions", (".vtt",)),
    _captions("srt", "captions.cue_files", "SRT subtitles", (".srt",)),
    _captions("sbv", "captions.cue_files", "YouTube SBV captions", (".sbv",)),
    Format("cuts", "captions.cuts", "Cuts, as Audacity labels", (".cuts.txt",), reads=False, cleans=True,
           needs_word_times=True, holds_times=True),
    _timed("whisper", "recognisers.whisper", "Whisper JSON", (".json",), options=("time_unit",), needs_source=True,
           passes_over="scores"),
    _corpus("recogniser", "recognisers.whisper", "Recogniser JSON", (".json3",), passes_over="scores"),
    Format("salt", "salt.salt", "SALT", (".slt",), is_usual=True, passes_over="headers, codes and morpheme marks",
           cannot_hold="repair ends and types, and most editing terms and discourse markers"),
    _tiers("textgrid", "tiers.textgrid", "Praat TextGrid", (".TextGrid",)),
    _tiers("eaf", "tiers.eaf", "ELAN", (".eaf",), decodes_itself=True),
    Format("utt", "treebank.utt", "SwDA transcript", (".utt",), needs_source=True,
           passes_over="the header, act tags, noises and comments"),
    _corpus("dps", "treebank.dps", "Treebank tagged markup", (".dps",),
            passes_over="the header and part-of-speech tags"),
    _corpus("conllu", "tokens.conllu", "CoNLL-U", (".conllu",), passes_over="lemmas, tags and the dependency tree"),
    _corpus("pairs", "pairs.files", "Pairs of disfluent and fluent text, as JSON", (),
            options=(*_COLUMNS, "reference_column"), passes_over="the other fields"),
    _corpus("nxt", "tokens.nxt", "AMI NXT", (".nxt",), is_binary=True,
            passes_over="act types, noises and the disfluency types that are not repairs"),
)}
# fmt: on
_DISFL_QA = re.compile(rb'"disfluent"\s*:\s*"')
_PROSE_SUFFIXES = ("", ".txt", ".text", ".md")
_FOREIGN_SUFFIXES = (".doc", ".htm", ".html", ".numbers", ".ods", ".odt", ".pages", ".pdf", ".rtf", ".xls", ".xml")


def format_of(file: str, writing: bool = False) -> Format | None:
    """By the longest suffix that fits."""
    name = PurePath(file).name.lower()
    usable = (entry for entry in FORMATS.values() if (entry.writes if writing else entry.reads))
    fitting = [(len(suffix), entry) for entry in usable for suffix in entry.suffixes if name.endswith(suffix.lower())]
    return max(fitting, key=lambda pair: pair[0])[1] if fitting else None


def _unreadable(file: str, what: str) -> DisflError:
    suffixes = " ".join(suffix for entry in FORMATS.values() if entry.reads for suffix in entry.suffixes)
    return DisflError(f"{file}: {what}. The formats that it reads are {suffixes}; --from names one whatever the suffix")


def _by_content(source: Source, file: str) -> Source:
    """For plain text, and for a suffix that we do not know. A structured file is never read as prose."""
    text = source.text
    if name := format_shown(text) or ("dff" if is_markup(source.data) else None):
        return replace(source, format=name)
    if structure := foreign_structure(text, PurePath(file).suffix.lower() not in _PROSE_SUFFIXES):
        raise _unreadable(file, f"it holds {structure}, which disfl will not read as plain text")
    return FORMATS["dff"].module.from_marked_text(source) if has_marks(text) else source


def _source(data: bytes, file: str, format_name: str | None, options: Mapping[str, str]) -> Source:
    entry = FORMATS[format_name] if format_name else format_of(file)
    if entry is None and (suffix := PurePath(file).suffix.lower()) in _FOREIGN_SUFFIXES:
        raise _unreadable(file, f"disfl does not read {suffix} files")
    entry = entry or FORMATS["text"]
    if not data:
        raise DisflError(f"{file}: the input is empty")
    if data.startswith(b"ooBinaryFile"):
        raise DisflError(f"{file}: this is a binary TextGrid; in Praat, choose Save as text file")
    is_text = not entry.is_binary and not entry.decodes_itself
    source = Source(entry.name, data, decode(data, file, options.get("encoding", ""))[1] if is_text else "utf-8")
    source = _by_content(source, file) if entry.name == "text" and not format_name else source
    if file.lower().endswith((".json", ".jsonl")) and (
        options.get("reference_column") or _DISFL_QA.search(data, 0, 4000)
    ):
        source = replace(source, format="pairs")
    known = (*FORMATS[source.format].options, "reference_column")
    return replace(source, options={name: value for name, value in options.items() if name in known})


@collector_paused()
def read_bytes(
    data: bytes, file: str, format_name: str | None = None, options: Mapping[str, str] | None = None
) -> list[Transcript]:
    """The documents in a file, whose format is taken from its name or its content unless one is given.

    Each format takes the `options` that it knows. Raises `Ambiguous` where it needs one that is not there.
    """
    check_size(len(data), file)
    source = _source(data, file, format_name, options or {})
    entry = FORMATS[source.format]
    has_pairs = entry.is_table and source.options.get("reference_column")
    read = FORMATS["pairs"].module.read_table if has_pairs else entry.module.read
    transcripts = [recognised(one) for one in read(source, file) if one.units]
    if not transcripts:
        raise DisflError(f"{file}: there are no words in it")
    for transcript in transcripts:
        check_words(transcript, file)
    return list(map(reviewed, transcripts)) if options and options.get("reviewed") else transcripts


def _writable(transcript: Transcript) -> Transcript:
    """A stored document whose source is now read otherwise is written anew, since its words would land elsewhere."""
    source = transcript.source
    if source and source.is_stale and not FORMATS[source.format].needs_source:
        texts = None
        with suppress(DisflError):
            texts = [
                turn.text for one in FORMATS[source.format].module.read(source, transcript.name) for turn in one.turns
            ]
        if texts != [turn.text for turn in transcript.turns]:
            transcript = replace(transcript, source=None)
    return transcript.respaced()


def writer_named(format_name: str) -> Format:
    entry = FORMATS.get(format_name)
    if entry is None or not entry.writes:
        known = ", ".join(name for name, entry in FORMATS.items() if entry.writes)
        raise DisflError(f"cannot write the format {format_name!r}; choose from {known}")
    return entry


@collector_paused()
def write_bytes(transcripts: Sequence[Transcript], format_name: str, drop_markers: bool = False) -> bytes:
    """One file. Several documents are refused unless the format can keep them apart."""
    return b"".join(write_parts(transcripts, format_name, drop_markers, len(transcripts) != 1))


def write_parts(
    transcripts: Iterable[Transcript], format_name: str, drop_markers: bool, several: bool
) -> Iterator[bytes]:
    """One file, in parts that are made as the documents come."""
    from disfl_core.formats.outputs import check_writable

    entry = writer_named(format_name)
    checked = (check_writable(_writable(transcript), entry, several) for transcript in transcripts)
    settings = {"drop_markers": drop_markers} if entry.cleans else {}
    if several and hasattr(entry.module, "write_many"):
        return entry.call("write_many", checked, **settings)
    return (entry.call("write", transcript, **settings) for transcript in checked)
