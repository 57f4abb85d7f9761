import hashlib
import importlib
import os
import pkgutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import exc, text

import database
from database.errors import WorkspaceError
from database.queries import batches, cases, recordings
from database.sqlite import schema
from database.store import Store
from database.tables.base import Row
from database.tables.recordings import ExcerptRow

ABC = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"  # FIPS 180's example


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "дело 100% ?#")


def execute(store, statement):
    with closing(sqlite3.connect(store.folder / "trident.db")) as connection, connection:
        connection.execute(statement)


def keep(store, data):
    with store.evidence.stage([data]) as staged, store.writing([staged]) as session:
        recordings.add_excerpt(session, staged)


def test_the_migrations_build_exactly_the_tables(store):
    for module in pkgutil.walk_packages(database.__path__, "database."):  # each has its own tables
        if "migrations" not in module.name:
            importlib.import_module(module.name)
    with store.reading() as session:
        options = {"version_table": "trident_format"}
        context = MigrationContext.configure(session.connection(), opts=options)
        assert compare_metadata(context, Row.metadata) == []
    assert batches.BatchRow.metadata is Row.metadata


def test_every_migration_is_a_known_format():
    scripts = ScriptDirectory(str(schema.MIGRATIONS)).walk_revisions()
    assert [script.revision for script in scripts][::-1] == list(schema.FORMATS)


def test_foreign_keys_hold_and_there_is_no_write_ahead_log(store):
    with pytest.raises(exc.IntegrityError), store.writing() as session:
        session.add(ExcerptRow(sha256="no such recording", selection=""))
    with store.reading() as session:
        assert session.scalar(text("PRAGMA journal_mode")) == "delete"


def test_a_newer_workspace_is_refused_untouched(store, snapshot):
    execute(store, "UPDATE trident_format SET version_num = '9999'")
    before = snapshot(store.folder)
    with pytest.raises(WorkspaceError, match=r"newer Trident.*Update"):
        Store(store.folder)
    assert snapshot(store.folder) == before


def test_another_programs_database_is_refused_untouched(store, snapshot):
    (store.folder / "trident.db").unlink()
    execute(store, "CREATE TABLE recordings (title)")
    before = snapshot(store.folder)
    with pytest.raises(WorkspaceError, match="not a Trident database"):
        Store(store.folder)
    assert snapshot(store.folder) == before


def test_a_damaged_database_says_so(tmp_path):
    (tmp_path / "trident.db").write_bytes(b"not a database " * 100)
    with pytest.raises(WorkspaceError, match=r"damaged.*backup"):
        Store(tmp_path)


def test_a_missing_workspace_is_not_made_for_reading(tmp_path):
    with pytest.raises(WorkspaceError, match="no workspace"):
        Store(tmp_path / "typo", create=False)
    assert not (tmp_path / "typo").exists()


def test_a_file_is_no_workspace(tmp_path):
    (tmp_path / "call.wav").touch()
    with pytest.raises(WorkspaceError, match="It is a file"):
        Store(tmp_path / "call.wav")


def test_writers_that_start_together_all_succeed(tmp_path):
    def add(number):
        with Store(tmp_path).writing() as session:
            cases.add_case(session, f"case {number % 3}")

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(add, range(6)))
    with Store(tmp_path).reading() as session:
        assert sorted(c.name for c in cases.list_cases(session)) == ["case 0", "case 1", "case 2"]


def test_evidence_is_kept_read_only_under_its_hash(store):
    keep(store, b"abc")
    path = store.folder / "evidence" / "ba" / ABC
    assert path.read_bytes() == b"abc"
    assert path.stat().st_mode & 0o222 == 0
    assert list((store.folder / "incoming").iterdir()) == []


def test_a_staged_file_without_a_row_is_not_kept(store, snapshot):
    before = snapshot(store.folder)
    with store.evidence.stage([b"abc"]) as staged, store.writing([staged]):
        pass
    assert snapshot(store.folder) == before


def test_a_failed_commit_takes_back_new_evidence_and_leaves_the_old(store, snapshot):
    keep(store, b"abc")
    before = snapshot(store.folder)
    with (
        pytest.raises(exc.IntegrityError),
        store.evidence.stage([b"abc"]) as old,
        store.evidence.stage([b"new"]) as new,
        store.writing([old, new]) as session,
    ):
        recordings.add_excerpt(session, new)
        session.execute(text("PRAGMA defer_foreign_keys = ON"))  # so that the commit is what fails
        session.add(ExcerptRow(sha256="no such recording", selection=""))
    assert snapshot(store.folder) == before


def test_a_full_disk_is_named_and_stores_nothing(store, snapshot):
    before = snapshot(store.folder)
    with pytest.raises(WorkspaceError, match="full disk"), store.writing() as session:
        session.execute(text("PRAGMA max_page_count = 1"))
        cases.add_case(session, "x" * 100_000)
    assert snapshot(store.folder) == before


def test_changed_evidence_is_noticed_and_never_overwritten(store):
    keep(store, b"abc")
    path = store.evidence.verified(ABC, "call.wav")
    path.chmod(0o600)
    path.write_bytes(b"abd")
    with pytest.raises(WorkspaceError, match="has changed"):
        keep(store, b"abc")
    assert path.read_bytes() == b"abd"
    with pytest.raises(WorkspaceError, match=r"call\.wav has changed"):
        store.evidence.verified(ABC, "call.wav")


def test_opening_sweeps_abandoned_copies_but_not_those_in_use(store):
    with store.evidence.stage([b"old"]) as old, store.evidence.stage([b"new"]) as new:
        os.utime(old.path, (0, 0))
        Store(store.folder)
        assert not old.path.exists()
        assert hashlib.sha256(new.path.read_bytes()).hexdigest() == new.sha256
