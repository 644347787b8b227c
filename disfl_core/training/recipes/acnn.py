"""How the ACNN is trained."""

from dataclasses import asdict
from pathlib import Path
from random import Random

import torch
from torch import Tensor

from disfl_core.models.card import Card
from disfl_core.models.convolutional import acnn
from disfl_core.models.tensors import padded, save_weights
from disfl_core.training.data import TrainingData
from disfl_core.training.data.word_examples import WordExample, WordExamples
from disfl_core.training.recipe import IGNORED, GradientRecipe, Schedule, tag_loss
from disfl_core.training.recipes.pretrained import piece_vectors

_FILLER_WEIGHT = 0.3


class AcnnRecipe(GradientRecipe[WordExample]):
    default_schedule = Schedule(epochs=7, learning_rate=2e-3, batch_words=800, weight_decay=0.15, averaged_epochs=1.5)
    default_settings = asdict(acnn.AcnnSettings())
    model: acnn.Cnn

    def __init__(self, card: Card, data: TrainingData, schedule: Schedule, start: Path | None) -> None:
        self.words = WordExamples(data.units, schedule.fluent_share)
        self.model = acnn.load(start, card) if start else acnn.build(card, self.words.vocabulary())
        self.network = self.model.network
        if not start and card.settings["pretrained_start"]:
            self._start_from_pretrained(card.settings["embedding_size"])

    @torch.no_grad()
    def _start_from_pretrained(self, size: int) -> None:
        table, tokenizer = piece_vectors(size)
        embeddings = self.model.network.embedding.weight
        for form, number in self.model.vocabulary.numbers.items():
            if pieces := tokenizer.encode(form, add_special_tokens=False).ids:
                vector = table[pieces[0]] + table[pieces[1:]].sum(0) / 2
                embeddings[number, : len(vector)] = vector * embeddings[number].norm() / vector.norm()

    def examples(self, random: Random) -> list[tuple[int, WordExample]]:
        return [(len(example.forms), example) for example in self.words.draw(random)]

    def loss(self, batch: list[WordExample], random: Random) -> Tensor:
        forgotten = self.words.forgotten(batch, random)
        numbers = [self.model.vocabulary.encode(example.forms, forgotten) for example in batch]
        edited, filler = self.network(padded(numbers, self.network))
        edited_loss = tag_loss(edited, padded([example.edited for example in batch], self.network, IGNORED))
        filler_loss = tag_loss(filler, padded([example.fillers for example in batch], self.network, IGNORED))
        return edited_loss + _FILLER_WEIGHT * filler_loss

    def save(self, folder: Path) -> None:
        save_weights(self.network, folder)
        self.model.vocabulary.save(folder)


RECIPE = AcnnRecipe
