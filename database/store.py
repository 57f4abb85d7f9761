"""A workspace folder, and transactions that span its database and its evidence files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine

from database import audit
from database.errors import PassphraseError, WorkspaceError
from database.files import keys, private
from database.files.drafts import replacing
from database.files.evidence import ENCRYPTED, Evidence, Staged
from database.files.keys import Key
from database.findings.filing import file_stored
from database.session import Session
from database.sqlite import encrypting, schema, sealing
from database.sqlite.checks import Checks
from database.sqlite.connections import (
    DATABASE,
    READ_ONLY,
    Database,
    begin,
    explained,
    try_write_lock,
)
from database.sqlite.folder import foreign_files, is_new, is_read_only, start
from database.sqlite.kept_connection import KeptConnection
from database.tables.recordings import RecordingRow

_WAIT_S = 30  # for another process to finish writing


class Store:
    """An open workspace folder. Each transaction has its own connection, so threads may share it.

    A `routine` transaction, such as every search makes, reuses a kept connection, and must not
    change its settings. A new workspace that is given a passphrase is encrypted under it. An
    `untouched` one is opened as if it were read-only.
    """

    def __init__(
        self,
        folder: Path,
        *,
        create: bool = True,
        passphrase: str | Key | None = None,
        untouched: bool = False,
    ) -> None:
        self._untouched = untouched
        self.folder = folder
        # Whom the audit log names, unless an action names someone.
        self.examiner = audit.default_examiner.get()
        self._path = folder / DATABASE
        self._backups = folder / encrypting.BACKUPS
        new = is_new(folder, create, untouched)
        if passphrase is None and (ask := keys.key_source.get(None)):
            passphrase = ask(folder)
        if new:
            passphrase = start(folder, passphrase, _WAIT_S)
        self.key = keys.unlock(folder, passphrase) if keys.is_encrypted(folder) else None
        if self.key and not self._write_protected():
            encrypting.settle(folder, self.key)
        self.evidence = Evidence(folder, self.key)
        self._database = Database(encrypting.database_of(folder, self.key), self.key, _WAIT_S)
        self._kept = KeptConnection(self._database)
        self._bring_up_to_date()
        if not self.read_only:
            encrypting.settle(folder, self.key)
            self.evidence.sweep()

    @property
    def in_memory(self) -> bool:
        """Whether it is read-only and of an older format, so that an upgraded copy stands in."""
        return self._database.in_memory

    @property
    def read_only(self) -> bool:
        return self.in_memory or self._write_protected()

    def _write_protected(self) -> bool:
        return self._untouched or is_read_only(self.folder)

    def check_writable(self) -> None:
        self._check_still_plain()
        if self.read_only:
            raise WorkspaceError(f"The workspace {self.folder} {READ_ONLY}")

    @contextmanager
    def reading(self, routine: bool = False) -> Iterator[Session]:
        """One consistent view of the database. Writers wait for it, so keep it short."""
        with self._transaction(writes=False, routine=routine) as session:
            yield session

    @contextmanager
    def writing(self, evidence: Sequence[Staged] = (), routine: bool = False) -> Iterator[Session]:
        """Store everything or nothing: the rows, and those of the staged files that got a row."""
        self.check_writable()
        for staged in evidence:
            self.evidence.await_flush(staged)  # before the lock, which others may be waiting for
        placed: list[str] = []
        try:
            with self._transaction(writes=True, routine=routine) as session:
                schema.check_known(session.connection(), self._path)  # it may have been upgraded
                with sealing.sealed(session, self.examiner):
                    yield session
                # Files go first: a kill may leave a file without a row, but never the reverse.
                for staged in evidence:
                    if session.get(RecordingRow, staged.sha256):
                        placed.append(staged.sha256)
                        self.evidence.keep(staged)
                session.commit()
        except BaseException:
            if placed:
                self._discard_unrecorded(placed)
            raise

    def try_write_lock(self, session: Session) -> bool:
        """Take the write lock for the rest of a reading transaction. False if it can't be had."""
        try:
            self.check_writable()
            locked = try_write_lock(session)
            self.check_writable()  # it may have been encrypted in between
        except WorkspaceError:
            return False
        return locked

    def _discard_unrecorded(self, hashes: Sequence[str]) -> None:
        # Under the write lock, because another process may be storing the same file.
        with suppress(WorkspaceError), self._transaction(writes=True) as session:
            for sha256 in hashes:
                if session.get(RecordingRow, sha256) is None:
                    self.evidence.discard(sha256)

    @contextmanager
    def connection(self) -> Iterator[Any]:
        """The driver's own connection, for tests and benchmarks. It bypasses the audit log."""
        self._check_still_plain()
        with explained(self.folder), closing(self._database.connect()) as connection:
            yield connection

    def release(self) -> None:
        """Close the connection that routine transactions keep. The next opens another."""
        self._kept.close()

    def compact(self) -> None:
        """Rewrite the database, so that no deleted row lingers in it."""
        self.check_writable()
        self._database.compact()

    def copy_database(self, target: Path) -> None:
        """Copy one consistent state to a new file, encrypted as the workspace is. Writers wait."""
        with self.reading(), explained(self.folder):
            try:
                self._database.copy(target)
            except OSError as error:
                raise WorkspaceError(
                    f"{target} can't be written: {error.strerror}. "
                    "Check the disk's free space and the folder's permissions."
                ) from error

    def encrypt(
        self, passphrase: str, examiner: str, step: Callable[[int, int], None]
    ) -> tuple[Key, int]:
        """Returns the key and the number of evidence files. Open a new `Store` afterwards."""
        self.check_writable()
        self.release()
        return encrypting.encrypt(self._database, passphrase, examiner or self.examiner, step)

    def change_passphrase(self, passphrase: str, examiner: str) -> None:
        assert self.key
        self.check_writable()
        locked = keys.lock(self.key, passphrase)
        # The new file takes effect last, so after any failure the old passphrase holds.
        with keys.writing_key_file(self.folder, locked), self.writing() as session:
            action = audit.Action.ENCRYPTION
            audit.record(session, action, examiner=examiner, what="passphrase changed")

    @property
    def encryption_unfinished(self) -> bool:
        return encrypting.is_unfinished(self.folder)

    def checks(self, on_page: Callable[[], None]) -> Checks:
        """The checks of the database against its audit log. `on_page` may raise to stop one."""
        return Checks(self.reading, on_page)

    def foreign_files(self) -> list[Path]:
        """What someone else has put in the folder, such as a saved report."""
        return foreign_files(self.folder)

    def plain_files(self) -> list[Path]:
        """The foreign files that an encryption has left readable."""
        return encrypting.plain_files(self.folder)

    def backups(self) -> list[Path]:
        """The copies of the database that were made before its format was upgraded."""
        return encrypting.backups(self.folder)

    def drop_backups(self) -> None:
        for path in self.backups():
            private.delete(path)
        private.flush_folders(self._backups)

    def _check_still_plain(self) -> None:
        if not self.key and keys.is_encrypted(self.folder):
            raise PassphraseError(
                f"The workspace {self.folder} has been encrypted since it was opened. "
                "Open it again, with its passphrase."
            )

    def _bring_up_to_date(self) -> None:
        with self.reading() as session:
            if schema.format_of(session.connection(), self._path) == schema.FORMATS[-1]:
                return
        if self._write_protected():
            with explained(self.folder):
                self._database.move_to_memory()
        with self._transaction(writes=True) as session:
            found = schema.format_of(session.connection(), self._path)
            if found != schema.FORMATS[-1]:
                if found and not self.in_memory:
                    self._back_up(
                        self._backups / f"format-{found}.db{ENCRYPTED if self.key else ''}"
                    )
                with sealing.upgrading(session.connection()):
                    schema.migrate(session.connection())
                    file_stored(session)
                session.commit()

    def _back_up(self, path: Path) -> None:
        try:
            private.make_folder(path.parent)
            with replacing(path) as draft:
                self.copy_database(draft)
        except OSError as error:
            raise WorkspaceError(
                f"The workspace {self.folder} wasn't upgraded, because {path} can't be written: "
                f"{error.strerror}. Check the disk's free space and the folder's permissions."
            ) from error

    @contextmanager
    def _transaction(self, writes: bool, routine: bool = False) -> Iterator[Session]:
        self._check_still_plain()
        source: AbstractContextManager[Connection | Engine] = (
            self._kept.lent(writes) if routine else nullcontext(self._database.engine)
        )
        with (
            explained(self.folder),
            source as bind,
            Session(bind, expire_on_commit=False) as session,
        ):
            begin(session, writes)
            self._check_still_plain()  # the wait for the lock may have been for that
            yield session
