"""Find and load checkpoints. A model's module, and so torch, is imported only when that model is loaded."""

from __future__ import annotations

import os
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from disfl_core.errors import DisflError
from disfl_core.models import foreign
from disfl_core.models.architectures import ARCHITECTURES
from disfl_core.models.card import CARD_FILE, Card
from disfl_core.paths import CHECKPOINTS
from disfl_core.workspace import current_workspace

if TYPE_CHECKING:
    from disfl_core.models.base import Model

BUNDLED_MODELS = ("transformer", "open", "pointer", "acnn", "cnn", "crf")
MODEL_VARIABLE = "DISFL_MODEL"
WIDEST_BEAM = 64


def default_model() -> str:
    """The name or folder of the model that is used where none is named."""
    return os.environ.get(MODEL_VARIABLE) or BUNDLED_MODELS[0]


def bundled_models() -> list[str]:
    """A model that the user trained keeps its name if a later release bundles one of that name."""
    own = current_workspace().models
    return [name for name in BUNDLED_MODELS if (CHECKPOINTS / name).is_dir() and not (own / name / CARD_FILE).is_file()]


def available_models() -> list[str]:
    """The default model, the other bundled ones, and then those that the user has trained into the workspace."""
    own = sorted(card.parent.name for card in current_workspace().models.glob(f"[!.]*/{CARD_FILE}"))
    return list(dict.fromkeys([default_model(), *bundled_models(), *own]))


def checkpoint_folder(model: str | Path | None = None) -> Path:
    model = model or default_model()
    folder = CHECKPOINTS / model if model in bundled_models() else Path(model).expanduser()
    if Path(model).name == model and not (folder / CARD_FILE).is_file():
        folder = current_workspace().models / model
    if not (folder / CARD_FILE).is_file() and foreign.is_hugging_face(model):
        return import_module(f"{foreign.__name__}.sources").card_folder(model)
    if not (folder / CARD_FILE).is_file():
        raise DisflError(f"{model}: not a bundled model ({', '.join(bundled_models())}) or a folder with a {CARD_FILE}")
    return folder


def load(model: str | Path | foreign.TextFunction | None = None, beam: int = 1) -> Model:
    from disfl_core.models.capabilities import Searches

    if callable(model):
        return import_module(f"{foreign.__name__}.functions").FunctionModel(model)
    folder = checkpoint_folder(model)
    card = Card.read(folder)
    modules = {name: one.module for name, one in ARCHITECTURES.items()} | {foreign.ARCHITECTURE: foreign.MODULE}
    if card.architecture not in modules:
        raise DisflError(f"{folder / CARD_FILE}: unknown architecture {card.architecture!r}")
    card.verify(folder)
    loaded = import_module(f"{__name__}.{modules[card.architecture]}").load(folder, card)
    if not 1 <= beam <= WIDEST_BEAM:
        raise DisflError(f"a beam holds from 1 to {WIDEST_BEAM} readings, not {beam}")
    if isinstance(loaded, Searches):
        loaded.beam = beam
    elif beam > 1:
        raise DisflError(f"{card.name} has no beam search; the pointer network does")
    name = str(model or default_model())
    keeps_name = folder == CHECKPOINTS / name or foreign.is_hugging_face(name)
    loaded.source = Reference(name if keeps_name else str(folder.resolve()), beam)
    return loaded


class Reference(NamedTuple):
    """How another process, perhaps on another machine, finds the same model."""

    name_or_folder: str
    beam: int


@lru_cache(maxsize=8)
def reloaded(reference: Reference, checkpoint: str, is_scored: bool) -> Model:
    loaded = load(reference.name_or_folder, reference.beam)
    if loaded.card.checkpoint_hash != checkpoint:
        raise DisflError(f"{reference.name_or_folder}: this worker has another checkpoint than the one that was sent")
    return loaded.for_scoring() if is_scored else loaded
