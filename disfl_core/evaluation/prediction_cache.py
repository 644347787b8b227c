"""A model's judged predictions on disk: one file for each checkpoint, protocol and document."""

from contextlib import suppress
from pathlib import Path

from safetensors import SafetensorError
from safetensors.numpy import load, save

from disfl_core import __version__
from disfl_core.evaluation.gold import Document
from disfl_core.evaluation.system import Arrays
from disfl_core.paths import write_whole
from disfl_core.workspace import current_workspace


class PredictionCache:
    """Only ever a saving: a file that cannot be read or written is computed again."""

    def __init__(self, checkpoint: str, protocol: str) -> None:
        self.folder = current_workspace().predictions / f"{checkpoint}-{protocol}-{__version__}"

    def _path(self, document: Document) -> Path:
        return self.folder / f"{document.key}.safetensors"

    def get(self, document: Document) -> Arrays | None:
        """What was kept for this document, if it is whole."""
        with suppress(OSError, SafetensorError, KeyError):
            arrays = load(self._path(document).read_bytes())
            if "text" in arrays or (len(arrays["owner"]) == document.size and "fate" in arrays):
                return arrays
        return None

    def put(self, document: Document, arrays: Arrays) -> None:
        """Keep a model's result for this document."""
        with suppress(OSError):
            current_workspace().make(self.folder.parent, self.folder)
            write_whole(self._path(document), save(arrays))
