"""The files that a person has picked in the app, with what each gave and the answers to its questions."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

from disfl_core.errors import DisflError
from disfl_core.formats import read_bytes
from disfl_core.formats.questions import Ambiguous
from disfl_core.formats.switchboard import SPLITS, split_named
from disfl_core.inputs.choices import Choice, choices_made
from disfl_core.inputs.corpus import InputFile, named_apart, unpacked
from disfl_core.recordings.pairing import SoundFile, folders_near, paired, recordings_in
from disfl_core.transcript import Transcript

_WHOLE_CORPUS_FILES = 200


@dataclass
class _Reading:
    file: InputFile
    options: dict[str, str] = field(default_factory=dict)
    outcome: list[Transcript] | DisflError | None = None
    digest: bytes = b""

    def read(self) -> None:
        try:
            data = self.file.load()
            self.digest = hashlib.sha256(ascii((self.file.name, self.options)).encode() + data).digest()
            self.outcome = read_bytes(data, self.file.name, options=self.options)
        except DisflError as error:
            self.outcome = error


class Selection:
    """Each file is read once, and again only when an answer about it changes."""

    def __init__(self, title: str, files: Iterable[InputFile], failures: Sequence[DisflError] = ()) -> None:
        self.title = title
        self.path: str | None = None
        """Where the files can be found again, unless they were uploaded."""
        self.recordings: list[SoundFile] = []
        """Those that were uploaded."""
        self.is_reviewed = False
        self._failures = list(failures)
        self._readings = [_Reading(file) for file in unpacked(files, on_failure=self._failures.append)]
        counts = Counter(split_named(reading.file.name) for reading in self._readings)
        self.split_sizes = {split: counts[split] for split in SPLITS if counts[split]}
        # All of Switchboard is seldom what is wanted, and would be slow to open.
        self.split = "dev" if counts["dev"] and self.size > _WHOLE_CORPUS_FILES > counts["dev"] else None
        self._choices: list[Choice] | None = None

    def __copy__(self) -> "Selection":
        """With answers of its own."""
        twin = object.__new__(Selection)
        readings = [replace(reading, options=dict(reading.options)) for reading in self._readings]
        vars(twin).update(vars(self), _readings=readings, recordings=list(self.recordings))
        return twin

    @property
    def size(self) -> int:
        return len(self._readings)

    @property
    def _chosen(self) -> list[_Reading]:
        return [one for one in self._readings if self.split in (None, split_named(one.file.name))]

    def read(self) -> Iterator[tuple[int, int]]:
        """Read what is unread. Before each file, gives how many are done and how many there are."""
        unread = [reading for reading in self._chosen if reading.outcome is None]
        for done, reading in enumerate(unread):
            yield done, len(unread)
            reading.read()

    @property
    def transcripts(self) -> tuple[Transcript, ...]:
        read = (reading.outcome for reading in self._chosen if isinstance(reading.outcome, list))
        return tuple(named_apart(transcript for transcripts in read for transcript in transcripts))

    @property
    def key(self) -> str:
        return hashlib.sha256(b"".join(reading.digest for reading in self._chosen)).hexdigest()[:16]

    @property
    def files_read(self) -> int:
        return sum(isinstance(reading.outcome, list) and bool(reading.outcome) for reading in self._chosen)

    def paired_recordings(self) -> list[SoundFile | None]:
        """For each of `transcripts`. The only recording goes with the only transcript, whatever their names."""
        read = [(one.file.name, got) for one in self._chosen if isinstance(one.outcome, list) for got in one.outcome]
        if len(read) == len(self.recordings) == 1:
            return [*self.recordings]
        listed = cache(recordings_in)
        found = []
        for file, transcript in read:
            folders = folders_near(transcript, Path(file)) if self.path else []
            near = (recording for folder in folders for recording in listed(folder))
            found.append(paired(transcript, self.recordings) or paired(transcript, near))
        return found

    def set_reviewed(self, is_reviewed: bool) -> None:
        """Whether a person has checked the labels that these files call a model's suggestions."""
        self.is_reviewed = is_reviewed
        for reading in self._readings:
            reading.options["reviewed"] = "yes" if is_reviewed else ""
            reading.outcome = None

    @property
    def failures(self) -> list[DisflError]:
        errors = [reading.outcome for reading in self._chosen if isinstance(reading.outcome, DisflError)]
        return [*self._failures, *(error for error in errors if not isinstance(error, Ambiguous))]

    @property
    def questions(self) -> list[Ambiguous]:
        return [reading.outcome for reading in self._chosen if isinstance(reading.outcome, Ambiguous)]

    @property
    def choices(self) -> list[Choice]:
        """What can be chosen anew, where there is just one file."""
        outcome = self._readings[0].outcome if self.size == 1 else None
        if self._choices is None and isinstance(outcome, list) and len(outcome) == 1:
            self._choices = choices_made(outcome[0])
        return self._choices or []

    def _asking(self, option: str, choices: tuple[str, ...]) -> list[_Reading]:
        return [
            reading
            for reading in self._readings
            if isinstance(asked := reading.outcome, Ambiguous) and (asked.option, asked.choices) == (option, choices)
        ]

    def answer(self, choice: Choice, chosen: Sequence[str]) -> None:
        """For the only file, or for each that asks this same question."""
        for reading in self._readings if self.size == 1 else self._asking(choice.option, choice.choices):
            reading.options[choice.option] = "\n".join(chosen)
            reading.outcome = self._choices = None

    def skip_first_question(self) -> None:
        for asked in self.questions[:1]:
            for reading in self._asking(asked.option, asked.choices):
                reading.outcome = []
