"""How the pointer network is trained: by the likelihood of the words that the speaker kept."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random

from torch import Tensor
from torch.nn import functional

from disfl_core.evaluation.gold import Gold
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.evaluation.system import score
from disfl_core.models.card import Card
from disfl_core.models.pointer import model as pointer
from disfl_core.models.pointer.network import PointerSettings
from disfl_core.models.tensors import padded, save_weights
from disfl_core.models.word_model import Forms
from disfl_core.training.data import TrainingData
from disfl_core.training.data.word_examples import WordExample, WordExamples
from disfl_core.training.recipe import IGNORED, GradientRecipe, Schedule, tag_loss
from disfl_core.training.recipes.pos_tagger import tagger_for
from disfl_core.training.recipes.pretrained import piece_vectors
from disfl_core.transcript import Transcript

_AUXILIARY_WEIGHT = 0.3


class PointerRecipe(GradientRecipe[WordExample]):
    default_schedule = Schedule(
        epochs=8, learning_rate=2.5e-3, batch_words=800, weight_decay=0.1, fluent_share=0.4, averaged_epochs=1.5
    )
    default_settings = asdict(PointerSettings())
    model: pointer.Pointer

    def __init__(self, card: Card, data: TrainingData, schedule: Schedule, start: Path | None) -> None:
        self.words = WordExamples(data.units, schedule.fluent_share, uh_dropped=0.5)
        self.tags: dict[Forms, list[int]] = {}
        if start:
            self.model = pointer.load(start, card)
        else:
            table, tokenizer = piece_vectors(card.settings["fixed_size"])
            self.model = pointer.Pointer(
                card, self.words.vocabulary(), tokenizer, tagger_for(data.extras.get("tagged"))
            )
            self.model.network.fixed.copy_(0.5 * table)
        self.network = self.model.network

    def examples(self, random: Random) -> list[tuple[int, WordExample]]:
        drawn = list(self.words.draw(random))
        untagged = list({example.forms for example in drawn} - self.tags.keys())
        self.tags.update(zip(untagged, self.model.tagger.tag(untagged), strict=True))
        return [(len(example.forms), example) for example in drawn]

    def loss(self, batch: list[WordExample], random: Random) -> Tensor:
        network = self.model.network
        forms = [example.forms for example in batch]
        given = self.model.inputs(forms, [self.tags[one] for one in forms], self.words.forgotten(batch, random))
        encoding = network.encode(given)
        kept = [[index for index, flag in enumerate([*example.edited, False]) if not flag] for example in batch]
        targets = padded(kept, network, IGNORED)
        last = functional.pad(targets[:, :-1], (1, 0), value=-1).clamp(min=-1)
        scores, _ = network.point(encoding, last, None)
        skips = (targets - last - 1).masked_fill((targets < 0) | (targets - last > scores.shape[-1]), IGNORED)
        pointing = functional.nll_loss(scores.flatten(0, 1), skips.flatten(), reduction="sum")
        states = encoding.states[:, :-1]
        filler = tag_loss(network.filler(states), padded([example.fillers for example in batch], network, IGNORED))
        edited = tag_loss(network.edited(states), padded([example.edited for example in batch], network, IGNORED))
        return pointing + _AUXILIARY_WEIGHT * (filler + edited)

    def validate(self, dev: Sequence[Transcript]) -> dict[str, float]:
        """The decoder takes the word with the most attention, so there is no threshold to choose."""
        gold = Gold(dev, PROTOCOLS["words"])
        counts = score(gold, self.model.for_scoring().label_all(gold.given)).score.overall
        return {"f1": counts.f1, "precision": counts.precision, "recall": counts.recall}

    def save(self, folder: Path) -> None:
        save_weights(self.network, folder)
        self.model.vocabulary.save(folder)
        self.model.tagger.save(folder)
        (folder / pointer.TOKENIZER_FILE).write_text(self.model.tokenizer.to_str(), encoding="utf-8")


RECIPE = PointerRecipe
