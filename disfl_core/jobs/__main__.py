"""The process behind the Train page: ``python -m disfl_core.jobs FOLDER``."""

import sys
from pathlib import Path

from disfl_core.jobs.state import life_lock

if __name__ == "__main__":
    with life_lock(Path(sys.argv[1])).acquire(timeout=30):
        # The app waits for the lock, so nothing slow is imported before it.
        from disfl_core.jobs.worker import work

        work(Path(sys.argv[1]))
