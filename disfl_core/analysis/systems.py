"""Turn checkpoints and paths into systems. A model is loaded only if some document is not in the cache."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from disfl_core import models
from disfl_core.cleaning import clean_words
from disfl_core.errors import DisflError
from disfl_core.evaluation.alignment.answers import answer_lines
from disfl_core.evaluation.alignment.match import Line
from disfl_core.evaluation.alignment.reference import Reference
from disfl_core.evaluation.alignment.text import match_lines
from disfl_core.evaluation.gold import Document, Gold
from disfl_core.evaluation.prediction_cache import PredictionCache
from disfl_core.evaluation.prediction_files import Predictions
from disfl_core.evaluation.protocols import Protocol
from disfl_core.evaluation.signature import identity, opening_hash
from disfl_core.evaluation.system import Arrays, System, judge, on_scored_words
from disfl_core.evaluation.text.fates import Fates
from disfl_core.evaluation.text.systems import text_system
from disfl_core.formats.switchboard import call_named
from disfl_core.inputs.corpus import corpus_files
from disfl_core.models import foreign
from disfl_core.models.base import Model
from disfl_core.models.capabilities import Rewrites, ShowsEmbeddings
from disfl_core.models.card import Card
from disfl_core.models.foreign import TextFunction
from disfl_core.paths import CHECKPOINTS
from disfl_core.progress import Progress, no_progress
from disfl_core.transcript import Transcript
from disfl_core.transcript.words import counted

_WORDS_ASKED_AT_ONCE = 50


def model_system(
    name: str, folder: Path, gold: Gold, *, progress: Progress = no_progress, load: Callable[[], Model] | None = None
) -> System:
    """Run a checkpoint on the gold's words. `load` gives its model, if the caller keeps one."""
    card = Card.read(folder)
    deciding = card.checkpoint_hash
    if gold.protocol.grouping and card.architecture != foreign.ARCHITECTURE:  # the default model may find its units
        deciding += "-" + Card.read(models.checkpoint_folder()).checkpoint_hash
    stored = PredictionCache(deciding, gold.protocol.name)
    parts = {at: arrays for at, document in enumerate(gold.documents) if (arrays := stored.get(document))}
    if wanted := [at for at in range(len(gold.documents)) if at not in parts]:
        progress(f"Loading {name}", 0)
        model = load() if load else models.load(folder)
        results = _run(model, [gold.documents[at] for at in wanted], gold.protocol, progress)
        for at, arrays in zip(wanted, results, strict=True):
            parts[at] = arrays
            stored.put(gold.documents[at], arrays)
    system = _assembled(name, card.checkpoint_hash, gold, [parts[at] for at in sorted(parts)], progress)
    system.warnings.extend(_training_overlap(card, gold))
    return system


def function_system(name: str, function: TextFunction, gold: Gold, *, progress: Progress = no_progress) -> System:
    """Nothing is cached, since nothing tells whether a function has changed."""
    model = models.load(function)
    parts = list(_run(model, gold.documents, gold.protocol, progress))
    digest = hashlib.sha256(b"".join(array.tobytes() for part in parts for array in part.values())).hexdigest()[:12]
    return _assembled(name, f"function-{digest}", gold, parts, progress)


def _run(model: Model, documents: Sequence[Document], protocol: Protocol, progress: Progress) -> Iterator[Arrays]:
    """For each document, the model's text if it writes any; or else its labels, and the fates of its clean text."""
    given = [protocol.given(document.transcript) for document in documents]
    said = [unit.text for transcript in given for unit in transcript.units]
    if isinstance(model, Rewrites) and (texts := model.rewrite(said, progress=progress)) is not None:
        lines = (" ".join(text.split()) + "\n" for text in texts)
        for transcript in given:
            text = "".join(islice(lines, len(transcript.units)))
            yield {"text": np.frombuffer(text.encode(errors="replace"), np.uint8)}
        return
    is_unknown: dict[str, bool] = {}
    scored = model.for_scoring().label_each(given, progress=progress)
    # Its edited words are scored as the Treebank means them, but its text is what a user would get.
    differs = model.card.decision.cut_threshold is not None or any(map(model.notice, given))
    shown = model.label_each(given, progress=partial(_second_task, progress)) if differs else None
    for document, bare, predicted in zip(documents, given, list(scored) if shown else scored, strict=True):
        arrays = judge(document, on_scored_words(document, predicted.units))
        if isinstance(model, ShowsEmbeddings):
            arrays["unknown"] = _unknown(model, document, is_unknown)
        yield arrays | text_fates(document, protocol, bare, next(shown) if shown else predicted)


def text_fates(document: Document, protocol: Protocol, given: Transcript, labelled: Transcript) -> Arrays:
    """What becomes of each gold word in the clean text of these labels."""
    reference = Reference([document], protocol)
    return Fates.of(match_lines(reference, reference.view(protocol), _clean_lines(given, labelled))).as_arrays()


def _second_task(progress: Progress, task: str, done: float) -> None:
    progress(f"{task} for its clean text", done)


def _clean_lines(given: Transcript, labelled: Transcript) -> list[Line]:
    lines = [Line(number, []) for number in range(len(given.units))]
    line_at = {place: line for unit, line in zip(given.units, lines, strict=True) for place in unit.places}
    for place, word in clean_words(labelled):
        line_at[place].words.append(word.strip())
    return lines


def _assembled(name: str, checkpoint: str, gold: Gold, parts: list[Arrays], progress: Progress) -> System:
    if "text" not in parts[0]:
        return System.of(name, checkpoint, gold, parts)
    texts = b"".join(part["text"].tobytes() for part in parts).decode().split("\n")[:-1]
    reference = gold.reference
    grouping = reference.view(gold.protocol)
    match = match_lines(reference, grouping, answer_lines(texts, reference, is_one_answer=False), progress)
    system = text_system(name, checkpoint, gold, match, f"text, a line for each {grouping.name}")
    if gold.has_pairs and not gold.protocol.as_typed:
        system.warnings.append(
            "It was given lower case without punctuation. The raw protocol gives each text as typed."
        )
    return system


def _unknown(model: ShowsEmbeddings, document: Document, is_unknown: dict[str, bool]) -> np.ndarray:
    words = [word for unit in document.units for word in unit.words]
    new = [word for word in dict.fromkeys(words) if word not in is_unknown]
    for start in range(0, len(new), _WORDS_ASKED_AT_ONCE):
        asked = tuple(new[start : start + _WORDS_ASKED_AT_ONCE])
        shown = model.embeddings(asked)
        is_unknown.update(dict.fromkeys(asked, False))
        is_unknown.update((asked[index], flag) for index, flag in zip(shown.indexes, shown.unknown, strict=True))
    return np.array([is_unknown[word] for word in words], dtype=bool)


def documents_trained_on(card: Card, given: Iterable[Transcript]) -> list[str]:
    """The names of those that the model knows, also under another name."""
    trained_on = {call.number if (call := call_named(name)) else name for name in card.data.documents}
    openings = set(card.data.openings)
    return [one.name for one in given if identity(one) in trained_on or opening_hash(one) in openings]


def _training_overlap(card: Card, gold: Gold) -> list[str]:
    given = [document.transcript for document in gold.documents]
    seen = documents_trained_on(card, given)
    if not seen:
        return []
    share = f"{len(seen):,} of the gold's {counted(len(given), 'document')}"
    return [f"It was trained on {share} (such as {seen[0]}), so its score here is too high."]


def read_predictions(path: Path) -> Predictions:
    """A folder is one system, with its files in the order of their names."""
    try:
        return Predictions(str(path), tuple((str(file), file.read_bytes()) for file in corpus_files([path])))
    except OSError as error:
        raise DisflError(f"{error.filename}: {error.strerror}") from error


def system_names(wanted: Sequence[tuple[str, Path]]) -> list[str]:
    """Short names, or where two share one, the file name or else the path. A bundled model keeps its own."""
    names = [name for name, _ in wanted]
    for longer in (lambda path: path.name, str):
        times = Counter(names)
        names = [
            longer(path) if times[name] > 1 and path.parent != CHECKPOINTS else name
            for name, (_, path) in zip(names, wanted, strict=True)
        ]
    return names
