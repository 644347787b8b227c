"""The weights in a transformer's ONNX file, as floats. Reading them needs no torch."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import onnx
from onnx.numpy_helper import to_array


def read_weights(path: Path, names: Iterable[str]) -> dict[str, np.ndarray]:
    stored = {item.name: item for item in onnx.load(path).graph.initializer}

    def floats(name: str) -> np.ndarray:
        weight = to_array(stored[name])
        if weight.dtype != np.int8:
            return weight.copy()
        rows = weight if name == "piece_embedding.weight" else np.ascontiguousarray(weight.T)
        return rows * to_array(stored[name.removesuffix("weight") + "scales"])[:, None]

    return {name: floats(name) for name in names if name in stored}
