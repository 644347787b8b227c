"""disfl workspace"""

from argparse import ArgumentParser, Namespace
from contextlib import closing
from pathlib import Path

from disfl_core.annotation.people import OPERATOR
from disfl_core.errors import DisflError
from disfl_core.transcript.words import counted
from disfl_core.workspace import DATABASE_VARIABLE, Workspace, current_workspace


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    backup = actions.add_parser("backup", help="write all labels, history, models, corpora and recordings to a zip")
    backup.add_argument("--force", action="store_true", help="replace the file if it exists")
    restore = actions.add_parser("restore", help="fill an empty workspace from such a zip")
    for action in (backup, restore):
        action.add_argument("file", type=Path, metavar="FILE")
    copy = actions.add_parser("copy", help="copy it to another folder or database, on SQLite or PostgreSQL")
    copy.add_argument("--to-database", metavar="URL", help="postgresql://…; default: SQLite, in the folder")
    copy.add_argument("--to-folder", type=Path, metavar="DIR", help="default: the same folder")
    owner = actions.add_parser("add-owner", help="give a project another owner, as when nobody can get into it")
    owner.add_argument("project", metavar="PROJECT")
    owner.add_argument("name", metavar="NAME", help="with sign-in, an e-mail address")
    for action in (backup, restore, copy, owner):
        action.add_argument("--workspace", type=Path, metavar="DIR", help="the workspace's folder")


def run(options: Namespace) -> None:
    {"backup": _back_up, "restore": _restore, "copy": _copy, "add-owner": _add_owner}[options.action](options)


def _contents(workspace: Workspace) -> str:
    from disfl_core.annotation.store.database import open_existing
    from disfl_core.annotation.store.documents import list_documents
    from disfl_core.annotation.store.projects import list_projects

    with closing(open_existing(workspace)) as database:
        sizes = [len(list_documents(database, project)) for project in list_projects(database, OPERATOR)]
    return f"{counted(len(sizes), 'project')} with {counted(sum(sizes), 'document')}"


def _back_up(options: Namespace) -> None:
    from disfl_core.annotation.moving import back_up

    if options.file.exists() and not options.force:
        raise DisflError(f"{options.file}: this file exists; add --force to replace it")
    back_up(current_workspace(), options.file)
    print(f"{options.file}: {_contents(current_workspace())}, and the workspace's files")


def _restore(options: Namespace) -> None:
    from disfl_core.annotation.moving import restore

    restore(options.file, current_workspace())
    print(f"Restored {_contents(current_workspace())}, and the workspace's files")


def _copy(options: Namespace) -> None:
    from disfl_core.annotation.moving import copy_workspace

    source = current_workspace()
    target = Workspace(options.to_folder or source.folder, database_url=options.to_database)
    copy_workspace(source, target)
    setting = f"set {DATABASE_VARIABLE} to that URL" if options.to_database else f"leave {DATABASE_VARIABLE} unset"
    print(f"Copied {_contents(target)}. To use the copy, {setting}, with the workspace {target.folder}.")


def _add_owner(options: Namespace) -> None:
    from disfl_core.annotation.store.database import open_existing
    from disfl_core.annotation.store.projects import project_named
    from disfl_core.annotation.team.members import set_roles

    with closing(open_existing()) as database:
        set_roles(database, OPERATOR, project_named(database, OPERATOR, options.project).id, options.name, owns=True)
        print(f"Owners: {', '.join(project_named(database, OPERATOR, options.project).owners)}")
