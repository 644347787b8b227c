"""How the transformer is trained."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from disfl_core.evaluation.counts import exact_repairs
from disfl_core.evaluation.protocols import PROTOCOLS
from disfl_core.evaluation.thresholds import best_threshold, calibration_error, labels_and_probabilities, platt_scaling
from disfl_core.models import transformer_output as output
from disfl_core.models.card import Card
from disfl_core.models.filler_tags import filler_tags
from disfl_core.models.tensors import padded
from disfl_core.models.transformer import NETWORK_FILE, TOKENIZER_FILE, BundledTransformer, Transformer
from disfl_core.models.transformer_file import NetworkWriter
from disfl_core.models.transformer_input import WINDOW, TransformerInput
from disfl_core.models.transformer_network import TransformerNetwork, TransformerSettings
from disfl_core.training.data import TrainingData
from disfl_core.training.made_up_repairs import repeated
from disfl_core.training.passages import Conversations, Passage, as_heard, restyled
from disfl_core.training.pretrained import pretrained_network
from disfl_core.training.recipe import IGNORED, SMALL_CORPUS, GradientRecipe, Schedule, mixed_precision, tag_loss
from disfl_core.training.written_text import WrittenText
from disfl_core.transcript import Transcript, join_units
from disfl_core.words import plain_form

_NEW_PARTS = ("word_features", "_head")
_LOWEST_THRESHOLD = 0.2
_MADE_UP_REPETITIONS = 0.3
_NEW_RATE, _BIAS_RATE = 4, 40
_LOSS_WEIGHTS = {"edited": 1.0, "interruption": 0.5, "ending": 0.4, "filler": 0.25, "start": 0.5, "end": 0.4}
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


class TransformerRecipe(GradientRecipe[Passage]):
    default_schedule = Schedule(epochs=7, learning_rate=2e-4, batch_words=1400, warmup=0.03, fluent_share=0.25)
    default_settings = asdict(TransformerSettings())
    description = "Fine-tuned encoder that predicts repairs, fillers and unit boundaries"
    model: Transformer
    network: TransformerNetwork

    def __init__(self, card: Card, data: TrainingData, schedule: Schedule, start: Path | None) -> None:
        if start:
            parent = BundledTransformer(start, card)
            self.network, tokenizer = parent.network, parent.encoder.tokenizer
        else:
            self.network, tokenizer, settings = pretrained_network(TransformerSettings(**card.settings))
            card.settings = asdict(settings)
        self.writer = NetworkWriter()
        self.network.piece_embedding.requires_grad_(False)
        self.model = Transformer(card, tokenizer, self._run)
        self.conversations = Conversations(data.train, schedule.fluent_share)
        # A new encoder sees too few repetitions in a small corpus to learn what the copy features mean.
        is_small = not start and sum(len(unit.words) for unit in data.units) < SMALL_CORPUS
        fluent = (as_heard(unit) for unit in data.units if is_small and not unit.repairs)
        self.repeatable = [unit for unit in fluent if 2 < len(unit.words) < WINDOW // 2]
        self.written = None
        if "prose" in data.extras:
            table = self.network.piece_embedding.weight
            self.written = WrittenText(data.extras["prose"], data.extras["disfl_qa"], table, tokenizer)
            card.data["sources"] += [
                "Disfl-QA's training pairs (Gupta et al. 2021, CC BY 4.0)",
                "Edited prose, as fluent text and with made-up corrections",
                "Invented, model-labelled sentences with made-up corrections, meant repeats and dictated codes",
            ]

    def _forward(self, given: TransformerInput) -> Tensor:
        device = self.network.word_head.weight.device
        return self.network(*(torch.from_numpy(array).to(device) for array in given))

    @torch.inference_mode()
    def _run(self, given: TransformerInput) -> np.ndarray:
        with mixed_precision(self.network.word_head.weight.device):
            return self._forward(given).float().cpu().numpy()

    def parameter_groups(self, schedule: Schedule) -> Iterable[dict[str, Any]]:
        """What was not pretrained has further to go."""
        groups: dict[tuple[int, bool], list[Tensor]] = {}
        for name, parameter in self.network.named_parameters():
            if parameter.requires_grad:
                rate = _BIAS_RATE if "relation_bias" in name else _NEW_RATE if any(p in name for p in _NEW_PARTS) else 1
                groups.setdefault((rate, parameter.ndim > 1), []).append(parameter)
        for (rate, decays), parameters in groups.items():
            yield {
                "params": parameters,
                "lr": rate * schedule.learning_rate,
                "weight_decay": schedule.weight_decay * decays,
            }

    def examples(self, random: Random) -> list[tuple[int, Passage]]:
        drawn = [*self.conversations.draw(random), *(self.written.draw(random) if self.written else ())]
        for unit in random.sample(self.repeatable, round(_MADE_UP_REPETITIONS * len(self.repeatable))):
            drawn.append(restyled(Passage([repeated(unit.words, random, pauses=0)], True, False), random, 0.7))
        pieces = self.model.encoder.pieces
        return [
            (2 + sum(len(pieces(plain_form(word))) for unit in passage.units for word in unit.words), passage)
            for passage in drawn
            if passage.units
        ]

    def loss(self, batch: list[Passage], random: Random) -> Tensor:
        words = [[word for unit in passage.units for word in unit.words] for passage in batch]
        rows = self._forward(self.model.encoder(words, [passage.segmented for passage in batch])).float()
        logits = {
            "edited": functional.pad(rows[..., output.EDITED, None], (1, 0)),
            "interruption": functional.pad(rows[..., output.INTERRUPTION, None], (1, 0)),
            "ending": rows[..., output.ENDING],
            "filler": rows[..., output.FILLER],
            "start": rows[..., output.START],
            "end": rows[..., output.END],
        }
        wanted = [targets(passage) for passage in batch]
        losses = [
            weight * tag_loss(logits[name], padded([one[name] for one in wanted], self.network, IGNORED))
            for name, weight in _LOSS_WEIGHTS.items()
        ]
        return torch.stack(losses).sum()

    def validate(self, dev: Sequence[Transcript]) -> dict[str, float]:
        """Calibrate the probabilities on the dev data, and then choose the threshold."""
        protocol = PROTOCOLS["words"]
        self.model.card.decision = {}
        predicted = self.model.label_all([protocol.given(transcript) for transcript in dev])
        labels, probabilities = labels_and_probabilities(dev, predicted, protocol)
        scale, shift, calibrated = platt_scaling(labels, probabilities)
        _, f1 = best_threshold(labels, calibrated)
        # For calibrated probabilities the best threshold is half the F1, which is steadier than a search.
        threshold = round(max(f1 / 200, _LOWEST_THRESHOLD), 2)
        self.model.card.decision = {"scale": round(scale, 4), "shift": round(shift, 4), "threshold": threshold}
        exact = exact_repairs(dev, predicted, protocol).f1
        return {"f1": f1, "exact_repair_f1": exact, "calibration_error": calibration_error(labels, calibrated)}

    def save(self, folder: Path) -> None:
        self.writer.write(self.network, folder / NETWORK_FILE)
        self.model.encoder.tokenizer.save(str(folder / TOKENIZER_FILE), pretty=False)


RECIPE = TransformerRecipe
