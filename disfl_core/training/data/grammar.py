"""Fluent sentences from the invented patterns in `invented/grammar.txt`."""

import re
from importlib.resources import files
from random import Random
from string import ascii_uppercase
from typing import NamedTuple

_RULE = re.compile(r"^(\w+):", re.MULTILINE)
_SLOT = re.compile(r"<(\w+)>")
_DIGITS = "zero one two three four five six seven eight nine".split()


class Slot(NamedTuple):
    """Words that another choice of the same rule could replace."""

    start: int
    end: int
    rule: str


class Grammar:
    def __init__(self) -> None:
        text = (files(__package__) / "invented" / "grammar.txt").read_text(encoding="utf-8")
        _, *parts = _RULE.split(re.sub(r"(?m)^#.*", "", text))
        self.rules = {
            name: [choice.strip() for choice in re.split(r"[|\n]", body) if choice.strip()]
            for name, body in zip(parts[::2], parts[1::2], strict=True)
        }

    def sentence(self, rule: str, random: Random) -> tuple[list[str], list[Slot]]:
        words: list[str] = []
        slots: list[Slot] = []
        self._expand(rule, random, words, slots)
        words[0] = words[0][0].upper() + words[0][1:]
        return words, slots

    def phrase(self, rule: str, random: Random) -> list[str]:
        words: list[str] = []
        self._expand(rule, random, words, [])
        return words

    def _expand(self, rule: str, random: Random, words: list[str], slots: list[Slot]) -> None:
        start = len(words)
        if rule == "code":
            words += _code(random)
            slots.append(Slot(start, len(words), rule))
        elif rule == "spelled":
            name = self.phrase(random.choice(["Name", "City", "Things"]), random)[-1]
            words += [letter.upper() for letter in name if letter.isalpha()]
        elif rule.startswith("twice_"):
            (word,) = self.phrase(rule.removeprefix("twice_"), random)
            words += [word + "," * (word.islower() and random.random() < 0.7), word]
        elif rule == "Foreign":
            words.append("".join(random.choice(self.rules["syllable"]) for _ in range(2)).capitalize())
        elif rule == "ohcode":
            words += [random.choice([*_DIGITS[1:], "twelve"]), "oh", random.choice(_DIGITS[1:])]
        else:
            for token in random.choice(self.rules[rule]).split():
                if slot := _SLOT.match(token):
                    self._expand(slot[1], random, words, slots)
                    words[-1] += token[slot.end() :].removeprefix("." if words[-1].endswith(".") else "")
                else:
                    words.append(token)
            if rule[0].isupper() and len(words) - start <= 3:
                slots.append(Slot(start, len(words), rule))


def _code(random: Random) -> list[str]:
    """Dictated digits or letters, rich in repeats of one symbol and of pairs."""
    spoken = [random.choice(["zero", "oh"]), *_DIGITS[1:]]
    numerals, letters = list("0123456789"), list(ascii_uppercase)
    tens = "ten eleven twelve sixteen twenty thirty forty fifty eighty 10 22 47 85".split()
    alphabet = random.choice(
        [spoken, spoken, spoken, numerals, numerals, letters, letters + numerals * 2, spoken + tens]
    )
    symbols = [random.choice(alphabet)]
    for _ in range(random.randint(2, 9)):
        draw = random.random()
        symbols += symbols[-1:] if draw < 0.35 else symbols[-2:] if draw < 0.43 else [random.choice(alphabet)]
    if random.random() < 0.1:
        symbols.insert(random.randrange(len(symbols)), random.choice(["double", "triple", "dash"]))
    group = random.choice([1, 2, 3, 3, 4, 99, 99, 99, 99, 99])
    return [symbol + "," * (at % group == 0 and at < len(symbols)) for at, symbol in enumerate(symbols, 1)]
