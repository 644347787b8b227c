"""Time reading each format and writing it back with labels, and see what ten times the words costs."""

import argparse
import time

from invented_files import conversation, files, with_repairs

from disfl_core.formats import FORMATS, read_bytes, write_bytes
from disfl_core.formats.outputs import own_format


def seconds_by_format(size: int, one_line: bool, rounds: int) -> dict[str, tuple[float, float]]:
    """The least processor time of reading, and of labelling and writing."""
    timings = {}
    for name, content in files(conversation(size, one_line)):
        data = content.encode() if isinstance(content, str) else content
        assert FORMATS[name].module  # its library is loaded before the clock starts
        times = []
        for _ in range(rounds):
            began = time.process_time()
            (transcript,) = read_bytes(data, "talk", name)
            read = time.process_time()
            write_bytes([with_repairs(transcript)], own_format(transcript) or "dff")
            times.append((read - began, time.process_time() - read))
            assert transcript.word_count == size, name
        timings[name] = min(times, key=sum)
    return timings


def main(size: int = 100_000) -> None:
    for one_line in (False, True):
        small, large = seconds_by_format(size // 10, one_line, 2), seconds_by_format(size, one_line, 1)
        print(f"\n{size:,} words {'as one line without punctuation' if one_line else 'in turns of ten'}")
        print(f"{'format':10}{'read, s':>9}{'write, s':>10}{'times a tenth (target 12)':>28}")
        for name, (read, written) in large.items():
            print(f"{name:10}{read:9.2f}{written:10.2f}{(read + written) / sum(small[name]):28.1f}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=100_000)
    main(parser.parse_args().words)
