"""The one place where a user's work is kept: a folder, and the database in it or elsewhere."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

FOLDER_VARIABLE = "DISFL_WORKSPACE"
DATABASE_VARIABLE = "DISFL_DATABASE_URL"


class Workspace:
    """Says where everything is. Nothing is created until `make` is called or the database is opened."""

    def __init__(self, folder: Path, *, database_url: str | None = None, is_named: bool = False) -> None:
        self.folder = folder.expanduser().resolve()
        self.is_named = is_named
        """Whether a setting of the user's names the folder."""
        self.embedded = self.folder / "workspace.sqlite"
        self.database: str | Path = database_url or self.embedded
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

        named = folder or os.environ.get(FOLDER_VARIABLE)
        chosen = Path(named or user_data_path("disfl", appauthor=False))
        return cls(chosen, database_url=os.environ.get(DATABASE_VARIABLE), is_named=bool(named))

    @property
    def lasting_parts(self) -> list[Path]:
        """What a backup holds besides the database."""
        old_name = self.folder / "annotator.json"
        return [self.models, self.runs, self.corpora, self.recordings, self.bookmarks, self.browsers, old_name]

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


def overruled_settings(folder: Path | None) -> Iterator[str]:
    """A sentence for each setting that names another workspace than the one in use. `folder` is `--workspace`."""
    workspace, usual = Workspace.from_settings(folder), Workspace.from_settings()
    if usual.is_named and usual.folder != workspace.folder:
        yield f"using --workspace {workspace.folder}, not {FOLDER_VARIABLE} ({usual.folder})"
    if workspace.database != workspace.embedded and (folder or workspace.embedded.exists()):
        yield f"the labels are those at {DATABASE_VARIABLE}; {workspace.folder} gives only files, such as models"


def current_workspace() -> Workspace:
    """The one that the running command was given, or else the user's."""
    return _in_use[-1] if _in_use else Workspace.from_settings()
