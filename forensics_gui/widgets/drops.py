"""Lets a window take dropped files, and says during the drag what will happen to them."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from forensics_gui.widgets.text import label


class Drops(QObject):
    def __init__(
        self,
        window: QWidget,
        take: Callable[[list[Path]], object],
        drop_hint: Callable[[], str] = lambda: "Drop to add",
    ) -> None:
        """An empty `drop_hint` means that no file is taken just now."""
        super().__init__(window)
        self._take, self._drop_hint = take, drop_hint
        self.sign = label(role="drop")
        self.sign.setParent(window)
        self.sign.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.sign.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.sign.hide()
        window.setAcceptDrops(True)
        window.installEventFilter(self)
        pass_drops_on(window)

    def eventFilter(self, window: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.DragLeave, QEvent.Type.Drop):
            self.sign.hide()
        if not isinstance(event, QDropEvent):  # drag-enter and drag-move are subclasses
            return False
        urls = event.mimeData().urls()
        paths = [Path(url.toLocalFile()) for url in urls if url.isLocalFile()]
        if not (paths and self._drop_hint()):
            event.ignore()
            return True
        event.setDropAction(Qt.DropAction.CopyAction)  # after a move, the source deletes its file
        event.accept()
        if event.type() == QEvent.Type.Drop:
            # Defer the work: the program that the files came from waits until this returns.
            QTimer.singleShot(0, self, lambda: self._take(paths))
        elif event.type() == QEvent.Type.DragEnter and isinstance(window, QWidget):
            self.sign.setText(self._drop_hint())
            self.sign.adjustSize()
            self.sign.move(window.rect().center() - self.sign.rect().center())
            self.sign.show()
            self.sign.raise_()
        return True


def pass_drops_on(widget: QWidget) -> None:
    """Stop the widget's text fields from taking a dropped file as typed text."""
    for field in widget.findChildren(QLineEdit):
        field.setAcceptDrops(False)
