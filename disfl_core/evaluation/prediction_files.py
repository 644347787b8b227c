"""Any system's output as a `System`: an annotated file, per-word labels, or text."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import PurePath
from typing import TypeVar

import numpy as np

from disfl_core.cleaning import clean_turns, clean_unit
from disfl_core.errors import DisflError
from disfl_core.evaluation.alignment.answers import answer_lines
from disfl_core.evaluation.alignment.labelled import match_labelled
from disfl_core.evaluation.alignment.match import Line, Stream
from disfl_core.evaluation.alignment.text import match_text
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.signature import identity
from disfl_core.evaluation.system import INFERRED, System, judge_flags, judge_units
from disfl_core.evaluation.text.fates import Fates
from disfl_core.evaluation.text.systems import text_system
from disfl_core.formats import format_of, read_bytes
from disfl_core.formats.decoding import BOM, LINE_END, decode
from disfl_core.formats.switchboard import call_named
from disfl_core.progress import Progress, no_progress
from disfl_core.transcript import Filler, Repair, Transcript, Unit
from disfl_core.transcript.alignment import NONE, words_of
from disfl_core.transcript.words import counted

_MARKUP = re.compile(r"\[[^\n]{1,300}? \+[^\n]{0,300}?\]|\{[FEDCA] [^{}\n]{1,300}\}")
_WORD_AND_LABEL = re.compile(r"\S+\s+[EO]")
_SPEAKER = re.compile(r"\s*@{0,2}[A-Z]\.\d+:")

_Part = TypeVar("_Part")
_Output = list[str] | Transcript
"""One document of a system's: lines of text, or labels."""


@dataclass(frozen=True)
class Predictions:
    """One system's output, in one file or several."""

    label: str
    """What messages call it: the file or folder."""
    files: tuple[tuple[str, bytes], ...]

    @cached_property
    def hash(self) -> str:
        """Of the files' bytes."""
        return hashlib.sha256(b"".join(data for _, data in self.files)).hexdigest()[:12]


def system_from_files(name: str, predictions: Predictions, gold: Gold, *, progress: Progress = no_progress) -> System:
    """Files of text or of labels. Their content says which, whatever their names."""
    progress(f"Loading {name}", 0)
    outputs = [named for file, data in predictions.files for named in _outputs(file, data, gold)]
    return _system(name, f"file-{predictions.hash}", predictions.label, outputs, gold, progress)


def system_from_transcripts(
    name: str, transcripts: Sequence[Transcript], gold: Gold, *, checkpoint: str, progress: Progress = no_progress
) -> System:
    """Transcripts without labels are taken as a system's text."""
    return _system(name, checkpoint, name, list(map(_named_output, transcripts)), gold, progress)


def _named_output(transcript: Transcript) -> tuple[int | str, _Output]:
    return identity(transcript), transcript if transcript.labelled else [turn.text for turn in transcript.turns]


def _outputs(file: str, data: bytes, gold: Gold) -> list[tuple[int | str, _Output]]:
    entry, call = format_of(file), call_named(file)
    name = call.number if call else PurePath(file).stem
    if file.lower().endswith(".json") and (texts := _listed_texts(data)):
        return [(name, texts)]
    if entry is None or entry.name in ("text", "tsv"):
        lines = LINE_END.split(decode(data, file)[0].removeprefix(BOM))
        filled = [line.strip() for line in lines if line.strip() and not line.startswith("#")]
        if len(filled) > 1 and all(map(_WORD_AND_LABEL.fullmatch, filled[1:])):
            heading = "" if _WORD_AND_LABEL.fullmatch(filled[0]) else filled[0]
            return list(
                map(_named_output, read_bytes("\n".join(lines).replace(heading, "", 1).encode(), file, "conll"))
            )
        if entry is None or entry.name == "text":
            if any(map(_MARKUP.search, filled)):
                return list(map(_named_output, read_bytes(_as_turns(lines).encode(), file, "dff")))
            return [(name, _without_foreign_labels(lines, data, file, gold))]
    return list(map(_named_output, read_bytes(data, file)))


def _listed_texts(data: bytes) -> list[str] | None:
    """A JSON list of texts, or an object of them by id, as question-answering code writes its predictions."""
    with suppress(ValueError, RecursionError):
        found = json.loads(data)
        if isinstance(found, dict) and "text" not in found:
            found = list(found.values())
        if isinstance(found, list) and all(isinstance(text, str) for text in found):
            return [" ".join(text.split()) for text in found]
    return None


def _as_turns(lines: list[str]) -> str:
    """Marked lines without the Treebank's numbered turns are a unit each."""
    if any(map(_SPEAKER.match, lines)):
        return "\n".join(lines)
    bare = (re.sub(r"^\s*[A-Z]:\s|\s-?/\s*$", "", line) for line in lines if not line.lstrip().startswith("```"))
    return "\n".join(f"A.{number}: {line} /" for number, line in enumerate(bare, 1) if line.strip())


def _without_foreign_labels(lines: list[str], data: bytes, file: str, gold: Gold) -> list[str]:
    """A recogniser names the speakers in its own way, and adds times. The reader of plain text knows those."""
    with suppress(DisflError):
        turns = [turn for transcript in read_bytes(data, file, "text") for turn in transcript.turns]
        speakers = {turn.speaker for turn in turns}
        is_foreign = len(speakers) > 1 and not speakers <= {unit.speaker for unit in gold.units}
        if (is_foreign and len(turns) > len(speakers)) or any(turn.start is not None for turn in turns):
            return [turn.text for turn in turns]
    return lines


def _system(
    name: str, checkpoint: str, label: str, outputs: list[tuple[int | str, _Output]], gold: Gold, progress: Progress
) -> System:
    def aligning(_: str, done: float) -> None:
        progress(f"Aligning {name}", done)

    chosen = _in_gold_order(outputs, gold)
    transcripts = [output for output in chosen if isinstance(output, Transcript)]
    if len(transcripts) == len(chosen):
        system = _from_labels(name, checkpoint, label, transcripts, gold, aligning)
    else:
        texts = (text for output in chosen for text in (output if isinstance(output, list) else clean_turns(output)))
        match, method = match_text(gold.reference, answer_lines(texts, gold.reference), aligning)
        if not match.stream.keys:
            raise DisflError(f"{label}: there are no words in it")
        match.refuse_other_data(gold, label, "line")
        system = text_system(name, checkpoint, gold, match, method)
    if len(chosen) < len(outputs):
        system.notes.append(f"Ignored: {counted(len(outputs) - len(chosen), 'document')} of it that the gold lacks.")
    return system


def _in_gold_order(outputs: Sequence[tuple[int | str, _Part]], gold: Gold) -> list[_Part]:
    """By name if the system names every gold document; otherwise as they come."""
    by_name: dict[int | str, list[_Part]] = {}
    for name, output in outputs:
        by_name.setdefault(name, []).append(output)
    wanted = [identity(document.transcript) for document in gold.documents]
    if len(set(wanted)) == len(wanted) and all(name in by_name for name in wanted):
        return [output for name in wanted for output in by_name[name]]
    return [output for _, output in outputs]


def _from_labels(
    name: str, checkpoint: str, label: str, transcripts: list[Transcript], gold: Gold, progress: Progress
) -> System:
    units = [unit for transcript in transcripts for unit in transcript.units]
    words = [(number, word) for number, unit in enumerate(units, 1) for word in unit.words]
    # Units that run across turns put the words in another order than they were spoken in.
    places = [(place, at) for at, one in enumerate(transcripts) for unit in one.units for place in unit.places]
    spoken = np.lexsort(np.array(places).T)
    orders = [np.arange(len(words)), *([spoken] if (np.diff(spoken) < 0).any() else [])]
    streams = [Stream.of(Line(words[at][0], [words[at][1]]) for at in order.tolist()) for order in orders]
    del words, places
    match, index = match_labelled(gold, streams, label, progress)
    partner = np.append(orders[index], NONE)[match.first[gold.reference.scored]]

    probability = None
    if all(unit.probability is not None for unit in units):
        probability = np.array([*(value for unit in units for value in unit.probability or ()), 0.0])[partner]
        if not ((probability >= 0) & (probability <= 1)).all():
            raise DisflError(f"{label}: a probability must be a number from 0 to 1")
        probability = probability.astype(np.float32)
    alignment = match.alignment("labelled words")
    notes, warnings = [str(alignment)], []
    if all(map(_has_brackets, transcripts)):
        parts = judge_units(gold, _with_own_brackets(units, partner, gold))
    else:
        parts = judge_flags(gold, np.array([*(flag for unit in units for flag in unit.edited), False])[partner])
        notes.append(INFERRED)
    if malformed := sum(bool(unit.problems) for unit in units):
        notes.append(f"{counted(malformed, 'malformed unit')} in it, read as well as the markup allows.")
    if missing := alignment.count("missing"):
        where = match.place(gold, gold.reference.scored[np.argmax(partner == NONE)])
        warnings.append(
            f"It has no label for {counted(missing, 'scored word')}, which count as not edited. "
            f"The first is where {where}."
        )
    texts = (text for one in transcripts for text in clean_turns(one)) if index else map(clean_unit, units)
    lines = [Line(number, words_of(text)) for number, text in enumerate(texts, 1)]
    fates = Fates.of(match_text(gold.reference, lines, progress)[0])
    system = System.of(name, checkpoint, gold, parts)
    return replace(system, probability=probability, fates=fates, alignment=alignment, notes=notes, warnings=warnings)


def _has_brackets(transcript: Transcript) -> bool:
    """A reader's brackets for per-word labels rest on the file's tokens, so they are found again on the gold's."""
    source = transcript.source
    return not source or not (
        source.format == "conll" or (source.format == "jsonl" and b'"repairs"' not in source.data)
    )


def _with_own_brackets(units: Sequence[Unit], partner: np.ndarray, gold: Gold) -> Iterator[Unit]:
    """Each of the system's units over the scored words that it stands for, whose numbers are its places."""
    words = [word for unit in gold.units for word in unit.words]
    numbers = np.argsort(partner, kind="stable")
    # For each of the system's words, how many scored words belong to the words before it.
    before = np.searchsorted(partner[numbers], np.arange(sum(len(unit.words) for unit in units) + 1))
    first = 0
    for unit in units:
        edges = before[first : first + len(unit.words) + 1]
        first += len(unit.words)
        places = tuple(numbers[edges[0] : edges[-1]].tolist())
        if places and unit.repairs:
            moved = (edges - edges[0]).tolist()
            yield Unit(tuple(words[place] for place in places), places).annotated(
                {Repair(moved[a], moved[b], moved[c]) for a, b, c in unit.repairs if moved[a] < moved[b]},
                {Filler(moved[a], moved[b], kind) for a, b, kind in unit.fillers if moved[a] < moved[b]},
            )
