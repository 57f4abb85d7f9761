"""Evidence files: the originals, read-only, byte for byte or encrypted, and found by SHA-256."""

import hashlib
import stat
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import BinaryIO

from database.erased import is_erased
from database.errors import WorkspaceError
from database.files import private
from database.files.chunks import sha256_of
from database.files.encrypted import Altered, EncryptedFile, encrypted
from database.files.keys import Key
from database.files.staging import Staging

WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
ENCRYPTED = ".enc"  # ends the name of every encrypted file


@dataclass(frozen=True)
class Staged:
    """A private copy of a file. Analysing this copy means analysing the bytes that were hashed."""

    path: Path
    sha256: str
    size_bytes: int
    key: Key | None = field(default=None, repr=False)
    _flush: Future[None] | None = field(default=None, repr=False, compare=False)

    @property
    def source(self) -> Path | EncryptedFile:
        return _source(self.path, self.key)


class Evidence:
    def __init__(self, workspace: Path, key: Key | None = None) -> None:
        self._kept = workspace / "evidence"
        self._incoming = workspace / "incoming"  # on the same disk, so that a rename is atomic
        self._staging = Staging(self._incoming)
        self._key = key
        self._suffix = ENCRYPTED if key else ""

    def path(self, sha256: str) -> Path:
        """Where the file lies, encrypted if the workspace is. `open` gives its own bytes."""
        name = self._key.name_for(sha256) if self._key else sha256
        return self._kept / name[:2] / f"{name}{self._suffix}"

    def open(self, sha256: str) -> BinaryIO:
        """The original bytes, seekable and not yet verified. Raises `OSError`."""
        return _source(self.path(sha256), self._key).open("rb")

    def files(self) -> Iterator[Path]:
        """Whatever lies among the evidence, whether or not it belongs there."""
        return (path for path in self._kept.rglob("*") if not path.is_dir())

    def staged_files(self) -> list[Path]:
        return self._staging.files()

    def holds(self, path: Path) -> bool:
        """Whether a file written to this path would lie among the evidence, following links."""
        place = path.parent.resolve()
        return any(place.is_relative_to(own.resolve()) for own in (self._kept, self._incoming))

    def fault(self, sha256: str) -> str | None:
        """What is wrong with a file, worded to follow its name."""
        try:
            if self._digest(self.path(sha256)) == sha256:
                return None
        except Altered:
            pass
        except FileNotFoundError:
            return "is missing"
        except OSError as error:
            return f"can't be read ({error.strerror})"
        return "has changed since it was stored"

    def verified(self, sha256: str, name: str) -> Path:
        """The file's path, once its bytes are shown to be those that were stored."""
        if is_erased(sha256):
            raise WorkspaceError("That recording was erased.")
        path = self.path(sha256)
        if fault := self.fault(sha256):
            fault = fault if path.exists() else "can't be read (it is missing)"
            raise WorkspaceError(
                f"The evidence file of {name} {fault}. Restore {path} from a backup."
            )
        return path

    def source(self, sha256: str, name: str) -> Path | EncryptedFile:
        """The verified file, in a form that this process or the worker can open."""
        return _source(self.verified(sha256, name), self._key)

    @contextmanager
    def stage(self, chunks: Iterable[bytes], wait: bool = True) -> Iterator[Staged]:
        """Copy and hash in one pass. The copy is deleted on leaving, unless it was kept.

        Without `wait`, a thread flushes the copy to the disk while the caller reads it.
        """
        digest, size = hashlib.sha256(), 0

        def hashed() -> Iterator[bytes]:
            nonlocal size
            for chunk in chunks:
                digest.update(chunk)
                size += len(chunk)
                yield chunk

        with ExitStack() as stack:
            with self._explaining():
                path = stack.enter_context(self._staging.place(self._suffix))
                key, flush = self._key, None
                with ExitStack() as writing:
                    file = writing.enter_context(private.create(path))
                    file.writelines(encrypted(hashed(), key.for_files) if key else hashed())
                    file.flush()
                    writing.pop_all()
                if wait:
                    _flush_and_close(file)
                else:
                    thread = stack.enter_context(ThreadPoolExecutor(1, "evidence"))
                    flush = thread.submit(_flush_and_close, file)
            yield Staged(path, digest.hexdigest(), size, key, flush)

    def await_flush(self, staged: Staged) -> None:
        """Returns once the copy is on the disk."""
        if staged._flush:
            with self._explaining():
                staged._flush.result()

    def keep(self, staged: Staged) -> None:
        """Make a staged file evidence. One that is there is checked, never overwritten."""
        self.await_flush(staged)
        path = self.path(staged.sha256)
        with self._explaining():
            if path.exists():
                self.verified(staged.sha256, "this recording")
            else:
                private.make_folder(path.parent)
                staged.path.replace(path)
                path.chmod(path.stat().st_mode & ~WRITE_BITS)
                private.flush_folders(path.parent, self._kept)

    def adopt(self, sha256: str, chunks: Iterable[bytes]) -> None:
        """Store a file's encrypted copy under its old hash, after checking that it reads back."""
        with self.stage(chunks) as staged, self._explaining():
            if self._digest(staged.path) != staged.sha256:
                raise Altered
            self.keep(replace(staged, sha256=sha256))

    def discard(self, sha256: str) -> None:
        private.delete(self.path(sha256))

    def sweep(self) -> None:
        """Delete the copies that killed processes left behind."""
        self._staging.sweep()

    def prune(self) -> None:
        """Delete the folders that hold no file. Only while nothing is being stored."""
        for folder in self._kept.glob("*"):
            with suppress(OSError):
                folder.rmdir()

    def _digest(self, path: Path) -> str:
        with _source(path, self._key).open("rb") as file:
            return sha256_of(file)

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise WorkspaceError(
                f"Evidence can't be stored in {self._kept.parent}: {error.strerror}. "
                "Check the disk's free space and the folder's permissions."
            ) from error


def _flush_and_close(file: BinaryIO) -> None:
    with file:
        private.flush(file.fileno())


def _source(path: Path, key: Key | None) -> Path | EncryptedFile:
    return EncryptedFile(path, key.for_files) if key else path
