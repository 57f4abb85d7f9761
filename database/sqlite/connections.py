"""Connections to one database: SQLite's own, or SQLCipher's when it has a key."""

import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

from sqlalchemy import NullPool, create_engine, exc
from sqlcipher3 import dbapi2 as sqlcipher

from database.errors import DamagedWorkspaceError, WorkspaceError
from database.files import private
from database.files.evidence import ENCRYPTED
from database.files.keys import KEY_FILE, Key, is_encrypted
from database.session import Session

DATABASE = "trident.db"
READ_ONLY = "is read-only. Make it writable, or work on a copy."
_RESTORE = "Restore it from a backup: `trident restore BACKUP --set-aside` deletes nothing."

_FAULTS = {
    sqlite3.SQLITE_READONLY: READ_ONLY,
    sqlite3.SQLITE_FULL: "is on a full disk. Free some space and try again.",
    sqlite3.SQLITE_IOERR: "can't be read or written. Check that its disk is there and isn't full.",
    sqlite3.SQLITE_CANTOPEN: "can't be opened. Check that its disk is there, and its permissions.",
    sqlite3.SQLITE_BUSY: "is locked by another program. Try again when that has finished.",
}
_MISSING = ("no such table", "no such column")
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
# A fault in Trident, not in the workspace.
_OURS = tuple(
    kind for on in (exc, sqlite3, sqlcipher) for kind in (on.IntegrityError, on.ProgrammingError)
)


class Database:
    def __init__(self, path: Path, key: Key | None, wait_s: float) -> None:
        self.path, self.key, self._wait_s = path, key, wait_s
        self.driver: Any = sqlcipher if key else sqlite3
        self._memory: str | None = None
        self.engine = create_engine(
            "sqlite://",
            module=self.driver,
            creator=self.connect,
            poolclass=NullPool,
            hide_parameters=True,
        )

    @property
    def in_memory(self) -> bool:
        return self._memory is not None

    def connect(self) -> sqlite3.Connection:
        # The journal stays SQLite's default: WAL fails on network shares and keeps erased rows.
        connection: sqlite3.Connection = self.driver.connect(
            self._memory or f"{file_uri(self.path.absolute())}?mode=rw",
            timeout=self._wait_s,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        if self.key and not self._memory:
            set_key(connection, self.key)
        connection.execute("PRAGMA foreign_keys = ON")
        connection.execute("PRAGMA fullfsync = ON")  # or macOS leaves a commit in the drive's cache
        connection.execute("PRAGMA secure_delete = ON")
        connection.execute("PRAGMA temp_store = MEMORY")  # or rows would reach a temporary folder
        return connection

    def compact(self) -> None:
        """Rewrite the file, so that no deleted row lingers in it."""
        with explained(self.path.parent), closing(self.connect()) as connection:
            connection.execute("VACUUM")

    def copy(self, target: Path) -> None:
        """Copy one consistent state to a new file, encrypted as this database is."""
        private.create(target).close()
        try:
            with (
                closing(self._snapshot()) as source,
                closing(Database(target, self.key, self._wait_s).connect()) as copy,
            ):
                if self.key and self._memory:
                    copy.execute("ATTACH ? AS original KEY ''", (self._memory,))
                    copy.execute("SELECT sqlcipher_export('main', 'original')")
                else:
                    source.backup(copy)
        except BaseException:
            with suppress(OSError):
                target.unlink()
            raise

    def move_to_memory(self) -> None:
        """From now on work on a copy, which lasts as long as this object."""
        memory = f"file:/{secrets.token_hex(16)}?vfs=memdb"
        self._keeper = self.driver.connect(memory, uri=True, check_same_thread=False)
        if self.key:  # SQLCipher copies pages only between databases that are encrypted alike
            with closing(self.connect()) as source:
                source.execute("PRAGMA foreign_keys = OFF")
                source.execute("ATTACH ? AS copy KEY ''", (memory,))
                source.execute("SELECT sqlcipher_export('copy')")
        else:
            with closing(self._snapshot()) as source:
                source.backup(self._keeper)
        self._memory = memory

    def _snapshot(self) -> sqlite3.Connection:
        """A connection that holds the read lock, for which `backup` would wait for ever."""
        connection = self.connect()
        connection.execute("BEGIN")
        connection.execute("SELECT count(*) FROM sqlite_master").fetchall()
        return connection


def try_write_lock(session: Session) -> bool:
    """Take the write lock in a reading transaction, if it is free.

    SQLite has no statement for that, but takes the lock for an UPDATE that matches no row.
    """
    try:
        session.connection().exec_driver_sql("UPDATE revisions SET id = id WHERE 0")
    except exc.OperationalError:
        return False
    return True


def begin(session: Session, writes: bool) -> None:
    """Start the session's transaction. One that `writes` takes the write lock at once."""
    session.connection().exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")


def file_uri(path: PurePath) -> str:
    """With every separator escaped, SQLite gets the path exactly as the system spells it.

    `Path.as_uri` would make the server of a Windows network path a host, which SQLite refuses.
    """
    return f"file:{quote(os.fsencode(path), safe='')}"


def set_key(connection: sqlite3.Connection, key: Key) -> None:
    """Give SQLCipher a raw key, so that no connection spends time deriving one."""
    connection.execute(f"PRAGMA key = \"x'{key.for_database.hex()}'\"")
    connection.execute("PRAGMA cipher_compatibility = 4")
    connection.execute("PRAGMA cipher_log_level = NONE")


@contextmanager
def write_lock(database: Database) -> Iterator[None]:
    """Keeps every writer out, and writes nothing."""
    with explained(database.path.parent), closing(database.connect()) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """Turn what the database raises into a message with a way forward."""
    try:
        yield
    except _OURS:
        raise
    except (exc.DatabaseError, sqlite3.DatabaseError, sqlcipher.DatabaseError) as error:
        cause = getattr(error, "orig", error)
        code = getattr(cause, "sqlite_errorcode", 0) & 0xFF  # the primary result code
        deleted = code == sqlite3.SQLITE_CANTOPEN and _lacks_database(folder)
        if deleted or code in _DAMAGE or str(cause).startswith(_MISSING):
            raise damaged(folder) from error
        fault = _FAULTS.get(code, f"can't be used: {cause}. Check its disk.")
        raise WorkspaceError(f"The workspace {folder} {fault}") from error


def is_damage(error: WorkspaceError) -> bool:
    """Whether the contents are at fault, and not a lock, the disk, a passphrase or the format."""
    # Trident's own statements fail with the generic code only on tables that were changed.
    cause = getattr(error.__cause__, "orig", None)
    code = getattr(cause, "sqlite_errorcode", sqlite3.SQLITE_ERROR)
    generic = cause is not None and code == sqlite3.SQLITE_ERROR
    return generic or isinstance(error, DamagedWorkspaceError)


def damaged(folder: Path) -> DamagedWorkspaceError:
    if not is_encrypted(folder) and any(folder.glob(f"evidence/*/*{ENCRYPTED}")):
        return DamagedWorkspaceError(
            f"The workspace {folder} is encrypted, but its {KEY_FILE} is missing. "
            f"Put it back, or the {KEY_FILE} of a backup."
        )
    fault = "has lost its" if _lacks_database(folder) else "has a damaged"
    return DamagedWorkspaceError(f"The workspace {folder} {fault} {DATABASE}. {_RESTORE}")


def _lacks_database(folder: Path) -> bool:
    return os.access(folder, os.X_OK) and not (folder / DATABASE).exists()
