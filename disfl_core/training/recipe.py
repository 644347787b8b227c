"""What the training loop needs from a model, and what it gives it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any, ClassVar, Generic, TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional

from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.evaluation.system import score
from disfl_core.evaluation.thresholds import best_threshold
from disfl_core.models.base import Model
from disfl_core.models.card import Card
from disfl_core.training.data import TrainingData
from disfl_core.transcript import Transcript

Example = TypeVar("Example")
SMALL_CORPUS = 100_000
_FEWEST_STEPS = 25
IGNORED = -100  # the target that torch's losses skip


def mixed_precision(device: torch.device) -> torch.autocast:
    """Only where the hardware has bfloat16 instructions: without them it is slower than float32."""
    if device.type == "cuda":
        fast = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        fast = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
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
    gold_share: float = 1.0
    """The share of the gold that each of a transformer's epochs draws, which leaves more time for marked passages."""
    gold_has_gaps: bool = False
    """Gold with many unmarked repairs favours a timid model. If so, the dev passages choose epoch and threshold."""
    scout_weight: float = 0.15
    """A scout makes other mistakes than the encoder, so a mean of both is best. A weak encoder needs more of it."""
    start_weight: float = 0.0
    """A transformer that goes on from a checkpoint is saved as a mean with it, in which that counts this much."""
    most_lost: float = 1.8
    """Of 1,000 words of the dev passages, how many that were meant may be cut. A few more go as fillers."""
    averaged_epochs: float = 0.0
    """What is scored and kept is a moving average of the weights over about this many epochs."""

    def fitted_to(self, words: int, from_checkpoint: bool) -> "Schedule":
        """The defaults suit Switchboard. A small corpus needs all its units, and smaller batches."""
        schedule = replace(self, learning_rate=self.learning_rate / 3) if from_checkpoint else self
        if words >= SMALL_CORPUS:
            return schedule
        batch_words = min(max(words // _FEWEST_STEPS, 48), 384)
        return replace(schedule, batch_words=batch_words, fluent_share=1.0, warmup=0.1)


class Recipe(ABC):
    default_schedule: ClassVar[Schedule]
    default_settings: ClassVar[dict[str, Any]]
    model: Model

    @abstractmethod
    def __init__(self, card: Card, data: TrainingData, schedule: Schedule, start: Path | None) -> None:
        """`start` is a checkpoint to go on from."""

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Write the checkpoint's files, except the card."""

    def validate(self, dev: Sequence[Transcript]) -> dict[str, float]:
        """Choose the decision threshold on the dev data, and give the scores there. `f1` picks the best epoch."""
        gold = Gold(dev, PROTOCOLS["words"])
        system = score(gold, self.model.for_scoring().label_all(gold.given))
        self.model.card.decision.threshold, f1 = best_threshold(*system.labels_and_probabilities)
        return {"f1": f1}


class SolvedRecipe(Recipe):
    """For a model whose library fits it in one call."""

    @abstractmethod
    def solve(self, report: Callable[[float], object]) -> None:
        """Fit the model, reporting the share that is done."""


class GradientRecipe(Recipe, Generic[Example]):
    network: nn.Module

    @abstractmethod
    def examples(self, random: Random) -> list[tuple[int, Example]]:
        """One epoch's examples, each with its length."""

    @abstractmethod
    def loss(self, batch: list[Example], random: Random) -> Tensor:
        """Summed over the words of the batch."""

    def parameter_groups(self, schedule: Schedule) -> Iterable[dict[str, Any]]:
        trained = [parameter for parameter in self.network.parameters() if parameter.requires_grad]
        yield {"params": [parameter for parameter in trained if parameter.ndim > 1]}
        yield {"params": [parameter for parameter in trained if parameter.ndim <= 1], "weight_decay": 0.0}
