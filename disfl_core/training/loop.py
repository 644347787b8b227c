"""The one training loop. It can be stopped at any time and goes on from its last finished epoch."""

import shutil
import time
from collections.abc import Callable, Sequence
from io import BytesIO
from pathlib import Path
from random import Random

import torch
from tqdm import tqdm

from disfl_core.models.windows import batches_by_length
from disfl_core.paths import write_whole
from disfl_core.training.recipe import Recipe, Schedule, mixed_precision
from disfl_core.transcript import Transcript

_GRADIENT_LIMIT = 1.0


def state_file(output: Path) -> Path:
    return output.with_name(f"{output.name}.resume")


def fit(
    recipe: Recipe,
    schedule: Schedule,
    dev: Sequence[Transcript],
    output: Path,
    after_epoch: Callable[[dict[str, float]], None] = lambda row: None,
) -> None:
    """Train, keeping in `output` the checkpoint of the epoch with the best dev F1."""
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
    if state_file(output).exists():
        state = torch.load(state_file(output), weights_only=True, map_location=device)
        network.load_state_dict(state["network"])
        optimizer.load_state_dict(state["optimizer"])
        card.curve = state["curve"]

    for epoch in range(len(card.curve), schedule.epochs):
        began = time.monotonic()
        random = Random(f"{card.seed}/{epoch}")
        torch.manual_seed(random.getrandbits(32))
        examples = recipe.examples(random)
        random.shuffle(examples)
        batches = list(batches_by_length([length for length, _ in examples], schedule.batch_words))
        random.shuffle(batches)
        network.train()
        total = 0.0
        bar = tqdm(
            batches, f"{card.name} epoch {epoch + 1}/{schedule.epochs}", unit="batch", mininterval=1, leave=False
        )
        for step, batch in enumerate(bar):
            progress = (epoch + (step + 0.5) / len(batches)) / schedule.epochs
            for group, peak in zip(optimizer.param_groups, peak_rates, strict=True):
                group["lr"] = peak * min(progress / schedule.warmup, (1 - progress) / (1 - schedule.warmup))
            with mixed_precision(device):
                loss = recipe.loss([examples[index][1] for index in batch], random) / schedule.batch_words
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), _GRADIENT_LIMIT, foreach=True)
            optimizer.step()
            optimizer.zero_grad()
            total += loss.item()
        network.eval()
        row = {
            "epoch": epoch + 1,
            "loss": total / len(batches),
            **recipe.validate(dev),
            "seconds": time.monotonic() - began,
        }
        card.curve.append({name: round(value, 4) for name, value in row.items()})
        if card.curve[-1]["f1"] >= max(earlier["f1"] for earlier in card.curve):
            _publish(recipe, output)
        buffer = BytesIO()
        torch.save({"network": network.state_dict(), "optimizer": optimizer.state_dict(), "curve": card.curve}, buffer)
        write_whole(state_file(output), buffer.getvalue())
        after_epoch(card.curve[-1])


def _publish(recipe: Recipe, output: Path) -> None:
    """Swap whole folders, so that a killed run leaves a checkpoint that loads."""
    draft, retired = output.with_name(f".{output.name}.new"), output.with_name(f".{output.name}.old")
    for folder in (draft, retired):
        shutil.rmtree(folder, ignore_errors=True)
    draft.mkdir(parents=True)
    recipe.save(draft)
    recipe.model.card.seal(draft)
    if output.exists():
        output.rename(retired)
    draft.rename(output)
    shutil.rmtree(retired, ignore_errors=True)
