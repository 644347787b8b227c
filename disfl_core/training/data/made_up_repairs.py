"""Write a repetition, a stutter or a pause into speech, where the training data has too few."""

from random import Random

from disfl_core.models.transformer.inputs import JOINED
from disfl_core.transcript import Filler, Repair, Unit
from disfl_core.transcript.words import FILLED_PAUSES, plain_form, split_punctuation


def _said_before(unit: Unit, at: int, tries: list[list[str]], length: int) -> Unit:
    """The unit with first tries at the `length` words from `at`, which lie outside all its labels."""
    added = [word for words in tries for word in words]

    repairs = [Repair(*(edge + len(added) for edge in one)) if one.start >= at else one for one in unit.repairs]
    point = at
    for words in tries:
        point += len(words)
        repairs.append(Repair(at, point, point + length))
    fillers = [
        Filler(start + len(added), end + len(added), kind) if start >= at else Filler(start, end, kind)
        for start, end, kind in unit.fillers
    ]
    return Unit.of([*unit.words[:at], *added, *unit.words[at:]]).annotated(repairs, fillers)


def repeated(unit: Unit, random: Random) -> Unit:
    """In a unit without labels, the speaker says a few words twice."""
    start = 0 if random.random() < 0.3 else random.randrange(len(unit.words))
    words = list(unit.words[start : start + random.choices([1, 2, 3], [5, 4, 2])[0]])
    words[-1] = split_punctuation(words[-1])[1] + random.choice([",", ",", ""])
    return _said_before(unit.annotated(), start, [words], len(words))


def stuttered(unit: Unit, random: Random) -> Unit:
    """The speaker sticks on the start of a word: "w-w-want"."""
    spans = [(one.start, one.end) for one in unit.repairs] + [(one.start, one.end) for one in unit.fillers]
    labelled = {at for start, end in spans for at in range(start, end)}
    free = [
        at
        for at, word in enumerate(unit.words)
        if at not in labelled
        and word.rstrip(",.?!").isalpha()
        and plain_form(word) not in FILLED_PAUSES
        and not unit.words[at - 1].endswith(JOINED)
    ]
    if not free:
        return unit
    at = free[0] if random.random() < 0.25 else random.choice(free)
    word = split_punctuation(unit.words[at])[1]
    piece = word[: 2 if word[1:2] == "h" else random.choices([1, 2, 3], [7, 2, 1])[0]]
    mark = random.choices([f"-{JOINED}", "-"], [5, 1])[0]
    pieces = [piece, *[random.choice([piece, piece.lower()])] * random.choices([0, 1, 2], [4, 5, 1])[0]]
    return _said_before(unit, at, [[piece + mark] for piece in pieces], 1)


def with_pause(unit: Unit, random: Random) -> Unit:
    """A hesitation after a comma of a unit without labels, so that a pause alone is not taken for a repair."""
    commas = [at for at, word in enumerate(unit.words[:-1], 1) if word.endswith(",")]
    if not commas:
        return unit
    at = random.choice(commas)
    words = [*unit.words[:at], random.choice(["uh,", "um,"]), *unit.words[at:]]
    return Unit.of(words).annotated((), [Filler(at, at + 1, "F")])
