"""Fit a CRFsuite model."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pycrfsuite

from disfl_core.errors import DisflError


def fitted(
    sequences: Iterable[tuple[Sequence[Sequence[str]], Sequence[str]]],
    l1: float,
    l2: float,
    iterations: int,
    report: Callable[[float], object] = lambda done: None,
) -> bytes:
    """From pairs of each item's features and each item's label."""

    class Trainer(pycrfsuite.Trainer):
        def message(self, message: str) -> None:
            if self.logparser.feed(message) == "iteration":
                report(len(self.logparser.iterations) / iterations)

    trainer = Trainer("lbfgs", {"c1": l1, "c2": l2, "max_iterations": iterations})
    for features, labels in sequences:
        trainer.append(features, labels)
    with TemporaryDirectory() as folder:
        path = Path(folder, "model")
        trainer.train(str(path))
        data = path.read_bytes()
    # CRFsuite ignores a failed write, and then crashes on the file. A whole one ends with its last table.
    last_table = data[int.from_bytes(data[44:48], "little") :]
    if not last_table.startswith(b"AFRF" + len(last_table).to_bytes(4, "little")):
        raise DisflError(f"{path.parents[1]}: there is no room there for the CRF's temporary file")
    return data
