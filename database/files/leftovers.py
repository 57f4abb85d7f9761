"""Telling a running job's temporary file or folder from one that a killed job left.

The job holds NAME.lock, beside it, and the system releases that lock however the job ends.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from database.files import private

_LOCK = ".lock"


@contextmanager
def in_use(path: Path, blocking: bool = True) -> Iterator[None]:
    """Keep `sweep` away from a path. Enter it before anything is made there."""
    lock = path.with_name(path.name + _LOCK)
    held = FileLock(lock, mode=private.file_mode(path.parent)).acquire(blocking=blocking)
    try:
        with held:
            yield
    finally:
        private.delete(lock)


def sweep(folder: Path, name: re.Pattern[str], delete: Callable[[Path], None]) -> None:
    """Call `delete` on each path of such a name that isn't in use. It raises nothing."""
    with suppress(OSError):
        names = {path.name.removesuffix(_LOCK) for path in folder.iterdir()}
        for path in map(folder.joinpath, filter(name.fullmatch, names)):
            with suppress(OSError), in_use(path, blocking=False):  # a held lock times out
                if not path.is_symlink():
                    delete(path)
