"""Error analysis from Python: ``evaluate("gold/", models=["acnn"], predictions=["mine.conll"]).scores()``."""

from collections.abc import Sequence
from pathlib import Path

from disfl_core.analysis.results import Analysis
from disfl_core.analysis.systems import function_system, model_system, read_predictions, system_names
from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.prediction_files import system_from_files, system_from_transcripts
from disfl_core.evaluation.protocols import DEFAULT_PROTOCOL, protocol_named
from disfl_core.evaluation.signature import data_hash
from disfl_core.formats.pairs.pairing import paired_by_name, with_references
from disfl_core.inputs.corpus import read_corpus
from disfl_core.models import checkpoint_folder
from disfl_core.models.card import Card
from disfl_core.models.foreign import TextFunction, function_name
from disfl_core.progress import Progress, no_progress
from disfl_core.transcript import Transcript

__all__ = ["Analysis", "evaluate"]


def evaluate(
    gold: str | Path | Sequence[Transcript],
    models: Sequence[str | Path | TextFunction] = (),
    predictions: Sequence[str | Path] = (),
    split: str | None = None,
    protocol: str = DEFAULT_PROTOCOL,
    *,
    progress: Progress = no_progress,
    annotations: dict[str, Sequence[Transcript]] | None = None,
    reference: str | Path | None = None,
    reference_column: str | None = None,
) -> Analysis:
    """Score models, prediction files or folders, and named `annotations` in memory. With none, the default model.

    `gold` is a file or folder, of which `split` is read, or transcripts that have been read already. Where it has no
    labels, `reference` is a file or folder of fluent versions, or `reference_column` their column in the same table.
    A model is a name, a folder, ``hf:NAME``, or a function from a text to its clean text or to a label for each word.
    """
    annotations = annotations or {}
    functions = [model for model in models if callable(model)]
    folders = list(dict.fromkeys(checkpoint_folder(model) for model in models if not callable(model)))
    if not (models or predictions or annotations):
        folders = [checkpoint_folder()]
    paths = list(dict.fromkeys(map(Path, predictions)))
    files = [read_predictions(path) for path in paths]
    transcripts = _read_gold(gold, split, reference, reference_column)
    prepared = Gold(transcripts, protocol_named(protocol), split=split, progress=progress)
    wanted = [(Card.read(folder).name, folder) for folder in folders] + [(path.stem, path) for path in paths]
    wanted += [(name := function_name(one), Path(f"{name} {at}")) for at, one in enumerate(functions, 1)]
    names = iter(system_names(wanted))
    by_folder = {next(names): folder for folder in folders}
    # Files first: a refusal should not wait for the models.
    from_files = [system_from_files(next(names), file, prepared, progress=progress) for file in files]
    from_files += [
        system_from_transcripts(name, some, prepared, checkpoint=f"file-{data_hash(some)}", progress=progress)
        for name, some in annotations.items()
    ]
    from_models = [model_system(name, folder, prepared, progress=progress) for name, folder in by_folder.items()]
    from_models += [function_system(next(names), function, prepared, progress=progress) for function in functions]
    return Analysis(prepared, [*from_models, *from_files])


def _read_gold(
    gold: str | Path | Sequence[Transcript], split: str | None, reference: str | Path | None, column: str | None
) -> list[Transcript]:
    if isinstance(gold, str | Path):
        gold = read_corpus([gold], split, options={"reference_column": column} if column else None)
    return with_references(gold, read_corpus([reference])) if reference else paired_by_name(gold)
