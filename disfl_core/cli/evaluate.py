"""disfl evaluate"""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from disfl_core import models
from disfl_core.analysis import Analysis, evaluate
from disfl_core.analysis.export.files import (
    CHART_FORMATS,
    TABLE_FORMATS,
    export_chart,
    export_table,
    plain_table,
    signature_lines,
)
from disfl_core.analysis.export.report import report
from disfl_core.analysis.export.tables import TABLES, Choices, notes_on, title_of
from disfl_core.cli.progress import progress_bars
from disfl_core.cli.streams import (
    add_input_format,
    add_reading_options,
    read_inputs,
    reading_options,
    refuse_overwriting,
    warn,
    write_output,
)
from disfl_core.errors import DisflError
from disfl_core.evaluation.protocols import DEFAULT_PROTOCOL, PROTOCOLS
from disfl_core.evaluation.sentences import ERRORS, OUTCOMES, Focus
from disfl_core.evaluation.slices import SLICINGS
from disfl_core.inputs.splits import SPLITS

_SUFFIXES = {**TABLE_FORMATS, **CHART_FORMATS, "html": ".html", "json": ".json"}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("gold", nargs="+", metavar="GOLD", help="annotated files or folders")
    add(
        "--model",
        action="append",
        default=[],
        metavar="NAME|DIR",
        help=f"repeatable; default: {models.default_model()}",
    )
    add(
        "--predictions",
        action="append",
        default=[],
        metavar="FILE",
        help="one system's output, repeatable: any annotated format, .jsonl, .conll, cleaned .txt, or a folder",
    )
    add("--split", choices=SPLITS, help="only this standard Switchboard split")
    add("--protocol", choices=PROTOCOLS, default=DEFAULT_PROTOCOL, help="which words are given and scored")
    add_input_format(parser)
    add_reading_options(parser)

    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_const", const="json", dest="to", help="print the scores as JSON")
    add("--table", action="append", choices=TABLES, metavar="NAME", help=f"repeatable: {', '.join(TABLES)}")
    add("--to", choices=_SUFFIXES, help="svg and png draw the table; html is a report of everything")
    add("-o", "--output", type=Path, metavar="PATH", help="write here, in the format that the suffix names")
    add("--by", choices=SLICINGS, metavar="SLICING", help=f"scores by one of: {', '.join(SLICINGS)}")
    add("--threshold", type=float, metavar="P", help="scores with the words above this probability taken as edited")

    add = parser.add_argument_group("the sentences behind a number").add_argument
    add("--where", metavar="KEY=VALUE", help="such as measure=restart, 'distance=2 words' or error=missed")
    add("--system", metavar="NAME", help="whose number it is; default: the first")
    add("--show", action="append", choices=OUTCOMES, help="repeatable; default: misses and false alarms")
    add("--right", metavar="NAME", help="only where this other system is right and --system is wrong")
    add("--text", default="", help="only sentences with this text")


def _tables(options: Namespace) -> list[str]:
    """Those named, and those that an option only makes sense for."""
    implied = {
        "slices": options.by,
        "threshold": options.threshold is not None and "curve" not in (options.table or ()),
        "sentences": options.where or options.show or options.right or options.text,
    }
    return list(dict.fromkeys([*(options.table or ()), *(name for name, wanted in implied.items() if wanted)]))


def _choices(options: Namespace) -> Choices:
    if options.threshold is not None and not 0 <= options.threshold <= 1:
        raise DisflError(f"--threshold {options.threshold}: a threshold is a number from 0 to 1")
    return Choices(
        by=options.by or Choices.by,
        threshold=Choices.threshold if options.threshold is None else options.threshold,
        system=options.system,
        where=Focus.parse(options.where) if options.where else Focus(),
        show=tuple(options.show or ERRORS),
        text=options.text,
        right=options.right,
    )


def _text(analysis: Analysis, tables: list[str], choices: Choices) -> str:
    blocks = [f"{analysis.gold.summary}; protocol {analysis.gold.protocol.name}.\n"]
    for name in tables:
        frame = TABLES[name].frame(analysis, choices)
        if frame.empty:
            blocks.append(f"{title_of(name, choices)}: {TABLES[name].needs}.\n")
        else:
            warnings = [f"Warning: {warning}" for warning in analysis.warnings if name == tables[0]]
            blocks.append(plain_table(title_of(name, choices), frame, [*warnings, *notes_on(name, frame, analysis)]))
    return "\n".join([*blocks, *analysis.notes, *signature_lines(analysis), ""])


def _json(analysis: Analysis, tables: list[str], choices: Choices) -> str:
    result = analysis.as_json()
    if tables:
        result["tables"] = {name: TABLES[name].frame(analysis, choices).round(4).to_dict("records") for name in tables}
    return json.dumps(result, indent=1, ensure_ascii=False) + "\n"


def run(options: Namespace) -> None:
    by_suffix = {suffix: name for name, suffix in _SUFFIXES.items()}
    to = options.to or by_suffix.get(options.output.suffix.lower() if options.output else "", "text")
    tables, choices = _tables(options), _choices(options)
    if len(tables) > 1 and to in ("csv", *CHART_FORMATS):
        raise DisflError(f"a {to} file holds one table, and these were asked for: {', '.join(tables)}")
    if to == "png" and not options.output and sys.stdout.isatty():
        raise DisflError("a PNG cannot be shown in a terminal; give -o PATH")
    refuse_overwriting(options.output, [*options.gold, *options.predictions])
    gold = list(read_inputs(options.gold, options.split, options.input_format, reading_options(options)))
    with progress_bars() as progress:
        analysis = evaluate(gold, options.model, options.predictions, options.split, options.protocol, progress)
        analysis.system(options.system)
        if to == "html":
            data = report(analysis, ", ".join(Path(path).name for path in options.gold), choices, progress).encode()
    if to != "text" or options.output:
        for message in [*analysis.warnings, *analysis.notes]:
            warn(message)
    if to == "json":
        data = _json(analysis, tables, choices).encode()
    elif to == "text":
        data = _text(analysis, tables or ["scores", *["compare"] * (len(analysis.systems) > 1)], choices).encode()
    elif to != "html":
        export = export_chart if to in CHART_FORMATS else export_table
        data = b"\n".join(export(name, analysis, choices, to) for name in tables or ["scores"])
    write_output([data], options.output)
