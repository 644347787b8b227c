"""The loss for missing the transformer's targets."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from disfl_core.models.transformer import output
from disfl_core.training.data.passages import Example
from disfl_core.training.data.targets import ANY

OUTPUT_WEIGHTS = {
    "taken_back": 1.0,
    "edited": 0.7,
    "interruption": 0.4,
    "ending": 0.3,
    "filler": 0.3,
    "start": 0.4,
    "end": 0.3,
}
_TEACHER_SHARE, _TEMPERATURE = 0.6, 2.0
_NEVER = -1e4


def _outputs(rows: Tensor) -> dict[str, Tensor]:
    return {
        "taken_back": functional.pad(rows[..., output.TAKEN_BACK, None], (1, 0)),
        "edited": functional.pad(rows[..., output.EDITED, None], (1, 0)),
        "interruption": functional.pad(rows[..., output.INTERRUPTION, None], (1, 0)),
        "ending": rows[..., output.ENDING],
        "filler": rows[..., output.FILLER],
        "start": rows[..., output.START],
        "end": rows[..., output.END],
    }


def targets_end_to_end(examples: Sequence[Example]) -> dict[str, Tensor]:
    return {
        name: torch.tensor([value for one in examples for value in one.targets[name]], dtype=torch.long)
        for name in OUTPUT_WEIGHTS
    }


def word_losses(rows: Tensor, targets: dict[str, Tensor]) -> dict[str, Tensor]:
    """For each output, (texts, words): minus the log of the probability of all the classes that would be right."""
    losses = {}
    for name, logits in _outputs(rows.float()).items():
        is_right = (targets[name][..., None] >> torch.arange(logits.shape[-1], device=rows.device)) & 1
        right = logits.log_softmax(-1).masked_fill(is_right == 0, _NEVER).logsumexp(-1)
        losses[name] = -right * (targets[name] != ANY)
    return losses


def is_hard(rows: Tensor, targets: dict[str, Tensor], least_loss: float) -> Tensor:
    """For each word, whether an output that decides the clean text is far from its target."""
    losses = word_losses(rows, targets)
    return torch.stack([losses[name] for name in ("taken_back", "edited", "filler")]).amax(0) >= least_loss


def _divergence(ours: Tensor, teachers: Tensor, temperature: float) -> Tensor:
    guess, taught = ((logits / temperature).log_softmax(-1) for logits in (ours, teachers))
    return functional.kl_div(guess, taught, reduction="none", log_target=True).sum(-1) * temperature**2


def divergences(rows: Tensor, teacher_rows: Tensor) -> dict[str, Tensor]:
    """For each output and word, how far it is from a teacher's. A bracket's edges count as far as a `+` is likely."""
    ours, teachers = _outputs(rows.float()), _outputs(teacher_rows)
    found = {name: _divergence(ours[name], teachers[name], 1) for name in OUTPUT_WEIGHTS}
    return found | {name: found[name] * teacher_rows[..., output.INTERRUPTION].sigmoid() for name in ("start", "end")}


def text_losses(rows: Tensor, targets: dict[str, Tensor], teacher_rows: Tensor, is_taught: Tensor) -> Tensor:
    """For each text, its loss on the targets and, if it is taught, its divergence from the teacher."""
    ours, teachers = _outputs(rows.float()), _outputs(teacher_rows)
    total = torch.zeros(len(rows), device=rows.device)
    for name, loss in word_losses(rows, targets).items():
        divergence = _divergence(ours[name], teachers[name], _TEMPERATURE)
        mixed = torch.lerp(loss, divergence * (targets[name] != ANY), _TEACHER_SHARE * is_taught[:, None])
        total = total + OUTPUT_WEIGHTS[name] * mixed.sum(1)
    return total
