"""Opening a large workspace until it can be searched, beside reading its vectors.

Trident's time runs from `Workspace(folder)` to a complete index, without Python's imports or the
engine's start. The encrypted opening starts from the key, because deriving it is slow on purpose.
"""

import shutil
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from app.workspace import Workspace
from benchmarks.figures import Figure, Setup, in_turns
from benchmarks.galleries import Filled, filled, make_ready
from database.files import index_folder
from database.files.keys import Key
from database.queries import gallery
from database.queries.templates import VECTOR

_FLAT = "Reading its vectors from one flat file"


def measure(setup: Setup) -> Iterator[Figure]:
    made = filled(setup, setup.sizes["templates"])
    _open(made.workspace)
    _outdate_the_file(made)
    ours, flat = in_turns(partial(_open, made.workspace), partial(_read, made), rounds=5)
    yield Figure(f"Opening a workspace of {made.count:,} templates", ours, _FLAT, flat, at_most=3)
    yield from _slower_cases(filled(setup, setup.sizes["suspects"]))


def _slower_cases(made: Filled) -> Iterator[Figure]:
    def without_the_file() -> None:
        index_folder.delete_all(made.workspace)
        _open(made.workspace)

    ours, flat = in_turns(without_the_file, partial(_read, made), rounds=1)
    yield Figure(f"Opening {made.count:,} and rebuilding the index file", ours, _FLAT, flat)
    ours, flat = in_turns(partial(_open, *_encrypted(made)), partial(_read, made), rounds=3)
    yield Figure(f"Opening {made.count:,}, encrypted and unlocked", ours, _FLAT, flat)


def _read(made: Filled) -> None:
    np.fromfile(made.flat, VECTOR)


def _open(folder: Path, key: Key | None = None) -> None:
    with Workspace(folder, passphrase=key) as workspace:
        make_ready(workspace)


def _outdate_the_file(made: Filled) -> None:
    """As it is in use. A new name removes one template and adds another."""
    with Workspace(made.workspace) as workspace, workspace.store.writing() as session:
        suspect = gallery.suspect_by_id(session, 1)
        assert suspect
        name = f"Synthetic A {time.time_ns()}"
        gallery.rename_suspect(session, gallery.new_revision(session), suspect, name)


def _encrypted(made: Filled) -> tuple[Path, Key | None]:
    folder, passphrase = made.workspace.with_name("encrypted"), "only made-up voices are here"
    if not (folder / "trident.key").exists():
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(made.workspace, folder)
        with Workspace(folder) as plain:
            plain.store.encrypt(passphrase, "", lambda done, count: None)
    with Workspace(folder, passphrase=passphrase) as workspace:
        return folder, workspace.key
