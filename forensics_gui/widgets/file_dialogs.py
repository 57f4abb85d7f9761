"""File dialogs that start where the last one ended, and call back instead of blocking."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TypeAlias

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from app.names import file_name
from forensics_gui.widgets.text import confirm

Save: TypeAlias = Callable[[Path, bool], object]  # where, and whether to replace a file there

_LOSS = "What it holds will be lost. It may be another case's, or have been edited."
_VISITED = ("FileDialog/history", "FileDialog/lastVisited")


def choose_recordings(parent: QWidget, title: str, chosen: Callable[[list[Path]], object]) -> None:
    dialog = _dialog(parent, title)  # no name filter: formats are recognised by content
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    dialog.accepted.connect(lambda: chosen([Path(name) for name in dialog.selectedFiles()]))
    dialog.open()


def choose_file(parent: QWidget, title: str, chosen: Callable[[Path], object]) -> None:
    dialog = _dialog(parent, title)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    _open_for_one(dialog, chosen)


def choose_folder(parent: QWidget, title: str, chosen: Callable[[Path], object]) -> None:
    dialog = _dialog(parent, title)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    _open_for_one(dialog, chosen)


def choose_report(parent: QWidget, case: str, chosen: Save) -> None:
    choose_target(parent, "PDF", case, "report", chosen)


def choose_target(parent: QWidget, kind: str, subject: str, what: str, chosen: Save) -> None:
    """Suggests a name such as "Harbour 7 report.pdf", from `subject`, `what` and `kind`."""

    def ask(path: Path) -> None:
        if os.path.isfile(path):  # noqa: PTH113 (never raises)
            question = f"{file_name(path)} already exists. Replace it?"
            confirm(parent.window(), question, _LOSS, "Replace it", lambda: chosen(path, True))
        else:
            chosen(path, False)

    _open_for_one(_saving(parent, f"Export {kind}", [kind.lower()], subject, what), ask)


def choose_new_file(
    parent: QWidget,
    title: str,
    suffixes: Sequence[str],
    subject: str,
    what: str,
    chosen: Callable[[Path], object],
) -> None:
    """Choose a new audio file. An existing one may be a recording, so it is never replaced."""
    dialog = _saving(parent, title, [suffix.lstrip(".") for suffix in suffixes], subject, what)
    _open_for_one(dialog, chosen)


def _saving(
    parent: QWidget, title: str, suffixes: Sequence[str], subject: str, what: str
) -> QFileDialog:
    dialog, suffix = _dialog(parent, title), suffixes[0]
    filters = {f"{each.upper()} (*.{each})": each for each in suffixes}
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # A native dialog may ask before the suffix is added, and so about the wrong file.
    dialog.setOption(QFileDialog.Option.DontConfirmOverwrite)
    dialog.setNameFilters(list(filters))
    dialog.setDefaultSuffix(suffix)
    dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(filters.get(name, suffix)))
    stem = re.sub(r'[\\/:*?"<>|\s]+', " ", subject).strip(" .")[:60]  # fit for any file system
    dialog.selectFile(f"{stem} {what}.{suffix}".strip())
    return dialog


def _dialog(parent: QWidget, title: str) -> QFileDialog:
    dialog = QFileDialog(parent.window(), title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    before = {key: _qt_settings().value(key) for key in _VISITED}
    dialog.destroyed.connect(partial(_forget_visits, before))
    return dialog


def _qt_settings() -> QSettings:
    return QSettings(QSettings.Scope.UserScope, "QtProject")


def _forget_visits(before: dict[str, object], *_: object) -> None:
    """Qt saves the folders that a dialog visited, and one may be named after a suspect."""
    saved = _qt_settings()
    for key, value in before.items():
        if value is None:
            saved.remove(key)
        else:
            saved.setValue(key, value)


def _open_for_one(dialog: QFileDialog, chosen: Callable[[Path], object]) -> None:
    dialog.accepted.connect(lambda: chosen(Path(dialog.selectedFiles()[0])))
    dialog.open()
