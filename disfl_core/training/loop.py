"""The one training loop. It can be stopped at any time and goes on from its last finished epoch."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from io import BytesIO
from pathlib import Path
from random import Random

import torch
from tqdm import tqdm

from disfl_core.models.windows import batches_by_length
from disfl_core.paths import write_whole
from disfl_core.progress import Progress
from disfl_core.training.recipe import GradientRecipe, Recipe, Schedule, SolvedRecipe, mixed_precision
from disfl_core.training.run_files import publish, state_file
from disfl_core.transcript import Transcript

_GRADIENT_LIMIT = 1.0


EpochReport = Callable[[dict[str, float]], None]
"""Told each epoch's row of the training curve."""


def print_epoch(row: dict[str, float]) -> None:
    tqdm.write(f"epoch {row['epoch']}: dev F1 {row['f1']:.1f}", file=sys.stderr)


def fit(
    recipe: Recipe,
    schedule: Schedule,
    dev: Sequence[Transcript],
    output: Path,
    *,
    progress: Progress,
    on_epoch: EpochReport,
) -> None:
    """Train, keeping in `output` the checkpoint of the epoch with the best dev F1. Raise from a callback to stop."""
    card = recipe.model.card

    def write(folder: Path) -> None:
        recipe.save(folder)
        card.seal(folder)

    report = partial(progress, f"Training {card.name}")
    began = time.monotonic()
    for row in (
        _solved(recipe, report) if isinstance(recipe, SolvedRecipe) else _epochs(recipe, schedule, output, report)
    ):
        row = {"epoch": len(card.curve) + 1, **row, **recipe.validate(dev), "seconds": time.monotonic() - began}
        card.curve.append({name: round(value, 4) for name, value in row.items()})
        if card.curve[-1]["f1"] >= max(earlier["f1"] for earlier in card.curve):
            publish(output, write)
        on_epoch(card.curve[-1])
        began = time.monotonic()


def _solved(recipe: SolvedRecipe, report: Callable[[float], None]) -> Iterator[dict[str, float]]:
    recipe.solve(report)
    yield {}


def _epochs(
    recipe: Recipe, schedule: Schedule, output: Path, report: Callable[[float], None]
) -> Iterator[dict[str, float]]:
    """Yields after each epoch, and saves its state once the caller has scored that epoch."""
    assert isinstance(recipe, GradientRecipe)
    card, network = recipe.model.card, recipe.network
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network.to(device)
    optimizer = torch.optim.AdamW(
        recipe.parameter_groups(schedule),
        schedule.learning_rate,
        (0.9, 0.99),
        weight_decay=schedule.weight_decay,
        fused=True,
    )
    peak_rates = [group["lr"] for group in optimizer.param_groups]
    trained = {name: value.detach() for name, value in network.named_parameters() if value.requires_grad}
    averages = {name: value.clone() for name, value in trained.items()} if schedule.averaged_epochs else {}
    if state_file(output).exists() and state_file(output).stat().st_size:
        state = torch.load(state_file(output), weights_only=True, map_location=device)
        network.load_state_dict(state["network"], strict=False)
        optimizer.load_state_dict(state["optimizer"])
        card.curve, averages = state["curve"], state["averages"]

    for epoch in range(len(card.curve), schedule.epochs):
        random = Random(f"{card.seed}/{epoch}")
        torch.manual_seed(random.getrandbits(32))
        examples = recipe.examples(random)
        random.shuffle(examples)
        batches = list(batches_by_length([length for length, _ in examples], schedule.batch_words))
        random.shuffle(batches)
        network.train()
        total = 0.0
        for step, batch in enumerate(batches):
            done = (epoch + (step + 0.5) / len(batches)) / schedule.epochs
            for group, peak in zip(optimizer.param_groups, peak_rates, strict=True):
                group["lr"] = peak * min(done / schedule.warmup, (1 - done) / (1 - schedule.warmup))
            with mixed_precision(device):
                loss = recipe.loss([examples[index][1] for index in batch], random) / schedule.batch_words
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), _GRADIENT_LIMIT, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
            total += loss.item()
            for name, average in averages.items():
                steps = min(schedule.averaged_epochs, done * schedule.epochs / 2) * len(batches)
                average.lerp_(trained[name], 1 / max(steps, 1))
            report(done)
        network.eval()
        latest = {name: trained[name].clone() for name in averages}
        network.load_state_dict(averages, strict=False)
        yield {"loss": total / len(batches)}
        network.load_state_dict(latest, strict=False)
        buffer = BytesIO()
        torch.save(
            {"network": trained, "averages": averages, "optimizer": optimizer.state_dict(), "curve": card.curve}, buffer
        )
        write_whole(state_file(output), buffer.getvalue())
