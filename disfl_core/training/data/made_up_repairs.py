"""Write a repair into a fluent sentence. Speakers in Switchboard seldom correct a content word; users often do."""

from collections.abc import Sequence
from random import Random

from disfl_core.transcript import Filler, Repair, Unit
from disfl_core.transcript.words import plain_form, split_punctuation

FILLED_PAUSES = ("uh", "um", "er", "erm", "ah", "eh", "uhm", "umm", "uhh", "hmm", "oh")
_PAUSE_WEIGHTS = (10, 10, 3, 2, 1, 0.5, 0.5, 0.5, 0.5, 0.5, 1)
_EDITING_PHRASES = {
    "I mean": 16,
    "no": 12,
    "sorry": 12,
    "no wait": 5,
    "actually": 4,
    "or rather": 4,
    "wait": 2,
    "wait no": 2,
    "no sorry": 2,
    "sorry I mean": 2,
    "no I mean": 2,
    "I meant": 1.5,
    "make that": 2,
    "no make that": 1,
    "actually no": 1.5,
    "no actually": 1,
    "or actually": 1,
    "scratch that": 1.5,
    "excuse me": 2,
    "pardon me": 0.5,
    "I'm sorry": 1,
    "no no": 1,
    "oops": 1,
    "correction": 1,
    "rather": 0.7,
    "hang on": 0.7,
    "my mistake": 0.5,
    "I should say": 0.5,
    "no make it": 0.5,
    "actually let's say": 0.5,
}


def _bare(word: str) -> str:
    return split_punctuation(word)[1] or word


def _interregnum(random: Random, phrase: bool, pause: bool) -> tuple[list[str], list[Filler]]:
    words: list[str] = []
    fillers = []
    if pause:
        words.append(random.choices(FILLED_PAUSES, _PAUSE_WEIGHTS)[0] + ",")
        fillers.append(Filler(0, 1, "F"))
    for _ in range(phrase + (phrase and random.random() < 0.08)):
        said = random.choices(list(_EDITING_PHRASES), list(_EDITING_PHRASES.values()))[0].split()
        if said[0] in ("no", "sorry", "actually", "wait") and len(said) > 1 and random.random() < 0.4:
            said[0] += ","
        fillers.append(Filler(len(words), len(words) + len(said), "E"))
        words += [*said[:-1], said[-1] + "," * (random.random() < 0.7)]
    return words, fillers


def _with_repair(
    words: Sequence[str],
    start: int,
    end: int,
    reparandum: list[str],
    between: tuple[list[str], list[Filler]],
    random: Random,
) -> Unit:
    """Put `reparandum` and an interregnum before words[start:end], which become the repair."""
    words, (interregnum, fillers) = list(words), between
    if start == 0:
        reparandum[0] = reparandum[0][0].upper() + reparandum[0][1:]
        if plain_form(words[0]).partition("'")[0] != "i" and random.random() < 0.85:
            words[0] = words[0][0].lower() + words[0][1:]
    cut = "," if reparandum[-1].endswith("-") else random.choices([",", "", "...", "—", "."], [14, 2, 1, 1, 2])[0]
    if cut == "." and interregnum:
        interregnum[0] = interregnum[0][0].upper() + interregnum[0][1:]
    elif cut == ".":
        cut = ","
    reparandum[-1] = _bare(reparandum[-1]) + cut
    point, added = start + len(reparandum), len(reparandum) + len(interregnum)
    return Unit.of([*words[:start], *reparandum, *interregnum, *words[start:]]).annotated(
        [Repair(start, point, end + added)], [Filler(a + point, b + point, kind) for a, b, kind in fillers]
    )


def _retrace_start(words: Sequence[str], start: int, retraced: int) -> int:
    """Speakers go back a few words, but not past a comma."""
    while retraced and start and words[start - 1][-1].isalnum():
        start, retraced = start - 1, retraced - 1
    return start


def corrected(
    words: Sequence[str], start: int, end: int, mistake: Sequence[str], random: Random, phrased: float = 0.74
) -> Unit:
    """The speaker says `mistake` for words[start:end], perhaps goes on a little, and then corrects it."""
    first = _retrace_start(words, start, random.choices([0, 1, 2, 3, 4], [36, 36, 17, 8, 3])[0])
    last = end
    for _ in range(random.choices([0, 1, 2], [80, 14, 6])[0]):
        last += last < len(words) and words[last - 1][-1].isalnum()
    reparandum = [*words[first:start], *mistake, *words[end:last]]
    # With no editing phrase, a correction must be told from a list by a pause or by the retraced words.
    phrase = random.random() < phrased
    pause = random.random() < (0.25 if phrase else 0.6 if first < start else 1)
    return _with_repair(words, first, last, reparandum, _interregnum(random, phrase, pause), random)


def repeated(words: Sequence[str], random: Random, pauses: float = 0.3) -> Unit:
    """The speaker says a few words, or the start of one, and then says them again."""
    starts = [at for at, word in enumerate(words) if at == 0 or (word.isalpha() and word == word.lower())]
    start = 0 if random.random() < 0.3 else random.choice(starts)
    end = min(len(words), start + random.choices([1, 2, 3], [5, 4, 2])[0])
    reparandum = list(words[start:end])
    last = _bare(reparandum[-1])
    if len(last) > 4 and last.isalpha() and random.random() < 0.5:
        reparandum[-1] = last[: random.randint(1, min(4, len(last) - 2))] + "-"
    return _with_repair(words, start, end, reparandum, _interregnum(random, False, random.random() < pauses), random)


def with_filled_pause(unit: Unit, random: Random) -> Unit:
    """A hesitation in a unit without repairs, so that a pause alone is not taken for one."""
    at = random.randrange(len(unit.words))
    words = list(unit.words)
    pause = random.choices(FILLED_PAUSES[:-1], _PAUSE_WEIGHTS[:-1])[0] + ","
    if at and words[at - 1][-1].isalnum():
        words[at - 1] += ","
    return Unit.of([*words[:at], pause if at else pause.capitalize(), *words[at:]]).annotated(
        (), [Filler(at, at + 1, "F")]
    )
