"""What a reader asks when a file can be read in several ways."""

from collections.abc import Sequence

from disfl_core.errors import DisflError

_NAMED_CHOICES = 12


class Ambiguous(DisflError):
    """The app shows `question` with `choices`; the command line prints the message, which names the option."""

    def __init__(self, file: str, cause: str, question: str, option: str, choices: Sequence[str]) -> None:
        named = ", ".join(map(repr, choices[:_NAMED_CHOICES])) + (", …" if choices[_NAMED_CHOICES:] else "")
        super().__init__(f"{file}: {cause}; choose with --{option.replace('_', '-')} from {named}")
        self.file, self.cause, self.question = file, cause, question
        self.option, self.choices = option, tuple(choices)
