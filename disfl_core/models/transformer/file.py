"""The transformer's checkpoint: one ONNX file with 8-bit weights, which also loads back into the torch network.

Activations are quantised row by row, so a word's result does not depend on the rest of its batch.
"""

import copy
import logging
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.export import Dim
from torch.nn import functional
from torch.onnx.ops import symbolic

from disfl_core.models.transformer.inputs import WORD_FEATURES, TransformerInput
from disfl_core.models.transformer.network import TransformerNetwork, TransformerSettings
from disfl_core.models.transformer.output import EDITED
from disfl_core.models.transformer.weights import read_weights

# Processors without VNNI add pairs of byte products in 16 bits, which weights beyond 64 would overflow.
_LARGEST_WEIGHT, _LARGEST_BYTE = 64, 127


def _quantised(weight: Tensor, largest: int) -> tuple[Tensor, Tensor]:
    """Signed bytes, and a scale for each row."""
    weight = weight.detach().cpu()
    scales = weight.abs().amax(1).clamp(min=1e-8) / largest
    return (weight / scales[:, None]).round().to(torch.int8), scales


class _ByteLinear(nn.Module):
    """A linear layer in integer arithmetic. It exists to be exported, and computes nothing in torch."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        weight, scales = _quantised(linear.weight, _LARGEST_WEIGHT)
        self.weight, self.scales, self.bias = nn.Buffer(weight.T.contiguous()), nn.Buffer(scales), linear.bias
        self.one, self.zero_point = nn.Buffer(torch.tensor(1.0)), nn.Buffer(torch.tensor(128, dtype=torch.uint8))

    def forward(self, x: Tensor) -> Tensor:
        step = torch.maximum(x.amax(-1, keepdim=True), -x.amin(-1, keepdim=True)) / _LARGEST_BYTE + 1e-12
        as_bytes = symbolic("QuantizeLinear", (x / step, self.one, self.zero_point), dtype=torch.uint8, shape=x.shape)
        inputs = as_bytes, self.weight, self.one, self.scales, self.zero_point
        shape = (*x.shape[:-1], len(self.scales))
        return (
            symbolic("com.microsoft::MatMulIntegerToFloat", inputs, dtype=x.dtype, shape=shape, version=1) * step
            + self.bias
        )


class _ByteEmbedding(nn.Module):
    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        self.weight, self.scales = map(nn.Buffer, _quantised(embedding.weight, _LARGEST_BYTE))

    def forward(self, numbers: Tensor) -> Tensor:
        return functional.embedding(numbers, self.weight).float() * self.scales[numbers].unsqueeze(-1)


def _with_byte_weights(network: TransformerNetwork) -> TransformerNetwork:
    small = copy.deepcopy(network).cpu().eval()
    small.set_submodule("piece_embedding", _ByteEmbedding(network.piece_embedding))
    for name, module in network.layers.named_modules():
        if isinstance(module, nn.Linear):
            small.layers.set_submodule(name, _ByteLinear(module))
    return small


class NetworkWriter:
    """Tracing takes a while, so it is done once, and each later write only swaps the weights."""

    def __init__(self) -> None:
        self._graph: onnx.ModelProto | None = None

    def as_bytes(self, network: TransformerNetwork) -> bytes:
        small = _with_byte_weights(network)
        self._graph = self._graph or _traced(small)
        weights = small.state_dict()
        for initializer in self._graph.graph.initializer:
            if initializer.name in weights:
                initializer.CopyFrom(numpy_helper.from_array(weights.pop(initializer.name).numpy(), initializer.name))
        if weights:
            raise RuntimeError(f"the exported graph has lost the weight {min(weights)}")
        return self._graph.SerializeToString()


def _traced(network: TransformerNetwork) -> onnx.ModelProto:
    pieces, owners = torch.ones(2, 7, dtype=torch.long), torch.ones(2, 7, dtype=torch.long)
    example = pieces, owners, torch.zeros(2, 5, WORD_FEATURES), torch.ones(2, 5).long(), torch.ones(2, 3).long()
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network,
            example,
            input_names=TransformerInput._fields,
            output_names=["logits"],
            dynamic_shapes=[{0: Dim.DYNAMIC, 1: Dim.DYNAMIC}] * len(example),
            dynamo=True,
            optimize=False,  # the optimiser would merge and rename weights; ONNX Runtime optimises as it loads
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    # The exporter's notes hold paths of the machine that trained the model.
    graph = model.graph
    parts: list[Any] = [model, graph, *graph.node, *graph.value_info, *graph.input, *graph.output]
    for part in parts:
        part.ClearField("metadata_props")
        part.ClearField("doc_string")
    return model


def read_network(path: Path, settings: TransformerSettings) -> TransformerNetwork:
    with torch.device("meta"):
        network = TransformerNetwork(settings)
    weights = read_weights(path, network.state_dict())
    if "taken_back_head.bias" not in weights:
        _add_what_format_1_lacks(weights)
    network.load_state_dict({name: torch.from_numpy(weight) for name, weight in weights.items()}, assign=True)
    return network.eval()


def _add_what_format_1_lacks(weights: dict[str, np.ndarray]) -> None:
    """The newer features have no effect yet, and "taken back" starts as a copy of "edited"."""
    features = weights["word_features.weight"]
    weights["word_features.weight"] = np.pad(features, ((0, 0), (0, WORD_FEATURES - features.shape[1])))
    for name in [name for name in weights if "word_head" in name]:
        weights[name.replace("word_head", "taken_back_head")] = weights[name][[EDITED]]
