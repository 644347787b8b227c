"""Which documents a run trains on, steers by and is judged on. All refusals come here, before anything starts."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from disfl_core.errors import DisflError
from disfl_core.formats.switchboard import call_named
from disfl_core.inputs.corpus import named_apart
from disfl_core.training.data import FEWEST_REPAIRS, FEWEST_UNITS, TrainingData, training_data
from disfl_core.transcript import Transcript
from disfl_core.transcript.gold import usable_as_gold
from disfl_core.transcript.words import counted

_NAMES_SHOWN = 5


@dataclass(frozen=True)
class Plan:
    data: TrainingData
    test: Sequence[Transcript] = ()
    """Used neither for training nor to choose the epoch and threshold. Without any, models are compared on dev."""

    @property
    def compared_on(self) -> Sequence[Transcript]:
        return self.test or self.data.dev

    @property
    def comparison_note(self) -> str:
        names = [one.name for one in self.compared_on]
        more = f" and {len(names) - _NAMES_SHOWN:,} more" * (len(names) > _NAMES_SHOWN)
        shared = not set(names).isdisjoint(one.name for one in self.data.train)
        listed = f"{'the end of ' * shared}{', '.join(names[:_NAMES_SHOWN])}{more}"
        if self.test:
            note = f"Compared on {listed}, which neither training nor the choice of epoch and threshold has used."
        else:
            note = (
                f"Compared on the dev data: {listed}. It was not trained on, but it chose the new model's epoch and "
                "threshold, so that model's score is somewhat too high."
            )
        return note + " There are too few documents to hold out whole ones, so the speakers are the same." * shared


def size_of(transcripts: Sequence[Transcript]) -> dict[str, int]:
    units = [unit for one in transcripts for unit in one.units if not unit.problems]
    return {"documents": len(transcripts), "units": len(units), "repairs": sum(len(unit.repairs) for unit in units)}


def size_in_words(transcripts: Sequence[Transcript]) -> str:
    return ", ".join(counted(number, name.removesuffix("s")) for name, number in size_of(transcripts).items())


def _is_enough(transcripts: Sequence[Transcript]) -> bool:
    size = size_of(transcripts)
    return size["units"] >= FEWEST_UNITS and size["repairs"] >= FEWEST_REPAIRS


def _speech(transcript: Transcript) -> tuple[tuple[str, ...], ...]:
    return tuple(turn.words for turn in transcript.turns)


def each_once(transcripts: Sequence[Transcript]) -> list[Transcript]:
    """Copies of a conversation become one, or it could be both trained and judged on. The first copy's labels win."""
    copies: dict[object, Transcript] = {}
    for transcript in transcripts:
        first = copies.setdefault(_speech(transcript), transcript)
        if first is not transcript:
            taken = {place for unit in first.units for place in unit.places}
            others = (unit for unit in transcript.units if taken.isdisjoint(unit.places))
            copies[_speech(transcript)] = first.with_units([*first.units, *others])
    return list(named_apart(copies.values()))


def make_plan(
    gold: Sequence[Transcript],
    *,
    dev: Sequence[Transcript] = (),
    test: Sequence[Transcript] = (),
    known_to_old: Collection[str] = (),
    set_test_aside: bool = True,
    left_out_calls: Collection[int] = (),
    extras: dict[str, Path] | None = None,
    seed: int = 1,
) -> Plan:
    """Where the split is standard or the user's own, nothing more is taken from the training data.

    `known_to_old` names the documents that the old model was trained on, which would be no fair test of it.
    """
    gold, dev, test = (usable_as_gold(part, "train on").transcripts for part in (gold, dev, test))
    if test and not size_of(test)["repairs"]:
        raise DisflError("the test data holds no repairs, so it could not tell two models apart")
    if not {*map(_speech, dev)}.isdisjoint(map(_speech, test)):
        raise DisflError("the dev data and the test data share a document")
    spoken_for = {_speech(one) for one in (*dev, *test)}
    gold = [one for one in each_once(gold) if _speech(one) not in spoken_for]
    if gold and all(one.split in ("dev", "test") for one in gold):
        raise DisflError("these are all Switchboard dev or test calls, which are never trained on; add the train calls")
    data = training_data(gold, dev, left_out_calls, extras, seed)
    if not _is_enough(data.train):
        raise DisflError(
            f"too little to train on: once the dev data is held out, there are {size_in_words(data.train)}, "
            f"where it takes at least {FEWEST_UNITS} units and {FEWEST_REPAIRS} repairs"
        )
    if test or dev or not set_test_aside or any(one.split == "dev" for one in gold):
        return Plan(data, test)
    used = {part.name for part in (*data.train, *data.dev)}
    usable = [one for one in gold if one.name in used]
    known = {call.number if (call := call_named(name)) else name for name in known_to_old}
    unseen = [one for one in usable if (one.corpus.number if one.corpus else one.name) not in known]
    for candidates in (unseen, usable):
        with suppress(DisflError):
            test = _test_part(candidates, seed)
            rest = training_data(_without(usable, test), (), (), extras, seed)
            if size_of(test)["repairs"] >= FEWEST_REPAIRS and _is_enough(rest.train):
                return Plan(rest, test)
    return Plan(data)


def _test_part(documents: Sequence[Transcript], seed: int) -> list[Transcript]:
    """A tenth, as for dev, or two where one has too few repairs to say anything."""
    first = training_data(documents, seed=seed)
    if size_of(first.dev)["repairs"] >= FEWEST_REPAIRS:
        return list(first.dev)
    return each_once([*first.dev, *training_data(first.train, seed=seed).dev])


def _without(documents: Sequence[Transcript], parts: Sequence[Transcript]) -> list[Transcript]:
    taken = {part.name: {unit.places for unit in part.units} for part in parts}
    rest = (
        replace(one, units=tuple(unit for unit in one.units if unit.places not in taken[one.name]))
        if one.name in taken
        else one
        for one in documents
    )
    return [one for one in rest if one.units]
