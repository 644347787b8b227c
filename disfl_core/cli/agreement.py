"""disfl agreement"""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path

from disfl_core.annotation.agreement import KINDS, Agreement, Annotation, agreement
from disfl_core.cli.streams import add_reading_options, read_inputs, reading_options
from disfl_core.errors import DisflError

_COLUMNS = {"f1": ("F1", 1), "kappa": ("kappa", 3), "alpha": ("alpha", 3), "exact": ("exact repairs", 1)}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="*", metavar="A", help="a file or folder for each annotator, two or more")
    parser.add_argument("--project", metavar="NAME", help="compare the annotators of a workspace project instead")
    parser.add_argument("--workspace", type=Path, metavar="DIR", help="where annotations are stored")
    parser.add_argument("--json", action="store_true", help="print JSON")
    add_reading_options(parser)


def _from_files(paths: list[str], options: Mapping[str, str]) -> Mapping[str, Annotation]:
    from disfl_core.annotation.lining_up import lined_up

    names = [path if paths.count(path) == 1 else f"{path} ({at})" for at, path in enumerate(paths, 1)]
    return lined_up({name: list(read_inputs([path], options=options)) for name, path in zip(names, paths, strict=True)})


def _from_project(name: str) -> Mapping[str, Annotation]:
    from disfl_core.annotation.people import OPERATOR
    from disfl_core.annotation.store.database import open_existing
    from disfl_core.annotation.store.projects import project_named
    from disfl_core.annotation.team.progress import confirmed_annotations

    with closing(open_existing()) as database:
        return confirmed_annotations(database, project_named(database, OPERATOR, name))


def _table(title: str, rows: Mapping[str, Mapping[str, float | None]]) -> str:
    columns = {name: _COLUMNS[name] for name in next(iter(rows.values()))}
    lines = [title, f"{'':12}" + "".join(f"{heading:>15}" for heading, _ in columns.values())]
    for kind, values in rows.items():
        cells = ("–" if values[name] is None else f"{values[name]:.{digits}f}" for name, (_, digits) in columns.items())
        lines.append(f"{kind:12}" + "".join(f"{cell:>15}" for cell in cells))
    return "\n".join(lines)


def _report(result: Agreement) -> str:
    title = f"{len(result.annotators)} annotators, {result.words:,} words labelled by two or more"
    tables = [_table(title, {kind: result.summary(kind) for kind in KINDS})]
    for pair, scores in result.pairs.items() if len(result.annotators) > 2 else ():
        title = f"{pair[0]} and {pair[1]}, {scores[KINDS[0]].words:,} words"
        tables.append(_table(title, {kind: result.pair_summary(pair, kind) for kind in KINDS}))
    return "\n\n".join(tables)


def run(options: Namespace) -> None:
    if options.inputs if options.project else len(options.inputs) < 2:
        raise DisflError("name a file or folder for each of two or more annotators, or else a --project")
    found = _from_project(options.project) if options.project else _from_files(options.inputs, reading_options(options))
    result = agreement(found)
    print(json.dumps(result.as_json(), indent=2) if options.json else _report(result))
