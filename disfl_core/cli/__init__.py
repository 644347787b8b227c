"""The `disfl` command. Each subcommand is a module with `add_arguments` and `run`, imported only when it is named."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from disfl_core import __version__
from disfl_core.errors import DisflError
from disfl_core.extras import explaining_missing_torch
from disfl_core.workspace import Workspace, overruled_settings

COMMANDS = {
    "app": "open the app in a browser",
    "detect": "find the repairs in text or transcripts",
    "evaluate": "score models or prediction files against gold labels",
    "convert": "write a transcript in another format",
    "suspects": "rank units by how doubtful their labels are",
    "agreement": "measure agreement between annotators",
    "export": "write a workspace document or project as .dff",
    "train": "train a model",
    "tune": "search for a model's best settings",
    "workspace": "back up, restore or copy a workspace",
    "corpus": "fetch, register and list corpora",
}


def parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="disfl", description="Find, explain and correct speech repairs.")
    parser.add_argument("--version", action="version", version=f"disfl {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if arguments[:1] == [name]:
            module = import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    options = parser.parse_args(arguments)
    options.argv = arguments
    return options


def _write_utf8() -> None:
    """Like every file that disfl writes. A pipe on Windows would get a code page that lacks most names' letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def main(argv: Sequence[str] | None = None) -> int:
    _write_utf8()
    # At the usual 700, up to half the time of reading a corpus goes on searching its new objects for cycles.
    gc.set_threshold(100_000)
    options = parse(list(sys.argv[1:] if argv is None else argv))
    try:
        for notice in overruled_settings(options.workspace) if "workspace" in options else ():
            print(f"disfl: {notice}", file=sys.stderr)
        with Workspace.from_settings(getattr(options, "workspace", None)).in_use(), explaining_missing_torch():
            status = options.run(options) or 0
        sys.stdout.flush()
        return status
    except DisflError as error:
        message = str(error)
    except BrokenPipeError:
        # Python would complain again when it flushes standard output at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except OSError as error:
        message = f"{error.filename}: {error.strerror}" if error.filename else str(error.strerror or error)
    except MemoryError:
        message = "there is not enough memory for this; divide the input into smaller files"
    except KeyboardInterrupt:
        print("disfl: interrupted", file=sys.stderr)
        return 130
    print(f"disfl: {message}", file=sys.stderr)
    return 1
