"""Beam search over the pointer network's choices. A beam of one is the slides' greedy decoding."""

from typing import NamedTuple

import torch
from torch import Tensor

from disfl_core.models.pointer.network import Encoding, PointerNetwork


class Readings(NamedTuple):
    """For each unit, the readings in the beam, the likeliest first. A finished one goes on pointing at the end."""

    chosen: Tensor  # (batch, beam, steps)
    attention: Tensor  # (batch, beam, steps, window)
    log_probability: Tensor  # (batch, beam); -inf where a short unit has fewer readings than the beam holds


def search(network: PointerNetwork, encoding: Encoding, beam: int) -> Readings:
    batch, device = len(encoding.lengths), encoding.lengths.device
    encoding = Encoding(*(part.repeat_interleave(beam, 0) for part in encoding))
    first_rows = beam * torch.arange(batch, device=device)[:, None]
    last = torch.full_like(encoding.lengths, -1)
    totals = torch.full((batch, beam), -torch.inf, device=device)
    totals[:, 0] = 0
    state = None
    steps = []
    while (last < encoding.lengths).any():
        scores, state = network.point(encoding, last[:, None], state)
        window = scores.shape[-1]
        totals, best = (totals.unsqueeze(-1) + scores.view(batch, beam, window)).flatten(1).topk(beam)
        parents = (first_rows + best // window).flatten()
        last = torch.minimum(last[parents] + 1 + (best % window).flatten(), encoding.lengths)
        state = state[0][:, parents], state[1][:, parents]
        steps.append((parents, last, scores[parents, 0].exp()))
    rows = torch.arange(batch * beam, device=device)
    chosen, attention = [], []
    for parents, positions, weights in reversed(steps):
        chosen.append(positions[rows])
        attention.append(weights[rows])
        rows = parents[rows]
    paths = (torch.stack(part[::-1], 1).unflatten(0, (batch, beam)) for part in (chosen, attention))
    return Readings(next(paths), next(paths), totals)


def reweighted(readings: Readings, lengths: Tensor, fluent_share: float) -> Readings:
    """Training drew only a share of the fluent units, so the reading that skips nothing is likelier than it scores.

    Greedy decoding cannot mend that, since it never compares whole readings.
    """
    is_fluent = (readings.chosen < lengths[:, None, None]).sum(2) == lengths[:, None]
    weights = torch.where(is_fluent, 1 / fluent_share, 1.0)
    total = 1 + (readings.log_probability.exp() * (weights - 1)).sum(1, keepdim=True)
    scores, order = (readings.log_probability + (weights / total).log()).sort(dim=1, descending=True, stable=True)
    units = torch.arange(len(order), device=order.device)[:, None]
    return Readings(readings.chosen[units, order], readings.attention[units, order], scores)
