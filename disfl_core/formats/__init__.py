"""The one list of formats. A format's module, and so its library, is imported only when it is used."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePath
from types import ModuleType

from disfl_core.errors import DisflError
from disfl_core.formats.limits import check_size, check_words
from disfl_core.formats.switchboard import recognised
from disfl_core.formats.treebank.sniffing import is_markup
from disfl_core.transcript import Transcript


@dataclass(frozen=True)
class Format:
    """A module with ``read(data, file) -> list[Transcript]``, ``write(transcript) -> bytes``, or both.

    One that can hold several documents also has ``write_many(transcripts) -> Iterator[bytes]``.
    """

    name: str
    package: str
    title: str
    suffixes: tuple[str, ...]
    reads: bool = True
    writes: bool = True
    options: tuple[str, ...] = ()
    """The keyword arguments that `read` takes."""
    cleans: bool = False
    """Whether `write` gives clean text, and so takes `drop_markers`."""
    needs_source: bool = False
    """Whether `write` can only change a file of this format, and not make a new one."""

    @property
    def module(self) -> ModuleType:
        return import_module(f"{__name__}.{self.package}.{self.name}")


_COLUMNS = ("text_column", "speaker_column")
FORMATS = {
    entry.name: entry
    for entry in (
        Format("dff", "treebank", "Treebank disfluency markup", (".dff",)),
        Format("text", "prose", "Plain text", (".txt",), options=("lines",)),
        Format("clean", "prose", "Clean text", (".txt",), reads=False, cleans=True),
        Format("docx", "prose", "Word document", (".docx",), cleans=True),
        Format("utt_csv", "treebank", "SwDA table", (".utt.csv",), writes=False),
        Format("csv", "tables", "CSV table", (".csv",), options=_COLUMNS, cleans=True),
        Format("tsv", "tables", "TSV table", (".tsv",), options=_COLUMNS, cleans=True),
        Format("xlsx", "tables", "Excel workbook", (".xlsx",), options=(*_COLUMNS, "sheet"), cleans=True),
        Format("vtt", "captions", "WebVTT captions", (".vtt",), cleans=True),
        Format("srt", "captions", "SRT subtitles", (".srt",), cleans=True),
        Format("whisper", "recognisers", "Whisper JSON", (".json",), cleans=True, needs_source=True),
        Format("chat", "chat", "CHAT", (".cha",)),
        Format("textgrid", "tiers", "Praat TextGrid", (".TextGrid",), options=("tier",), needs_source=True),
        Format("eaf", "tiers", "ELAN", (".eaf",), options=("tier",), needs_source=True),
        Format("utt", "treebank", "SwDA transcript", (".utt",), needs_source=True),
        Format("dps", "treebank", "Treebank tagged markup", (".dps",), writes=False),
        Format("conllu", "tokens", "CoNLL-U", (".conllu",), writes=False),
        Format("nxt", "tokens", "AMI NXT", (".nxt",), writes=False),
        Format("conll", "tokens", "Word-per-line labels", (".conll",)),
        Format("jsonl", "tokens", "JSON Lines", (".jsonl",)),
    )
}
_FOREIGN_SUFFIXES = (".doc", ".htm", ".html", ".numbers", ".ods", ".odt", ".pages", ".pdf", ".rtf", ".xls", ".xml")


def format_of(file: str, writing: bool = False) -> Format | None:
    name = PurePath(file).name.lower()
    usable = (entry for entry in FORMATS.values() if (entry.writes if writing else entry.reads))
    return next((entry for entry in usable if any(name.endswith(suffix.lower()) for suffix in entry.suffixes)), None)


def read_bytes(
    data: bytes, file: str, format_name: str | None = None, options: Mapping[str, str] | None = None
) -> list[Transcript]:
    """The documents in a file, whose format is taken from its name unless one is given.

    Each format takes the `options` that it knows. Raises `Ambiguous` where it needs one that is not there.
    """
    check_size(len(data), file)
    entry = FORMATS[format_name] if format_name else format_of(file)
    if entry is None and (suffix := PurePath(file).suffix.lower()) in _FOREIGN_SUFFIXES:
        raise DisflError(f"{file}: disfl does not read {suffix} files; save it as .docx, .xlsx, .csv or .txt")
    entry = entry or FORMATS["dff" if is_markup(data) else "text"]
    if not data:
        raise DisflError(f"{file}: the input is empty")
    known = {name: value for name, value in (options or {}).items() if name in entry.options}
    transcripts = [recognised(one) for one in entry.module.read(data, file, **known) if one.units]
    if not transcripts:
        raise DisflError(f"{file}: there are no words in it")
    for transcript in transcripts:
        check_words(transcript, file)
    return transcripts


def writer_named(format_name: str) -> Format:
    entry = FORMATS.get(format_name)
    if entry is None or not entry.writes:
        known = ", ".join(name for name, entry in FORMATS.items() if entry.writes)
        raise DisflError(f"cannot write the format {format_name!r}; choose from {known}")
    return entry


def write_bytes(transcripts: Sequence[Transcript], format_name: str, drop_markers: bool = False) -> bytes:
    """One file. Several documents are refused unless the format can keep them apart."""
    return b"".join(write_parts(transcripts, format_name, drop_markers, len(transcripts) != 1))


def write_parts(
    transcripts: Iterable[Transcript], format_name: str, drop_markers: bool, several: bool
) -> Iterator[bytes]:
    """One file, in parts that are made as the documents come."""
    from disfl_core.formats.outputs import check_writable

    entry = writer_named(format_name)
    checked = (check_writable(transcript, entry, several) for transcript in transcripts)
    settings = {"drop_markers": drop_markers} if entry.cleans else {}
    if several and hasattr(entry.module, "write_many"):
        return entry.module.write_many(checked, **settings)
    return (entry.module.write(transcript, **settings) for transcript in checked)
