"""The folder that a backup or a restore fills, before it gives that folder its real name."""

import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from database.errors import WorkspaceError
from database.files import leftovers, private

_NAME = re.compile(r".+\.unfinished-[0-9a-f]{8}", re.DOTALL)
_OWN_ENTRY = re.compile(
    r"trident\.(db(-journal)?|key)|backup\.json|DEMO\.txt|evidence|incoming|index|backups"
    r"|\.DS_Store|Thumbs\.db|desktop\.ini"
)


@contextmanager
def copy_for(folder: Path) -> Iterator[Path]:
    """Yield a new folder beside `folder`, which is deleted unless the block renames it."""
    copy = folder.with_name(f"{folder.name[:50]}.unfinished-{secrets.token_hex(4)}")
    private.make_folder(copy.parent)
    with leftovers.in_use(copy):
        private.make_folder(copy)
        try:
            yield copy
        finally:
            _delete(copy)


def sweep_beside(*folders: Path) -> None:
    """Delete the copies that killed backups and restores left beside these folders."""
    for parent in {folder.resolve().parent for folder in folders}:
        leftovers.sweep(parent, _NAME, _delete_if_own)


def refuse(folder: Path) -> None:
    """Raise for a folder that a sweep would take, so that nobody works in it or relies on it."""
    if _NAME.fullmatch(folder.resolve().name):
        raise WorkspaceError(
            f"{folder} has the name of an unfinished backup or restore, which Trident deletes. "
            "Use another folder, or make that backup or restore again."
        )


def _delete_if_own(copy: Path) -> None:
    """A folder that holds anything else is somebody's own, whatever its name."""
    if all(_OWN_ENTRY.fullmatch(path.name) for path in copy.iterdir()):
        _delete(copy)


def _delete(copy: Path) -> None:
    for path in [path for path in copy.rglob("*") if path.is_file()]:
        private.delete(path)
    shutil.rmtree(copy, ignore_errors=True)
