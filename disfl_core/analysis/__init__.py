"""Error analysis from Python: ``evaluate("gold/", models=["acnn"], predictions=["mine.conll"]).scores()``."""

from collections.abc import Sequence
from pathlib import Path

from disfl_core.analysis.results import Analysis
from disfl_core.analysis.systems import model_system, read_predictions, system_names
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.prediction_files import system_from_files, system_from_transcripts
from disfl_core.evaluation.protocols import DEFAULT_PROTOCOL, protocol_named
from disfl_core.evaluation.signature import data_hash
from disfl_core.inputs.corpus import read_corpus
from disfl_core.models import checkpoint_folder
from disfl_core.models.card import Card
from disfl_core.progress import Progress, no_progress
from disfl_core.transcript import Transcript

__all__ = ["Analysis", "evaluate"]


def evaluate(
    gold: str | Path | Sequence[Transcript],
    models: Sequence[str | Path] = (),
    predictions: Sequence[str | Path] = (),
    split: str | None = None,
    protocol: str = DEFAULT_PROTOCOL,
    progress: Progress = no_progress,
    annotations: dict[str, Sequence[Transcript]] | None = None,
) -> Analysis:
    """Score models, prediction files or folders, and named `annotations` in memory. With none, the default model.

    `gold` is a file or folder, of which `split` is read, or transcripts that have been read already.
    """
    annotations = annotations or {}
    folders = [checkpoint_folder(model) for model in models] or (
        [] if predictions or annotations else [checkpoint_folder()]
    )
    folders, paths = list(dict.fromkeys(folders)), list(dict.fromkeys(map(Path, predictions)))
    files = [read_predictions(path) for path in paths]
    transcripts = read_corpus([gold], split) if isinstance(gold, str | Path) else gold
    prepared = Gold(transcripts, protocol_named(protocol), split=split, progress=progress)
    names = system_names(
        [(Card.read(folder).name, folder) for folder in folders] + [(path.stem, path) for path in paths]
    )
    # Files first: a refusal should not wait for the models.
    from_files = [
        system_from_files(name, file, prepared, progress)
        for name, file in zip(names[len(folders) :], files, strict=True)
    ]
    from_files += [
        system_from_transcripts(name, some, prepared, name, data_hash(some), progress)
        for name, some in annotations.items()
    ]
    from_models = [model_system(name, folder, prepared, progress) for name, folder in zip(names, folders, strict=False)]
    return Analysis(prepared, [*from_models, *from_files])
