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
from disfl_core.inputs.splits import call_number
from disfl_core.models import checkpoint_folder
from disfl_core.models.card import CARD_FILE, Card
from disfl_core.training.data import TrainingData
from disfl_core.training.loop import Watcher, fit
from disfl_core.training.run_files import recover, state_file
from disfl_core.transcript.words import main_script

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


def train(request: Request, data: TrainingData, watcher: Watcher | None = None) -> Card:
    start = checkpoint_folder(request.start) if request.start else None
    parent = Card.read(start) if start else None
    architecture = parent.architecture if parent else str(request.architecture)
    if architecture == "transformer":
        require("onnxscript")  # torch would miss it only when the first epoch is saved
    recipe_class = import_module(f"disfl_core.training.recipes.{architecture}").RECIPE
    settings = parent.settings if parent else recipe_class.default_settings
    usual = recipe_class.default_schedule.fitted_to(data.word_count, bool(start))
    scheduled = asdict(usual)
    if unknown := request.overrides.keys() - settings.keys() - scheduled.keys():
        raise DisflError(f"there is no setting {min(unknown)!r}; choose from {', '.join([*scheduled, *settings])}")
    for name, value in request.overrides.items():
        _check_value(name, value, (scheduled | settings)[name])
    schedule = replace(usual, **{k: v for k, v in request.overrides.items() if k in scheduled})
    documents = [transcript.name for transcript in data.train]
    on_switchboard = any(map(call_number, documents))
    inherited = parent.data if parent else {}
    card = Card(
        request.output.name,
        architecture,
        {name: request.overrides.get(name, value) for name, value in settings.items()},
        recipe_class.description,
        terms=_SWITCHBOARD_TERMS if on_switchboard else parent.terms if parent else "",
        command=request.command,
        seed=request.seed,
        data={
            "schedule": asdict(schedule),
            "script": main_script(word for unit in data.units for word in unit.words),
            "sources": [
                *inherited.get("sources", []),
                f"{len(documents):,} {'Switchboard calls' if on_switchboard else 'documents'}: "
                f"{len(data.units):,} units, with {data.left_out:,} malformed ones left out",
            ],
            "documents": [*inherited.get("documents", []), *documents],
            "openings": [*inherited.get("openings", []), *map(opening_hash, data.train)],
        },
    )
    torch.manual_seed(request.seed)
    recipe = recipe_class(card, data, schedule, start)
    for key in ("sources", "documents", "openings"):  # going on with the same data adds nothing to them
        card.data[key] = list(dict.fromkeys(card.data[key]))
    _check_output(request.output, card)
    fit(recipe, schedule, data.dev, request.output, watcher or Watcher())
    best = Card.read(request.output)
    best.curve = card.curve
    best.write(request.output)
    state_file(request.output).unlink(missing_ok=True)
    return best


def _check_output(output: Path, card: Card) -> None:
    """The folder must be free, or hold this same run, unfinished."""
    recover(output)
    if state_file(output).exists() and (output / CARD_FILE).exists():
        earlier = Card.read(output)
        if json.dumps([earlier.settings, earlier.data, earlier.seed]) != json.dumps(
            [card.settings, card.data, card.seed]
        ):
            raise DisflError(f"{output}: an unfinished run there has other data or settings; choose another folder")
    elif output.exists() and (not output.is_dir() or any(output.iterdir())):
        raise DisflError(f"{output}: it already exists; choose another folder, or delete this one")
    else:
        state_file(output).unlink(missing_ok=True)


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
