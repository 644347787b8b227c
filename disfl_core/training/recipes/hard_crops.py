"""With a scout, the encoder is trained on what it will be asked: the stretches around the scout's doubts."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import torch

from disfl_core.models.transformer.crops import CUTTING, crops_around, doubtful
from disfl_core.models.transformer.inputs import Crop, InputEncoder, TransformerInput
from disfl_core.models.transformer.model import Transformer
from disfl_core.training.data.passages import Example, encoded
from disfl_core.training.recipes.transformer_loss import is_hard, targets_end_to_end

_GROUP = 100
_SCOUT_IS_WRONG = 1.5
# Wider than in use, since the scout is surer of what it was trained on.
_UNLIKELY, _SURE = -2.5, 4.0


class Cropped(NamedTuple):
    example: Example
    crop: Crop

    @property
    def words(self) -> list[str]:
        return self.example.words[self.crop.start : self.crop.end]

    def targets(self, name: str) -> list[int]:
        """A bracket's edge outside the crop cannot be pointed at."""
        values = self.example.targets[name][self.crop.start : self.crop.end]
        if name not in ("start", "end"):
            return values
        reaches = range(1, len(values) + 1) if name == "start" else range(len(values), 0, -1)
        return [value & ((1 << reach) - 1) for value, reach in zip(values, reaches, strict=True)]


def uncropped(example: Example) -> Cropped:
    return Cropped(example, Crop(0, len(example.words), 0, len(example.words)))


def _moved(crop: Crop, by: int) -> Crop:
    return Crop(*(edge + by for edge in crop))


def batch_of(batch: Sequence[Cropped], encoder: InputEncoder) -> TransformerInput:
    texts = encoded(encoder, [one.example for one in batch])
    return texts.batch([_moved(one.crop, whole.start) for one, whole in zip(batch, texts.whole(), strict=True)])


def hard_crops(examples: Sequence[Example], model: Transformer, random: Random) -> Iterator[Cropped]:
    """The scout has seen these examples, so its mistakes count too. Each group gets another width of context."""
    assert model.scout
    for first in range(0, len(examples), _GROUP):
        group = examples[first : first + _GROUP]
        texts = encoded(model.inputs, group)
        rows = model.scout(texts.for_scout())
        before, after = (usual + random.randint(-1, 3) for usual in (CUTTING.before, CUTTING.after))
        care = CUTTING._replace(unlikely=_UNLIKELY, sure_of_repeat=_SURE, before=before, after=after)
        is_wrong = is_hard(torch.from_numpy(rows), targets_end_to_end(group), _SCOUT_IS_WRONG).numpy()
        starts = [whole.start for whole in texts.whole()]
        for crop in crops_around(doubtful(rows, texts, care) | is_wrong, texts, care):
            number = bisect_right(starts, crop.start) - 1
            yield Cropped(group[number], _moved(crop, -starts[number]))
