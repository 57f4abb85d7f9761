"""Showing dialogs one after another, when several files each need an answer."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QDialog


class DialogQueue(QObject):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._waiting: list[tuple[Callable[[], QDialog], Callable[[], object]]] = []

    def add(self, show: Callable[[], QDialog], cancelled: Callable[[], object]) -> None:
        """`show` opens the dialog, once those before it have closed."""
        self._waiting.append((show, cancelled))
        if len(self._waiting) == 1:
            show().finished.connect(self._next)

    def clear(self) -> None:
        self._waiting.clear()

    def _next(self, code: int) -> None:
        _, cancelled = self._waiting.pop(0)
        if code != QDialog.DialogCode.Accepted:
            cancelled()
        if self._waiting:
            self._waiting[0][0]().finished.connect(self._next)
