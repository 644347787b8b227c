"""What one epoch of a transformer or a scout is made of."""

from collections.abc import Sequence
from random import Random

from disfl_core.models.transformer.inputs import WINDOW
from disfl_core.training.data import TrainingData
from disfl_core.training.data.made_up_repairs import repeated
from disfl_core.training.data.passages import Conversations, Example, as_heard, example, marked_examples
from disfl_core.training.data.written_text import WrittenText
from disfl_core.training.recipe import Schedule
from disfl_core.transcript import Transcript

_MADE_UP_REPETITIONS = 0.3


class Epochs:
    def __init__(
        self, data: TrainingData, schedule: Schedule, *, is_small: bool, taught: Sequence[Transcript] = ()
    ) -> None:
        self.conversations = Conversations([*data.train, *taught], schedule.fluent_share)
        self.gold_share, self.marked = schedule.gold_share, data.passages
        self.written = WrittenText(data.prose, data.extras.get("disfl_qa"))
        # A new network sees too few repetitions in a small corpus to learn what the copy features mean.
        fluent = (as_heard(unit) for unit in data.units if is_small and not unit.repairs)
        self.repeatable = [unit for unit in fluent if 2 < len(unit.words) < WINDOW // 2]
        self.sources = ["Edited prose, as fluent text"] if data.prose else []
        if "disfl_qa" in data.extras:
            self.sources.append("Disfl-QA's training pairs (Gupta et al. 2021, CC BY 4.0)")

    def draw(self, random: Random) -> list[Example]:
        drawn = list(self.conversations.draw(random, self.gold_share))
        for passage in [*self.marked, *self.written.draw(random)]:
            drawn += marked_examples(passage, random)
        for unit in random.sample(self.repeatable, round(_MADE_UP_REPETITIONS * len(self.repeatable))):
            made_up = example([repeated(unit, random)], random, segmented=True, plain_share=0.7)
            drawn.append(made_up._replace(is_conversation=False))
        return drawn
