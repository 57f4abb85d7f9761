"""Files and folders that only their owner can read, whatever the umask.

What is made in a folder of mode 2770, which someone set up for a group, is that group's too.
"""

import os
import stat
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

_SHARED = 0o2770


def file_mode(folder: Path) -> int:
    return 0o660 if _is_shared(folder) else 0o600


def make_folder(folder: Path) -> None:
    """With its parents. One that exists keeps the permissions that its owner gave it."""
    if not folder.is_dir():
        if not folder.parent.exists() and folder.parent != folder:
            make_folder(folder.parent)
        folder.mkdir(0o700, exist_ok=True)
        if _is_shared(folder.parent):
            folder.chmod(_SHARED)


def create(path: Path) -> BinaryIO:
    """A new file, open for writing."""
    file = open(path, "xb", opener=partial(os.open, mode=0o600))  # noqa: SIM115
    if _is_shared(path.parent):
        path.chmod(file_mode(path.parent))
    return file


def delete(path: Path) -> None:
    """If it is there and can be deleted."""
    with suppress(OSError):
        try:
            path.unlink()
        except PermissionError:
            path.chmod(stat.S_IRUSR | stat.S_IWUSR)  # Windows won't delete a read-only file
            path.unlink()


def flush_folders(*folders: Path) -> None:
    """Put a rename on the disk before anything relies on it."""
    for folder in folders:
        with suppress(OSError):  # Windows and some network shares can't flush a folder
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def _is_shared(folder: Path) -> bool:
    return stat.S_IMODE(folder.stat().st_mode) == _SHARED
