"""Which words drove a decision, found by leaving each out. It needs nothing from a model but its probabilities."""

import numpy as np

from disfl_core.models.base import Model
from disfl_core.transcript import Unit
from disfl_core.transcript.words import plain_form, split_punctuation

_MATTERS = 0.1
_WORTH_NAMING = 0.02


def leave_one_out(model: Model, words: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray]:
    """Each word's probability, and in row i, the probabilities without word i (NaN for that word itself)."""
    variants = [words[:at] + words[at + 1 :] for at in range(len(words))] if len(words) > 1 else []
    whole, *others = model.annotate([Unit.of(variant) for variant in [words, *variants]])
    without = np.full((len(words), len(words)), np.nan)
    for at, other in enumerate(others):
        without[at] = np.insert(np.array(other.probability), at, np.nan)
    return np.array(whole.probability), without


def _quoted(words: tuple[str, ...]) -> str:
    lead, _, trail = split_punctuation(text := " ".join(words))
    return f"“{text.removeprefix(lead).removesuffix(trail) or text}”"


def _longest_cut(unit: Unit) -> tuple[int, int]:
    start, stop, _ = max(unit.repairs, key=lambda repair: repair.interruption - repair.start)
    return start, stop


def word_to_explain(unit: Unit) -> int:
    """The surest word of the longest cut, or else the word nearest to being cut."""
    start, stop = _longest_cut(unit) if unit.repairs else (0, unit.word_count)
    return start + int(np.array(unit.probability)[start:stop].argmax())


def what_decided(name: str, unit: Unit, whole: np.ndarray, without: np.ndarray) -> str:
    """A sentence on the unit's longest cut, or on the word nearest to one. The arrays are `leave_one_out`'s."""
    probability, target = np.array(unit.probability), word_to_explain(unit)
    if unit.repairs:
        start, stop = _longest_cut(unit)
        cut = _quoted(unit.words[start:stop])
        said = f"{name} is {probability[start:stop].mean():.0%} sure that {cut} was taken back"
        effects = np.nan_to_num(whole[target] - without[:, target])
        effects[start:stop] = 0
    else:
        if probability[target] < _WORTH_NAMING:
            return f"{name} takes nothing back here, and no word comes near: all are under {_WORTH_NAMING:.0%}."
        word = _quoted(unit.words[target : target + 1])
        said = f"{name} takes nothing back here. The nearest is {word}, at {probability[target]:.0%}"
        effects = np.nan_to_num(without[:, target] - whole[target])
    decisive = int(effects.argmax())
    if effects[decisive] < _MATTERS:
        return f"{said}. No one other word decides it: leaving any of them out changes little."
    word, change = _quoted(unit.words[decisive : decisive + 1]), "falls" if unit.repairs else "rises"
    if decisive > target and plain_form(unit.words[decisive]) in map(plain_form, unit.words[:decisive]):
        word = f"the later {word}"
    return f"{said}. What decides it most is {word}: without it, that {change} to {without[decisive, target]:.0%}."
