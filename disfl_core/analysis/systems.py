"""Turn checkpoints and paths into systems. A model is loaded only if some document is not in the cache."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from disfl_core import models
from disfl_core.errors import DisflError
from disfl_core.evaluation.gold import Document, Gold
from disfl_core.evaluation.prediction_cache import PredictionCache
from disfl_core.evaluation.prediction_files import Predictions
from disfl_core.evaluation.signature import identity, opening_hash
from disfl_core.evaluation.system import System, judge, on_scored_words
from disfl_core.formats.switchboard import call_named
from disfl_core.inputs.corpus import corpus_files
from disfl_core.models.base import Model
from disfl_core.models.capabilities import ShowsEmbeddings
from disfl_core.models.card import Card
from disfl_core.paths import CHECKPOINTS
from disfl_core.progress import Progress, no_progress
from disfl_core.transcript.words import counted

_WORDS_ASKED_AT_ONCE = 50


def model_system(
    name: str, folder: Path, gold: Gold, progress: Progress = no_progress, load: Callable[[], Model] | None = None
) -> System:
    card = Card.read(folder)
    deciding = card.checkpoint_hash
    if gold.protocol.grouping:  # a model may leave it to the default one to find the units
        deciding += "-" + Card.read(models.checkpoint_folder()).checkpoint_hash
    stored = PredictionCache(deciding, gold.protocol.name)
    parts = {at: arrays for at, document in enumerate(gold.documents) if (arrays := stored.get(document))}
    if wanted := [at for at in range(len(gold.documents)) if at not in parts]:
        progress(f"Loading {name}", 0)
        model = load() if load else models.load(folder)
        is_unknown: dict[str, bool] = {}
        given = [gold.protocol.given(gold.documents[at].transcript) for at in wanted]
        for at, predicted in zip(wanted, model.for_scoring().label_each(given, progress=progress), strict=True):
            document = gold.documents[at]
            parts[at] = judge(document, on_scored_words(document, predicted.units))
            if isinstance(model, ShowsEmbeddings):
                parts[at]["unknown"] = _unknown(model, document, is_unknown)
            stored.put(document, parts[at])
    system = System.of(name, card.checkpoint_hash, gold, [parts[at] for at in sorted(parts)])
    system.warnings.extend(_training_overlap(card, gold))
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


def _training_overlap(card: Card, gold: Gold) -> list[str]:
    trained_on = {call.number if (call := call_named(name)) else name for name in card.data.documents}
    openings = set(card.data.openings)
    given = [document.transcript for document in gold.documents]
    seen = [one.name for one in given if identity(one) in trained_on or opening_hash(one) in openings]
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
