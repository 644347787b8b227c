"""The JSON card that says what a checkpoint is, how it was made and what it scored."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from disfl_core.errors import DisflError
from disfl_core.paths import write_whole

CARD_FILE = "card.json"
FORMAT_VERSION = 1


@dataclass
class Card:
    name: str
    architecture: str
    settings: dict[str, Any]
    description: str = ""
    decision: dict[str, float] = field(default_factory=dict)
    """Thresholds and calibration, chosen on the dev data."""
    terms: str = ""
    command: str = ""
    seed: int = 0
    scores: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By "split/protocol", in the form of `disfl evaluate --json`."""
    speed: dict[str, Any] = field(default_factory=dict)
    """`words_per_second`, and the `machine` that it was measured on."""
    curve: list[dict[str, float]] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file of the checkpoint."""
    data: dict[str, Any] = field(default_factory=dict)
    """`sources` describes the training data, `documents` names each document in it, and `openings` recognises them."""
    format_version: int = FORMAT_VERSION

    @property
    def checkpoint_hash(self) -> str:
        """Covers all that decides a prediction, and so not the scores."""
        deciding = json.dumps([self.files, self.settings, self.decision], sort_keys=True)
        return hashlib.sha256(deciding.encode()).hexdigest()[:12]

    @classmethod
    def read(cls, folder: Path) -> "Card":
        path = folder / CARD_FILE
        try:
            fields = json.loads(path.read_bytes())
            if fields["format_version"] > FORMAT_VERSION:
                raise DisflError(f"{path}: a newer disfl wrote this checkpoint; upgrade to use it")
            return cls(**fields)
        except (OSError, ValueError, TypeError, KeyError) as error:
            raise DisflError(f"{path}: the model card is damaged ({error})") from error

    def write(self, folder: Path) -> None:
        write_whole(folder / CARD_FILE, (json.dumps(asdict(self), indent=1, ensure_ascii=False) + "\n").encode())

    def seal(self, folder: Path) -> None:
        """Record the folder's files and write the card."""
        self.files = {path.name: _sha256(path) for path in sorted(folder.iterdir()) if path.name != CARD_FILE}
        self.write(folder)

    def verify(self, folder: Path) -> None:
        for name, digest in self.files.items():
            if not (folder / name).is_file() or _sha256(folder / name) != digest:
                raise DisflError(
                    f"{folder / name}: the checkpoint file is missing or damaged; install or train it again"
                )


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
