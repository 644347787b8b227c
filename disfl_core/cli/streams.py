"""The input and output that commands share."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from disfl_core.errors import DisflError
from disfl_core.formats import FORMATS, read_bytes
from disfl_core.formats.limits import MAX_FILE_BYTES
from disfl_core.formats.passages import turns_as_units
from disfl_core.formats.time_units import FRAME_RATES, NO_TIMES, UNITS
from disfl_core.inputs.corpus import InputFile, OnFailure, corpus_files, named_apart, read_files, stop, unpacked
from disfl_core.paths import write_whole
from disfl_core.transcript import Transcript

STANDARD_STREAM = "-"


def warn(message: object) -> None:
    print(f"warning: {message}", file=sys.stderr)


def add_input_format(parser: ArgumentParser) -> None:
    readable = [name for name, entry in FORMATS.items() if entry.reads]
    parser.add_argument(
        "--from",
        dest="input_format",
        choices=readable,
        metavar="FORMAT",
        help=f"{', '.join(readable)} (default: by file name)",
    )


def add_inputs(parser: ArgumentParser) -> None:
    """The inputs, and all that `Inputs` needs to know about them."""
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="files, folders or archives, or - for standard input"
    )
    add_input_format(parser)
    parser.add_argument("--lines", action="store_true", help="each non-empty line, row or cue is exactly one unit")
    add_reading_options(parser)


def add_reading_options(parser: ArgumentParser) -> None:
    """The answers to the questions that a reader may have about a file."""
    parser.add_argument("--text-column", metavar="NAME", help="a table's column of words, by name or number")
    parser.add_argument("--speaker-column", metavar="NAME", help="a table's column of speakers, or none")
    parser.add_argument("--reference-column", metavar="NAME", help="a table's column of fluent versions, as labels")
    parser.add_argument("--reference", nargs="+", metavar="FILE", help="a fluent version of each file, as labels")
    parser.add_argument("--speakers", choices=("yes", "no"), help="whether the lines of a text begin with speakers")
    parser.add_argument(
        "--time-unit",
        choices=(*UNITS, *FRAME_RATES, NO_TIMES),
        metavar="UNIT",
        help=f"what times count: {', '.join((*UNITS, *FRAME_RATES, NO_TIMES))}",
    )
    parser.add_argument("--encoding", metavar="NAME", help="of files that are not UTF-8, such as cp1251")
    parser.add_argument("--sheet", metavar="NAME", help="a workbook's sheet")
    parser.add_argument("--tier", action="append", metavar="NAME", help="a TextGrid or ELAN tier; one for each speaker")
    parser.add_argument("--reviewed", action="store_const", const="yes", help="a person has checked the suggestions")


def reading_options(options: Namespace) -> dict[str, str]:
    answers = {
        name: getattr(options, name, None)
        for entry in FORMATS.values()
        for name in (*entry.options, "reviewed", "encoding")
    }
    answers |= {"tier": "\n".join(answers["tier"] or ()), "lines": answers["lines"] and "yes"}
    answers["reference"] = "\n".join(getattr(options, "reference", None) or ())
    return {name: value for name, value in answers.items() if value}


def read_inputs(
    paths: Sequence[str],
    split: str | None = None,
    format_name: str | None = None,
    options: Mapping[str, str] | None = None,
    on_failure: OnFailure = stop,
    *,
    stdin: bytes | None = None,
) -> Iterator[Transcript]:
    """Each document of the files and folders named, with its warnings printed. `-` is standard input.

    `stdin` is its content, if that has been read already.
    """
    documents: Iterable[Transcript] = named_apart(_documents(paths, split, format_name, options, on_failure, stdin))
    if references := (options or {}).get("reference"):
        from disfl_core.formats.pairs.pairing import with_references

        documents = with_references(list(documents), list(_documents(references.split("\n"), None, None, None, stop)))
    for transcript in documents:
        for problem in transcript.problems:
            warn(problem)
        yield transcript


def _documents(
    paths: Sequence[str],
    split: str | None,
    format_name: str | None,
    options: Mapping[str, str] | None,
    on_failure: OnFailure,
    stdin: bytes | None = None,
) -> Iterator[Transcript]:
    if STANDARD_STREAM in paths:
        try:
            data = sys.stdin.buffer.read(MAX_FILE_BYTES + 1) if stdin is None else stdin
            yield from read_bytes(data, "stdin", format_name, options)
        except DisflError as error:
            on_failure(error)
    files = corpus_files((path for path in paths if path != STANDARD_STREAM), split, on_failure)
    yield from read_files(unpacked(map(InputFile.at, files), split, on_failure), format_name, options, on_failure)


class Inputs:
    """The documents of `add_inputs`, read as they are asked for. A bad file is reported and left out."""

    def __init__(self, options: Namespace, split: str | None = None, *, stdin: bytes | None = None) -> None:
        self.options, self.split, self.stdin = options, split, stdin
        self.exit_status = 0

    def __iter__(self) -> Iterator[Transcript]:
        options = self.options
        given = reading_options(options)
        transcripts = read_inputs(
            options.inputs, self.split, options.input_format, given, self._report, stdin=self.stdin
        )
        return map(turns_as_units, transcripts) if options.lines else transcripts

    def _report(self, error: DisflError) -> None:
        self.exit_status = 1
        print(f"disfl: {error}", file=sys.stderr)


def refuse_overwriting(output: Path | Iterable[Path] | None, inputs: Iterable[str]) -> None:
    existing = [path for path in ([output] if isinstance(output, Path) else output or ()) if path.is_file()]
    files = corpus_files(inputs, on_failure=lambda _: None) if existing else []
    identities = {(stat.st_dev, stat.st_ino) for stat in (file.stat() for file in files)}
    for path in existing:
        if (path.stat().st_dev, path.stat().st_ino) in identities:
            raise DisflError(f"{path}: this is an input file; choose another path for the output")


def write_output(parts: Iterable[bytes], output: Path | None) -> None:
    if output and str(output) != STANDARD_STREAM:
        write_whole(output, parts)
    else:
        for part in parts:
            sys.stdout.buffer.write(part)
            sys.stdout.buffer.flush()
