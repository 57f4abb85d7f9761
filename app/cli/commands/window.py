"""`trident` alone: opens the window. `app` mustn't import the window, so it is loaded by name."""

import importlib
import os
import sys
from pathlib import Path

import click


def has_display() -> bool:
    if sys.platform in ("win32", "darwin"):
        return True
    return any(os.environ.get(name) for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))


def open_window(workspace: Path) -> int:
    """Returns the exit status once the window is closed."""
    if not has_display():  # Qt would abort the process
        raise click.ClickException(
            "There is no display to open the window on. `trident --help` lists the commands "
            "that work without one."
        )
    from app.cli.options.passphrases import passphrases_of

    context = click.get_current_context(silent=True)
    passphrase = passphrases_of(context).given_for(workspace.expanduser()) if context else None
    return importlib.import_module("forensics_gui.main").run(workspace, passphrase)
