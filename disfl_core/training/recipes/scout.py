"""How a scout is trained."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from random import Random

import torch
from tokenizers import Tokenizer
from torch import Tensor

from disfl_core.models.card import Card
from disfl_core.models.transformer.file import NetworkWriter
from disfl_core.models.transformer.model import SCOUT_FILE, TOKENIZER_FILE, Transformer
from disfl_core.models.transformer.runner import Runner
from disfl_core.models.transformer.scout_network import ScoutNetwork, ScoutSettings
from disfl_core.models.transformer.trainable import read_scout
from disfl_core.training.data import TrainingData
from disfl_core.training.data.epochs import Epochs
from disfl_core.training.data.passages import Example, encoded
from disfl_core.training.recipe import SMALL_CORPUS, GradientRecipe, Schedule
from disfl_core.training.recipes.pretrained import mask_piece, piece_vectors
from disfl_core.training.recipes.transformer_calibration import calibrate
from disfl_core.training.recipes.transformer_loss import OUTPUT_WEIGHTS, targets_end_to_end, word_losses
from disfl_core.transcript import Transcript


class ScoutRecipe(GradientRecipe[Example]):
    default_schedule = Schedule(epochs=6, learning_rate=4e-3, batch_words=2000, weight_decay=0.05, fluent_share=0.4)
    default_settings = asdict(ScoutSettings())
    model: Transformer
    network: ScoutNetwork

    def __init__(self, card: Card, data: TrainingData, schedule: Schedule, start: Path | None) -> None:
        settings = ScoutSettings(**card.settings)
        if start:
            self.network = read_scout(start / SCOUT_FILE, settings)
            tokenizer = Tokenizer.from_file(str(start / TOKENIZER_FILE))
        else:
            vectors, tokenizer = piece_vectors(settings.piece_size)
            settings = replace(settings, piece_count=len(vectors))
            card.settings, self.network = asdict(settings), ScoutNetwork(settings)
            self.network.piece_embedding.load_state_dict({"weight": vectors})
        self.writer, self.model = NetworkWriter(), Transformer(card, tokenizer)
        self.masking, self.mask_piece = settings.masking, mask_piece(tokenizer)
        self.epochs = Epochs(data, schedule, is_small=not start and data.word_count < SMALL_CORPUS)
        self.dev_passages, self.schedule = data.dev_passages, schedule
        card.data.sources += self.epochs.sources

    def examples(self, random: Random) -> list[tuple[int, Example]]:
        return [(len(one.words), one) for one in self.epochs.draw(random)]

    def loss(self, batch: list[Example], random: Random) -> Tensor:
        device = self.network.head.weight.device
        pieces, *rest = (torch.from_numpy(part).to(device) for part in encoded(self.model.inputs, batch).for_scout())
        hidden = torch.rand(len(pieces), 1, device=device) < self.masking
        rows = self.network(pieces.masked_fill(hidden, self.mask_piece), *rest)
        losses = word_losses(rows, {name: own.to(device) for name, own in targets_end_to_end(batch).items()})
        return torch.stack([weight * losses[name].sum() for name, weight in OUTPUT_WEIGHTS.items()]).sum()

    def validate(self, dev: Sequence[Transcript]) -> dict[str, float]:
        self.model.scout = Runner(self.writer.as_bytes(self.network))
        return calibrate(self.model, dev, self.dev_passages, self.schedule)

    def save(self, folder: Path) -> None:
        (folder / SCOUT_FILE).write_bytes(self.writer.as_bytes(self.network))
        (folder / TOKENIZER_FILE).write_text(self.model.inputs.tokenizer.to_str(), encoding="utf-8")


RECIPE = ScoutRecipe
