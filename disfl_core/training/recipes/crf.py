"""How the CRF baseline is trained."""

from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from typing import Any, ClassVar

from disfl_core.errors import DisflError
from disfl_core.models.card import Card
from disfl_core.models.crf import model as crf
from disfl_core.models.windows import batches_by_length
from disfl_core.training.data import TrainingData
from disfl_core.training.data.word_examples import WordExample, WordExamples
from disfl_core.training.recipe import Schedule, SolvedRecipe
from disfl_core.training.recipes.crfsuite import fitted
from disfl_core.training.recipes.pos_tagger import tagger_for

_FILLER_EXAMPLES = 20_000
_FULL_PENALTY_UNITS = 20_000


def _labels(edited: list[bool]) -> list[str]:
    """A reparandum's first and last words have labels of their own, and so has the word after it."""
    wide = [False, *edited, False]
    return [
        f"edited {'' if before else 'first'} {'' if after else 'last'}" if flag else "after" if before else "fluent"
        for before, flag, after in zip(wide, wide[1:], wide[2:], strict=False)
    ]


class CrfRecipe(SolvedRecipe):
    default_schedule = Schedule(epochs=1, learning_rate=0.0, batch_words=4000)
    default_settings: ClassVar[dict[str, Any]] = {"l1": 1.0, "l2": 1.5, "iterations": 130}
    model: crf.Crf

    def __init__(self, card: Card, data: TrainingData, schedule: Schedule, start: Path | None) -> None:
        if start:
            raise DisflError("a CRF cannot go on from a checkpoint; train it from scratch on all the data")
        self.examples = list(WordExamples(data.units, schedule.fluent_share, uh_dropped=0.5).draw(Random(card.seed)))
        self.model = crf.Crf(card, crf.CrfFiles(tagger_for(data.extras.get("tagged"))))

    def _sequences(self, examples: list[WordExample]) -> Iterator[tuple[crf.Features, list[str]]]:
        for batch in batches_by_length([len(example.forms) for example in examples], self.default_schedule.batch_words):
            features = crf.edited_features([examples[at].forms for at in batch], self.model.files.tagger)
            yield from zip(features, (_labels(examples[at].edited) for at in batch), strict=True)

    def solve(self, report: Callable[[float], object]) -> None:
        files, settings = self.model.files, self.model.card.settings
        some = self.examples[:: 1 + len(self.examples) // _FILLER_EXAMPLES]
        files.filler = fitted(
            ((crf.filler_features(one.forms), list(map(str, one.fillers))) for one in some), 0.3, 0.1, 40
        )
        # Penalties that suit Switchboard would leave a small corpus with no features at all.
        scale = min(1, len(self.examples) / _FULL_PENALTY_UNITS) ** 0.5
        files.edited = fitted(
            self._sequences(self.examples),
            scale * settings["l1"],
            scale * settings["l2"],
            settings["iterations"],
            report,
        )

    def save(self, folder: Path) -> None:
        self.model.files.tagger.save(folder)
        (folder / crf.EDITED_FILE).write_bytes(self.model.files.edited)
        (folder / crf.FILLER_FILE).write_bytes(self.model.files.filler)


RECIPE = CrfRecipe
