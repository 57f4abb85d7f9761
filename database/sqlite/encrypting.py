"""Encrypting a plain workspace in place, so that a kill at any moment loses nothing.

Encrypted copies are written beside the plain files, under the write lock. Writing the key file
commits the change: without it the next opening deletes the copies, and with it the plain files.
"""

import re
import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from database import audit
from database.errors import DamagedWorkspaceError, WorkspaceError
from database.files import index_folder, keys, private
from database.files.chunks import read_chunks
from database.files.drafts import DRAFT, delete_drafts
from database.files.evidence import ENCRYPTED, Evidence
from database.files.keys import Key
from database.session import Session
from database.sqlite import sealing
from database.sqlite.connections import DATABASE, Database, begin, explained, file_uri, write_lock

BACKUPS = "backups"
_UNDER_WAY = "encrypting"  # a folder that lasts from the first step to the last
_SHA256 = re.compile("[0-9a-f]{64}")
_DRAIN_S = 0.25  # SQLite polls a lock every 0.1 s


def encrypt(
    plain: Database, passphrase: str, examiner: str, step: Callable[[int, int], None]
) -> tuple[Key, int]:
    """Returns the new key and the number of evidence files. `step` may raise, to cancel."""
    folder, key = plain.path.parent, Key.random()
    locked = keys.lock(key, passphrase)
    with ExitStack() as sources, write_lock(plain):
        if keys.is_encrypted(folder):
            raise WorkspaceError(f"The workspace {folder} is already encrypted.")
        try:
            _drop_encrypted(folder)
            private.make_folder(folder / _UNDER_WAY)
            count = _encrypt_evidence(folder, key, step)
            for backup in (folder / BACKUPS).glob("format-*.db"):
                _encrypt_backup(backup, key, sources)
            encrypted = _encrypt_database(plain.path, folder / _UNDER_WAY / DATABASE, key, sources)
            _record(encrypted, examiner, count)
            private.flush_folders(folder / _UNDER_WAY, folder / BACKUPS, folder)
            step(count, count)
            for left in index_folder.delete_all(folder):  # the next search makes an encrypted one
                left.unlink()  # raises the cause
            with keys.writing_key_file(folder, locked):
                pass
        except BaseException as error:
            if not keys.is_encrypted(folder):
                _drop_encrypted(folder)
            if isinstance(error, OSError):
                raise WorkspaceError(
                    f"The workspace {folder} can't be encrypted, and is unchanged: "
                    f"{error.strerror}. Check its permissions, and that its disk has room for a "
                    "second copy of it."
                ) from error
            raise
    # A program that waited for the lock must first see the key file and leave. Otherwise it could
    # take the new database's journal for that of the old file, which it still has open.
    time.sleep(_DRAIN_S)
    settle(folder, key)
    return key, count


def settle(folder: Path, key: Key | None) -> None:
    """Finish or undo an encryption that was begun, unless it is still running."""
    if not is_unfinished(folder):
        return
    if key is None:
        with suppress(WorkspaceError), write_lock(Database(folder / DATABASE, None, 0)):
            if not keys.is_encrypted(folder):
                _drop_encrypted(folder)
        return
    try:
        _drop_plain(folder, key)
    except OSError as error:
        raise WorkspaceError(
            f"The workspace {folder} is encrypted, but its plain files can't be deleted: "
            f"{error.strerror}. Close every other program that uses it, and open it again."
        ) from error


def is_unfinished(folder: Path) -> bool:
    """Whether an encryption is running, or was cut short and awaits `settle`."""
    return (folder / _UNDER_WAY).exists()


def database_of(folder: Path, key: Key | None) -> Path:
    """The path of the database, which differs while an encryption is unfinished."""
    encrypted = folder / _UNDER_WAY / DATABASE
    return encrypted if key and encrypted.exists() else folder / DATABASE


def plain_files(folder: Path) -> list[Path]:
    """What an encrypted workspace's folder holds that isn't its own, such as a saved report."""
    own = {folder / DATABASE, folder / f"{DATABASE}-journal", folder / keys.KEY_FILE}
    files = (path for path in folder.rglob("*") if path.is_file() and path.stat().st_size)
    return sorted(path for path in files if path not in own and path.suffix != ENCRYPTED)


def _plain_evidence(folder: Path) -> list[Path]:
    plain = Evidence(folder)
    return [p for p in plain.files() if _SHA256.fullmatch(p.name) and p == plain.path(p.name)]


def backups(folder: Path) -> list[Path]:
    """The copies of the database from before its upgrades, and any draft of one."""
    return sorted({*(folder / BACKUPS).glob("format-*"), *(folder / BACKUPS).glob(f"*{DRAFT}")})


def _encrypt_evidence(folder: Path, key: Key, step: Callable[[int, int], None]) -> int:
    """Encrypt each evidence file. A damaged one is copied too, so that `verify` still finds it."""
    encrypted, files = Evidence(folder, key), _plain_evidence(folder)
    for done, path in enumerate(files):
        step(done, len(files))
        with path.open("rb") as file:
            encrypted.adopt(path.name, read_chunks(file))
    return len(files)


def _encrypt_backup(backup: Path, key: Key, sources: ExitStack) -> None:
    try:
        with explained(backup.parent.parent):
            _encrypt_database(backup, backup.with_name(backup.name + ENCRYPTED), key, sources)
    except DamagedWorkspaceError as error:
        raise WorkspaceError(
            f"{backup}, which an upgrade left, is damaged. Move it away or delete it, and retry."
        ) from error


def _encrypt_database(source: Path, target: Path, key: Key, sources: ExitStack) -> Database:
    # SQLCipher knows nothing of SQLite's locks in this process, and would drop them by unlocking
    # or closing the file. So it reads without locks, and `sources` closes it after their release.
    private.create(target).close()
    encrypted = Database(target, key, 0)
    connection = sources.enter_context(closing(encrypted.connect()))
    connection.execute("PRAGMA foreign_keys = OFF")
    connection.execute("ATTACH ? AS plain KEY ''", (f"{file_uri(source.absolute())}?immutable=1",))
    connection.execute("SELECT sqlcipher_export('main', 'plain')")
    return encrypted


def _record(encrypted: Database, examiner: str, files: int) -> None:
    with Session(encrypted.engine) as session:
        begin(session, writes=True)
        with sealing.sealed(session, examiner):
            audit.record(session, audit.Action.ENCRYPTION, what="encrypted", files=files)
        session.commit()


def _drop_encrypted(folder: Path) -> None:
    evidence = Evidence(folder)
    for path in [*evidence.files(), *evidence.staged_files(), *backups(folder)]:
        if path.suffix == ENCRYPTED:
            private.delete(path)
    evidence.prune()
    delete_drafts(folder / keys.KEY_FILE)
    shutil.rmtree(folder / _UNDER_WAY, ignore_errors=True)


def _drop_plain(folder: Path, key: Key) -> None:
    """Put the encrypted database in place and delete the plain files. It is safe to repeat."""
    with suppress(FileNotFoundError):
        (folder / _UNDER_WAY / DATABASE).replace(folder / DATABASE)
    private.flush_folders(folder)
    encrypted = Evidence(folder, key)
    doomed = [path for path in _plain_evidence(folder) if encrypted.path(path.name).exists()]
    doomed += [path for path in encrypted.staged_files() if path.suffix != ENCRYPTED]
    for path in [*doomed, *(path for path in backups(folder) if path.suffix != ENCRYPTED)]:
        private.delete(path)
        path.unlink(missing_ok=True)  # raises the cause, if it is still there
    encrypted.prune()  # the folders' names are the start of the hashes
    private.flush_folders(*{path.parent for path in doomed}, folder / BACKUPS)
    shutil.rmtree(folder / _UNDER_WAY, ignore_errors=True)
