"""What users stored with a released version opens whole. `freeze.py` made each zip with that version's own code."""

import json
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest

import disfl_core
from disfl_core import models
from disfl_core.annotation.layers import SHARED, in_order
from disfl_core.annotation.people import OPERATOR, Person
from disfl_core.annotation.store.bookmarks import places_stopped_at
from disfl_core.annotation.store.database import Database
from disfl_core.annotation.store.documents import list_documents
from disfl_core.annotation.store.export import export_document
from disfl_core.annotation.store.gold import with_corrections
from disfl_core.annotation.store.history import history
from disfl_core.annotation.store.labels import get_labels
from disfl_core.annotation.store.operations import Edit, save
from disfl_core.annotation.store.projects import list_projects, project_named
from disfl_core.annotation.team.adjudication import disputes
from disfl_core.formats import read_bytes
from disfl_core.jobs.background import list_runs
from disfl_core.jobs.traces import models_that_hold
from disfl_core.sample import read_sample

OWNER = Person("owner@example.org", signed_in=True)


@pytest.fixture(params=["0.1.0", "0.2.0"])
def expected(request, workspace):
    """Unpacks a release's workspace, and returns what that release saw in it."""
    with zipfile.ZipFile(Path(__file__).with_name(f"{request.param}.zip")) as archive:
        archive.extractall(workspace.parent)
        return json.loads(archive.read("expected.json"))


@pytest.fixture
def database(expected, workspace):
    opened = Database(workspace / "workspace.sqlite")
    yield opened
    opened.close()


@pytest.fixture
def documents(database, expected):
    """Each document, beside what the release saw in it."""
    pairs = []
    for name, project in expected["projects"].items():
        found = list_documents(database, project_named(database, OWNER, name))
        assert [document.name for document in found] == list(project["documents"])
        pairs += zip(found, project["documents"].values(), strict=True)
    return pairs


def as_json(value):
    return json.loads(json.dumps(value))


def speech(text):
    """Without what it says on who made the labels, which is more than it did, and in more formats."""
    lines = (line for line in text.splitlines() if "LABEL ORIGINS" not in line)
    return [re.sub(",(disfl_origin|confirmed|suggested)$", "", line) for line in lines]


def entries(database, document, layer=SHARED):
    return in_order(get_labels(database, document, layer).current())


def described(entry):
    unit = entry.unit
    labels = {"words": unit.words, "speaker": unit.speaker, "repairs": unit.repairs, "fillers": unit.fillers}
    notes = {"confirmed": entry.confirmed, "flagged": entry.flagged, "comment": entry.comment, "by": entry.by}
    return as_json({"id": entry.id, **labels, "ending": unit.ending, **notes})


def test_projects_keep_their_teams_and_bookmarks(database, expected):
    found = {
        one.name: [one.owners, one.annotators, one.blind, one.overlap] for one in list_projects(database, OPERATOR)
    }
    assert as_json(found) == {name: project["team"] for name, project in expected["projects"].items()}
    assert places_stopped_at(database, OWNER) == dict(expected["bookmarks"])


def test_documents_keep_their_labels_notes_history_and_decisions(database, documents):
    for document, stored in documents:
        assert (document.suggested_by, list(document.assignees)) == (stored["suggested_by"], stored["assignees"])
        for layer in (SHARED, *document.assignees):
            assert list(map(described, entries(database, document, layer))) == stored["layers"][layer]
            changes = [
                [change.person, change.action, change.conflict, [entry.unit.words for entry in change.after]]
                for change in history(database, document, layer)
            ]
            assert as_json(changes) == stored["history"][layer]
        assert [[one.region.id, one.region.decided] for one in disputes(database, document)] == stored["disputes"]


def test_documents_export_the_same_text(database, documents):
    for document, stored in documents:
        export = export_document(database, document, "dff")
        assert export.open_disputes == sum(not decided for _, decided in stored["disputes"])
        if export.open_disputes:  # the release passed them off as settled
            assert {unit.origin for unit in read_bytes(export.data, "a.dff")[0].units} > {"unlabelled"}
            continue
        assert speech(export.data.decode()) == speech(stored["dff"])
        assert speech(export_document(database, document, None).data.decode()) == speech(stored["in_its_own_format"])


def test_every_unit_can_still_be_edited(database, documents):
    for document, _ in documents:
        for entry in entries(database, document):
            bare = replace(entry, unit=replace(entry.unit.annotated(), problems=()), confirmed=True)
            (outcome,) = save(database, OWNER, [Edit(document.id, SHARED, "edit", (entry,), (bare,))])
            assert outcome.status == "stored", outcome.reason


@pytest.mark.parametrize("file", ["ferry.dff", "kiln.cha"])
def test_a_file_that_is_opened_again_finds_its_corrections(database, expected, file):
    assert with_corrections(database, OWNER, read_bytes(expected["files"][file].encode(), file))[1] > 0


def test_a_saved_dff_reads_back(expected):
    for project in expected["projects"].values():
        for name, stored in project["documents"].items():
            (transcript,) = read_bytes(stored["dff"].encode(), f"{name}.dff")
            found = [("".join(unit.words), len(unit.repairs), len(unit.fillers)) for unit in transcript.units]
            saved = stored["layers"][SHARED]
            assert found == [("".join(unit["words"]), len(unit["repairs"]), len(unit["fillers"])) for unit in saved]


def test_trained_models_give_the_same_probabilities(expected):
    assert set(expected["models"]) <= set(models.available_models())
    assert {run.job.name: run.state for run in list_runs()} == dict.fromkeys(expected["models"], "finished")
    for name, stored in expected["models"].items():
        model = disfl_core.load(name).for_scoring()
        assert model.card.architecture == stored["architecture"]
        for sentence, probabilities in stored["probabilities"].items():
            found = [value for unit in model.detect(sentence, lines=True).units for value in unit.probability]
            assert found == pytest.approx(probabilities, abs=0.01), (name, sentence)


def test_trained_models_are_known_to_hold_their_documents(expected):
    assert models_that_hold(read_sample()[:5]) == sorted(expected["models"])
    assert models_that_hold(read_sample()[5:]) == []


def test_a_trained_transformer_loads_back_into_the_trainable_network(expected):
    network = disfl_core.load("own-transformer").network
    assert len(network.layers) == 2 and all(parameter.isfinite().all() for parameter in network.parameters())
