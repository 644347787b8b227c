"""Any recording as one-channel WAV, in which every browser can go to an exact time at once."""

import wave
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av

from disfl_core.errors import DisflError
from disfl_core.progress import Progress, no_progress
from disfl_core.recordings.pairing import SoundFile

LONGEST_HOURS = 24
_LOWEST_RATE, _HIGHEST_RATE = 8000, 24_000
_SAMPLE_BYTES = 2
_GAP_SECONDS = 0.05
_FRAME_SAMPLES = 1 << 15
# FFmpeg also reads playlists, which would make it open other files and addresses.
_CONTAINERS = "wav,w64,aiff,flac,mp3,aac,ogg,mov,matroska"


@contextmanager
def _opened(file: SoundFile) -> Iterator[av.AudioStream]:
    def refusal(cause: str) -> DisflError:
        return DisflError(f"{file.name} cannot be played: {cause}")

    try:
        if not file.path.stat().st_size:
            raise refusal("the file is empty")
        with (
            file.path.open("rb") as content,
            av.open(content, "r", options={"format_whitelist": _CONTAINERS}, metadata_errors="ignore") as container,
        ):
            if not container.streams.audio:
                raise refusal("it has no sound track")
            stream = container.streams.audio[0]
            if stream.codec_context is None or not stream.rate:
                raise refusal("its sound is damaged, or in an encoding that is unknown or copy-protected")
            if (container.duration or 0) / av.time_base > LONGEST_HOURS * 3600:
                raise refusal(f"it is longer than the limit of {LONGEST_HOURS} hours")
            yield stream
    except (av.FFmpegError, ValueError) as error:
        raise refusal("it is damaged or cut short, or is not WAV, MP3, M4A, FLAC, Ogg or MP4") from error
    except OSError as error:
        raise refusal(error.strerror or str(error)) from error


def _frames(stream: av.AudioStream) -> Iterator[av.AudioFrame]:
    for packet in stream.container.demux(stream):  # type: ignore[attr-defined]
        try:
            yield from stream.decode(packet)
        except av.InvalidDataError:
            continue


def check_playable(file: SoundFile) -> None:
    """Quickly raises `DisflError`, with the cause, for a file whose beginning cannot be decoded."""
    with _opened(file) as stream:
        if next(_frames(stream), None) is None:
            raise DisflError(f"{file.name} cannot be played: it holds no sound")


def convert(file: SoundFile, target: Path, *, progress: Progress = no_progress) -> None:
    """A piece at a time. Damaged stretches become silence, so that later words stay at their times."""
    with _opened(file) as stream, wave.open(str(target), "wb") as output:
        rate = min(max(stream.rate, _LOWEST_RATE), _HIGHEST_RATE)
        output.setparams((1, _SAMPLE_BYTES, rate, 0, "NONE", ""))
        origin = (getattr(stream.container, "start_time", 0) or 0) / av.time_base
        length = (getattr(stream.container, "duration", 0) or 0) / av.time_base
        resampler, shape, reached = av.AudioResampler(), None, 0.0

        def write(frame: av.AudioFrame | None) -> None:
            for piece in resampler.resample(frame):
                output.writeframesraw(piece.to_ndarray().tobytes())
                progress("Preparing the recording", reached / length if length else 0)

        for frame in _frames(stream):
            gap = 0 if frame.time is None else frame.time - origin - reached
            if reached + gap > LONGEST_HOURS * 3600:
                raise DisflError(f"{file.name} cannot be played: it is longer than the limit of {LONGEST_HOURS} hours")
            # Files that were joined end to end may change their rate or channels part way.
            if gap > _GAP_SECONDS or shape != (frame.sample_rate, frame.layout.name, frame.format.name):
                write(None)
                resampler = av.AudioResampler("s16", "mono", rate, _FRAME_SAMPLES)
                shape = frame.sample_rate, frame.layout.name, frame.format.name
            if gap > _GAP_SECONDS:
                seconds, rest = divmod(round(gap * rate), rate)
                for samples in (*[rate] * seconds, rest):
                    output.writeframesraw(bytes(samples * _SAMPLE_BYTES))
                reached += gap
            reached += frame.samples / frame.sample_rate
            write(frame)
        write(None)
