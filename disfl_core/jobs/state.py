"""The files through which a background run and the app talk. A run is alive for as long as it holds its lock."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

from disfl_core.paths import write_whole

STATUS_FILE, CANCEL_FILE, LOG_FILE = "status.json", "cancel", "log.txt"


@dataclass
class Status:
    stage: str = "loading"
    """``loading``, ``training``, ``comparing`` or ``finished``."""
    done: float = 0.0
    seconds_left: float | None = None
    curve: list[dict[str, float]] = field(default_factory=list)
    error: str = ""
    comparison: dict[str, Any] | None = None

    @classmethod
    def read(cls, folder: Path) -> "Status":
        try:
            return cls(**json.loads((folder / STATUS_FILE).read_bytes()))
        except (OSError, ValueError, TypeError):
            return cls()

    def write(self, folder: Path) -> None:
        write_whole(folder / STATUS_FILE, json.dumps(asdict(self)).encode())


def life_lock(folder: Path) -> FileLock:
    """The system releases it however the process ends, and unlike a process id it cannot pass to another program."""
    return FileLock(folder / "alive.lock")
