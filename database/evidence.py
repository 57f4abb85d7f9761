"""Evidence files: the originals, byte for byte, read-only and named by their SHA-256."""

import hashlib
import os
import secrets
import stat
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from database.errors import WorkspaceError

WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_ABANDONED_S = 7 * 24 * 3600  # no job still needs a staged file as old as this


@dataclass(frozen=True)
class Staged:
    """A private copy of a file. Analysing this copy means analysing the bytes that were hashed."""

    path: Path
    sha256: str
    size_bytes: int


class Evidence:
    def __init__(self, workspace: Path) -> None:
        self._kept = workspace / "evidence"
        self._incoming = workspace / "incoming"  # on the same disk, so that a rename is atomic

    def path(self, sha256: str) -> Path:
        return self._kept / sha256[:2] / sha256

    def holds(self, path: Path) -> bool:
        """Whether a file written there would lie among the evidence, by whatever links."""
        place = path.parent.resolve()
        return any(place.is_relative_to(own.resolve()) for own in (self._kept, self._incoming))

    def verified(self, sha256: str, name: str) -> Path:
        """The file's path, once its bytes are shown to be those that were stored."""
        path = self.path(sha256)
        try:
            with path.open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() == sha256:
                    return path
            fault = "has changed since it was stored"
        except OSError as error:
            fault = f"can't be read ({error.strerror})"
        raise WorkspaceError(f"The evidence file of {name} {fault}. Restore {path} from a backup.")

    @contextmanager
    def stage(self, chunks: Iterable[bytes]) -> Iterator[Staged]:
        """Copy and hash in one pass. The copy is deleted on leaving, unless it was kept."""
        path = self._incoming / secrets.token_hex(16)
        try:
            with self._explaining():
                self._incoming.mkdir(exist_ok=True)
                digest = hashlib.sha256()
                with path.open("xb") as file:
                    for chunk in chunks:
                        digest.update(chunk)
                        file.write(chunk)
                    file.flush()
                    os.fsync(file.fileno())
                    staged = Staged(path, digest.hexdigest(), file.tell())
            yield staged
        finally:
            with suppress(OSError):
                path.unlink()

    def keep(self, staged: Staged) -> None:
        """Make a staged file evidence. One that is there is checked, never overwritten."""
        path = self.path(staged.sha256)
        with self._explaining():
            if path.exists():
                self.verified(staged.sha256, "this recording")
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                staged.path.replace(path)
                path.chmod(path.stat().st_mode & ~WRITE_BITS)
                _flush_folders(path.parent, self._kept)

    def discard(self, sha256: str) -> None:
        path = self.path(sha256)
        with suppress(OSError):
            path.chmod(stat.S_IRUSR | stat.S_IWUSR)  # Windows won't delete a read-only file
            path.unlink()

    def sweep(self) -> None:
        """Delete the copies that killed processes left behind."""
        for path in self._incoming.glob("*"):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > _ABANDONED_S:
                    path.unlink()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise WorkspaceError(
                f"Evidence can't be stored in {self._kept.parent}: {error.strerror}. "
                "Check the disk's free space and the folder's permissions."
            ) from error


def _flush_folders(*folders: Path) -> None:
    """Put a rename on the disk before the database refers to it."""
    for folder in folders:
        with suppress(OSError):  # Windows and some network shares can't flush a folder
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
