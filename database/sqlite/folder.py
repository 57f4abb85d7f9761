"""A workspace's folder: whether it can be written, and starting one."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from database.errors import NoWorkspaceError, WorkspaceError
from database.files import keys, private
from database.files.evidence import WRITE_BITS, Evidence
from database.files.keys import Key
from database.sqlite import encrypting
from database.sqlite.connections import DATABASE, READ_ONLY, Database, damaged, write_lock

_FOLDERS = ("evidence", "incoming", "index", encrypting.BACKUPS)


def is_read_only(folder: Path) -> bool:
    # The permission bits count for an administrator too: someone sealed this workspace.
    return any(
        not (os.access(path, os.W_OK) and path.stat().st_mode & WRITE_BITS)
        for path in (folder, folder / DATABASE)
        if path.exists()
    )


def is_new(folder: Path, create: bool, untouched: bool) -> bool:
    """Whether the workspace has yet to be created. Raises if it is missing and may not be."""
    path = folder / DATABASE
    with usable(folder):
        # Before the size is read, since another program may be starting it just now.
        has_evidence = any(Evidence(folder).files())
        if path.exists() and path.stat().st_size:
            return False
        if has_evidence or (untouched and path.exists()):  # a fresh start would hide the loss
            raise damaged(folder)
        if (untouched or not create) and not path.exists():
            raise NoWorkspaceError(
                f"There is no workspace in {folder}. Check the path, or enrol a suspect first."
            )
        if folder.is_dir() and is_read_only(folder):
            raise WorkspaceError(f"The workspace {folder} {READ_ONLY}")
    return True


def foreign_files(folder: Path) -> list[Path]:
    """What someone else has put in the folder, such as a saved report."""
    own = {DATABASE, f"{DATABASE}-journal", keys.KEY_FILE, *_FOLDERS}
    return sorted(path for path in folder.iterdir() if path.name not in own)


def start(folder: Path, passphrase: str | Key | None, wait_s: float) -> str | Key | None:
    """Create an empty database, with a key file if given a passphrase. Returns what opens it."""
    path, key = folder / DATABASE, Key.random()
    locked = isinstance(passphrase, str) and keys.lock(key, passphrase)
    with usable(folder):
        private.make_folder(folder)
        with suppress(FileExistsError):
            private.create(path).close()
    if not locked or keys.is_encrypted(folder):
        return passphrase
    try:
        # Another program or thread may be starting it too. The key makes this SQLCipher's lock:
        # within one process, SQLite's own doesn't keep SQLCipher out.
        with write_lock(Database(path, key, wait_s)):
            if not path.stat().st_size and not keys.is_encrypted(folder):
                with keys.writing_key_file(folder, locked):
                    return key
    except WorkspaceError:
        if not (keys.is_encrypted(folder) or path.stat().st_size):
            raise
    if not keys.is_encrypted(folder):
        raise WorkspaceError(
            f"Another program has just started a workspace in {folder} that isn't encrypted. "
            "`trident encrypt` encrypts it."
        )
    return passphrase


@contextmanager
def usable(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "It is a file" if os.path.isfile(folder) else error.strerror  # noqa: PTH113
        raise WorkspaceError(
            f"{folder} can't be used as a workspace: {cause}. Choose another folder."
        ) from error
