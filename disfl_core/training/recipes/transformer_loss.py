"""What each of the transformer's outputs should be, and the loss for missing it."""

import torch
from torch import Tensor
from torch.nn import functional

from disfl_core.models.features.filler_tags import filler_tags
from disfl_core.models.transformer import output
from disfl_core.training.data.passages import Passage
from disfl_core.training.recipe import IGNORED
from disfl_core.transcript import join_units
from disfl_core.transcript.words import plain_form

OUTPUT_WEIGHTS = {"edited": 1.0, "interruption": 0.5, "ending": 0.4, "filler": 0.25, "start": 0.5, "end": 0.4}
_TEACHER_SHARE, _TEMPERATURE = 0.6, 2.0
# Where nobody marked them, these words may or may not be markers or open a unit.
_MAYBE_MARKERS = frozenset(
    "and but so or then because well now oh like actually anyway okay see you i excuse me mean".split()
)


def targets(passage: Passage) -> dict[str, list[int]]:
    whole = join_units(passage.units)
    count = len(whole.words)
    interruption, start, end = [0] * count, [IGNORED] * count, [IGNORED] * count
    for repair in reversed(whole.repairs):
        last = repair.interruption - 1
        interruption[last] = 1
        start[last] = last - repair.start if last - repair.start < output.REACH else IGNORED
        known = passage.repair_ends and repair.end - last <= output.REACH
        end[last] = repair.end - repair.interruption if known else IGNORED
    ending = [
        number
        for unit in passage.units
        for number in [*[0] * (len(unit.words) - 1), output.ENDINGS.index(unit.ending) or IGNORED]
    ]
    filler = filler_tags(whole)
    if not passage.complete_labels:
        in_repair = {index for repair in whole.repairs for index in range(repair.start, repair.end - 1)}
        for index, word in enumerate(whole.words):
            after_break = index == 0 or not whole.words[index - 1][-1].isalnum()
            if plain_form(word) in _MAYBE_MARKERS or after_break:
                if plain_form(word) in _MAYBE_MARKERS:
                    filler[index] = filler[index] or IGNORED
                if index and index - 1 not in in_repair:
                    ending[index - 1] = ending[index - 1] or IGNORED
    edited = list(map(int, whole.edited))
    return {
        "edited": edited,
        "interruption": interruption,
        "ending": ending,
        "filler": filler,
        "start": start,
        "end": end,
    }


def _outputs(rows: Tensor) -> dict[str, Tensor]:
    return {
        "edited": functional.pad(rows[..., output.EDITED, None], (1, 0)),
        "interruption": functional.pad(rows[..., output.INTERRUPTION, None], (1, 0)),
        "ending": rows[..., output.ENDING],
        "filler": rows[..., output.FILLER],
        "start": rows[..., output.START],
        "end": rows[..., output.END],
    }


def summed_loss(rows: Tensor, tags: dict[str, Tensor], teacher_rows: Tensor, is_taught: Tensor) -> Tensor:
    """Cross-entropy with the tags and, in the texts that are taught, divergence from the teacher."""
    ours, teachers = _outputs(rows), _outputs(teacher_rows)
    share = _TEACHER_SHARE * is_taught[:, None]
    losses = []
    for name, weight in OUTPUT_WEIGHTS.items():
        gold = functional.cross_entropy(ours[name].transpose(1, 2), tags[name], reduction="none")
        guess, taught = ((logits[name] / _TEMPERATURE).log_softmax(-1) for logits in (ours, teachers))
        divergence = functional.kl_div(guess, taught, reduction="none", log_target=True).sum(-1) * _TEMPERATURE**2
        losses.append(weight * torch.lerp(gold, divergence * (tags[name] != IGNORED), share).sum())
    return torch.stack(losses).sum()
