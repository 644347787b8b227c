"""The first page needs none of the large libraries. They are imported behind it, so that no later click waits."""

from collections import deque
from importlib import import_module
from threading import Lock, Thread

from disfl_core.progress import Progress

_MODULES = (
    "pyarrow",
    "pandas",
    "altair",
    "sqlalchemy",
    "alembic.command",
    "plotly.graph_objects",
    "disfl_core.analysis",
    "disfl_core.ui.analysis.panels",
    "disfl_core.ui.annotating.component",
    "disfl_core.ui.detecting.document_view",
    "disfl_core.ui.inspection",
    "disfl_core.ui.training.new_run",
)
_left = deque(_MODULES)
# A library that one thread has half imported can fail in another that only looks whether it is there.
_importing, _started = Lock(), Lock()


def _import_next() -> None:
    with _importing:
        if _left:
            import_module(_left.popleft())


def _import_all() -> None:
    while _left:
        _import_next()


def start() -> None:
    if _started.acquire(blocking=False):
        Thread(target=_import_all, daemon=True).start()


def finish(progress: Progress) -> None:
    """For a page that is opened before that is done."""
    while _left or _importing.locked():
        progress("Loading the page", 1 - len(_left) / len(_MODULES))
        _import_next()
