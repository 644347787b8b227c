"""Start, watch, cancel and resume runs that outlive the tab and the app that began them. One runs at a time."""

import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

from filelock import FileLock, Timeout

from disfl_core import models
from disfl_core.errors import DisflError
from disfl_core.jobs import own_models
from disfl_core.jobs.job import JOB_FILE, Job, write_plan
from disfl_core.jobs.plan import Plan
from disfl_core.jobs.state import CANCEL_FILE, LOG_FILE, Status, life_lock
from disfl_core.workspace import current_workspace


@dataclass(frozen=True)
class Run:
    job: Job
    status: Status
    is_alive: bool
    is_cancelled: bool

    @property
    def state(self) -> str:
        """``running``, ``finished``, ``failed``, ``cancelled``, or ``interrupted`` by a kill or a power cut."""
        if self.status.stage == "finished":
            return "finished"
        if self.is_alive:
            return "running"
        return "failed" if self.status.error else "cancelled" if self.is_cancelled else "interrupted"


@contextmanager
def _alone() -> Iterator[None]:
    """Looking at a run's lock takes it for a moment, so two who looked at once would take each other for the run."""
    workspace = current_workspace()
    workspace.make(workspace.models, workspace.runs)
    with FileLock(workspace.runs / ".turn.lock"):
        yield


def _is_alive(folder: Path) -> bool:
    try:
        with life_lock(folder).acquire(blocking=False):
            return False
    except Timeout:
        return True


def _runs() -> list[Run]:
    found = []
    for folder in (job.parent for job in current_workspace().runs.glob(f"*/{JOB_FILE}")):
        with suppress(OSError, ValueError, TypeError):
            # In this order, a run that has just ended is seen with its last status.
            alive = _is_alive(folder)
            found.append(Run(Job.read(folder), Status.read(folder), alive, (folder / CANCEL_FILE).exists()))
    return sorted(found, key=lambda run: (run.state == "running", run.job.begun), reverse=True)


def list_runs() -> list[Run]:
    """The one that is running comes first, and then the latest."""
    if not current_workspace().runs.is_dir():
        return []
    with _alone():
        return _runs()


def _require_idle() -> None:
    for run in _runs():
        if run.state == "running":
            raise DisflError(f"{run.job.name} is being trained; wait for it, or cancel it")


def start_run(job: Job, plan: Plan) -> None:
    own_models.check_name(job.name)
    folder = current_workspace().runs / job.name
    with _alone():
        _require_idle()
        if own_models.is_taken(job.name):
            raise DisflError(f"there is already a model or a run called {job.name}; choose another name")
        folder.mkdir()
        try:
            write_plan(plan, folder)
            replace(job, begun=datetime.now(UTC).isoformat(timespec="seconds")).write(folder)
        except OSError as error:
            shutil.rmtree(folder)
            raise DisflError(f"cannot start the run: {error.strerror}") from error
        _launch(folder)


def resume_run(name: str) -> None:
    folder = current_workspace().runs / name
    with _alone():
        _require_idle()
        if not any(run.job.name == name and run.state != "finished" for run in _runs()):
            raise DisflError(f"there is no unfinished run called {name}")
        (folder / CANCEL_FILE).unlink(missing_ok=True)
        status = Status.read(folder)
        stage = "comparing" if status.stage == "comparing" else "loading"
        replace(status, stage=stage, error="", seconds_left=None).write(folder)
        _launch(folder)


def _launch(folder: Path) -> None:
    """Returns once the process holds its lock, or has died."""
    with (folder / LOG_FILE).open("ab") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", __package__, str(current_workspace().folder), folder.name],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            # From here the package can be imported even in a clone where it was never installed.
            cwd=Path(__file__).resolve().parents[2],
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
    while process.poll() is None and not _is_alive(folder):
        time.sleep(0.03)
    threading.Thread(target=process.wait, daemon=True).start()


def cancel_run(name: str) -> None:
    with suppress(FileNotFoundError):
        (current_workspace().runs / name / CANCEL_FILE).touch()


def delete_model(name: str) -> None:
    """One of the workspace's own, with the record of its run. A run that left no checkpoint goes the same way."""
    with _alone():
        runs = _runs()
        own = set(models.available_models()) - set(models.bundled_models())
        if name not in own | {run.job.name for run in runs}:
            raise DisflError(f"{name} is not one of this workspace's own models")
        for run in runs:
            if run.state == "running" and name in (run.job.name, run.job.start, run.job.against):
                raise DisflError(f"the run of {run.job.name} is using {name}; wait for it, or cancel it")
        own_models.remove_files(name)
