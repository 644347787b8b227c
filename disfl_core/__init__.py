"""Find speech repairs: ``disfl_core.load().detect("put it on Thursday, no wait, Friday")``."""

from __future__ import annotations

import os
import sys
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, overload

if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path
    from typing import Any

    from disfl_core.models.base import Model
    from disfl_core.models.foreign import TextFunction
    from disfl_core.transcript import Transcript

__version__ = "0.3.0"

# Each is read when its library is imported. ONNX Runtime would report to Microsoft and write a device id. Hugging
# Face's libraries would describe the machine, and ask a server to convert an encoder's old weights.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1", DISABLE_SAFETENSORS_CONVERSION="1")
if "onnxruntime" in sys.modules:
    # The user's program imported it first, and this is all that can still be switched off.
    sys.modules["onnxruntime"].disable_telemetry_events()


def load(model: str | Path | TextFunction | None = None, beam: int = 1) -> Model:
    """Load a model by name, folder or ``hf:NAME``, or make one of a function. Without any, load the default model."""
    return import_module("disfl_core.models").load(model, beam)


def read(*paths: str | Path, split: str | None = None) -> list[Transcript]:
    """Read files or folders, with a transcript for each document in them."""
    return import_module("disfl_core.inputs.corpus").read_corpus(paths, split=split)


_load_once = cache(load)


@overload
def clean(text: str, *, model: Model | str | None = None, **cutting: Any) -> str: ...
@overload
def clean(text: Iterable[str], *, model: Model | str | None = None, **cutting: Any) -> list[str]: ...
def clean(text: str | Iterable[str], *, model: Model | str | None = None, **cutting: Any) -> str | list[str]:
    """The text without its repairs and pauses, or a list for several texts. A model that is named is loaded once.

    Items that are not text, such as the missing values of a column, come back as they are.
    The options are `cutting.Cutting`'s: `caution`, `keep_pauses`, `keep_false_starts` and `drop_markers`.
    """
    chosen = import_module("disfl_core.cutting").Cutting(**cutting)
    loaded = model if model and not isinstance(model, str | os.PathLike) else _load_once(model)
    items = [text] if isinstance(text, str | bytes) else list(text)
    if any(isinstance(item, bytes) for item in items):
        raise TypeError("clean takes text, not bytes")
    texts = [item for item in items if isinstance(item, str)]
    cleaned = iter(import_module("disfl_core.formats.prose.clean").clean_strings(texts, loaded.label_each, chosen))
    return next(cleaned) if isinstance(text, str) else [next(cleaned) if isinstance(one, str) else one for one in items]
