"""The process behind the Train page: ``python -m disfl_core.jobs WORKSPACE RUN``."""

import sys
from pathlib import Path

from disfl_core.jobs.state import life_lock
from disfl_core.workspace import Workspace

if __name__ == "__main__":
    workspace = Workspace(Path(sys.argv[1]))
    folder = workspace.runs / sys.argv[2]
    with workspace.in_use(), life_lock(folder).acquire(timeout=30):
        # The app waits for the lock, so nothing slow is imported before it.
        from disfl_core.jobs.worker import work

        work(folder)
