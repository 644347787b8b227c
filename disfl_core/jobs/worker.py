"""Train and compare in a process of its own, keeping the run's status file up to date."""

import os
import shutil
import threading
import time
import traceback
from dataclasses import asdict
from pathlib import Path

from disfl_core import models
from disfl_core.errors import DisflError
from disfl_core.jobs.job import DATA_FILE, Job, read_plan
from disfl_core.jobs.own_models import resume_file
from disfl_core.jobs.plan import Plan
from disfl_core.jobs.state import CANCEL_FILE, LOG_FILE, Status
from disfl_core.models.card import CARD_FILE, Card
from disfl_core.workspace import current_workspace

_REPORT_SECONDS = 0.5
_SHARE_THAT_PREDICTS = 0.02


def work(folder: Path) -> None:
    threading.Thread(target=_exit_when_cancelled, args=(folder,), daemon=True).start()
    job, status = Job.read(folder), Status.read(folder)
    output = current_workspace().models / job.name
    try:
        plan = read_plan(folder)
        if status.stage != "comparing":
            _train(job, plan, output, status, folder)
        status.stage, status.done, status.seconds_left = "comparing", 1.0, None
        status.write(folder)
        from disfl_core.jobs.comparison import compare

        status.comparison = asdict(compare(models.checkpoint_folder(job.against), output, plan))
        status.stage = "finished"
    except (DisflError, OSError) as error:
        status.error = str(error)
    except Exception as error:
        traceback.print_exc()
        status.error = f"{type(error).__name__}; the details are in {folder / LOG_FILE}"
    status.write(folder)
    if status.stage == "finished":
        (folder / DATA_FILE).unlink()


def _exit_when_cancelled(folder: Path) -> None:
    """Training is built to be killed, and a download or a solver could take minutes to notice a polite request."""
    while folder.exists() and not (folder / CANCEL_FILE).exists():
        time.sleep(0.2)
    os._exit(1)


def _train(job: Job, plan: Plan, output: Path, status: Status, folder: Path) -> None:
    from disfl_core.training.loop import print_epoch
    from disfl_core.training.run import Request, train

    class Reporter:
        first: tuple[float, float] | None = None
        due = 0.0

        def progress(self, task: str, done: float) -> None:
            now = time.monotonic()
            began, done_then = self.first = self.first or (now, done)
            if now >= self.due:
                status.stage, status.done, self.due = "training", min(done, 1.0), now + _REPORT_SECONDS
                if done - done_then >= _SHARE_THAT_PREDICTS:
                    status.seconds_left = (now - began) * (1 - status.done) / (done - done_then)
                status.write(folder)

        def epoch(self, row: dict[str, float]) -> None:
            print_epoch(row)
            status.curve = [*(earlier for earlier in status.curve if earlier["epoch"] < row["epoch"]), row]
            status.write(folder)

    # Killed after its last epoch, during the comparison, a run has no state left and begins again.
    if (output / CARD_FILE).exists() and not resume_file(job.name).exists():
        if Card.read(output).command != job.command:
            raise DisflError(f"another model has taken the name {job.name}")
        shutil.rmtree(output)
    request = Request(job.architecture, output, job.overrides, start=job.start, command=job.command)
    reporter = Reporter()
    train(request, plan.data, progress=reporter.progress, on_epoch=reporter.epoch)
