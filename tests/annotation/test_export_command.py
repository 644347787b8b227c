import io
import json
import zipfile

import pytest
from workspace_steps import CALL, FIRST, OWNER, SECOND, add, exported, mark, team_document, transcript_of

from disfl_core.annotation.store.documents import get_document
from disfl_core.annotation.store.export import export_project
from disfl_core.cli import main
from disfl_core.transcript import Transcript, Unit

TYPED = Transcript.of_units("../typed", [Unit.of(["I", "I", "like", "C++"]), Unit.of(["so", "do", "I"])])


def test_the_command_writes_the_bytes_that_the_app_does(database, capsysbinary):
    document = team_document(database)
    mark(database, document, 0, (1, 2, 3))
    mark(database, document, 0, (1, 3, 3), person=FIRST)
    for arguments, expected in (
        (["call"], exported(database, document)),
        (["call", "--annotator", FIRST.name], exported(database, document, layer=FIRST.name)),
        ([], export_project(database, get_document(database, OWNER, document).project)),
    ):
        assert main(["export", "Sheds", *arguments]) == 0
        output = capsysbinary.readouterr()
        assert output.out == expected.data
        assert b"1 confirmed by a person, 4 as imported, 0 suggested" in output.err


def test_a_zip_counts_the_origins_and_has_only_plain_file_names(embedded):
    add(embedded)
    document = add(embedded, TYPED, suggested_by="some model")
    mark(embedded, document, 0, (0, 1, 2))
    archive = zipfile.ZipFile(
        io.BytesIO(export_project(embedded, get_document(embedded, OWNER, document).project).data)
    )
    assert archive.namelist() == ["call.dff", "_._typed.dff", "label-origins.json"]
    assert archive.read("call.dff") == CALL
    assert json.loads(archive.read("label-origins.json"))["units"] == {"imported": 5, "suggested": 1, "confirmed": 1}


def test_suggestions_stay_suggestions_through_an_export(embedded):
    document = add(embedded, TYPED, suggested_by="some model")
    assert exported(embedded, document, gold_only=True) is None
    mark(embedded, document, 0, (0, 1, 2))
    everything = transcript_of(exported(embedded, document).data)
    assert [unit.text for unit in everything.units] == ["I I like C++", "so do I"]
    assert [unit.origin for unit in everything.units] == ["confirmed", "suggested"]
    again = exported(embedded, add(embedded, everything))
    assert again.origins == {"imported": 1, "suggested": 1} and again.data.count(b"LABEL ORIGINS") == 1

    gold = transcript_of(exported(embedded, document, gold_only=True).data)
    assert [(unit.repairs, unit.origin) for unit in gold.units] == [(((0, 1, 2),), "confirmed"), ((), "unlabelled")]


def test_a_document_comes_back_in_its_own_format(embedded):
    line = b"sd          A.1 utt1:  We we painted it. /\n"
    document = add(embedded, transcript_of(line, "call.utt"))
    mark(embedded, document, 0, (0, 1, 2))
    export = exported(embedded, document, format_name=None)
    assert (export.name, export.data) == ("call.utt", line.replace(b"We we", b"[ We + we ]"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["Barns"], "there is no project 'Barns'; the workspace has 'Sheds'"),
        (["Sheds", "other"], "has no document 'other'"),
        (["Sheds", "call", "--annotator", "nobody"], "not assigned to nobody"),
        (["Sheds", "call", "-o", "call.dff"], "this file exists"),
    ],
)
def test_a_mistake_is_one_line(embedded, tmp_path, monkeypatch, capsys, arguments, message):
    team_document(embedded)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "call.dff").write_text("the original")
    assert main(["export", *arguments]) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert message in line
    assert (tmp_path / "call.dff").read_text() == "the original"


def test_agreement_on_exported_files_counts_only_what_the_project_counts(embedded, tmp_path, capsys):
    document = team_document(embedded)
    mark(embedded, document, 0, (1, 2, 3), person=FIRST)
    mark(embedded, document, 0, (1, 3, 3), person=SECOND)
    files = [str(tmp_path / f"{number}.dff") for number in (1, 2)]
    for person, file in zip((FIRST, SECOND), files, strict=True):
        assert main(["export", "Sheds", "call", "--annotator", person.name, "-o", file]) == 0
    for arguments in (files, ["--project", "Sheds"]):
        assert main(["agreement", *arguments, "--json"]) == 0
        found = json.loads(capsys.readouterr().out)
        assert (found["words"], round(found["f1"], 1)) == (6, 66.7)
