"""Any system's output as a `System`: an annotated file, per-word labels, or cleaned text."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from disfl_core.errors import DisflError
from disfl_core.evaluation.alignment.cleaned import fillers_of, match_cleaned
from disfl_core.evaluation.alignment.labelled import match_labelled
from disfl_core.evaluation.alignment.reference import Match, Reference, Stream
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.labels import NONE
from disfl_core.evaluation.signature import identity
from disfl_core.evaluation.system import Alignment, System, judge
from disfl_core.formats import format_of, read_bytes
from disfl_core.formats.decoding import BOM, decode
from disfl_core.progress import Progress, no_progress
from disfl_core.transcript import Filler, FillerKind, Repair, Transcript, Unit
from disfl_core.transcript.brackets import bracketed
from disfl_core.transcript.words import UH_AND_UM, counted

_EDITING_PHRASES: dict[tuple[str, ...], FillerKind] = {("i", "mean"): "E", ("you", "know"): "D"}
_INFERRED = "It gives no brackets, so disfl inferred its repairs' ends, types and interregna."


@dataclass(frozen=True)
class Predictions:
    """One system's output, in one file or several."""

    label: str
    """What messages call it: the file or folder."""
    files: tuple[tuple[str, bytes], ...]

    @cached_property
    def hash(self) -> str:
        return hashlib.sha256(b"".join(data for _, data in self.files)).hexdigest()[:12]


def system_from_files(name: str, predictions: Predictions, gold: Gold, progress: Progress = no_progress) -> System:
    progress(f"Aligning {name}", 0)
    entries = [format_of(file) for file, _ in predictions.files]
    if all(entry is None or entry.name == "text" for entry in entries):
        texts = (decode(data, file)[0].removeprefix(BOM).splitlines() for file, data in predictions.files)
        text = "".join(f"{line}\n" for lines in texts for line in lines)
        return _from_cleaned(name, predictions, text, gold, progress)
    transcripts = [transcript for file, data in predictions.files for transcript in read_bytes(data, file)]
    return system_from_transcripts(name, transcripts, gold, predictions.label, predictions.hash, progress)


def system_from_transcripts(
    name: str, transcripts: Sequence[Transcript], gold: Gold, label: str, digest: str, progress: Progress = no_progress
) -> System:
    if unlabelled := [transcript.name for transcript in transcripts if not transcript.labelled]:
        raise DisflError(f"{label}: {unlabelled[0]} has no labels; cleaned text must come as a .txt file")
    chosen = _in_gold_order(transcripts, gold)
    units = [unit for transcript in chosen for unit in transcript.units]
    words = [(number, word) for number, unit in enumerate(units, 1) for word in unit.words]
    # Units that run across turns put the words in another order than they were spoken in.
    spoken = np.lexsort(np.array([(p, at) for at, one in enumerate(chosen) for u in one.units for p in u.places]).T)
    orders = [np.arange(len(words)), *([spoken] if (np.diff(spoken) < 0).any() else [])]
    streams = [Stream.of((words[at][0], [words[at][1]]) for at in order.tolist()) for order in orders]
    del words
    match, index = match_labelled(Reference(gold), streams, label)
    partner = np.append(orders[index], NONE)[match.word]

    probability = None
    if all(unit.probability is not None for unit in units):
        probability = np.array([*(value for unit in units for value in unit.probability or ()), 0.0])[partner]
        if not ((probability >= 0) & (probability <= 1)).all():
            raise DisflError(f"{label}: a probability must be a number from 0 to 1")
    notes = []
    if all(map(_has_brackets, chosen)):
        predicted = _with_own_brackets(units, partner, match)
    else:
        edited = np.array([*(flag for unit in units for flag in unit.edited), False])[partner]
        predicted = _with_inferred_brackets(gold, edited)
        notes.append(_INFERRED)
    if len(chosen) < len(transcripts):
        notes.append(f"Ignored: {counted(len(transcripts) - len(chosen), 'document')} of it that the gold lacks.")
    system = _system(name, digest, gold, predicted, match.alignment("labelled words"), notes, progress)
    if malformed := sum(bool(unit.problems) for unit in units):
        system.notes.append(f"{counted(malformed, 'malformed unit')} in it, read as well as the markup allows.")
    return replace(system, probability=None if probability is None else probability.astype(np.float32))


def _from_cleaned(name: str, predictions: Predictions, text: str, gold: Gold, progress: Progress) -> System:
    reference = Reference(gold)
    fillers = fillers_of(reference)
    match, method = match_cleaned(reference, text, predictions.label, fillers)
    edited = match.missing & (gold.labels.edited | ~fillers)
    rule = "A word that it deleted counts as edited, unless the gold marks that word as only a filler."
    predicted = _with_inferred_brackets(gold, edited, deleted_fillers=match.missing & fillers)
    return _system(name, predictions.hash, gold, predicted, match.alignment(method, True), [rule, _INFERRED], progress)


def _has_brackets(transcript: Transcript) -> bool:
    """A reader's brackets for per-word labels rest on the file's tokens, so they are found again on the gold's."""
    source = transcript.source
    return not source or not (
        source.format == "conll" or (source.format == "jsonl" and b'"repairs"' not in source.data)
    )


def _in_gold_order(transcripts: Sequence[Transcript], gold: Gold) -> list[Transcript]:
    """By name if the file names every gold document; otherwise as they come."""
    by_name: dict[int | str, list[Transcript]] = {}
    for transcript in transcripts:
        by_name.setdefault(identity(transcript), []).append(transcript)
    wanted = [identity(one.transcript) for one in gold.documents]
    if len(set(wanted)) == len(wanted) and all(name in by_name for name in wanted):
        return [transcript for name in wanted for transcript in by_name[name]]
    return list(transcripts)


def _with_own_brackets(units: Sequence[Unit], partner: np.ndarray, match: Match) -> Iterator[Unit]:
    """Each of the system's units over the scored words that it stands for, whose numbers are its places."""
    words = match.reference.words
    numbers = np.argsort(partner, kind="stable")
    # For each of the system's words, how many scored words belong to the words before it.
    before = np.searchsorted(partner[numbers], np.arange(sum(len(unit.words) for unit in units) + 1))
    for number in numbers[: before[0]].tolist():
        yield Unit((words[number],), (number,))
    first = 0
    for unit in units:
        edges = before[first : first + len(unit.words) + 1]
        first += len(unit.words)
        places = tuple(numbers[edges[0] : edges[-1]].tolist())
        if places:
            moved = (edges - edges[0]).tolist()
            yield Unit(tuple(words[place] for place in places), places).annotated(
                {Repair(moved[a], moved[b], moved[c]) for a, b, c in unit.repairs if moved[a] < moved[b]},
                {Filler(moved[a], moved[b], kind) for a, b, kind in unit.fillers if moved[a] < moved[b]},
            )


def _with_inferred_brackets(
    gold: Gold, edited: np.ndarray, deleted_fillers: np.ndarray | None = None
) -> Iterator[Unit]:
    for unit, start in zip(gold.units, gold.unit_starts.tolist(), strict=False):
        span = slice(start, start + len(unit.words))
        bare = Unit(unit.words, tuple(range(span.start, span.stop)))
        flags = edited[span].tolist()
        if any(flags):
            known = [] if deleted_fillers is None else deleted_fillers[span].tolist()
            bare = bracketed(bare.annotated((), _likely_fillers(unit.words, flags, known)), flags)
        yield bare


def _likely_fillers(words: tuple[str, ...], edited: list[bool], deleted: list[bool]) -> list[Filler]:
    """Without them, "the uh the" would look like a correction."""
    fillers: list[Filler] = []
    at, after_reparandum = 0, False
    while at < len(words):
        phrase = _EDITING_PHRASES.get(words[at : at + 2]) if after_reparandum and not edited[at] else None
        length = 2 if phrase else 1
        kind = phrase or ("F" if words[at] in UH_AND_UM else "D" if deleted and deleted[at] else None)
        if kind:
            fillers.append(Filler(at, at + length, kind))
        after_reparandum = edited[at] or (after_reparandum and kind is not None)
        at += length
    return fillers


def _system(
    name: str,
    digest: str,
    gold: Gold,
    predicted: Iterator[Unit],
    alignment: Alignment,
    notes: list[str],
    progress: Progress,
) -> System:
    """`predicted` are placed by the gold's word numbers, and are shared out among its documents here."""
    first_words = gold.unit_starts[gold.document_starts].tolist()
    document_of = gold.document_of[gold.unit_of]
    by_document: list[list[Unit]] = [[] for _ in gold.documents]
    for unit in predicted:
        first, last = document_of[min(unit.places)], document_of[max(unit.places)]
        for at in range(first, last + 1):
            part = (
                unit if first == last else unit.keeping(np.flatnonzero(document_of[list(unit.places)] == at).tolist())
            )
            by_document[at].append(replace(part, places=tuple(place - first_words[at] for place in part.places)))
    parts = []
    for at, document in enumerate(gold.documents):
        progress(f"Scoring {name}", at / len(gold.documents))
        parts.append(judge(document, by_document[at]))
        by_document[at] = []
    warnings = []
    if missing := alignment.count("missing"):
        warnings.append(f"It has no label for {counted(missing, 'scored word')}, which count as not edited.")
    system = System.of(name, f"file-{digest}", gold, parts)
    return replace(system, probability=None, alignment=alignment, notes=[_told(alignment), *notes], warnings=warnings)


def _told(alignment: Alignment) -> str:
    counts = alignment.counts
    aligned = counts["same"] + counts["retokenised"] + counts["changed"]
    deleted = f" It deleted {counted(alignment.deleted, 'word')}." if alignment.deleted else ""
    return (
        f"Aligned {counted(aligned, 'word')} as {alignment.method}: {alignment.same:,} the same but for case and "
        f"punctuation, {alignment.retokenised:,} split or joined, {counts['changed']:,} changed. "
        f"It invented {counted(counts['invented'], 'word')}.{deleted}"
    )
