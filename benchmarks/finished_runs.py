"""Experiments that take minutes are trained once."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import disfl_core
from disfl_core.models.base import Model
from disfl_core.training.data import TrainingData
from disfl_core.training.run import Request, train
from disfl_core.training.run_files import state_file


def trained(architecture: str, settings: Mapping[str, Any], data: TrainingData, folder: Path) -> Model:
    if not folder.exists() or state_file(folder).exists():
        train(Request(architecture, folder, settings), data)
    return disfl_core.load(folder)
