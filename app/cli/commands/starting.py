"""Which commands may start a workspace. All others open one with `create=False`.

A mistyped folder must not become a second, unencrypted workspace that holds casework. So a search
starts none, and only a command that sets a workspace up starts one in a folder that was typed.
"""

import os
from pathlib import Path
from typing import TYPE_CHECKING

import click

from app.names import printable

if TYPE_CHECKING:
    from app.workspace import Workspace


def open_or_start(folder: Path, may_start: bool = True) -> "Workspace":
    """For a command that sets a workspace up. It says so if it starts one."""
    from app.workspace import Workspace
    from database.store import DATABASE

    path = folder.expanduser() / DATABASE
    new = not os.path.exists(path)  # noqa: PTH110 (`Path.exists` raises in a closed folder)
    workspace = Workspace(folder, create=may_start)
    if new:
        state = "encrypted" if workspace.encrypted else "not encrypted"
        click.echo(f"Started a workspace in {printable(str(workspace.folder))}, {state}.", err=True)
    return workspace


def open_or_start_default(folder: Path, may_start: bool = True) -> "Workspace":
    """For a command that needs no suspects, and so may be the first on a new installation."""
    from app.folders import is_default_workspace

    return open_or_start(folder, may_start and is_default_workspace(folder))
