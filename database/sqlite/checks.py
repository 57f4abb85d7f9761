"""Checks of a database against itself and its log. None changes it.

Each reads a page to a transaction, so that it neither holds every row nor keeps writers waiting.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from sqlalchemy import Connection

from database.audit import chain, digests
from database.audit.actions import Action
from database.session import Session
from database.sqlite import layout
from database.sqlite.layout import SealedTable, quoted
from database.sqlite.sealing import ADDED, EDITED, REMOVED, last_number

_PAGE = 2_000
_DONE = {EDITED: "edited", ADDED: "added", REMOVED: "removed"}


class Checks:
    """Each check yields a sentence for each damage. `on_page` may raise to stop it."""

    def __init__(
        self, reading: Callable[[], AbstractContextManager[Session]], on_page: Callable[[], None]
    ) -> None:
        self._reading, self._on_page = reading, on_page
        self.entry_count = self.row_count = 0

    def tables(self) -> list[SealedTable]:
        with self._connection() as connection:
            return layout.tables(connection)

    def pages(self) -> Iterator[str]:
        """Have SQLCipher authenticate every page of an encrypted database, used or not."""
        for (fault,) in self._all("PRAGMA cipher_integrity_check"):
            yield f"The encrypted database is damaged: {fault}."

    def structure(self) -> Iterator[str]:
        for (faults,) in self._all("PRAGMA integrity_check"):
            for fault in faults.splitlines():
                if fault != "ok" and not fault.startswith("***"):
                    yield f"SQLite finds the database damaged: {fault}."

    def definitions(self) -> Iterator[str]:
        """Check the definitions of the tables and indexes against their seals."""
        return self.rows(layout.SCHEMA)

    def references(self) -> Iterator[str]:
        for table, row, parent, _ in self._all("PRAGMA foreign_key_check"):
            yield f"Row {row} of {table} refers to a row of {parent} that isn't there."

    def entries(self) -> Iterator[str]:
        """Check each entry of the log against its own hash, its seals and the entry before it."""
        query = f"SELECT {chain.ENTRY_COLUMNS}, sha256 FROM audit_entries"
        number, previous, after = 0, chain.START, ""
        while True:
            with self._connection() as connection:
                page = connection.exec_driver_sql(f"{query} {after} ORDER BY id LIMIT {_PAGE}")
                entries = [(entry, _seals_hash(connection, entry.id)) for entry in page.all()]
                highest = last_number(connection)
            for entry, seals in entries:
                if entry.id > number + 1:
                    yield f"{_entries(number + 1, entry.id - 1)} missing from the log."
                elif entry.previous != previous:
                    yield f"Entry {entry.id} of the log doesn't follow from the one before it."
                if chain.entry_hash(entry._asdict()) != entry.sha256:
                    yield f"Entry {entry.id} of the log was edited."
                elif seals != entry.seals_sha256:
                    yield f"The seals of entry {entry.id} of the log were edited or removed."
                elif entry.id == 1 and entry.action != Action.FORMAT:
                    yield "The log was emptied: it doesn't begin with the workspace's format."
                number, previous, after = entry.id, entry.sha256, f"WHERE id > {entry.id}"
            self.entry_count += len(entries)
            if len(entries) < _PAGE:
                break
        if not self.entry_count:
            yield "The log was emptied."
        elif highest > number:
            yield f"The log was cut short. {_entries(number + 1, highest)} missing from its end."

    def seals(self) -> Iterator[str]:
        """Check what no hash covers: which seals are current, and that each has an entry."""
        for (entry,) in self._all(
            "SELECT DISTINCT entry_id FROM audit_seals "
            "WHERE entry_id NOT IN (SELECT id FROM audit_entries)"
        ):
            yield f"There are seals of an entry {entry}, which the log doesn't have."
        for number, entry, table in self._all(
            "SELECT id, entry_id, table_name FROM audit_seals s "
            "WHERE (row_key IS NOT NULL) + (salt IS NOT NULL) != 2 * (digest IS NOT NULL "
            "AND NOT EXISTS (SELECT 1 FROM audit_seals WHERE replaces = s.id))"
        ):
            yield f"Seal {number}, which entry {entry} put on a row of {table}, was tampered with."
        for entry, table, key, flaw in self._all(
            "SELECT entry_id, table_name, row_key, flaw FROM audit_seals WHERE flaw IS NOT NULL"
        ):
            done = _DONE.get(flaw, "changed")
            yield f"{_row(table, key)} had been {done} outside Trident when entry {entry} wrote it."

    def rows(self, table: SealedTable) -> Iterator[str]:
        """Check each row of a table against its seal, and that each seal still has its row."""
        order = ", ".join(f"t.{quoted(each)}" for each in table.primary_key)
        query = (
            f"SELECT {table.key()}, s.entry_id, s.salt, s.digest, {table.values()} "
            f"FROM {quoted(table.name)} t LEFT JOIN audit_seals s "
            f"ON s.table_name = ? AND s.row_key = {table.key()} WHERE {table.condition}"
        )
        after = ""
        while page := self._all(f"{query} {after} ORDER BY {order} LIMIT {_PAGE}", table.name):
            for key, entry, salt, digest, *values in page:
                if entry is None:
                    yield f"{_row(table.name, key)} has no seal: it was added outside Trident."
                elif digests.salted(salt, digests.of_values(values)) != digest:
                    yield f"{_row(table.name, key)} was edited after entry {entry} sealed it."
            self.row_count += len(page) if table is not layout.SCHEMA else 0
            if len(page) < _PAGE:
                break
            after = f"AND ({order}) > ({page[-1][0]})"
        for key, entry in self._all(
            "SELECT row_key, entry_id FROM audit_seals "
            "WHERE table_name = ? AND row_key IS NOT NULL "
            f"AND row_key NOT IN (SELECT {table.key()} FROM {quoted(table.name)} t)",
            table.name,
        ):
            yield f"{_row(table.name, key)} was removed after entry {entry} sealed it."

    def _all(self, query: str, *values: object) -> list[Any]:
        with self._connection() as connection:
            result = connection.exec_driver_sql(query, values)
            return list(result) if result.returns_rows else []

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        self._on_page()
        with self._reading() as session:
            driver: Any = session.connection().connection.driver_connection
            # A changed byte can leave text that isn't UTF-8, and its row must still be named.
            driver.text_factory = lambda text: text.decode(errors="surrogateescape")
            yield session.connection()


def _seals_hash(connection: Connection, entry: int) -> str:
    query = f"SELECT {chain.SEAL_COLUMNS} FROM audit_seals WHERE entry_id = ? ORDER BY id"
    total = hashlib.sha256()
    for seal in connection.exec_driver_sql(query, (entry,)):
        total.update(digests.encoded(seal))
    return total.hexdigest()


def _entries(first: int, last: int) -> str:
    return f"Entry {first} is" if first == last else f"Entries {first} to {last} are"


def _row(table: str, key: object) -> str:
    if key is None:
        return f"A row of {table}"
    words = str(key).replace("'", "")
    if table == layout.SCHEMA.name:
        return f"The definition of the {words.replace(',', ' ', 1)}"
    return f"Row {words} of {table}"
