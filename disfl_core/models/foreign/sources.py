"""A card for a Hugging Face model. Its weights stay in the user's folder, or in Hugging Face's own cache."""

import hashlib
import json
import re
from collections.abc import Sequence
from functools import cache
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import msgspec

from disfl_core import extras
from disfl_core.errors import DisflError
from disfl_core.models.card import CARD_FILE, Card, Provenance
from disfl_core.models.foreign import ARCHITECTURE, CONFIG_FILE, HUB_PREFIX, source_and_hint
from disfl_core.paths import write_whole
from disfl_core.workspace import current_workspace

if TYPE_CHECKING:
    from disfl_core.models.base import Model

_DATA_SUFFIXES = (".json", ".txt", ".model", ".spm", ".safetensors")
_SOURCE_FILE = "source.json"
_OLD_WEIGHTS = "pytorch_model*.bin"
_POSITION = re.compile(r"^[BIESLU][-_](?=.)|[\W_]", re.IGNORECASE)
_EDITED = frozenset(
    "e edited edit reparandum rm disfluent disfluency dis remove delete repetition repeat restart falsestart".split()
)
_FILLERS = frozenset("filler filledpause fp pause interregnum im editingterm".split())
_FLUENT = frozenset("o fluent keep none repair".split())


class Source(msgspec.Struct):
    """Where a model's files are. It is kept beside the card, since a signature must not depend on a path."""

    name: str
    """``hf:NAME``, or the whole path of a folder."""
    version: str
    """The hub's commit, or a hash of the names, sizes and times of a folder's files."""

    @classmethod
    def read(cls, folder: Path) -> "Source":
        """From the folder of a card."""
        return msgspec.json.decode((folder / _SOURCE_FILE).read_bytes(), type=cls)

    def files(self) -> Path:
        """The folder of the files that the card was made for. Only data is downloaded, and never code."""
        if not self.name.startswith(HUB_PREFIX):
            if _pinned(self.name) != self:
                raise DisflError(f"{self.name}: its files have changed since it was added; add it again")
            return Path(self.name)
        folder = _fetched(self.name, self.version, [f"*{suffix}" for suffix in _DATA_SUFFIXES])
        # Weights in PyTorch's older format are the last resort, and are read as tensors alone.
        return folder if any(folder.glob("*.safetensors")) else _fetched(self.name, self.version, [_OLD_WEIGHTS])


class Settings(msgspec.Struct):
    """What the card says of the model."""

    weights: str
    """The hub's commit, or a hash of the files' content."""
    kind: Literal["tagger", "rewriter"]
    edited_labels: list[int] = []
    filler_labels: list[int] = []
    prompt: str = ""


class _Config(msgspec.Struct):
    architectures: list[str] = []
    is_encoder_decoder: bool = False
    id2label: dict[int, str] = {}


class UnclearLabels(DisflError):
    """The app offers the `labels` to choose from; the message says how to name them on the command line."""

    def __init__(self, source: str, labels: Sequence[str], cause: str) -> None:
        super().__init__(
            f"{source}: {cause} Its labels are {', '.join(labels)}. "
            f"Name the edited ones after a #, with commas between, as in '{source}#{labels[-1]}'"
        )
        self.labels = list(labels)


def card_folder(model: str | Path) -> Path:
    """The folder of a card for a model that is named in a command. It is hidden from the list of models."""
    name, hint = source_and_hint(model)
    source = _pinned(name)
    folder = current_workspace().models / ".named" / _digest([source.name, source.version, hint])
    if not (folder / CARD_FILE).is_file():
        _write(_card(source, hint), source, folder)
    return folder


def add_model(name: str, *, hint: str = "", taken: Sequence[str] = ()) -> str:
    """List ``hf:NAME`` or a folder among the workspace's models, under a name that is not `taken`. Gives that name."""
    source = _pinned(name)
    card = _card(source, hint)
    stem = re.sub(r"[^\w.-]+", "-", card.name).strip("-.") or "model"
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    card.name = next(one for one in names if one not in taken and not (current_workspace().models / one).exists())
    _write(card, source, current_workspace().models / card.name)
    return card.name


def load(folder: Path, card: Card) -> "Model":
    """The model that a card of this module stands for."""
    extras.require("transformers")
    from disfl_core.models.foreign.hugging_face import Rewriter, Tagger

    return (Tagger if card.settings["kind"] == "tagger" else Rewriter)(Source.read(folder), card)


def _write(card: Card, source: Source, folder: Path) -> None:
    current_workspace().make(current_workspace().models, folder)
    write_whole(folder / _SOURCE_FILE, msgspec.json.encode(source))
    card.write(folder)


def _digest(parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]


def _files(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.name.endswith(_DATA_SUFFIXES) or path.match(_OLD_WEIGHTS))


def _pinned(source: str) -> Source:
    extras.require("transformers")
    if source.startswith(HUB_PREFIX):
        return Source(source, _newest_commit(source))
    folder = Path(source).expanduser().resolve()
    if not (folder / CONFIG_FILE).is_file():
        raise DisflError(f"{source}: not a Hugging Face folder, since it has no {CONFIG_FILE}")
    stamps = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in _files(folder)]
    return Source(str(folder), _digest(stamps))


@cache
def _newest_commit(source: str) -> str:
    return _fetched(source, None, [CONFIG_FILE]).name


def _fetched(source: str, commit: str | None, patterns: list[str]) -> Path:
    from huggingface_hub import errors, snapshot_download

    try:
        name = source.removeprefix(HUB_PREFIX)
        return Path(snapshot_download(name, revision=commit, allow_patterns=patterns, ignore_patterns=["*/*"]))
    except errors.HFValidationError as error:
        raise DisflError(f"{source}: a model on the hub is named like hf:owner/name") from error
    except (errors.HfHubHTTPError, OSError) as error:
        raise DisflError(
            f"{source}: cannot download it; check the name, the network, and your access if the model is private"
        ) from error


def _card(source: Source, hint: str) -> Card:
    if source.name.startswith(HUB_PREFIX):
        folder, weights = _fetched(source.name, source.version, [CONFIG_FILE]), source.version
        name = source.name.removeprefix(HUB_PREFIX).rpartition("/")[2]
    else:
        folder = Path(source.name)
        name, weights = folder.name, _digest(list(map(_sha256, _files(folder))))
    settings = _settings(source.name, weights, hint, folder / CONFIG_FILE)
    what = "token classifier" if settings.kind == "tagger" else "sequence-to-sequence model"
    origin = f", {source.name}" if source.name.startswith(HUB_PREFIX) else ""
    description, terms = f"A Hugging Face {what}{origin}", "Those of its own model card."
    return Card(
        name,
        ARCHITECTURE,
        msgspec.to_builtins(settings),
        description=description,
        terms=terms,
        data=Provenance(script=None),
    )


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _settings(source: str, weights: str, hint: str, config_file: Path) -> Settings:
    try:
        config = msgspec.json.decode(config_file.read_bytes(), type=_Config)
    except (OSError, msgspec.DecodeError) as error:
        raise DisflError(f"{source}: its {CONFIG_FILE} is missing or damaged") from error
    if not any(name.endswith("ForTokenClassification") for name in config.architectures):
        if config.is_encoder_decoder and not any(name.endswith("Classification") for name in config.architectures):
            return Settings(weights, "rewriter", prompt=hint.strip())
        raise DisflError(
            f"{source}: this is a {' or '.join(config.architectures) or 'model of unknown kind'}, and disfl runs token "
            "classifiers and sequence-to-sequence models; score any other through its output or a Python function"
        )
    labels = config.id2label or {0: "LABEL_0", 1: "LABEL_1"}
    meanings = {number: _POSITION.sub("", label).lower() for number, label in labels.items()}
    named = [name.strip() for name in hint.split(",") if name.strip()]
    if unknown := [name for name in named if name not in labels.values()]:
        raise UnclearLabels(source, list(labels.values()), f"it has no label {unknown[0]}.")
    edited = [number for number in labels if (labels[number] in named if named else meanings[number] in _EDITED)]
    if not named and not (edited and set(meanings.values()) <= _EDITED | _FILLERS | _FLUENT):
        raise UnclearLabels(source, list(labels.values()), "which label means edited?")
    fillers = [number for number, meaning in meanings.items() if meaning in _FILLERS and number not in edited]
    return Settings(weights, "tagger", edited_labels=edited, filler_labels=fillers)
