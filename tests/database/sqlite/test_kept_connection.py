"""A connection that routine transactions hand on must behave as a new one would."""

import os
import shutil
import threading

import pytest
from sqlalchemy import event, text

from database.errors import DamagedWorkspaceError, WorkspaceError
from database.queries import recordings
from database.sqlite import layout, sealing
from database.sqlite.checks import Checks
from database.store import Store


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "workspace")


def write(store, statement):
    with store.writing(routine=True) as session:
        session.execute(text(statement))


def put(store, key):
    write(store, f"INSERT INTO settings VALUES ('{key}', '')")


def keys(store):
    with store.reading(routine=True) as session:
        return session.scalars(text("SELECT key FROM settings ORDER BY key")).all()


def damages(store):
    checks = Checks(store.reading, lambda: None)
    rows = [text for table in (layout.SCHEMA, *checks.tables()) for text in checks.rows(table)]
    return [*checks.entries(), *checks.seals(), *rows]


@pytest.mark.skipif(os.name != "posix", reason="Windows keeps no connection")
def test_one_connection_serves_until_it_is_released_and_seals_every_change(store):
    opened = []
    event.listen(store._database.engine, "connect", lambda *_: opened.append(1))
    put(store, "a")
    write(store, "UPDATE settings SET value = 'x'")
    write(store, "REPLACE INTO settings VALUES ('a', 'y'), ('b', '')")
    write(store, "DELETE FROM settings WHERE key = 'a'")
    assert (keys(store), len(opened)) == (["b"], 1)
    store.release()
    assert (keys(store), len(opened)) == (["b"], 2)
    assert damages(store) == []


@pytest.mark.parametrize("earlier", [[], ["a"]])
def test_what_follows_an_uncommitted_change_is_sealed_without_it(store, earlier):
    for key in earlier:
        put(store, key)
    with pytest.raises(ZeroDivisionError), store.writing(routine=True) as session:
        session.execute(text("INSERT INTO settings VALUES ('lost', '')"))
        _ = 1 / 0
    put(store, "b")
    assert (keys(store), damages(store)) == ([*earlier, "b"], [])


def test_a_table_that_came_meanwhile_is_sealed_too(store):
    with store.writing(routine=True) as session, sealing.upgrading(session.connection()):
        session.execute(text("CREATE TABLE later (a PRIMARY KEY)"))
    write(store, "INSERT INTO later VALUES (1)")
    assert damages(store) == []


def test_it_holds_no_lock_and_sees_what_others_write(store):
    put(store, "a")
    assert keys(store) == ["a"]
    with store.connection() as other:
        other.execute("PRAGMA busy_timeout = 0")
        other.execute("UPDATE settings SET key = 'edited'")
    assert keys(store) == ["edited"]


@pytest.mark.parametrize("restore", [shutil.copyfile, os.replace])
def test_it_follows_a_database_that_was_put_back(store, tmp_path, restore):
    put(store, "a")
    store.copy_database(tmp_path / "copy")
    put(store, "b")
    restore(tmp_path / "copy", store.folder / "trident.db")
    put(store, "c")
    assert (keys(Store(store.folder)), damages(store)) == (["a", "c"], [])


def test_it_doesnt_read_on_in_a_deleted_database(store):
    put(store, "a")
    (store.folder / "trident.db").unlink()
    with pytest.raises(DamagedWorkspaceError, match="has lost its"):
        keys(store)


def test_a_second_transaction_at_the_same_time_gets_another(store):
    put(store, "a")
    with store.writing(routine=True) as session:
        session.execute(text("INSERT INTO settings VALUES ('b', '')"))
        assert keys(store) == ["a"]
    assert keys(store) == ["a", "b"]


def test_a_copy_can_be_read_while_it_is_flushed_and_is_stored_only_afterwards(store, monkeypatch):
    read, order, fsync = threading.Event(), [], os.fsync

    def slow(descriptor):
        assert read.wait(10)
        fsync(descriptor)
        order.append("flushed")

    monkeypatch.setattr(os, "fsync", slow)
    with store.evidence.stage([b"audio"], wait=False) as staged:
        assert (staged.path.read_bytes(), order) == (b"audio", [])
        threading.Timer(0.05, read.set).start()
        with store.writing([staged]) as session:
            assert order == ["flushed"]
            recordings.add_excerpt(session, staged)
    assert store.evidence.fault(staged.sha256) is None


def test_a_copy_that_cant_be_flushed_is_not_stored(store, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with store.evidence.stage([b"audio"], wait=False) as staged:
        with pytest.raises(WorkspaceError, match="No space"), store.writing([staged]) as session:
            recordings.add_excerpt(session, staged)
        with pytest.raises(WorkspaceError, match="No space"):
            store.evidence.keep(staged)
    with store.reading() as session:
        assert recordings.find_excerpt(session, staged.sha256) is None
    assert list(store.evidence.files()) == store.evidence.staged_files() == []
