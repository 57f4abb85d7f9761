"""The folder of staged copies, whose names tell a running job's from a killed one's."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock

from database.files import private

_LOCK = ".lock"
_ABANDONED_S = 7 * 24 * 3600  # no job still needs a staged file as old as this


class Staging:
    """A copy is named OWNER-RANDOM, and OWNER.lock is locked while that owner has any."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._guard = threading.Lock()
        self._count = 0

    @contextmanager
    def place(self, suffix: str) -> Iterator[Path]:
        """For a new file, which is deleted on leaving."""
        with self._guard:
            if not self._count:
                private.make_folder(self.folder)
                self._owner = secrets.token_hex(8)
                self._lock = self._lock_of(self._owner)
                self._lock.acquire()
            self._count += 1
        path = self.folder / f"{self._owner}-{secrets.token_hex(8)}{suffix}"
        try:
            yield path
        finally:
            private.delete(path)
            with self._guard:
                self._count -= 1
                if not self._count:
                    self._lock.release()
                    private.delete(Path(self._lock.lock_file))

    def files(self) -> list[Path]:
        return [path for path in self.folder.glob("*") if path.suffix != _LOCK]

    def sweep(self) -> None:
        """Delete the copies whose owner no longer holds its lock, and whatever is a week old."""
        for path in list(self.folder.glob("*")):
            owner = path.name.partition("-")[0]
            with suppress(OSError):  # also the timeout of a lock that is held
                if time.time() - path.stat().st_mtime > _ABANDONED_S:
                    private.delete(path)
                elif path.suffix != _LOCK:
                    with self._lock_of(owner).acquire(blocking=False):
                        private.delete(path)
                    private.delete(self.folder / f"{owner}{_LOCK}")

    def _lock_of(self, owner: str) -> BaseFileLock:
        path = self.folder / f"{owner}{_LOCK}"
        return FileLock(path, mode=private.file_mode(self.folder), thread_local=False)
