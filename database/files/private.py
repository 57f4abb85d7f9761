"""Files and folders that only their owner can read, whatever the umask.

What is made in a folder of mode 2770, which someone set up for a group, is that group's too.
"""

import errno
import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

_SHARED = 0o2770
_NO_FULL_FLUSH = (errno.ENOTSUP, errno.EINVAL, errno.ENOTTY)  # as network shares answer


def file_mode(folder: Path) -> int:
    return 0o660 if _is_shared(folder) else 0o600


def make_folder(folder: Path) -> None:
    """Make a folder and its parents. One that exists keeps its permissions."""
    if not folder.is_dir():
        if not folder.parent.exists() and folder.parent != folder:
            make_folder(folder.parent)
        # Given 0o700, Python on Windows would replace the access list that the folder inherits
        # with one for its owner alone. `chmod` leaves that list as it is.
        folder.mkdir(0o711, exist_ok=True)
        with suppress(PermissionError):  # a memory stick has no modes
            folder.chmod(_SHARED if _is_shared(folder.parent) else 0o700)


def create(path: Path) -> BinaryIO:
    """A new file, open for writing."""
    file = open(path, "xb", opener=partial(os.open, mode=0o600))  # noqa: SIM115
    if _is_shared(path.parent):
        path.chmod(file_mode(path.parent))
    return file


def write(path: Path, chunks: Iterable[bytes]) -> None:
    """Make a new file, and put it on the disk."""
    with create(path) as file:
        file.writelines(chunks)
        file.flush()
        flush(file.fileno())


def delete(path: Path) -> None:
    """Delete a file. One that is missing or can't be deleted raises nothing."""
    with suppress(OSError):
        try:
            path.unlink()
        except PermissionError:
            path.chmod(stat.S_IRUSR | stat.S_IWUSR)  # Windows won't delete a read-only file
            path.unlink()


def flush(descriptor: int) -> None:
    """Put a file on the disk itself, so that it survives a power cut."""
    os.fsync(descriptor)
    if sys.platform == "darwin":  # where `fsync` stops at the drive's own cache
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
        except OSError as error:
            if error.errno not in _NO_FULL_FLUSH:
                raise


def flush_folders(*folders: Path) -> None:
    """Put a rename on the disk before anything relies on it."""
    for folder in folders:
        with suppress(OSError):  # Windows and some network shares can't flush a folder
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                flush(descriptor)
            finally:
                os.close(descriptor)


def _is_shared(folder: Path) -> bool:
    return stat.S_IMODE(folder.stat().st_mode) == _SHARED
