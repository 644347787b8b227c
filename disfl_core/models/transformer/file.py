"""Write a network as one ONNX file with 8-bit weights.

Activations are quantised row by row, so a word's result does not depend on the rest of its batch.
"""

import copy
import logging
import warnings
from typing import Any

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn
from torch.export import Dim
from torch.nn import functional
from torch.onnx.ops import symbolic

from disfl_core.models.transformer.inputs import WORD_FEATURES, ScoutInput, TransformerInput
from disfl_core.models.transformer.scout_network import Mixer, ScoutNetwork
from disfl_core.models.transformer.trainable import Network

# Processors without VNNI add pairs of byte products in 16 bits, which weights beyond 64 would overflow.
_LARGEST_WEIGHT, _LARGEST_BYTE = 64, 127
_MIXER_STEP = 8 / _LARGEST_BYTE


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


class _ByteMixer(_ByteLinear):
    """Its input has just been normalised, so one fixed step serves for every word."""

    def __init__(self, mixer: Mixer) -> None:
        super().__init__(mixer)
        del self.one
        self.step, self.no_offset = nn.Buffer(torch.tensor(_MIXER_STEP)), nn.Buffer(torch.tensor(0, dtype=torch.int8))

    def forward(self, x: Tensor, neighbours: Tensor) -> Tensor:  # type: ignore[override]
        x = torch.cat([x, torch.zeros_like(x[:1])])
        as_bytes = symbolic("QuantizeLinear", (x, self.step, self.zero_point), dtype=torch.uint8, shape=x.shape)
        around = functional.embedding(neighbours, as_bytes).flatten(1)
        inputs = around, self.weight, self.step, self.scales, self.zero_point, self.no_offset, self.bias
        shape = (around.shape[0], len(self.scales))
        return symbolic("com.microsoft::MatMulIntegerToFloat", inputs, dtype=x.dtype, shape=shape, version=1)


class _ByteEmbedding(nn.Module):
    def __init__(self, embedding: nn.Embedding) -> None:
        super().__init__()
        self.weight, self.scales = map(nn.Buffer, _quantised(embedding.weight, _LARGEST_BYTE))

    def forward(self, numbers: Tensor) -> Tensor:
        return functional.embedding(numbers, self.weight).float() * self.scales[numbers].unsqueeze(-1)


def _with_byte_weights(network: Network) -> Network:
    small = copy.deepcopy(network).cpu().eval()
    small.set_submodule("piece_embedding", _ByteEmbedding(network.piece_embedding))
    for name, module in network.layers.named_modules():
        if isinstance(module, nn.Linear):
            small.layers.set_submodule(name, _ByteMixer(module) if isinstance(module, Mixer) else _ByteLinear(module))
    return small


class NetworkWriter:
    """Tracing takes a while, so it is done once, and each later write only swaps the weights."""

    def __init__(self) -> None:
        self._graph: onnx.ModelProto | None = None

    def as_bytes(self, network: Network) -> bytes:
        small = _with_byte_weights(network)
        self._graph = self._graph or _traced(small)
        weights = small.state_dict()
        for initializer in self._graph.graph.initializer:
            if initializer.name in weights:
                initializer.CopyFrom(numpy_helper.from_array(weights.pop(initializer.name).numpy(), initializer.name))
        if weights:
            raise RuntimeError(f"the exported graph has lost the weight {min(weights)}")
        return self._graph.SerializeToString()


def _example(network: nn.Module) -> tuple[tuple[str, ...], tuple[Tensor, ...], Any]:
    """The names of the inputs, an input to trace with, and the axes whose length varies."""

    def ones(*shape: int) -> Tensor:
        return torch.ones(shape, dtype=torch.long)

    if isinstance(network, ScoutNetwork):
        words = ones(37, 2), torch.zeros(37, WORD_FEATURES), ones(37), ones(37)
        return ScoutInput._fields, words, [{0: Dim.DYNAMIC}] * len(words)
    batch = ones(2, 7), ones(2, 7), torch.zeros(2, 5, WORD_FEATURES), ones(2, 5), ones(2, 3), ones(2, 3).bool()
    axes = ((*[{0: Dim.DYNAMIC, 1: Dim.DYNAMIC}] * len(batch), None),)
    return TransformerInput._fields, (*batch, ones(1).bool()), axes


def _traced(network: nn.Module) -> onnx.ModelProto:
    names, example, axes = _example(network)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            network,
            example,
            input_names=names,
            output_names=["logits"],
            dynamic_shapes=axes,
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
