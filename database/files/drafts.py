"""Replacing a file in one step, by renaming a hidden draft that was written beside it."""

import hashlib
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from database.files import private

DRAFT = ".part"  # ends the name of every draft


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path for the caller to write, which becomes `path` unless the block raises."""
    delete_drafts(path)
    draft = path.with_name(f"{_prefix(path)}{secrets.token_hex(4)}{DRAFT}")
    try:
        yield draft
        draft.replace(path)
    finally:
        private.delete(draft)
    private.flush_folders(path.parent)


def delete_drafts(path: Path) -> None:
    """Delete the drafts of this file that killed programs left behind."""
    for draft in path.parent.glob(f"{_prefix(path)}*{DRAFT}"):
        private.delete(draft)


def _prefix(path: Path) -> str:
    # The file's own name may be too long to add anything to.
    return f".{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}-"
