"""From a network's ONNX file back to the torch module, for fine-tuning and for looking inside."""

from pathlib import Path
from typing import TypeVar

import numpy as np
import torch

from disfl_core.models.transformer.inputs import WORD_FEATURES
from disfl_core.models.transformer.network import TransformerNetwork, TransformerSettings
from disfl_core.models.transformer.output import EDITED
from disfl_core.models.transformer.scout_network import ScoutNetwork, ScoutSettings
from disfl_core.models.transformer.weights import read_weights

Network = TypeVar("Network", TransformerNetwork, ScoutNetwork)


def read_network(path: Path, settings: TransformerSettings) -> TransformerNetwork:
    network = TransformerNetwork(settings)
    weights = read_weights(path, network.state_dict())
    # In a checkpoint of card format 1, the newer features have no effect, and "taken back" is a copy of "edited".
    features = weights["word_features.weight"]
    weights["word_features.weight"] = np.pad(features, ((0, 0), (0, WORD_FEATURES - features.shape[1])))
    for name in [name for name in weights if "word_head" in name]:
        weights.setdefault(name.replace("word_head", "taken_back_head"), weights[name][[EDITED]])
    return _with_weights(network, weights)


def read_scout(path: Path, settings: ScoutSettings) -> ScoutNetwork:
    network = ScoutNetwork(settings)
    return _with_weights(network, read_weights(path, network.state_dict()))


def _with_weights(network: Network, weights: dict[str, np.ndarray]) -> Network:
    network.load_state_dict({name: torch.from_numpy(weight) for name, weight in weights.items()}, assign=True)
    return network.eval()
