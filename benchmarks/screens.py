"""What the benchmarks that open a window share."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from app.cli.commands.window import has_display


def choose_screen() -> None:
    """Without a display, Qt paints into memory. Child processes inherit that."""
    if not has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"


def start_qt(settings: Path) -> QApplication:
    """With settings of its own, so that the user's are neither used nor changed."""
    choose_screen()
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(settings))
    return QApplication([])
