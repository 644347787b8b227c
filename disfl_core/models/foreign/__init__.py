"""Models that disfl did not train: those of Hugging Face, and Python functions. Nothing heavy is imported here."""

from collections.abc import Callable, Sequence
from pathlib import Path

from disfl_core.models.card import CARD_FILE

ARCHITECTURE = "foreign"
MODULE = "foreign.sources"
HUB_PREFIX = "hf:"
CONFIG_FILE = "config.json"

TextFunction = Callable[[str], str | Sequence[bool] | Sequence[float] | Sequence[str]]
"""From a text to its clean text, or to a label for each of ``text.split()``: a flag, a probability, or E or O."""


def function_name(function: TextFunction) -> str:
    """What results call it."""
    return getattr(function, "__name__", type(function).__name__).strip("<>")


def source_and_hint(model: str | Path) -> tuple[str, str]:
    """Divide ``hf:NAME#HINT`` or ``FOLDER#HINT``. The hint is a tagger's edited labels, or a rewriter's prompt."""
    source, _, hint = str(model).partition("#")
    return (str(model), "") if hint and Path(model).expanduser().is_dir() else (source, hint)


def is_hugging_face(model: str | Path) -> bool:
    """Whether it names a model on the hub, or a folder that ``save_pretrained`` wrote."""
    source, _ = source_and_hint(model)
    folder = Path(source).expanduser()
    return source.startswith(HUB_PREFIX) or ((folder / CONFIG_FILE).is_file() and not (folder / CARD_FILE).is_file())
