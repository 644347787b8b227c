"""Which outputs suit a transcript, what each of them loses, and how several documents share one."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from mimetypes import guess_type

from disfl_core.errors import DisflError
from disfl_core.formats import FORMATS, Format, read_bytes, write_bytes, writer_named
from disfl_core.formats.treebank import dff
from disfl_core.paths import safe_name
from disfl_core.transcript import Transcript, Unit
from disfl_core.transcript.words import counted, plain_form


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
    return all(turn.start is not None for turn in transcript.turns if turn.words)


def _losses(transcript: Transcript, target: Format) -> Iterator[str]:
    source = transcript.source
    origin = FORMATS[source.format] if source else None
    route = origin and origin.name, target.name
    if transcript.labelled and target.cannot_hold and route != ("conll", "conll"):
        yield target.cannot_hold
    if source and route == ("chat", "chat") and b"\n%mor:" in source.data:
        yield "the alignment of %mor and %gra wherever a retrace changes (run MOR again)"
    if route[0] == "xlsx" and target.is_table and origin != target:
        yield "formatting and the other sheets"
    if target.needs_word_times and (
        untimed := sum(not times for times, _ in target.module.cut_runs(transcript.respaced()))
    ):
        yield f"{counted(untimed, 'cut')} without times of their own"
    if origin and (
        origin == target
        or route == ("text", "clean")
        or target.needs_word_times
        or (origin.is_table and target.is_table)
    ):
        return
    if not target.holds_speakers and len({turn.speaker for turn in transcript.turns}) > 1:
        yield "speakers"
    if not target.holds_times and any(turn.start is not None for turn in transcript.turns):
        if target.name not in ("docx", "clean", "salt"):
            yield "times"
        elif any(turn.end is not None for turn in transcript.turns):
            yield "end times"
    if target.name == "chat":
        yield "punctuation and symbols that CHAT does not allow in words"
    if origin and origin.passes_over:
        yield "act tags" if route == ("utt", "dff") else origin.passes_over


def what_is_lost(transcript: Transcript, format_name: str) -> str:
    """A sentence on what this format leaves out of the transcript and its file; empty if nothing."""
    losses = "; ".join(_losses(transcript, FORMATS[format_name]))
    return f"Leaves out {losses}." if losses else ""


def _labels(unit: Unit) -> tuple:
    return tuple(map(plain_form, unit.words)), unit.repairs, unit.fillers, unit.ending == "abandoned"


def corrections_lost(original: Transcript, corrected: Transcript, format_name: str) -> int:
    """How many of the corrected units would not be read back from this format just as they are."""
    entry, as_imported = FORMATS[format_name], {(unit.places, _labels(unit)) for unit in original.units}
    wanted = Counter(_labels(unit) for unit in corrected.units if (unit.places, _labels(unit)) not in as_imported)
    # Clean text shows a correction by what it cuts.
    if not wanted or not entry.cannot_hold or entry.cleans:
        return 0
    written = read_bytes(write_bytes([corrected], format_name), file_name(corrected, format_name), format_name)
    return (wanted - Counter(_labels(unit) for one in written for unit in one.units)).total()


def file_name(transcript: Transcript, format_name: str) -> str:
    kind = ".clean" if format_name == "clean" else ""
    return f"{safe_name(transcript.name)}{kind}{FORMATS[format_name].suffixes[0]}"


def downloads_for(transcript: Transcript) -> list[Download]:
    """The formats worth offering, with the transcript's own first. `write_bytes` gives the content of each."""
    own = filter(None, [own_format(transcript)])
    is_timed = _is_timed(transcript)
    has_word_times = any(turn.times for turn in transcript.turns)
    offered = (
        name
        for name, entry in FORMATS.items()
        if entry.is_usual
        or (entry.needs_times and is_timed and name != "sbv")
        or (entry.needs_word_times and has_word_times)
    )
    downloads = []
    for name in dict.fromkeys([*own, *offered]):
        file = file_name(transcript, name)
        mime = guess_type(file)[0] or "application/octet-stream"
        downloads.append(Download(name, FORMATS[name].title, file, mime, what_is_lost(transcript, name)))
    return downloads


def shares_a_file(transcript: Transcript, format_name: str) -> bool:
    """Whether a document can be written to one file with others, and still be told apart."""
    if format_name == "dff":
        return dff.can_share_a_file(transcript)
    if FORMATS[format_name].is_table and transcript.source and FORMATS[transcript.source.format].is_table:
        return False
    return hasattr(writer_named(format_name).module, "write_many")


def check_writable(transcript: Transcript, entry: Format, among_others: bool) -> Transcript:
    if entry.needs_source and _source_format(transcript) != entry.name:
        raise DisflError(f"{transcript.name}: only a {entry.title} file can be written as one; try --to jsonl or dff")
    if entry.needs_times and not _is_timed(transcript):
        raise DisflError(f"{transcript.name}: {entry.title} need start and end times, which this transcript lacks")
    if entry.needs_word_times and not any(turn.times for turn in transcript.turns):
        raise DisflError(f"{transcript.name}: cuts need a time for each word, which this transcript lacks")
    if among_others and not shares_a_file(transcript, entry.name):
        raise DisflError(
            f"these documents cannot share one {entry.suffixes[0]} file; "
            "write them to a folder (-o FOLDER/) or use --to jsonl"
        )
    return transcript
