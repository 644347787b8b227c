"""From a request to train to a finished checkpoint."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from importlib import import_module
from pathlib import Path
from typing import Any

import torch

from disfl_core.errors import DisflError
from disfl_core.evaluation.signature import opening_hash
from disfl_core.extras import require
from disfl_core.models import checkpoint_folder
from disfl_core.models.architectures import ARCHITECTURES
from disfl_core.models.card import CARD_FILE, About, Card, Provenance
from disfl_core.models.languages import is_english
from disfl_core.progress import Progress, no_progress
from disfl_core.training.data import TrainingData
from disfl_core.training.loop import EpochReport, fit, print_epoch
from disfl_core.training.recipe import Schedule
from disfl_core.training.run_files import recover, state_file
from disfl_core.transcript.words import counted, main_script

_SAMPLED_UNITS = 100
_SWITCHBOARD_TERMS = (
    "Non-commercial use only. Trained on the Switchboard Dialog Act Corpus (Jurafsky, Shriberg and Biasca 1997), whose "
    "disfluency labels are a preliminary version of the Penn Treebank's and which its makers offer for research."
)


@dataclass(frozen=True)
class Request:
    architecture: str | None
    output: Path
    overrides: Mapping[str, Any] = field(default_factory=dict)
    """Values for fields of the model's settings or of its schedule."""
    seed: int = 1
    start: str | None = None
    """A checkpoint to go on from."""
    command: str = ""
    about: About | None = None


def train(
    request: Request, data: TrainingData, *, progress: Progress = no_progress, on_epoch: EpochReport = print_epoch
) -> Card:
    """Train to the end, or go on with the same run where it was stopped."""
    start = checkpoint_folder(request.start) if request.start else None
    parent = Card.read(start) if start else None
    architecture = parent.architecture if parent else str(request.architecture)
    if architecture not in ARCHITECTURES:
        raise DisflError(f"disfl can run a {architecture} model, but not train one")
    if package := ARCHITECTURES[architecture].training_package:
        require(package)
    recipe_class = import_module(f"disfl_core.training.recipes.{architecture}").RECIPE
    settings = parent.settings if parent else recipe_class.default_settings
    usual = recipe_class.default_schedule.fitted_to(data.word_count, bool(start))
    scheduled = asdict(usual)
    if unknown := request.overrides.keys() - settings.keys() - scheduled.keys():
        raise DisflError(f"there is no setting {min(unknown)!r}; choose from {', '.join([*scheduled, *settings])}")
    for name, value in request.overrides.items():
        _check_value(name, value, (scheduled | settings)[name])
    schedule = replace(usual, **{k: v for k, v in request.overrides.items() if k in scheduled})
    card = Card(
        request.output.name,
        architecture,
        {name: request.overrides.get(name, value) for name, value in settings.items()},
        ARCHITECTURES[architecture].description,
        terms=_SWITCHBOARD_TERMS if data.has_switchboard else parent.terms if parent else "",
        command=request.command,
        seed=request.seed,
        data=_provenance(data, schedule, parent.data if parent else Provenance()),
    )
    torch.manual_seed(request.seed)
    recipe = recipe_class(card, data, schedule, start)
    card.data.sources = list(dict.fromkeys(card.data.sources))
    if request.about:
        request.about.describe(card)
    _check_output(request.output, card)
    fit(recipe, schedule, data.dev, request.output, progress=progress, on_epoch=on_epoch)
    best = Card.read(request.output)
    best.curve = card.curve
    best.write(request.output)
    state_file(request.output).unlink(missing_ok=True)
    return best


def _provenance(data: TrainingData, schedule: Schedule, inherited: Provenance) -> Provenance:
    """Going on with the same data adds nothing to what the card inherits."""
    sources = list(inherited.sources)
    if data.train:
        kind = "Switchboard calls" if data.has_switchboard else "documents"
        size = f"{len(data.units):,} units, with {data.left_out:,} malformed ones left out"
        sources.append(f"{len(data.train):,} {kind}: {size}")
    if data.passages:
        sources.append(counted(len(data.passages), "marked passage"))
    units = [*data.units, *(passage.unit for passage in data.passages)]
    sample = [word for unit in units[:: len(units) // _SAMPLED_UNITS + 1] for word in unit.words]
    return Provenance(
        schedule=asdict(schedule),
        script=main_script(sample),
        english=is_english(sample) is True,
        sources=sources,
        documents=list(dict.fromkeys([*inherited.documents, *(transcript.name for transcript in data.train)])),
        openings=list(dict.fromkeys([*inherited.openings, *map(opening_hash, data.train)])),
    )


def _check_output(output: Path, card: Card) -> None:
    """The folder must be free, or hold this same run, unfinished."""
    recover(output)
    if state_file(output).exists() and (output / CARD_FILE).exists():
        earlier = Card.read(output)
        if earlier.architecture == "transformer" and earlier.format_version < card.format_version:
            raise DisflError(f"{output}: an earlier disfl began this run; go on from its best epoch with --start")
        if _what_is_trained(earlier) != _what_is_trained(card):
            raise DisflError(f"{output}: an unfinished run there has other data or settings; choose another folder")
    elif output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise DisflError(f"{output}: it already exists; choose another folder, or delete this one")
    else:
        state_file(output).unlink(missing_ok=True)


def _what_is_trained(card: Card) -> str:
    schedule = asdict(Schedule(**card.data.schedule))  # type: ignore[arg-type]
    return json.dumps([card.settings, schedule, card.data.sources, card.data.openings, card.seed])


def _check_value(name: str, value: Any, default: Any) -> None:
    kinds = (
        (int, float)
        if isinstance(default, float)
        else (list, tuple)
        if isinstance(default, list | tuple)
        else type(default)
    )
    if not isinstance(value, kinds):
        raise DisflError(f"{name}={value}: the value must be of the same kind as the default, {json.dumps(default)}")
    if (
        isinstance(value, int | float)
        and not isinstance(value, bool)
        and (value < 0 or (value == 0 and isinstance(default, int)))
    ):
        raise DisflError(f"{name}={value}: the value is too small")
