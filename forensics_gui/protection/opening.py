"""Opens the protection dialog, after importing its slow modules in the background."""

from importlib import import_module

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QWidget

from app.records import Recording
from forensics_gui.session.state import WindowSession
from forensics_gui.workers.jobs import LatestQuery


class DialogOpener(QObject):
    def __init__(self, parent: QWidget, session: WindowSession) -> None:
        super().__init__(parent)
        self._widget, self._session = parent, session
        self._loading = LatestQuery(session.threads.queries)
        session.reload_wanted.connect(lambda: self._loading.forget())

    def open(self, recording: Recording | None, case: str) -> None:
        def loaded(_: object) -> None:
            from forensics_gui.protection.dialog import ProtectDialog

            self._widget.unsetCursor()
            ProtectDialog(self._widget, self._session, recording, case).open()

        def failed(error: Exception) -> None:
            self._widget.unsetCursor()
            self._session.threads.failed.emit(error)

        self._widget.setCursor(Qt.CursorShape.BusyCursor)
        self._loading.ask(lambda: import_module("app.protect"), loaded, failed)
