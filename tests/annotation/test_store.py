import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import psycopg
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from running_app import free_port
from workspace_steps import CALL, OWNER, add, entries, exported, halves, mark, relabelled, submit, transcript_of

from disfl_core.annotation.entries import checked_entries, entry_record
from disfl_core.annotation.layers import SHARED
from disfl_core.annotation.people import Person
from disfl_core.annotation.store import schema
from disfl_core.annotation.store.bookmarks import places_stopped_at, set_bookmark
from disfl_core.annotation.store.database import Database, Unavailable
from disfl_core.annotation.store.deletion import delete_documents, delete_project
from disfl_core.annotation.store.documents import find_document, get_document
from disfl_core.annotation.store.gold import with_corrections
from disfl_core.annotation.store.history import history, open_conflicts, restore, roll_back
from disfl_core.annotation.store.operations import Edit, save
from disfl_core.annotation.store.originals import read_original
from disfl_core.errors import DisflError
from disfl_core.transcript import Transcript, Unit, join_units


def changes(database, document):
    return history(database, get_document(database, OWNER, document), SHARED)


def conflicts(database, document):
    with database.transaction() as connection:
        return open_conflicts(connection, get_document(database, OWNER, document), SHARED)


def test_migrations_build_the_schema_that_the_code_uses(database):
    with database.transaction() as connection:
        context = MigrationContext.configure(connection)
        assert context.get_current_revision() == schema.VERSION
        assert compare_metadata(context, schema.metadata) == []


def test_a_newer_workspace_is_refused(database, location):
    with database.transaction() as connection:
        connection.execute(sa.text("UPDATE alembic_version SET version_num = '0999'"))
    with pytest.raises(DisflError, match="newer version of disfl"):
        Database(location)


def test_refusing_a_newer_workspace_writes_nothing(tmp_path):
    file = tmp_path / "workspace.sqlite"
    with closing(sqlite3.connect(file)) as connection, connection:
        connection.execute("CREATE TABLE alembic_version AS SELECT '0999' AS version_num")
    before = file.read_bytes()
    with pytest.raises(DisflError, match="newer version"):
        Database(file)
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (before, [file])


def test_an_unusable_database_is_one_line_without_the_password(tmp_path):
    (tmp_path / "broken.sqlite").write_bytes(b"not a database" * 100)
    closed = f"postgresql://disfl:hunter2@127.0.0.1:{free_port()}/none"
    for location in (tmp_path / "broken.sqlite", closed, "mysql://disfl:hunter2@127.0.0.1/none"):
        with pytest.raises(DisflError) as caught:
            Database(location)
        assert "\n" not in str(caught.value) and "hunter2" not in str(caught.value)


def test_an_edit_rewrites_only_its_marks_and_survives_reopening(database, location):
    document = add(database)
    assert exported(database, document).data == CALL
    mark(database, document, 0, (1, 2, 3))
    with closing(Database(location)) as reopened:
        assert exported(reopened, document).data == CALL.replace(b"we we", b"[ we + we ]")


def test_importing_again_keeps_the_work_and_a_namesake_is_kept_apart(database):
    document = add(database)
    mark(database, document, 0, (1, 2, 3))
    assert add(database) == document
    assert entries(database, document)[0].confirmed
    namesake = add(database, transcript_of(b"A.1:  Other words. /\n"))
    assert get_document(database, OWNER, namesake).name == "call (2)"


def test_a_resent_edit_is_stored_once(database):
    document = add(database)
    entry = entries(database, document)[0]
    edit = Edit(document, SHARED, "mark repair", (entry,), (relabelled(entry, (1, 2, 3)),), client="tab", seq=1)
    assert [outcome.status for outcome in save(database, OWNER, [edit, edit])] == ["stored", "stored"]
    assert save(database, OWNER, [edit])[0].status == "stored"
    [change] = changes(database, document)
    assert (change.person, change.action, change.before) == (OWNER.name, "mark repair", (entry,))


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda entry: [relabelled(entry, (0, 2, 3), (1, 4, 5))], "cannot cross"),
        (lambda entry: [relabelled(entry, (1, 1, 2))], "needs at least one word"),
        (lambda entry: [replace(relabelled(entry, (1, 2, 3)), confirmed=False)], "must be confirmed"),
        (lambda entry: [], "cannot be removed"),
        (lambda entry: [relabelled(replace(entry, unit=replace(entry.unit, places=(0, 1, 2, 3, 4, 6))))], "another"),
        (lambda entry: [replace(entry, comment="x" * 2001)], "at most 2,000"),
    ],
)
def test_an_ill_formed_edit_is_refused_with_its_reason(embedded, spoil, reason):
    document = add(embedded)
    entry = entries(embedded, document)[0]
    outcome = submit(embedded, document, [entry], spoil(entry))
    assert outcome.status == "refused" and reason in outcome.reason
    assert changes(embedded, document) == []


@pytest.mark.parametrize(("keep_mine", "expected"), [(True, b"[ we we + ]"), (False, b"[ we + we ]")])
def test_a_conflict_overwrites_nothing_and_stays_until_it_is_settled(database, keep_mine, expected):
    document = add(database)
    seen = entries(database, document)[0]
    mark(database, document, 0, (1, 2, 3), person=Person("colleague"))
    assert submit(database, document, [seen], [relabelled(seen, (1, 3, 3))]).status == "conflict"
    assert b"[ we + we ]" in exported(database, document).data
    [conflict] = conflicts(database, document)
    restores = (conflict.id, "after") if keep_mine else None
    assert submit(database, document, [], [], settles=conflict.id, restores=restores).status == "stored"
    assert conflicts(database, document) == []
    assert expected in exported(database, document).data


def test_ten_annotators_at_once_lose_nothing(database):
    document = add(database, transcript_of(b"A.1:  " + b"go go on / " * 101))
    start = entries(database, document)

    def annotate(number):
        own = [*start[10 * number : 10 * number + 10], start[100]]
        person = Person(f"annotator {number}")
        return [submit(database, document, [one], [relabelled(one, (0, 1, 2))], person).status for one in own]

    with ThreadPoolExecutor(10) as pool:
        statuses = list(pool.map(annotate, range(10)))
    assert all(own[:10] == ["stored"] * 10 for own in statuses)
    assert sorted(own[10] for own in statuses) == ["conflict"] * 9 + ["stored"]
    assert exported(database, document).data == b"A.1:  " + b"[ go + go ] on / " * 101


def test_split_join_and_word_correction_can_all_be_rolled_back(database):
    document = add(database)
    first, door, _, colour, _ = entries(database, document)
    submit(database, document, [first], halves(first, 2))
    joined = replace(door, unit=join_units([door.unit, colour.unit]), confirmed=True)
    submit(database, document, [door, colour], [joined])
    words = tuple(word.replace("green,", "grün,") for word in joined.unit.words)
    submit(database, document, [joined], [replace(joined, unit=replace(joined.unit, words=words))])
    expected = CALL.replace(b"we we", b"we / we").replace(b"properly. /", b"properly.")
    assert exported(database, document).data.split() == expected.replace(b"green", "grün".encode()).split()

    before = changes(database, document)
    roll_back(database, get_document(database, OWNER, document), SHARED, before[-1].id)
    assert exported(database, document).data == CALL
    assert changes(database, document)[3:] == before


def test_restoring_a_unit_that_has_since_been_joined_keeps_its_neighbours_labels(database):
    document = add(database)
    mark(database, document, 0, (1, 2, 3))
    first, door, *_ = entries(database, document)
    submit(database, document, [first, door], [replace(first, unit=join_units([first.unit, door.unit]))])
    restore(database, get_document(database, OWNER, document), SHARED, changes(database, document)[-1].id, "before")
    assert exported(database, document).data == CALL


def test_a_malformed_unit_is_mended_by_confirming_it_but_not_by_a_comment(database):
    document = add(database)
    broken = entries(database, document)[-1]
    submit(database, document, [broken], [replace(broken, comment="nul \0 and ☺", flagged=True)])
    assert exported(database, document).data == CALL
    mark(database, document, -1, (1, 2, 3))
    assert transcript_of(exported(database, document).data).problems == ()
    assert entries(database, document)[-1].comment == "nul \0 and ☺"


def test_corrected_gold_counts_changes_and_not_mere_confirmations(database):
    gold, other = transcript_of(), transcript_of(b"A.1:  Other words. /\n")
    document = add(database, gold)
    mark(database, document, 2)
    assert with_corrections(database, OWNER, [gold]) == ([gold], 0)
    mark(database, document, 0, (1, 2, 3))
    mark(database, document, -1, (1, 2, 3))
    (corrected, untouched), changed = with_corrections(database, OWNER, [gold, other])
    assert (changed, corrected.units[0].repairs, corrected.problems) == (2, ((1, 2, 3),), ())
    assert untouched is other
    assert find_document(database, OWNER, corrected).id == document


def test_a_models_suggestions_never_reach_the_gold(database):
    gold = transcript_of()
    guessed = gold.with_units(unit.annotated() for unit in gold.units)
    mark(database, add(database, guessed, suggested_by="some model"), 0, (1, 2, 3))
    assert with_corrections(database, OWNER, [gold]) == ([gold], 0)


def test_the_latest_bookmark_comes_first(database):
    one, other = (
        get_document(database, OWNER, add(database, transcript_of(file=file))) for file in ("one.dff", "other.dff")
    )
    for document, place in ((one, 3), (other, 5), (one, 7)):
        with database.transaction() as connection:
            set_bookmark(connection, document, place)
    assert list(places_stopped_at(database, OWNER).items()) == [(one.id, 7), (other.id, 5)]


def test_deleting_leaves_no_row_and_a_late_edit_lands_nowhere(database):
    document = add(database)
    entry, project = entries(database, document)[0], get_document(database, OWNER, document).project.id
    mark(database, document, 1)
    delete_documents(database, OWNER, project, [document])
    assert add(database) != document
    assert "deleted" in submit(database, document, [entry], [relabelled(entry)]).reason
    delete_project(database, OWNER, project)
    with database.transaction() as connection:
        used = [name for name, table in schema.metadata.tables.items() if connection.execute(table.select()).first()]
    assert used == ["settings"]


def test_deleted_words_are_gone_from_the_disk(embedded, workspace):
    document = add(embedded)
    mark(embedded, document, 0, (1, 2, 3))
    assert any(b"painted" in file.read_bytes() for file in workspace.iterdir())
    delete_project(embedded, OWNER, get_document(embedded, OWNER, document).project.id)
    assert not any(b"painted" in file.read_bytes() for file in workspace.iterdir())


def test_an_edit_to_a_database_that_went_away_is_stored_when_it_is_back(postgres_url):
    with psycopg.connect(postgres_url, autocommit=True) as server:
        server.execute("CREATE DATABASE fickle")
        with closing(Database(f"{postgres_url.rpartition('/')[0]}/fickle")) as database:
            document = add(database)
            entry = entries(database, document)[0]
            edit = Edit(document, SHARED, "mark repair", (entry,), (relabelled(entry, (1, 2, 3)),), client="tab", seq=1)
            server.execute("ALTER DATABASE fickle ALLOW_CONNECTIONS false")
            server.execute("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = 'fickle'")
            with pytest.raises(Unavailable, match="cannot use the workspace"):
                save(database, OWNER, [edit])
            server.execute("ALTER DATABASE fickle ALLOW_CONNECTIONS true")
            assert save(database, OWNER, [edit])[0].status == "stored"
            assert entries(database, document)[0].unit.repairs == ((1, 2, 3),)


def test_a_file_that_is_now_divided_otherwise_finds_its_stored_copy(embedded):
    whole = transcript_of(b"A.1:  I_I said so so loudly /\n")
    whole = replace(whole, source=replace(whole.source, is_stale=True))
    now = replace(transcript_of(b"A.1:  I_ I said so so loudly /\n"), source=replace(whole.source, is_stale=False))
    document = add(embedded, whole)
    mark(embedded, document, 0, (2, 3, 4))
    assert add(embedded, now) == find_document(embedded, OWNER, now).id == document
    [corrected], changed = with_corrections(embedded, OWNER, [now])
    assert (changed, corrected.turns, corrected.units[0].repairs) == (1, whole.turns, ((2, 3, 4),))
    assert [read_original(embedded, document).place_for(now, place) for place in range(4)] == [0, 0, 1, 2]


def test_an_edit_keeps_the_spacing_and_needs_no_probabilities(embedded):
    unit = replace(Unit.of(["w-", "want", "it—", "now"]), unspaced=frozenset({0, 2}), probability=(0.9, 0, 0, 0))
    document = add(embedded, Transcript.of_units("typed", [unit]), suggested_by="some model")
    [seen] = checked_entries([entry_record(entry) for entry in entries(embedded, document)])
    corrected = replace(seen, unit=replace(seen.unit, words=("w-", "want", "it", "now")), confirmed=True)
    assert submit(embedded, document, [seen], [corrected]).status == "stored"
    assert entries(embedded, document)[0].unit.text == "w-want it now"
