"""What the training loop needs from a model, and what it gives it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, ClassVar, Generic, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.evaluation.thresholds import best_threshold, labels_and_probabilities
from disfl_core.models.base import Model
from disfl_core.transcript import Transcript

Example = TypeVar("Example")
IGNORED = -100  # the target that torch's losses skip


def mixed_precision(device: torch.device) -> torch.autocast:
    """Only where the hardware has bfloat16 instructions: without them it is slower than float32."""
    fast = torch.cuda.is_bf16_supported() if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=fast)


def tag_loss(logits: Tensor, targets: Tensor) -> Tensor:
    return functional.cross_entropy(logits.flatten(0, 1).float(), targets.flatten(), reduction="sum")


@dataclass(frozen=True)
class Schedule:
    epochs: int
    learning_rate: float
    batch_words: int
    weight_decay: float = 0.01
    warmup: float = 0.03
    fluent_share: float = 0.5
    """The share of the units without a repair that each epoch draws. They are most of the data and teach least."""


class Recipe(ABC, Generic[Example]):
    """Built as ``Recipe(card, data, schedule, start)``, where `start` is a checkpoint to go on from, or None."""

    default_schedule: ClassVar[Schedule]
    default_settings: ClassVar[dict[str, Any]]
    description: ClassVar[str]
    model: Model
    network: nn.Module

    @abstractmethod
    def examples(self, random: Random) -> list[tuple[int, Example]]:
        """One epoch's examples, each with its length."""

    @abstractmethod
    def loss(self, batch: list[Example], random: Random) -> Tensor:
        """Summed over the words of the batch."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write the checkpoint's files, except the card."""

    def parameter_groups(self, schedule: Schedule) -> Iterable[dict[str, Any]]:
        trained = [parameter for parameter in self.network.parameters() if parameter.requires_grad]
        yield {"params": [parameter for parameter in trained if parameter.ndim > 1]}
        yield {"params": [parameter for parameter in trained if parameter.ndim <= 1], "weight_decay": 0.0}

    def validate(self, dev: Sequence[Transcript]) -> dict[str, float]:
        """Choose the decision threshold on the dev data, and give the scores there. `f1` picks the best epoch."""
        protocol = PROTOCOLS["words"]
        predicted = self.model.label_all([protocol.given(transcript) for transcript in dev])
        self.model.card.decision["threshold"], f1 = best_threshold(*labels_and_probabilities(dev, predicted, protocol))
        return {"f1": f1}
