"""The JSON card that says what a checkpoint is, how it was made and what it scored."""

import hashlib
import json
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from disfl_core.errors import DisflError
from disfl_core.paths import write_whole

CARD_FILE = "card.json"
FORMAT_VERSION = 2
"""Since 2, a transformer also predicts what was taken back. A card of version 1 reads as it is."""


class Decision(Struct, omit_defaults=True):
    """What was chosen on the dev data. A scale and a shift apply to the log odds."""

    threshold: float | None = None
    scale: float | None = None
    shift: float | None = None
    undivided_scale: float | None = None
    undivided_shift: float | None = None
    cut_threshold: float | None = None
    """Set only for a model that marks what was taken back."""
    cut_scale: float | None = None
    cut_shift: float | None = None
    scout_weight: float | None = None
    """Its part in the logits of a word that the encoder has read too."""


class Speed(Struct):
    words_per_second: float = 0.0
    machine: str = ""


class Provenance(Struct):
    """What a model was trained on."""

    schedule: dict[str, bool | int | float] = field(default_factory=dict)
    script: str | None = "Latin"
    english: bool = False
    """If so, it leaves text in other languages whole."""
    sources: list[str] = field(default_factory=list)
    documents: list[str] = field(default_factory=list)
    openings: list[str] = field(default_factory=list)
    """A hash of each document's first words, which recognises it under another name."""


class About(Struct, forbid_unknown_fields=True):
    """What a card should say in place of what training can tell by itself."""

    description: str = ""
    terms: str = ""
    sources: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path) -> "About":
        try:
            return msgspec.toml.decode(path.read_bytes(), type=cls)
        except (ValueError, msgspec.DecodeError) as error:
            raise DisflError(f"{path}: this must be TOML with a description, terms or sources ({error})") from error

    def describe(self, card: "Card") -> None:
        card.description, card.terms = self.description or card.description, self.terms or card.terms
        card.data.sources = self.sources or card.data.sources


class _Version(Struct):
    format_version: int


class Card(Struct):
    name: str
    architecture: str
    settings: dict[str, Any]
    """The fields of the architecture's own settings class."""
    description: str = ""
    decision: Decision = field(default_factory=Decision)
    terms: str = ""
    command: str = ""
    seed: int = 0
    scores: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By "split/protocol", in the form of `disfl evaluate --json`."""
    speed: Speed = field(default_factory=Speed)
    curve: list[dict[str, int | float]] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    """The SHA-256 of each file of the checkpoint."""
    data: Provenance = field(default_factory=Provenance)
    format_version: int = FORMAT_VERSION

    @property
    def checkpoint_hash(self) -> str:
        """Covers all that decides a prediction, and so not the scores."""
        deciding = json.dumps([self.files, self.settings, msgspec.to_builtins(self.decision)], sort_keys=True)
        return hashlib.sha256(deciding.encode()).hexdigest()[:12]

    @classmethod
    def read(cls, folder: Path) -> "Card":
        path = folder / CARD_FILE
        try:
            fields = json.loads(path.read_bytes())
            if msgspec.convert(fields, _Version).format_version > FORMAT_VERSION:
                raise DisflError(f"{path}: a newer disfl wrote this checkpoint; upgrade to use it")
            return msgspec.convert(fields, cls)
        except (OSError, ValueError, msgspec.ValidationError) as error:
            raise DisflError(f"{path}: the model card is damaged ({error})") from error

    def as_json(self, *, names_documents: bool = True) -> str:
        """Not every visitor of an app may see the names of the training documents."""
        fields = msgspec.to_builtins(self)
        if not names_documents:
            del fields["data"]["documents"], fields["data"]["openings"]
        return json.dumps(fields, indent=1, ensure_ascii=False) + "\n"

    def write(self, folder: Path) -> None:
        write_whole(folder / CARD_FILE, self.as_json().encode())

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
