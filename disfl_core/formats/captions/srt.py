"""SubRip subtitles."""

from disfl_core.formats.captions.cue_files import read_captions, write_captions
from disfl_core.transcript import Transcript


def read(data: bytes, file: str) -> list[Transcript]:
    return read_captions(data, file, "srt")


def write(transcript: Transcript, drop_markers: bool = False) -> bytes:
    return write_captions(transcript, "srt", drop_markers)
