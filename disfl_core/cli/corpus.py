"""disfl corpus"""

import sys
import textwrap
from argparse import ArgumentParser, Namespace
from pathlib import Path

from disfl_core.cli.progress import progress_bars
from disfl_core.cli.streams import warn
from disfl_core.errors import DisflError
from disfl_core.inputs.registered import Registered, registered_corpora
from disfl_core.transcript.words import counted


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    fetch = actions.add_parser("fetch", help="show a corpus's terms, download it from its makers and register it")
    fetch.add_argument("release", choices=["swda"])
    fetch.add_argument("-y", "--yes", action="store_true", help="accept the terms without being asked")
    fetch.add_argument("--url", help="download from here, such as your institution's copy")
    add = actions.add_parser("add", help="register a folder, or unpack and register an archive")
    add.add_argument("path", type=Path, metavar="PATH")
    for action in (fetch, add):
        action.add_argument("--name", help="what the app and other commands call it")
    listing = actions.add_parser("list", help="list the registered corpora")
    remove = actions.add_parser("remove", help="forget a corpus, and delete it only if disfl unpacked it")
    remove.add_argument("name", metavar="NAME")
    for action in (fetch, add, listing, remove):
        action.add_argument("--workspace", type=Path, metavar="DIR", help="where corpora are registered")


def run(options: Namespace) -> None:
    {"fetch": _fetch, "add": _add, "list": _list, "remove": _remove}[options.action](options)


def _size(corpus: Registered) -> str:
    return f"{counted(corpus.documents, 'document')}, {counted(corpus.words, 'word')}"


def _announce(corpus: Registered) -> None:
    print(f"Registered {corpus.name}: {_size(corpus)}, in {corpus.path}")
    print(f"The app's file picker offers it, and commands take its name: disfl evaluate {corpus.name}", file=sys.stderr)


def _accepts() -> bool:
    print("Accept these terms and download? [y/N] ", end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _fetch(options: Namespace) -> None:
    from disfl_core.corpora.fetching import RELEASES, fetch_corpus
    from disfl_core.corpora.registry import check_name_is_free

    release, name = RELEASES[options.release], options.name or options.release
    addresses = [options.url] if options.url else release.addresses
    check_name_is_free(name)
    sources = "\nor else ".join(addresses)
    print(
        release.title,
        textwrap.fill(release.terms, 100, break_on_hyphens=False),
        f"From {sources}\n",
        sep="\n\n",
        file=sys.stderr,
    )
    if not (options.yes or _accepts()):
        raise DisflError("the terms were not accepted, so nothing was downloaded; in a script, accept them with --yes")
    with progress_bars() as progress:
        corpus = fetch_corpus(options.release, name, addresses, warn, progress=progress)
    if corpus.documents < release.calls:
        warn(f"this copy has only {corpus.documents:,} of the corpus's {release.calls:,} calls")
    _announce(corpus)


def _add(options: Namespace) -> None:
    from disfl_core.corpora.registry import add_corpus

    with progress_bars() as progress:
        corpus = add_corpus(options.path, options.name, warn, progress=progress)
    _announce(corpus)


def _list(_: Namespace) -> None:
    corpora = registered_corpora()
    for corpus in corpora.values():
        print(corpus.name, _size(corpus), f"{corpus.path}{'' if corpus.path.exists() else ' (missing)'}", sep="\t")
    if not corpora:
        print("No corpus is registered. Try `disfl corpus fetch swda` or `disfl corpus add PATH`.", file=sys.stderr)


def _remove(options: Namespace) -> None:
    from disfl_core.corpora.registry import remove_corpus

    deleted = remove_corpus(options.name)
    print(f"Removed {options.name}{' and its unpacked copy' if deleted else '; its files are where they were'}")
