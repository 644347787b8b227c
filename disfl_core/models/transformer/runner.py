"""Run a network's ONNX file, which needs no torch."""

from pathlib import Path

import numpy as np
import onnxruntime

from disfl_core.models.transformer import output
from disfl_core.models.transformer.inputs import ScoutInput, TransformerInput

_ERRORS_ONLY = 3


class Runner:
    """From a batch to its logits."""

    def __init__(self, network: Path | bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = _ERRORS_ONLY
        # Batches run side by side instead, which keeps the cores busier than splitting each small matrix.
        options.intra_op_num_threads = 1
        # It would plan and keep a block of memory for each shape, and no two batches have the same.
        options.enable_mem_pattern = False
        # The fused layer norm is ten times slower than its parts.
        self.session = onnxruntime.InferenceSession(
            network, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
        self.shapes = {given.name: given.shape for given in self.session.get_inputs()}

    def __call__(self, given: TransformerInput | ScoutInput) -> np.ndarray:
        """A checkpoint of card format 1 takes fewer inputs and features, and has no column for what was taken back."""
        inputs = given._asdict() | {"features": given.features[..., : self.shapes["features"][-1]]}
        (logits,) = self.session.run(None, {name: inputs[name] for name in self.shapes})
        if logits.shape[-1] == output.TAKEN_BACK:
            return np.concatenate([logits, logits[..., [output.EDITED]]], -1)
        return logits
