"""Who is asking."""

import unicodedata
from dataclasses import dataclass

from disfl_core.errors import DisflError

LONGEST_NAME = 120


@dataclass(frozen=True)
class Person:
    name: str
    signed_in: bool = False
    """Without sign-in a name is only a label: whoever has the machine has the database."""
    is_assumed: bool = False
    """Nobody has chosen this name in this browser, so it opens no project that has annotators."""


OPERATOR = Person("")
"""The command line, which no project lists as a member."""


def checked_name(text: str, of: str) -> str:
    name = unicodedata.normalize("NFC", " ".join(text.split()))
    if not name or len(name) > LONGEST_NAME or any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise DisflError(f"the name of {of} needs 1 to {LONGEST_NAME} printable characters")
    return name


def person_name(text: str) -> str:
    """An e-mail address is the same in any case."""
    name = checked_name(text, "a person")
    return name.lower() if "@" in name else name
