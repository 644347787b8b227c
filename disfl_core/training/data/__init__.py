"""What a model is trained on, and what is held out to steer by."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from random import Random

from disfl_core.errors import DisflError
from disfl_core.training.data.marked_passages import MarkedPassage
from disfl_core.transcript import Transcript, Unit
from disfl_core.transcript.gold import usable_as_gold

FEWEST_UNITS, FEWEST_REPAIRS = 50, 10
_FEWEST_DOCUMENTS = 3


@dataclass(frozen=True)
class TrainingData:
    train: Sequence[Transcript]
    dev: Sequence[Transcript]
    extras: dict[str, Path] = field(default_factory=dict)
    """Further data that a recipe asks for by name."""
    passages: Sequence[MarkedPassage] = ()
    dev_passages: Sequence[MarkedPassage] = ()
    prose: Sequence[Path] = ()

    def with_passages(self, passages: Sequence[MarkedPassage], dev: Sequence[MarkedPassage]) -> "TrainingData":
        """Without any `dev`, every tenth passage becomes it. None of those is trained on."""
        if passages and not dev:
            dev = passages[9::10]
        steering = {one.unit.words for one in dev}
        passages = [one for one in passages if one.unit.words not in steering]
        if not self.train and sum(len(one.unit.repairs) for one in passages) < FEWEST_REPAIRS:
            raise DisflError(
                f"too little to train on: it takes passages with at least {FEWEST_REPAIRS} marked stretches"
            )
        if passages and not any(one.unit.repairs for one in dev):
            raise DisflError("the dev passages have nothing marked, so training could not tell how sure a cut must be")
        return replace(self, passages=passages, dev_passages=dev)

    @cached_property
    def units(self) -> list[Unit]:
        return _well_formed(self.train)

    @property
    def word_count(self) -> int:
        return sum(unit.word_count for unit in [*self.units, *(passage.unit for passage in self.passages)])

    @property
    def has_switchboard(self) -> bool:
        return any(transcript.corpus for transcript in self.train)

    @property
    def left_out(self) -> int:
        return sum(len(transcript.units) for transcript in self.train) - len(self.units)


def _well_formed(transcripts: Sequence[Transcript]) -> list[Unit]:
    return [unit for transcript in transcripts for unit in transcript.units if not unit.problems]


def _repair_count(transcripts: Sequence[Transcript]) -> int:
    return sum(len(unit.repairs) for unit in _well_formed(transcripts))


def training_data(
    gold: Sequence[Transcript],
    dev: Sequence[Transcript] = (),
    held_out_calls: Collection[int] = (),
    extras: dict[str, Path] | None = None,
    seed: int = 1,
) -> TrainingData:
    """Switchboard's dev and test calls are never trained on. Without any dev data, some documents become it."""
    gold, dev = (usable_as_gold(part, "train on").transcripts for part in (gold, dev))
    usable = [one for one in gold if not (one.corpus and one.corpus.number in held_out_calls)]
    dev = dev or [one for one in usable if one.split == "dev"]
    steering = {(one.name, one.turns[:1]) for one in dev}
    train = [one for one in usable if one.split in ("train", None) and (one.name, one.turns[:1]) not in steering]
    units, repairs = len(_well_formed(train)), _repair_count(train)
    if units < FEWEST_UNITS or repairs < FEWEST_REPAIRS:
        raise DisflError(
            f"too little to train on: {units} units with {repairs} repairs, "
            f"where it takes at least {FEWEST_UNITS} units and {FEWEST_REPAIRS} repairs"
        )
    if not dev:
        train, dev = _held_out(train, Random(seed))
    if not _repair_count(dev):
        raise DisflError("the dev data holds no repairs, so training could not tell a good epoch from a bad one")
    return TrainingData(train, dev, extras or {})


def _held_out(documents: list[Transcript], random: Random) -> tuple[list[Transcript], list[Transcript]]:
    """A tenth of the repairs: in whole documents, or from the end of each where there are too few."""
    with_repairs = [at for at, one in enumerate(documents) if _repair_count([one])]
    if len(with_repairs) < _FEWEST_DOCUMENTS:
        cuts = [(one, _last_tenth(one)) for one in documents]
        train = [replace(one, units=one.units[:cut]) for one, cut in cuts if cut]
        return train, [replace(one, units=one.units[cut:]) for one, cut in cuts if one.units[cut:]]
    chosen = set(random.sample(with_repairs, max(1, round(len(with_repairs) / 10))))
    return [one for at, one in enumerate(documents) if at not in chosen], [documents[at] for at in sorted(chosen)]


def _last_tenth(transcript: Transcript) -> int:
    repaired = [at for at, unit in enumerate(transcript.units) if unit.repairs]
    return repaired[len(repaired) * 9 // 10] if len(repaired) > 1 else len(transcript.units)
