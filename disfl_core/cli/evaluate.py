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
    export_workbook,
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
from disfl_core.evaluation.text.differences import ALL_WORDS, AMONG, FATES, TEXT_ERRORS
from disfl_core.formats.switchboard import SPLITS
from disfl_core.progress import Progress

_SUFFIXES = {**TABLE_FORMATS, **CHART_FORMATS, "xlsx": ".xlsx", "html": ".html", "json": ".json"}
_ONE_TABLE = ("csv", *CHART_FORMATS)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("gold", nargs="+", metavar="GOLD", help="annotated files or folders, or pairs of texts")
    add(
        "--model",
        action="append",
        default=[],
        metavar="NAME|DIR|hf:NAME",
        help=f"repeatable; default: {models.default_model()}",
    )
    add(
        "--predictions",
        action="append",
        default=[],
        metavar="FILE",
        help="one system's output, repeatable: labels or text in any format, or a folder",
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
    add("--show", action="append", choices=[*OUTCOMES, *FATES], help="repeatable; default: the errors")
    add("--among", choices=AMONG, help="for the scores of text: only among these words")
    add("--right", metavar="NAME", help="only where this other system is right and --system is wrong")
    add("--text", default="", help="only sentences with this text")


def _tables(options: Namespace, text_leads: bool) -> list[str]:
    """Those named, and those that an option only makes sense for."""
    named = options.table or []
    is_of_text = (
        any(name in FATES for name in options.show or ()) or (options.where or "").startswith("class") or options.among
    )
    lists_sentences = options.where or options.show or options.right or options.text or options.among
    implied = {
        "text-slices": options.by and text_leads and "slices" not in named,
        "slices": options.by and "text-slices" not in named and (not text_leads or _format(options) not in _ONE_TABLE),
        "threshold": options.threshold is not None and "curve" not in named,
        "text-sentences": lists_sentences and is_of_text,
        "sentences": lists_sentences and not is_of_text and "text-sentences" not in named,
    }
    return list(dict.fromkeys([*named, *(name for name, wanted in implied.items() if wanted)]))


def _usual_tables(analysis: Analysis, to: str) -> list[str]:
    if to != "text":
        return ["text" if analysis.text_leads else "scores"]
    edited, text = ["scores"], ["text"]
    if analysis.text_leads:
        text += ["removal", "removed"]
    if len(analysis.systems) > 1:
        edited.append("compare")
        text += ["text-compare"] if analysis.text_leads else []
    return text + edited if analysis.text_leads else edited + text


def _format(options: Namespace) -> str:
    suffix = options.output.suffix.lower() if options.output else ""
    named = {ending: name for name, ending in _SUFFIXES.items()}.get(suffix)
    if not options.to and not named and suffix not in ("", ".log", ".out"):
        known = ", ".join(_SUFFIXES.values())
        raise DisflError(
            f"{options.output}: scores cannot be written as {suffix}; name it {known}, or choose with --to"
        )
    return options.to or named or "text"


def _choices(options: Namespace) -> Choices:
    if options.threshold is not None and not 0 <= options.threshold <= 1:
        raise DisflError(f"--threshold {options.threshold}: a threshold is a number from 0 to 1")
    return Choices(
        by=options.by or Choices.by,
        threshold=Choices.threshold if options.threshold is None else options.threshold,
        system=options.system,
        where=Focus.parse(options.where) if options.where else Focus(),
        show=tuple(name for name in options.show or () if name in OUTCOMES) or ERRORS,
        fates=tuple(name for name in options.show or () if name in FATES) or TEXT_ERRORS,
        among=options.among or ALL_WORDS,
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
        frames = {name: TABLES[name].frame(analysis, choices) for name in tables}
        result["tables"] = {
            name: json.loads(one.to_json(orient="records", double_precision=4)) for name, one in frames.items()
        }
    return json.dumps(result, indent=1, ensure_ascii=False) + "\n"


def _result(analysis: Analysis, options: Namespace, choices: Choices, progress: Progress) -> bytes:
    to, tables = _format(options), _tables(options, analysis.text_leads)
    if to == "html":
        title = ", ".join(Path(path).name for path in options.gold)
        return report(analysis, title, choices, progress=progress).encode()
    if to == "json":
        return _json(analysis, tables, choices).encode()
    if to == "xlsx":
        return export_workbook(tables or _usual_tables(analysis, "text"), analysis, choices)
    tables = tables or _usual_tables(analysis, to)
    if to == "text":
        return _text(analysis, tables, choices).encode()
    export = export_chart if to in CHART_FORMATS else export_table
    return b"\n".join(export(name, analysis, choices, to) for name in tables)


def run(options: Namespace) -> None:
    refuse_overwriting(options.output, [*options.gold, *options.predictions, *(options.reference or ())])
    to, tables, choices = _format(options), _tables(options, text_leads=False), _choices(options)
    if len(tables) > 1 and to in _ONE_TABLE:
        raise DisflError(f"a {to} file holds one table, and these were asked for: {', '.join(tables)}")
    if to in ("png", "xlsx") and not options.output and sys.stdout.isatty():
        raise DisflError(f"a .{to} file cannot be shown in a terminal; give -o PATH")
    gold = list(read_inputs(options.gold, options.split, options.input_format, reading_options(options)))
    with progress_bars() as progress:
        analysis = evaluate(
            gold, options.model, options.predictions, options.split, options.protocol, progress=progress
        )
        analysis.system(options.system)
        data = _result(analysis, options, choices, progress)
    if to != "text" or options.output:
        for message in [*analysis.warnings, *analysis.notes]:
            warn(message)
    write_output([data], options.output)
