"""What a run keeps beside its checkpoint folder. This needs no torch, so that a page can look without waiting."""

import shutil
from collections.abc import Callable
from pathlib import Path

from disfl_core.paths import replace_patiently


def state_file(output: Path) -> Path:
    """It exists for as long as the run is unfinished, and is empty until the first epoch's state is saved."""
    return output.with_name(f"{output.name}.resume")


def swap_folders(output: Path) -> tuple[Path, Path]:
    return output.with_name(f".{output.name}.new"), output.with_name(f".{output.name}.old")


def recover(output: Path) -> None:
    """Finish a swap that was killed between its two renames."""
    draft, retired = swap_folders(output)
    if retired.exists() and draft.exists() and not output.exists():
        replace_patiently(draft, output)


def publish(output: Path, write: Callable[[Path], None]) -> None:
    """Swap whole folders, so that a killed run leaves a checkpoint that loads."""
    draft, retired = swap_folders(output)
    for folder in (draft, retired):
        shutil.rmtree(folder, ignore_errors=True)
    draft.mkdir(parents=True)
    try:
        write(draft)
    except BaseException as error:
        shutil.rmtree(draft, ignore_errors=True)
        if isinstance(error, OSError):
            raise OSError(error.errno, error.strerror, str(output)) from error
        raise
    state_file(output).touch()
    if output.exists():
        replace_patiently(output, retired)
    replace_patiently(draft, output)
    shutil.rmtree(retired, ignore_errors=True)
