"""The names and files of the models that are trained into the workspace."""

import glob
import re
import shutil
from pathlib import Path

from disfl_core import models
from disfl_core.errors import DisflError
from disfl_core.paths import workspace_folder

_NAME = re.compile(r"\w[\w-]{0,39}")


def runs_folder() -> Path:
    return workspace_folder() / "runs"


def resume_file(name: str) -> Path:
    """As `training.loop.state_file` names it. That module imports torch, which a page should not wait for."""
    return models.own_models_folder() / f"{name}.resume"


def make_folders() -> None:
    """They hold people's words, so only their owner may look in."""
    for folder in (workspace_folder(), models.own_models_folder(), runs_folder()):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise DisflError(f"{name!r} cannot name a model: use up to 40 letters, digits, - and _")
    if name.casefold() in models.ARCHITECTURES:
        raise DisflError(f"{name} is the name of a bundled model; choose another")


def is_taken(name: str) -> bool:
    taken = (path.name for folder in (models.own_models_folder(), runs_folder()) for path in folder.glob("*"))
    return name.casefold() in map(str.casefold, taken)


def remove_files(name: str) -> None:
    """The checkpoint, what a killed run may have left beside it, and the record of its run."""
    folder = models.own_models_folder()
    drafts = [*folder.glob(f".{glob.escape(name)}.resume.*.part"), folder / f".{name}.new", folder / f".{name}.old"]
    for path in (folder / name, resume_file(name), *drafts, runs_folder() / name):
        if path.is_symlink() or path.is_file():
            path.unlink()
        elif path.exists():
            shutil.rmtree(path)
