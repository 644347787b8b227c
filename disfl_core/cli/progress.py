"""Progress on a terminal."""

from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm

from disfl_core.progress import Progress

_LAYOUT = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each task that takes over a second."""
    bar, current = tqdm(disable=True), ""

    def show(task: str, done: float) -> None:
        nonlocal bar, current
        if task != current:
            bar.close()
            bar, current = tqdm(desc=task, total=1.0, bar_format=_LAYOUT, delay=1, leave=False, disable=None), task
        bar.update(done - bar.n)

    try:
        yield show
    finally:
        bar.close()
