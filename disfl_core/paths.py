"""Where the bundled files are, and how a file is written safely."""

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from shutil import copyfileobj
from tempfile import TemporaryFile

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the top-level app files inside the package.
APP_ROOT = _PACKAGE / "_app" if (_PACKAGE / "_app" / "pages").is_dir() else _PACKAGE.parent
CHECKPOINTS = APP_ROOT / "checkpoints"
# Windows' codes for "access is denied" and "in use by another process".
_OPEN_ELSEWHERE = (5, 32)
_PATIENCE_SECONDS = 5
_UNFIT_FOR_A_FILE_NAME = re.compile(r'[\x00-\x1f\ud800-\udfff/\\:*?"<>|]|^\.')


def safe_name(name: str) -> str:
    """A stem that any system takes for a file, and that leads out of no folder."""
    return _UNFIT_FOR_A_FILE_NAME.sub("_", name).encode()[:200].decode(errors="ignore").strip() or "untitled"


def write_whole(path: Path, data: bytes | Iterable[bytes]) -> None:
    """Write all of a file or none of it, so that an interruption leaves the old content."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.part")
    try:
        if path.exists() and not path.is_file():  # a pipe or a device cannot be replaced
            with path.open("wb") as stream:
                stream.writelines([data] if isinstance(data, bytes) else data)
            return
        if isinstance(data, bytes):
            draft.write_bytes(data)
        else:
            _gather(data, draft)
        if target.exists():
            draft.chmod(target.stat().st_mode)
        replace_patiently(draft, target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def replace_patiently(source: Path, target: Path) -> None:
    """Windows refuses to move what any program has open, as the Train page has a run's status for a moment."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            source.replace(target)
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _OPEN_ELSEWHERE or time.monotonic() > deadline:
                raise
        time.sleep(0.02)


def _gather(parts: Iterable[bytes], path: Path) -> None:
    """The parts may take hours to make, and a nameless file leaves nothing behind if the process is killed."""
    with TemporaryFile(dir=path.parent) as gathered:
        gathered.writelines(parts)
        gathered.seek(0)
        with path.open("wb") as stream:
            copyfileobj(gathered, stream)
