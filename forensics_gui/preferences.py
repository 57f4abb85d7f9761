"""What the window remembers between runs. Nothing about a case or a suspect is kept here."""

from PySide6.QtCore import QSettings


def settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "trident", "window")


def examiner() -> str:
    """The name under which the audit log enters what is done in the window."""
    return str(settings().value("examiner", "")).strip()
