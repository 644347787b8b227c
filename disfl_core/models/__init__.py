"""Find and load checkpoints. A model's module, and so torch, is imported only when that model is loaded."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from disfl_core.errors import DisflError
from disfl_core.models.card import CARD_FILE, Card
from disfl_core.paths import CHECKPOINTS
from disfl_core.workspace import current_workspace

if TYPE_CHECKING:
    from disfl_core.models.base import Model

DEFAULT_MODEL = "transformer"
ARCHITECTURES = {
    "transformer": "transformer.model",
    "pointer": "pointer.model",
    "acnn": "convolutional.acnn",
    "cnn": "convolutional.cnn",
    "crf": "crf.model",
}
WIDEST_BEAM = 64


def bundled_models() -> list[str]:
    """The default comes first."""
    return [name for name in ARCHITECTURES if (CHECKPOINTS / name / CARD_FILE).is_file()]


def available_models() -> list[str]:
    """The bundled models, and then those that the user has trained into the workspace."""
    own = sorted(card.parent.name for card in current_workspace().models.glob(f"[!.]*/{CARD_FILE}"))
    return list(dict.fromkeys([*bundled_models(), *own]))


def checkpoint_folder(model: str | Path | None = None) -> Path:
    model = model or DEFAULT_MODEL
    folder = CHECKPOINTS / model if model in bundled_models() else Path(model).expanduser()
    if model in available_models() and not (folder / CARD_FILE).is_file():
        folder = current_workspace().models / model
    if not (folder / CARD_FILE).is_file():
        raise DisflError(f"{model}: not a bundled model ({', '.join(bundled_models())}) or a folder with a {CARD_FILE}")
    return folder


def load(model: str | Path | None = None, beam: int = 1) -> Model:
    from disfl_core.models.capabilities import Searches

    folder = checkpoint_folder(model)
    card = Card.read(folder)
    if card.architecture not in ARCHITECTURES:
        raise DisflError(f"{folder / CARD_FILE}: unknown architecture {card.architecture!r}")
    card.verify(folder)
    loaded = import_module(f"{__name__}.{ARCHITECTURES[card.architecture]}").load(folder, card)
    if not 1 <= beam <= WIDEST_BEAM:
        raise DisflError(f"a beam holds from 1 to {WIDEST_BEAM} readings, not {beam}")
    if isinstance(loaded, Searches):
        loaded.beam = beam
    elif beam > 1:
        raise DisflError(f"{card.name} has no beam search; the pointer network does")
    return loaded
