"""Keeps a widget's data in step with the open case, and reads nothing while it is hidden."""

from collections.abc import Callable
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from app.workspace import Workspace
from forensics_gui.session.state import WindowSession
from forensics_gui.workers.jobs import LatestQuery

T = TypeVar("T")


class CaseReading(QObject, Generic[T]):
    def __init__(
        self,
        widget: QWidget,
        session: WindowSession,
        read: Callable[[Workspace, str], T],
        show: Callable[[T | None], object],
    ) -> None:
        """`read` runs in the background. `show` gets None in place of anything out of date."""
        super().__init__(widget)
        self._widget, self._session, self._read, self._show = widget, session, read, show
        self._query = LatestQuery(session.threads.queries)
        self._outdated = True
        widget.installEventFilter(self)
        session.case_opened.connect(self.again)
        session.case_changed.connect(self.again)

    def again(self) -> None:
        session = self._session
        self._query.forget()
        self._outdated = not self._widget.isVisible()
        if self._outdated or session.overview is None:
            self._show(None)
        else:
            self._query.ask(partial(self._read, session.workspace, session.case), self._show)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show and self._outdated:
            self.again()
        return False
