"""Writing a file that appears whole or not at all.

The file has no name while it is written, so the system deletes it if the program is killed.
"""

import hashlib
import io
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias, cast

from database.files import private

# The bytes, whole or in chunks, or a function that writes them to an open file.
Content: TypeAlias = bytes | Iterable[bytes] | Callable[[BinaryIO], None]


class PendingFile:
    """Complete and on the disk, but still without its name."""

    def __init__(self, file: BinaryIO, path: Path) -> None:
        self._file, self._path = file, path
        file.seek(0)
        self.sha256 = hashlib.file_digest(cast(io.BufferedIOBase, file), "sha256").hexdigest()

    def publish(self, replace: bool) -> None:
        """Raises `FileExistsError` if the name is taken, unless it may `replace` that file."""
        with _hidden_name(self._path) as hidden:
            if replace or not self._link(self._path):
                if not self._link(hidden):
                    self._copy(hidden)
                _rename(hidden, self._path, replace)
        private.flush_folders(self._path.parent)

    def _link(self, name: Path) -> bool:
        """Only Linux can name an open file, and not on a memory stick or a network share."""
        if sys.platform != "linux":
            return False
        descriptor = self._file.fileno()
        try:
            # Python follows the link in /proc only if it is given a `src_dir_fd`.
            os.link(f"/proc/self/fd/{descriptor}", name, src_dir_fd=descriptor)
        except FileExistsError:
            raise
        except OSError:
            return False
        return True

    def _copy(self, name: Path) -> None:
        self._file.seek(0)
        with private.create(name) as copy:
            shutil.copyfileobj(self._file, copy)
            copy.flush()
            private.flush(copy.fileno())


@contextmanager
def pending_file(content: Content, path: Path) -> Iterator[PendingFile]:
    """It is gone on leaving, unless it was published as `path`. Raises `OSError`."""
    with _nameless(path.parent) as file:
        if callable(content):
            content(file)
        else:
            file.writelines([content] if isinstance(content, bytes) else content)
        file.flush()
        private.flush(file.fileno())
        yield PendingFile(file, path)


def _nameless(folder: Path) -> BinaryIO:
    if sys.platform == "linux":  # `TemporaryFile` would forbid giving it a name later
        with suppress(OSError):
            descriptor = os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o600)
            os.fchmod(descriptor, private.file_mode(folder))
            return os.fdopen(descriptor, "w+b")
    return cast(BinaryIO, tempfile.TemporaryFile(dir=folder))


@contextmanager
def _hidden_name(path: Path) -> Iterator[Path]:
    """If a kill leaves a file under this name, the next one written to `path` deletes it."""
    start = f".{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}-"
    for left in path.parent.glob(f"{start}*.part"):
        private.delete(left)
    hidden = path.with_name(f"{start}{secrets.token_hex(4)}.part")
    try:
        yield hidden
    finally:
        private.delete(hidden)


def _rename(hidden: Path, path: Path, replace: bool) -> None:
    if not replace:
        private.create(path).close()  # claims the name, because a rename would overwrite
    try:
        hidden.replace(path)
    except BaseException:
        if not replace:
            private.delete(path)
        raise
