"""disfl export"""

import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from disfl_core.annotation.people import OPERATOR, person_name
from disfl_core.cli.streams import write_output
from disfl_core.errors import DisflError
from disfl_core.formats import FORMATS


def add_arguments(parser: ArgumentParser) -> None:
    writable = [name for name, entry in FORMATS.items() if entry.writes]
    parser.add_argument(
        "project", nargs="?", metavar="PROJECT", help="without one, list the projects and their documents"
    )
    parser.add_argument("document", nargs="?", metavar="DOCUMENT", help="without one, write the project as a zip")
    parser.add_argument(
        "--to", choices=[*writable, "original"], default="dff", help="format (default: dff); original: as imported"
    )
    parser.add_argument("--annotator", metavar="NAME", help="this annotator's own labels, not the final ones")
    parser.add_argument(
        "--gold-only", action="store_true", help="write bare words where nobody has reviewed a suggestion"
    )
    parser.add_argument("--force", action="store_true", help="replace the output file if it exists")
    parser.add_argument("--workspace", type=Path, metavar="DIR", help="where annotations are stored")
    parser.add_argument("-o", "--output", type=Path, metavar="PATH", help="write here, not to standard output")


def run(options: Namespace) -> None:
    from disfl_core.annotation.layers import SHARED
    from disfl_core.annotation.store.database import open_existing
    from disfl_core.annotation.store.documents import document_named, list_documents
    from disfl_core.annotation.store.export import export_document, export_project
    from disfl_core.annotation.store.projects import list_projects, project_named

    with closing(open_existing()) as database:
        if options.project is None:
            for project in list_projects(database, OPERATOR):
                print(*(f"{project.name}\t{one.name}" for one in list_documents(database, project)), sep="\n")
            return
        project = project_named(database, OPERATOR, options.project)
        layer = person_name(options.annotator) if options.annotator else SHARED
        choices = None if options.to == "original" else options.to, layer, options.gold_only
        if options.document:
            export = export_document(database, document_named(database, project, options.document), *choices)
        elif options.output or not sys.stdout.isatty():
            export = export_project(database, project, *choices)
        else:
            raise DisflError("a project is written as a zip; say where with -o")
    if export is None:
        raise DisflError(f"{options.document}: no unit is confirmed yet")
    if options.output and options.output.is_file() and not options.force:
        raise DisflError(
            f"{options.output}: this file exists, and may be one that was imported; add --force to replace it"
        )
    write_output([export.data], options.output)
    print(f"{export.name}: {export.summary}", file=sys.stderr)
