"""Files and folders that only their owner can read, whatever the umask."""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO


def make_folder(folder: Path) -> None:
    """With its parents. One that exists keeps the permissions that its owner gave it."""
    if not folder.parent.exists():
        make_folder(folder.parent)
    folder.mkdir(0o700, exist_ok=True)


def create(path: Path) -> BinaryIO:
    """A new file, open for writing."""
    return open(path, "xb", opener=partial(os.open, mode=0o600))


def flush_folders(*folders: Path) -> None:
    """Put a rename on the disk before anything relies on it."""
    for folder in folders:
        with suppress(OSError):  # Windows and some network shares can't flush a folder
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
