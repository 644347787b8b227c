"""WebVTT captions, as Zoom, Teams and YouTube write them."""

from disfl_core.formats.captions.cue_files import read_captions, write_captions
from disfl_core.transcript import Transcript


def read(data: bytes, file: str) -> list[Transcript]:
    return read_captions(data, file, "vtt")


def write(transcript: Transcript, drop_markers: bool = False) -> bytes:
    return write_captions(transcript, "vtt", drop_markers)
