"""What each of the transformer's outputs may be for each word of a passage.

A target is the set of the classes that would be right, as the bits of a number. Labels that say everything give one
class, those that say less give several, and `ANY` teaches nothing.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from disfl_core.models.features.filler_tags import FILLER_TAGS, filler_tags
from disfl_core.models.transformer.inputs import JOINED
from disfl_core.models.transformer.output import ENDINGS, REACH
from disfl_core.models.transformer.sentences import ends_sentence
from disfl_core.training.data.marked_passages import MarkedPassage
from disfl_core.transcript import Unit, join_units
from disfl_core.transcript.words import FILLED_PAUSES, SURE_PAUSES, is_partial, plain_form, split_punctuation

ANY = 0
NO, YES = 1, 2
_LONGEST_FALSE_START = 4
_CONJUNCTIONS = frozenset("and but so or then because".split())
_MARKER_PHRASES = (("you", "know"), ("i", "mean"))
_MAYBE_MARKERS = frozenset(
    "well now oh like actually anyway okay ok see sorry excuse me rather no wait yeah right".split()
)


def one_of(classes: Iterable[int]) -> int:
    return sum(1 << number for number in set(classes))


def _tags(kinds: str) -> int:
    return one_of(number for number, tag in enumerate(FILLER_TAGS) if tag[-1] in kinds)


_OPEN, _ENDED = one_of([ENDINGS.index("open")]), one_of([ENDINGS.index("complete")])


class Guess(NamedTuple):
    """What a word's punctuation says of its labels, where nobody has marked them."""

    filler: int
    ending: int


def guesses(passage: MarkedPassage) -> dict[int, Guess]:
    """By place, since the passage is cut up and loses its punctuation before it is trained on."""
    unit = passage.unit
    forms = [plain_form(word) for word in unit.words]
    trails = ["-" if is_partial(word) else split_punctuation(word)[2] for word in unit.words]
    is_punctuated = any(word[0].isupper() for word in unit.words)
    fillers = [_filler_guess(form, passage.marks_pauses) for form in forms]
    for at, form in enumerate(forms):
        if at and unit.words[at - 1].endswith(JOINED):  # the second half of "uh-uh"
            fillers[at] = _tags("O")
        length = 2 if tuple(forms[at : at + 2]) in _MARKER_PHRASES else int(form in _MAYBE_MARKERS)
        if not length:
            continue
        breaks = [at == 0 or bool(trails[at - 1]) or forms[at - 1] in _CONJUNCTIONS, bool(trails[at + length - 1])]
        if all(breaks) and trails[at + length - 1] == "," and (length == 2 or form in ("well", "like")):
            fillers[at : at + length] = [one_of(map(FILLER_TAGS.index, (f"{e}-D", f"{e}-E"))) for e in "BI"[:length]]
        elif all(breaks) or not is_punctuated or (any(breaks) and not passage.marks_pauses):
            fillers[at : at + length] = [_tags("ODE")] * length
    marked = filler_tags(unit)
    in_repair = {index for repair in unit.repairs for index in range(repair.start, max(repair.end - 1, repair[1]))}
    found = {}
    for at, place in enumerate(unit.places):
        if marked[at]:
            fillers[at] = _tags(FILLER_TAGS[marked[at]][-1])
        if at in in_repair:
            ending = ANY if trails[at] else _OPEN
        elif ends_sentence(unit.words, at):
            ending = _ENDED
        else:
            may_end = trails[at] or at + 1 == len(forms) or not is_punctuated or fillers[at + 1] != _tags("O")
            ending = ANY if may_end else _OPEN
        found[place] = Guess(fillers[at], ending)
    return found


def _filler_guess(form: str, marks_pauses: bool) -> int:
    if form in FILLED_PAUSES and not marks_pauses:
        return _tags("F") if form in SURE_PAUSES or form in ("eh", "er") else ANY
    return _tags("OCD") if form in _CONJUNCTIONS else _tags("O")


def _bracket_targets(unit: Unit, knows_ends: bool) -> dict[str, list[int]]:
    count = len(unit.words)
    interruption, start, end = [NO] * count, [ANY] * count, [ANY] * count
    for repair in reversed(unit.repairs):
        last, length = repair.interruption - 1, repair.end - repair.interruption
        interruption[last] = YES
        start[last] = one_of([last - repair.start]) if last - repair.start < REACH else ANY
        end[last] = one_of(range(length, REACH) if length and not knows_ends else [length]) if length < REACH else ANY
    edited = [YES if flag else NO for flag in unit.edited]
    return {"edited": edited, "taken_back": edited.copy(), "interruption": interruption, "start": start, "end": end}


def full_targets(units: Sequence[Unit]) -> dict[str, list[int]]:
    """For units with all their labels. A short abandoned unit that another follows is a false start."""
    whole = join_units(units)
    targets = _bracket_targets(whole, knows_ends=True)
    targets["filler"] = [one_of([tag]) for tag in filler_tags(whole)]
    targets["ending"] = []
    for unit in units:
        first = len(targets["ending"])
        last = ANY if unit.ending == "open" else one_of([ENDINGS.index(unit.ending)])
        targets["ending"] += [*[_OPEN] * (len(unit.words) - 1), last]
        kinds, edited = unit.filler_kinds, unit.edited
        rest = [at for at in range(len(kinds)) if not kinds[at] and not edited[at]]
        is_false_start = unit is not units[-1] and len(rest) <= _LONGEST_FALSE_START
        for at, word in enumerate(unit.words):
            if not edited[at] and unit.ending == "abandoned":
                targets["taken_back"][first + at] = YES if is_false_start and at in rest else ANY
            elif not edited[at] and is_partial(word):
                targets["taken_back"][first + at] = ANY
    return targets


def partial_targets(unit: Unit, guessed: Mapping[int, Guess]) -> dict[str, list[int]]:
    """For a marked passage. The Treebank may call its false starts abandoned units, so `edited` is open there."""
    targets = _bracket_targets(unit, knows_ends=False)
    targets["filler"] = [guessed[place].filler for place in unit.places]
    targets["ending"] = [guessed[place].ending for place in unit.places]
    forms = [plain_form(word) for word in unit.words]
    for start, interruption, end in unit.repairs:
        length, last = interruption - start, interruption - 1
        # One stretch may hold several tries.
        targets["interruption"][start:last] = [ANY] * (length - 1)
        if end == interruption:
            targets["edited"][start:end] = [ANY] * length
            targets["interruption"][last] = ANY
        elif forms[start:interruption] == forms[end - 1 : end - 1 + length] and end - 2 + length - last < REACH:
            targets["end"][last] = one_of([end - 2 + length - last])
    for at, filler in enumerate(targets["filler"]):
        if filler in (_tags("F"), ANY):
            for name in ("edited", "taken_back", "interruption"):
                targets[name][at] = ANY
    return targets
