"""Labels for Disfl-QA (Gupta et al. 2021), derived from the pairs that differ by one deletion."""

import json
from pathlib import Path

from disfl_core.errors import DisflError
from disfl_core.transcript import Filler, Repair, Unit
from disfl_core.transcript.words import whole_form

_PAUSES = frozenset("uh um er erm ah eh uhm umm uhh hmm hm oh ugh err huh ahh ummm uhhh mm".split())
_EDITING_PHRASES = frozenset(
    tuple(phrase.split())
    for phrase in (
        "no|wait|sorry|i mean|i meant|or rather|rather|or|actually|scratch that|tell me|make that|make it|oops|"
        "i'm sorry|im sorry|excuse me|never mind|nevermind|to say|instead|nope|well|hold on|hang on|"
        "better yet|i want to know|no not that|forget that|strike that|my bad|shoot|whoops|more specifically|"
        "specifically|more importantly|let me rephrase|i should say|correction|pardon me|you know|okay|ok"
    ).split("|")
)


def _closing_fillers(forms: list[str], start: int, end: int) -> list[Filler]:
    """The pauses and editing phrases that forms[start:end] ends in, leaving at least one word before them."""
    fillers: list[Filler] = []
    while end - start > 1:
        lengths = (n for n in (4, 3, 2, 1) if end - n > start and tuple(forms[end - n : end]) in _EDITING_PHRASES)
        length = next(lengths, 0)
        if not length and forms[end - 1] not in _PAUSES:
            break
        fillers.insert(0, Filler(end - (length or 1), end, "E" if length else "F"))
        end -= length or 1
    return fillers


def _labelled(disfluent: str, fluent: str) -> Unit | None:
    words = [word for word in disfluent.split() if whole_form(word)]
    forms = [whole_form(word) for word in words]
    wanted = [form for form in map(whole_form, fluent.split()) if form]
    size = len(forms) - len(wanted)
    starts = [at for at in range(len(wanted) + 1) if size > 0 and forms[:at] + forms[at + size :] == wanted]
    if not starts:
        return None
    start = next((at for at in starts if _closing_fillers(forms, at, at + size)), starts[0])
    fillers = _closing_fillers(forms, start, start + size)
    point = fillers[0].start if fillers else start + size
    # The pairs do not say where a repair ends; one word stands for it.
    return Unit.of(words).annotated([Repair(start, point, min(start + size + 1, len(words)))], fillers)


def read_pairs(path: Path) -> tuple[list[Unit], list[Unit]]:
    """The disfluent questions that could be labelled, and all the fluent ones."""
    try:
        pairs = [(pair["disfluent"], pair["original"]) for pair in json.loads(path.read_bytes()).values()]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise DisflError(f"{path}: this is not a Disfl-QA file ({error})") from error
    labelled = (_labelled(disfluent, fluent) for disfluent, fluent in pairs)
    return [unit for unit in labelled if unit], [Unit.of(fluent.split()) for _, fluent in pairs]
