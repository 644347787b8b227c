"""Packages that an install may lack, and the one line that says how to get each."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from disfl_core.errors import DisflError
from disfl_core.paths import APP_ROOT

# By the name that is imported: what needs it, and its extra in pyproject.toml.
EXTRAS = {
    "onnxscript": ("training a transformer", "train"),
    "transformers": ("a Hugging Face model or pretrained encoder", "train"),
    "huggingface_hub": ("a Hugging Face model", "train"),
    "optuna": ("tuning", "tune"),
    "psycopg": ("a workspace in PostgreSQL", "postgres"),
}
_NO_TORCH = (
    "this needs PyTorch, which is not installed and has no build for Intel Macs; "
    "the default model and crf find repairs without it"
)


def require(package: str) -> None:
    """Raise, with the command that installs it, unless this package of `EXTRAS` is there."""
    if find_spec(package) is None:
        feature, extra = EXTRAS[package]
        raise DisflError(f"{feature} needs the {extra} extra: {_install_command(extra)}")


def _install_command(extra: str) -> str:
    if Path(sys.prefix).resolve() == APP_ROOT / ".venv":
        return f'make -C "{APP_ROOT}" install WITH={extra}'
    project = f'-e "{APP_ROOT}[{extra}]"' if (APP_ROOT / "pyproject.toml").exists() else f'"disfl[{extra}]"'
    return f'"{sys.executable}" -m pip install {project}'


@contextmanager
def explaining_missing_torch() -> Iterator[None]:
    """PyTorch is imported late and in many places, so its absence is explained where a command or a page ends."""
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name != "torch":
            raise
        raise DisflError(_NO_TORCH) from error
