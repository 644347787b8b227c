"""The input and output that commands share."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from disfl_core.errors import DisflError
from disfl_core.formats import FORMATS, read_bytes
from disfl_core.formats.corpus import corpus_files, read_file
from disfl_core.paths import write_whole
from disfl_core.transcript import Transcript


def warn(message: object) -> None:
    print(f"warning: {message}", file=sys.stderr)


def add_input_format(parser: ArgumentParser) -> None:
    readable = [name for name, entry in FORMATS.items() if entry.reads]
    parser.add_argument("--from", dest="input_format", choices=readable, help="input format (default: by file name)")


def add_output(parser: ArgumentParser, default: str | None) -> None:
    writable = [name for name, entry in FORMATS.items() if entry.writes]
    parser.add_argument("--to", choices=writable, default=default, required=default is None, help="output format")
    parser.add_argument("-o", "--output", type=Path, metavar="PATH", help="write here, not to standard output")


def read_inputs(paths: Sequence[str], split: str | None = None, format_name: str | None = None) -> Iterator[Transcript]:
    """Each document of the files and folders named, with its warnings printed. `-` is standard input."""
    for path in [paths[0]] if list(paths) == ["-"] else corpus_files(paths, split):
        if str(path) == "-":
            transcripts = read_bytes(sys.stdin.buffer.read(), "stdin", format_name)
        else:
            transcripts = read_file(Path(path), format_name)
        for transcript in transcripts:
            for problem in transcript.problems:
                warn(problem)
            yield transcript


def refuse_overwriting(output: Path | None, inputs: Iterable[str]) -> None:
    if output and output.exists() and any(file.exists() and file.samefile(output) for file in corpus_files(inputs)):
        raise DisflError(f"{output}: this is an input file; choose another path for the output")


def write_output(data: bytes, output: Path | None) -> None:
    if output and str(output) != "-":
        write_whole(output, data)
    else:
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
