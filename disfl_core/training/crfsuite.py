"""Fit a CRFsuite model."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pycrfsuite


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
        return path.read_bytes()
