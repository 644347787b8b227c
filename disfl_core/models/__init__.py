"""Find and load checkpoints. A model's module, and so torch, is imported only when that model is loaded."""

from __future__ import annotations

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from disfl_core.errors import DisflError
from disfl_core.models.card import CARD_FILE, Card
from disfl_core.paths import CHECKPOINTS

if TYPE_CHECKING:
    from disfl_core.models.base import Model

DEFAULT_MODEL = "pointer"
ARCHITECTURES = ("transformer", "pointer", "acnn", "cnn", "crf")


def bundled_models() -> list[str]:
    """The default comes first."""
    return [name for name in ARCHITECTURES if (CHECKPOINTS / name / CARD_FILE).is_file()]


def checkpoint_folder(model: str | Path | None = None) -> Path:
    model = model or DEFAULT_MODEL
    folder = CHECKPOINTS / model if model in bundled_models() else Path(model).expanduser()
    if not (folder / CARD_FILE).is_file():
        raise DisflError(f"{model}: not a bundled model ({', '.join(bundled_models())}) or a folder with a {CARD_FILE}")
    return folder


def load(model: str | Path | None = None) -> Model:
    folder = checkpoint_folder(model)
    card = Card.read(folder)
    if card.architecture not in ARCHITECTURES:
        raise DisflError(f"{folder / CARD_FILE}: unknown architecture {card.architecture!r}")
    card.verify(folder)
    return import_module(f"{__name__}.{card.architecture}").load(folder, card)
