"""The corpora that a workspace knows by name. Each has a small JSON file in the workspace's `corpora` folder."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from disfl_core.workspace import current_workspace


@dataclass(frozen=True)
class Registered:
    name: str
    path: Path
    documents: int
    words: int
    terms: str = ""


def registered_corpora() -> dict[str, Registered]:
    found = {}
    for entry in sorted(current_workspace().corpora.glob("[!.]*.json")):
        with suppress(OSError, ValueError, TypeError, KeyError, AttributeError):
            fields = json.loads(entry.read_bytes())
            # An unpacked corpus has a relative path, so that it moves with its workspace.
            found[entry.stem] = Registered(entry.stem, current_workspace().corpora / fields.pop("path"), **fields)
    return found


def path_or_corpus(given: str | Path) -> Path:
    """A bare name that is no file or folder here may be that of a registered corpus."""
    path = Path(given).expanduser()
    if len(path.parts) == 1 and (corpus := registered_corpora().get(str(path))) and not path.exists():
        return corpus.path
    return path
