"""How much we agree to read."""

from itertools import chain

from disfl_core.errors import DisflError
from disfl_core.transcript import Transcript

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 200 * MEGABYTE
MAX_UNPACKED_BYTES = 500 * MEGABYTE
MAX_ARCHIVE_FILES = 20_000
MAX_WORD_LENGTH = 1_000


def check_size(size: int, file: str) -> None:
    if size > MAX_FILE_BYTES:
        raise DisflError(f"{file}: it is larger than the limit of {MAX_FILE_BYTES // MEGABYTE} MB for one file")


def check_unpacked(size: int, files: int, archive: str, limit: int = MAX_UNPACKED_BYTES) -> None:
    if size > limit:
        raise DisflError(f"{archive}: it unpacks to more than the limit of {limit // MEGABYTE} MB")
    if files > MAX_ARCHIVE_FILES:
        raise DisflError(f"{archive}: it holds more than the limit of {MAX_ARCHIVE_FILES:,} files")


def check_words(transcript: Transcript, file: str) -> None:
    longest = max(chain.from_iterable(turn.words for turn in transcript.turns), key=len, default="")
    if len(longest) > MAX_WORD_LENGTH:
        raise DisflError(
            f"{file}: the word {longest[:20]!r}… has {len(longest):,} characters, and the limit is {MAX_WORD_LENGTH:,}"
        )
