"""disfl train"""

import json
import os
import shlex
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from disfl_core import models
from disfl_core.cli.progress import progress_bars
from disfl_core.cli.streams import add_reading_options, read_inputs, reading_options, warn
from disfl_core.errors import DisflError
from disfl_core.models.architectures import ARCHITECTURES
from disfl_core.models.card import About, Card
from disfl_core.transcript import Transcript
from disfl_core.workspace import current_workspace

_TEXTS = {
    "--passages": "transformer: files or folders of passages in which only the words taken back are marked",
    "--dev-passages": "transformer: more of those, to choose how sure a cut must be (default: a tenth of --passages)",
    "--prose": "transformer: edited text, a sentence a line, whose repeats are meant",
}
_EXTRAS = {
    "tagged": "pointer, crf: word/TAG text to train the tagger on (default: the bundled tagger)",
    "disfl_qa": "transformer: Disfl-QA's train.json",
    "scout": "transformer: a scout's checkpoint, which then decides the easy words for it",
    "teacher": "transformer, scout: a larger transformer's checkpoint, whose probabilities are learnt too",
    "unlabelled": "transformer, scout: more transcripts, for the teacher to label",
}


def _setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not NAME=VALUE")
    try:
        return name, json.loads(value)
    except ValueError:
        return name, value


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="*", metavar="GOLD", help="annotated files, folders or corpora (default: the confirmed labels)"
    )
    parser.add_argument("--workspace", type=Path, metavar="DIR", help="train on this workspace's confirmed labels")
    parser.add_argument("--project", action="append", default=[], metavar="NAME", help="only on this project's")
    parser.add_argument(
        "--with-imported", action="store_true", help="also on its imported labels, though never on suggestions"
    )
    kind = parser.add_mutually_exclusive_group(required=True)
    kind.add_argument("--model", choices=ARCHITECTURES, help="train this kind of model from scratch")
    kind.add_argument("--start", metavar="NAME|DIR", help="go on from this checkpoint")
    place = parser.add_mutually_exclusive_group(required=True)
    place.add_argument("--name", help="keep it in the workspace, where every page and command knows it by this name")
    place.add_argument("-o", "--output", type=Path, metavar="DIR", help="either way, the same command resumes a run")
    parser.add_argument("--dev", nargs="+", default=[], metavar="GOLD", help="default: the standard split, or a tenth")
    parser.add_argument(
        "--test", nargs="+", default=[], metavar="GOLD", help="compare on these (default: another tenth, or else dev)"
    )
    comparing = parser.add_mutually_exclusive_group()
    comparing.add_argument("--against", metavar="NAME|DIR", help="the old model (default: --start, or the default one)")
    comparing.add_argument("--no-compare", action="store_true", help="skip the comparison, and hold nothing out for it")
    parser.add_argument(
        "--hold-out", nargs="+", type=int, default=[], metavar="CALL", help="Switchboard calls to leave out"
    )
    parser.add_argument("--epochs", type=int, metavar="N")
    parser.add_argument("--seed", type=int, default=1, metavar="N")
    parser.add_argument(
        "--set", type=_setting, action="append", default=[], metavar="NAME=VALUE", help="any other setting"
    )
    for name, meaning in _TEXTS.items():
        parser.add_argument(name, type=Path, nargs="+", default=[], metavar="PATH", help=meaning)
    parser.add_argument("--about", type=Path, metavar="TOML", help="the description, terms and sources for its card")
    add_reading_options(parser)
    for name, meaning in _EXTRAS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", type=Path, metavar="PATH", help=meaning)


def _confirmed(options: Namespace) -> list[Transcript]:
    from disfl_core.annotation.people import OPERATOR
    from disfl_core.annotation.store.database import open_existing
    from disfl_core.annotation.store.projects import list_projects, project_named
    from disfl_core.jobs.own_labels import confirmed_labels

    may_be_empty = options.inputs and not options.project
    found = []
    if not may_be_empty or current_workspace().may_hold_labels:
        with closing(open_existing()) as database:
            projects = [project_named(database, OPERATOR, name) for name in options.project]
            found = confirmed_labels(database, projects or list_projects(database, OPERATOR), options.with_imported)
    if not found and may_be_empty:
        warn("the workspace has no confirmed labels, so only the files are trained on")
    elif not found:
        raise DisflError(
            "nobody has confirmed a unit there yet; confirm some on the Annotate page, name annotated files, "
            "or add --with-imported for the labels that its documents came with"
        )
    return found


def _output(options: Namespace) -> Path:
    from disfl_core.jobs.own_models import check_name

    if options.output:
        return options.output
    check_name(options.name)
    if (current_workspace().runs / options.name).exists():
        raise DisflError(f"{options.name} is the name of a run of the Train page; choose another")
    return current_workspace().models / options.name


def _command(options: Namespace) -> str:
    """Only the last part of each path goes on the card, which may be shared."""

    def shortened(word: str) -> str:
        flag, value = word.split("=", 1) if word.startswith("--") and "=" in word else ("", word)
        is_path = os.sep in value and (os.path.exists(value) or Path(value) in (options.output, options.workspace))  # noqa: PTH110
        return f"{flag}{'=' * bool(flag)}{Path(value).name if is_path else value}"

    return shlex.join(["disfl", *map(shortened, options.argv)])


def run(options: Namespace) -> None:
    from disfl_core.jobs.plan import Plan, make_plan, size_in_words
    from disfl_core.training.data import TrainingData
    from disfl_core.training.data.marked_passages import read_all

    extras = {name: getattr(options, name) for name in _EXTRAS if getattr(options, name)}
    if "unlabelled" in extras and "teacher" not in extras:
        raise DisflError("--unlabelled needs a --teacher to label it")
    passages, dev_passages = read_all(options.passages), read_all(options.dev_passages)
    architecture = options.model or Card.read(models.checkpoint_folder(options.start)).architecture
    if (passages or dev_passages) and not (architecture in ARCHITECTURES and ARCHITECTURES[architecture].finds_units):
        raise DisflError("only a transformer or a scout can learn from marked passages")
    about = About.read(options.about) if options.about else None
    output = _output(options)
    old = None if options.no_compare else models.checkpoint_folder(options.against or options.start)
    known = Card.read(old).data.documents if old else ()
    uses_workspace = options.workspace or options.project or options.with_imported or not (options.inputs or passages)
    read = partial(read_inputs, options=reading_options(options))
    # Where a file is in the workspace too, the confirmed labels come first and so win.
    gold = [*(_confirmed(options) if uses_workspace else ()), *read(options.inputs)]
    dev, test = list(read(options.dev)), list(read(options.test))
    if gold or not passages:
        plan = make_plan(
            gold,
            dev=dev,
            test=test,
            known_to_old=known,
            set_test_aside=bool(old),
            left_out_calls=options.hold_out,
            extras=extras,
            seed=options.seed,
        )
    else:
        plan = Plan(TrainingData([], dev, extras), test)
    data = replace(plan.data.with_passages(passages, dev_passages), prose=options.prose)
    for part, transcripts in {"train": plan.data.train, "dev": plan.data.dev, "test": plan.test}.items():
        if transcripts:
            print(f"{part}: {size_in_words(transcripts)}", file=sys.stderr)

    from disfl_core.training.run import Request, train

    if options.name:
        current_workspace().make(output.parent)
    overrides = dict(options.set) | ({} if options.epochs is None else {"epochs": options.epochs})
    request = Request(options.model, output, overrides, options.seed, options.start, _command(options), about)
    with progress_bars() as progress:
        card = train(request, data, progress=progress)
    print(f"{output}: best dev F1 {max(row['f1'] for row in card.curve):.1f}", flush=True)
    if old and plan.compared_on:
        from disfl_core.analysis.export.files import plain_table
        from disfl_core.jobs.comparison import compare

        comparison = compare(old, output, plan)
        print(plain_table(comparison.verdict, comparison.scores, comparison.notes), end="")
