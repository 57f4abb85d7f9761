"""The chain's format, and that no way of writing escapes it."""

import hashlib
import struct

import pytest
from sqlalchemy import text

from database import audit
from database.sqlite import layout, sealing
from database.sqlite.checks import Checks
from database.store import Store


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path)


def write(store, *statements):
    with store.writing() as session:
        for statement in statements:
            session.execute(text(statement))


def read(store, query):
    with store.reading() as session:
        return session.execute(text(query)).all()


def damages(store):
    checks = Checks(store.reading, lambda: None)
    rows = [text for table in (layout.SCHEMA, *checks.tables()) for text in checks.rows(table)]
    return [*checks.entries(), *checks.seals(), *rows]


def encode(*values):
    """As docs/formats.md describes it."""
    kinds = {
        type(None): (b"N", lambda value: b""),
        int: (b"I", lambda value: struct.pack(">q", value)),
        str: (b"T", str.encode),
        bytes: (b"B", bytes),
    }
    fields = [(kinds[type(value)][0], kinds[type(value)][1](value)) for value in values]
    return b"".join(kind + len(data).to_bytes(4, "big") + data for kind, data in fields)


def test_the_chain_can_be_recomputed_from_its_description(store):
    write(store, "INSERT INTO settings VALUES ('key', 'välue')")
    first, second = read(store, "SELECT * FROM audit_entries ORDER BY id")
    [seal] = read(store, "SELECT * FROM audit_seals WHERE entry_id = 2")
    row = hashlib.sha256(encode("key", "välue")).digest()
    assert seal.digest == hashlib.sha256(encode(seal.salt, row)).digest()
    assert second.seals_sha256 == hashlib.sha256(encode(*seal[:6])).hexdigest()
    assert second.sha256 == hashlib.sha256(encode(*second[:9])).hexdigest()
    assert (first.previous, second.previous, second.action) == ("0" * 64, first.sha256, "change")


def test_bulk_statements_replacements_new_keys_and_cascades_are_sealed(store):
    many = "WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 1200)"
    for statement in (
        f"{many} INSERT INTO settings SELECT 'it''s ' || i, i FROM n",
        "UPDATE settings SET value = value || '!' WHERE value > '5'",
        "UPDATE settings SET key = key || ',?' WHERE value < '2'",
        "REPLACE INTO settings VALUES ('it''s 3', 'replaced')",
        "DELETE FROM settings",
        "INSERT INTO cases VALUES (1, 'Case', '', '2031-01-01')",
        "INSERT INTO batches VALUES (1, 'Batch', 1, '', 0, 1, NULL, '2031-01-01')",
        "UPDATE batches SET false_lead_rate = 0.5",
        "INSERT INTO recordings VALUES ('ab', 1, '2031-01-01')",
        "INSERT INTO exhibits VALUES (1, 1, 'X1', '', 'ab')",
        "DELETE FROM recordings",
    ):
        write(store, statement)
        assert damages(store) == [], statement
    assert read(store, "SELECT count(*) FROM audit_entries") == [(12,)]


def test_a_changed_row_leaves_nothing_to_confirm_a_guess_with(store):
    write(store, "INSERT INTO recordings VALUES ('a-known-hash', 1, '2031-01-01')")
    [(salt,)] = read(store, "SELECT salt FROM audit_seals WHERE table_name = 'recordings'")
    database = store.folder / "trident.db"
    assert salt in database.read_bytes()
    write(store, "UPDATE recordings SET sha256 = 'erased'")
    assert salt not in database.read_bytes()
    assert b"a-known-hash" not in database.read_bytes()
    assert damages(store) == []


def test_what_is_undone_or_fails_leaves_no_entry(store):
    insert = "INSERT INTO settings VALUES ('key', 'value')"
    write(store, "SAVEPOINT s", insert, "ROLLBACK TO s")
    write(store, insert, "DELETE FROM settings")
    with pytest.raises(ZeroDivisionError), store.writing() as session:
        audit.record(session, audit.Action.SETTING)
        session.execute(text(insert))
        _ = 1 / 0
    assert read(store, "SELECT action FROM audit_entries") == [("format",)]


def test_a_later_migration_seals_its_tables_and_launders_nothing(store):
    write(store, "INSERT INTO settings VALUES ('honest', ''), ('edited', '')")
    with store.connection() as raw:
        raw.execute("UPDATE settings SET value = 'x' WHERE key = 'edited'")
    with store.writing() as session, sealing.upgrading(session.connection()):
        session.execute(text("ALTER TABLE settings ADD COLUMN more"))
        session.execute(text("CREATE TABLE later (a, b, c, PRIMARY KEY (a, b)) WITHOUT ROWID"))
    write(store, "INSERT INTO later VALUES (1, 'x', 0), (1, 'y', 0)")
    write(store, "UPDATE later SET c = 1")
    expected = "Row edited of settings had been edited outside Trident when entry 3 wrote it."
    assert damages(store) == [expected]
