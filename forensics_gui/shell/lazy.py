"""A page that is imported and built only when it is first needed, so the window starts quickly."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.drops import pass_drops_on
from forensics_gui.widgets.layout import column

W = TypeVar("W", bound=QWidget)


class Lazy(QWidget, Generic[W]):
    def __init__(self, session: WindowSession, build: Callable[[], W]) -> None:
        super().__init__()
        self.built: W | None = None
        self._session, self._build = session, build
        self._column = column()
        self.setLayout(self._column)

    @property
    def page(self) -> W:
        if self.built is None:
            self.built = self._build()
            self._column.addWidget(self.built)
            self.built.show()
            pass_drops_on(self.built)
            self._session.repeat_signals()
        return self.built

    def showEvent(self, event: QShowEvent) -> None:
        self.page.show()
