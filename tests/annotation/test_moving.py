import os
import subprocess
import sys
import zipfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import psycopg
import pytest
import sqlalchemy as sa
from workspace_steps import FIRST, OWNER, SECOND, add, entries, exported, mark, submit, team_document, transcript_of

from disfl_core.annotation.store import schema
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.deletion import delete_documents
from disfl_core.annotation.store.documents import get_document, recording_folder
from disfl_core.annotation.store.sessions import resume_session
from disfl_core.cli import main
from disfl_core.workspace import DATABASE_VARIABLE, FOLDER_VARIABLE, current_workspace


def fill(database):
    """Returns the id of the last document, which is deleted."""
    document = team_document(database)
    mark(database, document, 0, (1, 2, 3), person=FIRST)
    mark(database, document, 0, (1, 3, 3), person=SECOND)
    mark(database, document, 0)
    door = entries(database, document)[1]
    submit(database, document, [door], [replace(door, flagged=True, comment="Łódź\0?")])
    for file in (recording_folder(database, document) / "call.wav", current_workspace().models / "mine" / "card.json"):
        file.parent.mkdir(parents=True)
        file.write_text(file.name)
    gone = get_document(database, OWNER, add(database, transcript_of(file="gone.dff")))
    delete_documents(database, OWNER, gone.project.id, [gone.id])
    return gone.id


def contents(location, folder):
    with closing(Database(location)) as database, database.transaction() as connection:
        tables = {
            name: sorted(map(repr, connection.execute(one.select()))) for name, one in schema.metadata.tables.items()
        }
    return tables, {file.relative_to(folder): file.read_bytes() for file in folder.glob("*/**/*.*")}


def test_a_backup_comes_back_whole_and_replaces_nothing(database, location, workspace, tmp_path, monkeypatch, capsys):
    last, backup, new = fill(database), str(tmp_path / "backup.zip"), tmp_path / "new"
    before = contents(location, workspace)
    assert main(["workspace", "backup", backup]) == 0
    assert main(["workspace", "backup", backup]) == main(["workspace", "restore", backup]) == 1
    assert contents(location, workspace) == before
    monkeypatch.delenv(DATABASE_VARIABLE, raising=False)
    assert main(["workspace", "restore", backup, "--workspace", str(new)]) == 0
    assert "Restored 2 projects with 1 document" in capsys.readouterr().out
    assert contents(new / "workspace.sqlite", new) == before and len(before[1]) == 2
    with closing(Database(new / "workspace.sqlite")) as restored:
        assert add(restored) == last + 1


@pytest.mark.parametrize("encoding", ["UTF8", "SQL_ASCII"])
def test_a_copy_to_postgresql_and_back(embedded, postgres_url, workspace, tmp_path, monkeypatch, encoding):
    last, before = fill(embedded), contents(workspace / "workspace.sqlite", workspace)
    url = f"{postgres_url.rpartition('/')[0]}/{encoding.lower()}"
    with psycopg.connect(postgres_url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {encoding.lower()} ENCODING {encoding} LOCALE 'C' TEMPLATE template0")
    assert main(["workspace", "copy", "--to-database", url]) == 0
    monkeypatch.setenv(DATABASE_VARIABLE, url)
    assert main(["workspace", "copy", "--to-folder", str(tmp_path / "back")]) == 0
    assert contents(url, workspace) == contents(tmp_path / "back" / "workspace.sqlite", tmp_path / "back") == before
    with closing(Database(url)) as moved:
        assert add(moved, transcript_of(file="Łódź.dff")) == last + 1
        mark(moved, last + 1, 0, (1, 2, 3))
        assert exported(moved, last + 1).name == "Łódź.dff"


def test_a_restored_backup_lets_nobody_back_in(embedded, tmp_path):
    assert resume_session(embedded, "browser", "login", OWNER.name)
    assert main(["workspace", "copy", "--to-folder", str(tmp_path / "new")]) == 0
    with closing(Database(tmp_path / "new" / "workspace.sqlite")) as copy:
        assert not resume_session(copy, "browser", "login", OWNER.name)


def test_what_is_no_backup_is_refused_in_one_line(tmp_path, capsys):
    (tmp_path / "text.zip").write_text("no zip")
    zipfile.ZipFile(tmp_path / "empty.zip", "w").close()
    assert [main(["workspace", "restore", str(file)]) for file in sorted(tmp_path.glob("*.zip"))] == [1, 1]
    assert ["backup" in line for line in capsys.readouterr().err.splitlines()] == [True, True]


@pytest.mark.parametrize("location", ["postgresql"], indirect=True)
def test_two_workspaces_are_never_resolved_in_silence(database, workspace, tmp_path, capsys):
    assert main(["export", "--workspace", str(tmp_path / "other")]) == 0
    assert [FOLDER_VARIABLE in line for line in capsys.readouterr().err.splitlines()] == [True, False]
    with closing(Database(workspace / "workspace.sqlite")) as beside:
        add(beside)
    assert main(["export"]) == 1
    assert "are two workspaces" in capsys.readouterr().err


def test_a_mistyped_folder_does_not_become_a_workspace(workspace, tmp_path, capsys):
    assert main(["export"]) == main(["workspace", "backup", str(tmp_path / "backup.zip")]) == 1
    assert capsys.readouterr().err.count("there is no workspace here") == 2 and not workspace.exists()


def test_a_read_only_workspace_of_a_release_is_exported(workspace):
    with zipfile.ZipFile(Path(__file__).parents[1] / "released" / "0.2.0.zip") as archive:
        archive.extract("workspace/workspace.sqlite", workspace.parent)
    (workspace / "workspace.sqlite").chmod(0o400)
    workspace.chmod(0o500)
    as_a_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] if os.geteuid() == 0 else []
    written = subprocess.check_output([*as_a_user, sys.executable, "-m", "disfl_core", "export", "Harbour", "ferry"])
    workspace.chmod(0o700)
    assert b"[ we + we ]" in written


def test_the_command_line_lets_an_owner_back_in(embedded):
    document = team_document(embedded)
    assert main(["workspace", "add-owner", "Sheds", FIRST.name.upper()]) == 0
    assert get_document(embedded, FIRST, document).project.may_manage


def test_no_statement_needs_the_returning_clause_that_old_sqlite_lacks(embedded):
    statements = []
    sa.event.listen(embedded.engine, "before_cursor_execute", lambda *arguments: statements.append(arguments[2]))
    fill(embedded)
    assert statements and not any("RETURNING" in statement for statement in statements)
