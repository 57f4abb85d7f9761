"""What the window remembers between runs. No name of a case or a suspect is kept here."""

from PySide6.QtCore import QSettings


def settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "trident", "window")


def examiner() -> str:
    """The name that the user has given as their own, if any."""
    return str(settings().value("examiner", "")).strip()
