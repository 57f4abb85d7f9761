"""A connection that stays open from one search to the next.

A new one must read the schema, make the audit log's triggers and compile every statement, which
takes longer than storing a search does.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from database.sqlite.connections import Database

_KEEPS = os.name == "posix"  # Windows couldn't encrypt or restore a database that is held open


class KeptConnection:
    """Holds no lock or page between uses, and is closed if anything else changes the file."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._guard = threading.Lock()
        self._idle: tuple[Connection, tuple[int, ...]] | None = None

    @contextmanager
    def lent(self, writes: bool) -> Iterator[Connection]:
        """Lend the connection, or a new one if it is out. A new one is kept only if it `writes`."""
        kept = self._take()
        connection, state = kept or self._database.engine.connect(), None
        try:
            yield connection
            if _KEEPS and (kept or writes):
                connection.connection.cursor().execute("PRAGMA shrink_memory")
                state = self._state()
        finally:
            if state:
                self._replace((connection, state))
            else:
                connection.close()

    def close(self) -> None:
        self._replace(None)

    def _take(self) -> Connection | None:
        with self._guard:
            idle, self._idle = self._idle, None
        if idle and idle[1] != self._state():
            idle[0].close()
            return None
        return idle[0] if idle else None

    def _replace(self, idle: tuple[Connection, tuple[int, ...]] | None) -> None:
        with self._guard:
            old, self._idle = self._idle, idle
        if old:
            old[0].close()

    def _state(self) -> tuple[int, ...] | None:
        try:
            file = self._database.path.stat()
        except OSError:  # the next connection names the cause
            return None
        return file.st_dev, file.st_ino, file.st_size, file.st_mtime_ns, file.st_ctime_ns
