"""The names and files of the models that are trained into the workspace."""

import glob
import re
import shutil
from pathlib import Path

from disfl_core import models
from disfl_core.errors import DisflError
from disfl_core.training.run_files import state_file, swap_folders
from disfl_core.workspace import current_workspace

_NAME = re.compile(r"\w[\w-]{0,39}")


def resume_file(name: str) -> Path:
    return state_file(current_workspace().models / name)


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise DisflError(f"{name!r} cannot name a model: use up to 40 letters, digits, - and _")
    if name.casefold() in models.BUNDLED_MODELS:
        raise DisflError(f"{name} is the name of a bundled model; choose another")


def is_taken(name: str) -> bool:
    workspace = current_workspace()
    taken = (path.name for folder in (workspace.models, workspace.runs) for path in folder.glob("*"))
    return name.casefold() in map(str.casefold, taken)


def remove_files(name: str) -> None:
    """The checkpoint, what a killed run may have left beside it, and the record of its run."""
    folder = current_workspace().models
    drafts = [*folder.glob(f".{glob.escape(name)}.resume.*.part"), *swap_folders(folder / name)]
    for path in (folder / name, resume_file(name), *drafts, current_workspace().runs / name):
        if path.is_symlink() or path.is_file():
            path.unlink()
        elif path.exists():
            shutil.rmtree(path)
