"""Word numbers for the models that learn their own embeddings."""

import json
from collections.abc import Collection, Sequence
from pathlib import Path

PADDING, PARTIAL = 0, 1
_UNKNOWN_SLOTS = 32
_FIRST_WORD = 2 + _UNKNOWN_SLOTS
_FILE = "vocabulary.json"


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.numbers = {word: number for number, word in enumerate(words, _FIRST_WORD)}

    def __len__(self) -> int:
        return _FIRST_WORD + len(self.numbers)

    def __contains__(self, form: str) -> bool:
        return form in self.numbers

    def encode(self, forms: Sequence[str], forgotten: Collection[str] = ()) -> list[int]:
        """Each different unknown word takes the next unknown slot, so only the same one twice looks like a copy."""
        slots: dict[str, int] = {}
        return [
            PARTIAL
            if form.endswith("-")
            else self.numbers[form]
            if form in self.numbers and form not in forgotten
            else slots.setdefault(form, 2 + len(slots) % _UNKNOWN_SLOTS)
            for form in forms
        ]

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(json.dumps(list(self.numbers), ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> "Vocabulary":
        return cls(json.loads((folder / _FILE).read_bytes()))
