"""Where the workspace's database is. Asking costs no import of SQLAlchemy."""

import os
from pathlib import Path

from disfl_core.paths import workspace_folder

DATABASE_VARIABLE = "DISFL_DATABASE_URL"


def database_location(folder: Path | None = None) -> str | Path:
    """A database URL, or the path of the embedded database."""
    url = os.environ.get(DATABASE_VARIABLE)
    return url or (folder or workspace_folder()).expanduser().resolve() / "workspace.sqlite"


def may_hold_work(location: str | Path) -> bool:
    return isinstance(location, str) or location.exists()
