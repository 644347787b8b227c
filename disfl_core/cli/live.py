"""`detect - --lines` answers each line of a pipe as it arrives."""

import os
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from queue import Empty, Queue
from threading import Thread

from disfl_core.cli.streams import reading_options, warn
from disfl_core.cutting import Cutting, recut
from disfl_core.errors import DisflError
from disfl_core.formats import read_bytes, write_bytes
from disfl_core.formats.decoding import decode
from disfl_core.formats.limits import MAX_FILE_BYTES, check_size, check_words
from disfl_core.formats.prose.dialogue import dialogue
from disfl_core.formats.prose.text import text_lines
from disfl_core.formats.treebank.dff import GrowingCall
from disfl_core.models.base import Model
from disfl_core.models.languages import identifier
from disfl_core.transcript import Source, Transcript

_NAME = "stdin"
_BLOCK_BYTES, _BLOCKS_AHEAD, _BLOCKS_AT_ONCE = 1 << 16, 4096, 8
_SECONDS_TO_END = 0.05
# Speakers and the language are told from several lines.
_LINES_REMEMBERED = 12


class Pipe:
    """Standard input, read by a thread so that we can see how much has come."""

    def __init__(self) -> None:
        self._blocks: Queue[bytes | OSError] = Queue(_BLOCKS_AHEAD)
        self._taken, self._has_ended = bytearray(), False
        # A buffered read would hold a lock that Python needs in order to exit.
        self._reader = Thread(target=self._read, args=[sys.stdin.fileno()], daemon=True)
        self._reader.start()

    def _read(self, descriptor: int) -> None:
        try:
            while block := os.read(descriptor, _BLOCK_BYTES):
                self._blocks.put(block)
            self._blocks.put(b"")
        except OSError as error:
            self._blocks.put(error)

    def _take(self, *, waits: bool) -> None:
        block = self._blocks.get(waits)
        if isinstance(block, OSError):
            raise DisflError(f"{_NAME}: {block.strerror}")
        self._taken += block
        self._has_ended = not block

    def ends_soon(self) -> bool:
        self._reader.join(_SECONDS_TO_END)
        return not self._reader.is_alive()

    def waiting_lines(self, *, keeps: bool = False) -> bytes:
        """All whole lines that have come, once there is one. Empty at the end."""
        while not self._has_ended and b"\n" not in self._taken:
            check_size(len(self._taken), _NAME)
            self._take(waits=True)
        with suppress(Empty):
            for _ in range(_BLOCKS_AT_ONCE):
                self._take(waits=False)
        end = len(self._taken) if self._has_ended else self._taken.rfind(b"\n") + 1
        lines = bytes(self._taken[:end])
        if not keeps:
            del self._taken[:end]
        return lines

    def everything(self) -> bytes:
        while not self._has_ended and len(self._taken) <= MAX_FILE_BYTES:
            self._take(waits=True)
        return bytes(self._taken)


def is_live_text(pipe: Pipe, model: Model, options: Namespace) -> bool:
    """Input that is all there already, or that is not plain text, is read whole like a file."""
    if pipe.ends_soon():
        return False
    # So that no line waits for what is loaded on first use.
    identifier()
    model.label_all(read_bytes(b"We, uh, we left.", _NAME))
    opening = pipe.waiting_lines(keeps=True)
    if not opening.strip():
        return bool(opening)
    try:
        source = read_bytes(opening, _NAME, options.input_format, reading_options(options))[0].source
    except DisflError:
        return False
    return bool(source and source.format == "text" and b"\0" not in opening)


def _writer(format_name: str, drop_markers: bool) -> Callable[[Transcript, int], bytes]:
    """From a transcript, and the number of its lines that have been answered, to the answer for the rest."""
    call = GrowingCall()

    def write(transcript: Transcript, answered: int) -> bytes:
        written = call(transcript) if format_name == "dff" else write_bytes([transcript], format_name, drop_markers)
        return written.split(b"\n", answered)[-1] if format_name == "clean" else written

    return write


def answers(pipe: Pipe, model: Model, cutting: Cutting, format_name: str, options: Namespace) -> Iterator[bytes]:
    write, reading = _writer(format_name, options.drop_markers), reading_options(options)
    earlier: list[str] = []
    has_warned = False
    while data := pipe.waiting_lines():
        text = decode(data, _NAME, options.encoding or "")[0] if data.strip() else data.decode()
        lines = [*earlier, *text_lines(text)]
        whole = dialogue(_NAME, lines, Source("text", "".join(f"{line}\n" for line in lines).encode(), options=reading))
        check_words(whole, _NAME)
        new = replace(whole, units=whole.units[sum(turn.line <= len(earlier) for turn in whole.turns) :])
        yield write(recut(model.label(new), cutting), len(earlier))
        if not has_warned and (notice := model.notice(new)):
            has_warned = True
            warn(notice)
        earlier = lines[-_LINES_REMEMBERED:]
