"""The one place where a user's work is kept: a folder, and the database in it or elsewhere."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

FOLDER_VARIABLE = "DISFL_WORKSPACE"
DATABASE_VARIABLE = "DISFL_DATABASE_URL"


class Workspace:
    """Says where everything is. Nothing is created until `make` is called or the database is opened."""

    def __init__(self, folder: Path, *, database_url: str | None = None) -> None:
        self.folder = folder.expanduser().resolve()
        self.database: str | Path = database_url or self.folder / "workspace.sqlite"
        self.models = self.folder / "models"
        self.runs = self.folder / "runs"
        self.corpora = self.folder / "corpora"
        self.recordings = self.folder / "recordings"
        self.bookmarks = self.folder / "bookmarks"
        self.browsers = self.folder / "browsers"
        self.predictions = self.folder / "predictions"

    @classmethod
    def from_settings(cls, folder: Path | None = None) -> "Workspace":
        """The user's workspace. A folder that is named here comes before that of the environment."""
        from platformdirs import user_data_path

        chosen = folder or os.environ.get(FOLDER_VARIABLE) or user_data_path("disfl", appauthor=False)
        return cls(Path(chosen), database_url=os.environ.get(DATABASE_VARIABLE))

    @property
    def may_hold_labels(self) -> bool:
        """Asking opens no database, and so creates none."""
        return isinstance(self.database, str) or self.database.exists()

    def make(self, *subfolders: Path) -> None:
        """Create the folder and those subfolders. They hold people's words, so only their owner may look in."""
        for folder in (self.folder, *subfolders):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Make this the current workspace of the process, in all its threads."""
        _in_use.append(self)
        try:
            yield
        finally:
            _in_use.pop()


_in_use: list[Workspace] = []


def current_workspace() -> Workspace:
    """The one that the running command was given, or else the user's."""
    return _in_use[-1] if _in_use else Workspace.from_settings()
