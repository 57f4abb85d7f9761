"""Sealing what a transaction writes, whichever statement writes it."""

import getpass
import hashlib
import json
import secrets
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from itertools import islice
from typing import Any, NamedTuple, cast

from sqlalchemy import Connection

from database.audit import EVENTS, chain, digests
from database.audit.actions import Action
from database.audit.chain import Event
from database.erased import ERASED
from database.session import Session
from database.sqlite import layout
from database.sqlite.layout import SealedTable, quoted

EDITED, ADDED, REMOVED = "edited", "added", "removed"  # a seal's flaws

_WATCH = "audit watch"
_ROWS_AT_ONCE = 500
_SALT_BYTES = 16

# By table and key, a row's digest when the transaction began; None if there was no such row.
_Before = dict[str, dict[str, bytes | None]]


class _Change(NamedTuple):
    table: str
    key: str
    before: bytes | None  # the row's digest
    after: bytes | None


@contextmanager
def sealed(session: Session, examiner: str = "") -> Iterator[None]:
    """Log the block's events and seal its changes. `examiner` is for events that name nobody."""
    connection = session.connection()
    events: list[Event] = session.info.setdefault(EVENTS, [])
    watch = connection.info[_WATCH] = connection.info.get(_WATCH) or _Watch(connection)
    watch.begin(connection)
    tables, before = watch.tables, watch.before
    yield
    session.flush()
    named = events[-1] if events else Event(Action.CHANGE)
    imports = [
        replace(named, action=Action.IMPORT, details={"excerpt": excerpt})
        for excerpt in _imported(connection, before)
    ]
    events = [*events[:-1], *imports, *events[-1:]]
    signed = [replace(each, examiner=each.examiner or examiner) for each in events]
    _log(connection, tables, before, signed, Event(Action.CHANGE, examiner))
    before.clear()


@contextmanager
def upgrading(connection: Connection) -> Iterator[None]:
    """Seal what a migration adds or changes. The migration that adds the log seals every row."""
    _drop_triggers(connection)
    old = layout.tables(connection)
    earlier = _format(connection) if old else None
    before: _Before = defaultdict(dict)
    if layout.has_log(connection):
        for table in (layout.SCHEMA, *old):
            before[table.name].update(table.digests(connection))
    yield
    if not layout.has_log(connection):  # a migration to a format from before the log
        return
    tables = [layout.SCHEMA, *layout.tables(connection)]
    for table in tables:
        for key, _ in table.digests(connection):
            before[table.name].setdefault(key, None)
    details = {"format": _format(connection)} | ({"earlier": earlier} if earlier else {})
    event = Event(Action.FORMAT, details=details)
    _log(connection, tables, before, [event], event)


def _format(connection: Connection) -> object:
    return connection.exec_driver_sql("SELECT version_num FROM trident_format").scalar()


class _Watch:
    """Triggers that last as long as the connection, and note each row before its first change."""

    def __init__(self, connection: Connection) -> None:
        self.tables: Sequence[SealedTable] = []
        self.before: _Before = defaultdict(dict)
        self._versions: tuple[int, ...] = ()
        self._driver = cast(Any, connection.connection.driver_connection)
        self._driver.create_function("touched", -1, self._touched)
        connection.exec_driver_sql(
            "PRAGMA recursive_triggers = ON"
        )  # so that REPLACE fires them too

    def begin(self, connection: Connection) -> None:
        """Create the triggers again if the tables have changed, or a rollback has removed them."""
        self.before.clear()
        if self._versions == self._schema_versions():
            return
        _drop_triggers(connection)
        self.tables = layout.tables(connection) if layout.has_log(connection) else []
        for number, table in enumerate(self.tables):
            old = f"SELECT touched({number}, {table.key('old')}, {table.values('old')});"
            new = f"SELECT touched({number}, {table.key('new')});"
            for change, body in (("INSERT", new), ("UPDATE", old + new), ("DELETE", old)):
                self._driver.execute(
                    f"CREATE TEMP TRIGGER {change}_{number} AFTER {change} "
                    f"ON main.{quoted(table.name)} BEGIN {body} END"
                )
        self._versions = self._schema_versions()

    def _schema_versions(self) -> tuple[int, ...]:
        asked = (self._driver.execute(f"PRAGMA {of}.schema_version") for of in ("main", "temp"))
        return tuple(cursor.fetchall()[0][0] for cursor in asked)

    def _touched(self, table: int, key: str, *old: object) -> None:
        rows = self.before[self.tables[table].name]
        rows.setdefault(key, digests.of_values(old) if old else None)


def _drop_triggers(connection: Connection) -> None:
    query = "SELECT name FROM sqlite_temp_master WHERE type = 'trigger'"
    for (name,) in connection.exec_driver_sql(query).all():
        connection.exec_driver_sql(f"DROP TRIGGER temp.{quoted(name)}")


def _imported(connection: Connection, before: _Before) -> list[int]:
    """An excerpt id for each new evidence file. The log names it, since a hash can't be erased."""
    new = [key for key, old in before.get("recordings", {}).items() if old is None]
    new = [key for key in new if not key.startswith(f"'{ERASED}")]  # a mark in place of a hash
    query = "SELECT min(id) FROM excerpts WHERE sha256 = "
    found = (connection.exec_driver_sql(query + key).scalar() for key in new)
    return [excerpt for excerpt in found if excerpt is not None]


def _log(
    connection: Connection,
    tables: Sequence[SealedTable],
    before: _Before,
    events: Sequence[Event],
    unexplained: Event,
) -> None:
    """Append the events, with the seals on the last. Changes without an event get `unexplained`."""
    if not events and not before:
        return
    first = last_number(connection) + 1
    last = first + max(len(events) - 1, 0)
    changes, total = _changes(connection, tables, before), hashlib.sha256()
    while some := list(islice(changes, _ROWS_AT_ONCE)):
        total.update(_seal(connection, last, some))
    seals = total.hexdigest()
    if events or seals != chain.NO_SEALS:
        for number, event in enumerate(events or [unexplained], first):
            _append(connection, number, event, seals if number == last else chain.NO_SEALS)


def _changes(
    connection: Connection, tables: Sequence[SealedTable], before: _Before
) -> Iterator[_Change]:
    present = {table.name: table for table in tables}
    for name, rows in before.items():
        keys = list(rows)
        for start in range(0, len(keys), _ROWS_AT_ONCE):
            some = keys[start : start + _ROWS_AT_ONCE]
            after = dict(present[name].digests(connection, some)) if name in present else {}
            changed = (key for key in some if rows[key] != after.get(key))
            yield from (_Change(name, key, rows[key], after.get(key)) for key in changed)


def _seal(connection: Connection, entry: int, changes: Sequence[_Change]) -> bytes:
    """Store a seal for each change. Returns the bytes of them that the entry's hash must cover."""
    found = connection.exec_driver_sql(
        "SELECT table_name, row_key, id, salt, digest "
        f"FROM (VALUES (?, ?){', (?, ?)' * (len(changes) - 1)}) changed CROSS JOIN audit_seals "
        "ON table_name = changed.column1 AND row_key = changed.column2",
        tuple(value for each in changes for value in (each.table, each.key)),
    )
    current = {(seal.table_name, seal.row_key): seal for seal in found}
    last = connection.exec_driver_sql("SELECT max(id) FROM audit_seals").scalar() or 0
    seals = []
    for number, (table, key, before, after) in enumerate(changes, last + 1):
        old = current.get((table, key))
        salt = secrets.token_bytes(_SALT_BYTES) if after else None
        digest = digests.salted(salt, after) if after else None
        chained = (number, entry, table, old.id if old else None, digest, _flaw(old, before))
        seals.append((*chained, key if salt else None, salt))
    if current:
        connection.exec_driver_sql(
            "UPDATE audit_seals SET row_key = NULL, salt = NULL WHERE id = ?",
            [(seal.id,) for seal in current.values()],
        )
    connection.exec_driver_sql(
        f"INSERT INTO audit_seals ({chain.SEAL_COLUMNS}, row_key, salt) VALUES (?{', ?' * 7})",
        seals,
    )
    return b"".join(digests.encoded(seal[:-2]) for seal in seals)


def _flaw(seal: Any, row: bytes | None) -> str | None:
    """How the row differed from its last seal. The new seal records it, to keep it visible."""
    if seal is None:
        return ADDED if row else None
    if row is None:
        return REMOVED
    return None if digests.salted(seal.salt, row) == seal.digest else EDITED


def last_number(connection: Connection) -> int:
    """The highest number that an entry has ever had, so that entries cut from the end show."""
    query = (
        "SELECT max(coalesce((SELECT max(id) FROM audit_entries), 0), coalesce("
        "(SELECT max(CAST(seq AS INTEGER)) FROM sqlite_sequence WHERE name = 'audit_entries'), 0))"
    )
    return int(connection.exec_driver_sql(query).scalar_one())


def _append(connection: Connection, number: int, event: Event, seals_sha256: str) -> None:
    newest = "SELECT sha256 FROM audit_entries ORDER BY id DESC LIMIT 1"
    values = (
        number,
        chain.timestamp(datetime.now(UTC)),
        event.action.value,
        event.examiner,
        _system_user(),
        event.case_id,
        json.dumps(event.details, sort_keys=True),
        seals_sha256,
        connection.exec_driver_sql(newest).scalar() or chain.START,
    )
    connection.exec_driver_sql(
        f"INSERT INTO audit_entries ({chain.ENTRY_COLUMNS}, sha256) VALUES (?{', ?' * 9})",
        (*values, digests.of_values(values).hex()),
    )


def _system_user() -> str:
    try:
        return getpass.getuser().encode(errors="replace").decode()
    except (ImportError, KeyError, OSError):  # an account without a name, as in some containers
        return ""
