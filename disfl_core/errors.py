"""What we tell a user about their input."""

from typing import NamedTuple


class DisflError(Exception):
    """A mistake that the user can mend. Its message is one line, shown without a traceback."""


class Problem(NamedTuple):
    """A fault in a file that did not stop it from being read."""

    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}" if self.line else f"{self.file}: {self.message}"
