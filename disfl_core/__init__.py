"""Find speech repairs: ``disfl_core.load().detect("put it on Thursday, no wait, Friday")``."""

from __future__ import annotations

import os
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pathlib import Path

    from disfl_core.models.base import Model
    from disfl_core.transcript import Transcript

__version__ = "0.2.0"

# ONNX Runtime reports to Microsoft and writes a device id unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def load(model: str | Path | None = None, beam: int = 1) -> Model:
    """Load a bundled model by name, or a checkpoint folder. Without an argument, load the default model."""
    return import_module("disfl_core.models").load(model, beam)


def read(*paths: str | Path, split: str | None = None) -> list[Transcript]:
    """Read files or folders, with a transcript for each document in them."""
    return import_module("disfl_core.inputs.corpus").read_corpus(paths, split=split)
