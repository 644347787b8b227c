"""Install disfl into .venv, at the versions in requirements.lock. It returns at once if nothing has changed.

`make run` and `make test` call this. It needs only Python, so it also serves where there is no `make`.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import platform
import re
import subprocess
import sys
import venv
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
RECORD = ENVIRONMENT / "disfl-install.json"
LOCK = ROOT / "requirements.lock"
CPU_TORCH_INDEX = "https://download.pytorch.org/whl/cpu"
OLDEST_PYTHON = (3, 11)
OLDEST_LOCKED_MACOS = 14


def locked_torch() -> str:
    """The requirement for the locked version of PyTorch."""
    return re.findall(r"(?m)^torch==[\w.]+", LOCK.read_text(encoding="utf-8"))[0]


def get_cpu_torch(pip_command: Sequence[str | Path]) -> None:
    """Install or download PyTorch's CPU build: from where pip is set to look, or else from its makers."""
    command = [*pip_command, "--no-deps", f"{locked_torch()}+cpu"]
    if subprocess.run(command, capture_output=True).returncode == 0:
        return
    if subprocess.run([*command, "--index-url", CPU_TORCH_INDEX]).returncode:
        sys.exit("disfl: cannot get PyTorch's CPU build; `make run TORCH=cuda` takes the usual one, of several GB")


def lock_has_builds_here() -> bool:
    """The locked PyTorch and ONNX Runtime are not built for Intel Macs, nor for an older macOS."""
    if sys.platform != "darwin":
        return True
    return platform.machine() == "arm64" and int(platform.mac_ver()[0].split(".")[0]) >= OLDEST_LOCKED_MACOS


def install(extras: Sequence[str], *, torch: str, torch_before: str | None) -> None:
    """Make the environment if there is none, and bring it up to date."""
    if not PYTHON.with_stem("pip").exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
    # Compiling every module takes longer than the rest together, and Python compiles those that are used anyway.
    pip: list[str | Path] = [PYTHON, "-m", "pip", "install", "--no-compile", "--prefer-binary"]
    # Elsewhere the usual build is the small one.
    if sys.platform == "linux" and torch == "cpu":
        print("Installing PyTorch's CPU build", flush=True)
        get_cpu_torch(pip)
    elif sys.platform == "linux" and torch_before == "cpu":
        subprocess.run([PYTHON, "-m", "pip", "uninstall", "--yes", "torch"], check=True)
    if lock_has_builds_here():
        pip += ["--constraint", LOCK]
    else:
        print("Some locked versions are not built for this Mac, so it gets the newest that are", flush=True)
    subprocess.run([*pip, "--editable", f".[{','.join(extras)}]" if extras else "."], cwd=ROOT, check=True)


def main() -> None:
    """Extras and the choice of PyTorch are remembered, so a later `make run` keeps them."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("extras", nargs="*", metavar="EXTRA", help="such as train, tune or postgres")
    parser.add_argument("--torch", choices=["cpu", "cuda"], help="PyTorch's build on Linux (default: cpu)")
    options = parser.parse_args()
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"disfl: this is Python {platform.python_version()}; name a newer one: make run PYTHON=python3.11")
    import tomllib

    offered = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["optional-dependencies"]
    asked = {name for given in options.extras for name in given.split(",") if name}
    if unknown := asked.difference(offered):
        sys.exit(f"disfl: there is no extra {min(unknown)}; there are {', '.join(offered)}")
    before = json.loads(RECORD.read_bytes()) if RECORD.exists() and PYTHON.exists() else {}
    sources = b"".join(path.read_bytes() for path in (LOCK, ROOT / "requirements.txt", ROOT / "pyproject.toml"))
    extras = sorted(asked.union(before.get("extras", ())).intersection(offered))
    torch = options.torch or before.get("torch", "cpu")
    wanted = {"extras": extras, "torch": torch, "sources": hashlib.sha256(sources).hexdigest()}
    if wanted != before:
        try:
            install(extras, torch=torch, torch_before=before.get("torch"))
        except subprocess.CalledProcessError:
            sys.exit("disfl: the install failed, for the reason above; the same command goes on from there")
        RECORD.write_text(json.dumps(wanted), encoding="utf-8")


if __name__ == "__main__":
    main()
