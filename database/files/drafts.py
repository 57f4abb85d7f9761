"""Replacing a file in one step, by renaming a hidden draft that was written beside it."""

import hashlib
import os
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from database.files import leftovers, private

DRAFT = ".part"  # ends the name of every draft
_NAME = re.compile(r"\.[0-9a-f]{16}-[0-9a-f]{8}" + re.escape(DRAFT))


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path for the caller to write, which becomes `path` unless the block raises."""
    delete_drafts(path)
    with _renaming(_new_draft(path), path) as draft:
        yield draft


@contextmanager
def replacing_output(path: Path) -> Iterator[Path]:
    """Like `replacing`, outside the workspace, where anyone may `sweep_drafts` meanwhile."""
    draft = _new_draft(path)
    with leftovers.in_use(draft), _renaming(draft, path):
        yield draft


def sweep_drafts(folder: Path) -> None:
    """Delete the drafts of any output that killed programs left in this folder."""
    leftovers.sweep(folder, _NAME, private.delete)


def delete_drafts(path: Path) -> None:
    """Delete the drafts of this file that killed programs left behind."""
    for draft in path.parent.glob(f"{_prefix(path)}*{DRAFT}"):
        private.delete(draft)


@contextmanager
def _renaming(draft: Path, path: Path) -> Iterator[Path]:
    try:
        yield draft
        draft.replace(path)
    finally:
        private.delete(draft)
    private.flush_folders(path.parent)


def _new_draft(path: Path) -> Path:
    return path.with_name(f"{_prefix(path)}{secrets.token_hex(4)}{DRAFT}")


def _prefix(path: Path) -> str:
    # The file's own name may be too long to add anything to.
    return f".{hashlib.sha256(os.fsencode(path.name)).hexdigest()[:16]}-"
