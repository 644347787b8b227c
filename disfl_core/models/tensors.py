"""Weights on disk, and ragged lists as tensors."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

_FILE = "weights.safetensors"


def save_weights(network: nn.Module, folder: Path) -> None:
    halves = {name: value.detach().cpu().half().contiguous() for name, value in network.state_dict().items()}
    (folder / _FILE).write_bytes(save(halves))


def load_weights(network: nn.Module, folder: Path) -> None:
    network.load_state_dict(load_file(folder / _FILE))
    network.eval()


def padded(rows: Sequence[Sequence[int]], network: nn.Module, fill: int = 0, width: int = 0) -> Tensor:
    """Shape (rows, longest row), on the network's device."""
    width = max(width, *map(len, rows))
    device = next(network.parameters()).device
    return torch.tensor([[*row, *[fill] * (width - len(row))] for row in rows], dtype=torch.long, device=device)
