"""Noticing what another program does to the workspace. Every change moves the log's head."""

from dataclasses import dataclass
from datetime import date

from PySide6.QtCore import QObject, QTimer, Signal

from app.audit import Action, chain_head, list_entries
from app.audit.records import Head, LogFilter
from app.workspace import Workspace
from forensics_gui.session.notice import Notice
from forensics_gui.session.state import WindowSession
from forensics_gui.workers.jobs import LatestQuery

_EVERY_MS = 1500
_OF_THE_GALLERY = (
    Action.ENROLMENT,
    Action.REMOVAL,
    Action.RENAMING,
    Action.MERGER,
    Action.EMBEDDING,
)


@dataclass(frozen=True)
class _Changes:
    head: Head | None
    gallery: bool = False
    reload_reason: str = ""  # set if all the pages must be rebuilt, as after an erasure


class Watcher(QObject):
    changed = Signal()  # the workspace changed; the long gallery is listed only if need be

    def __init__(self, session: WindowSession) -> None:
        super().__init__(session)
        self._session = session
        self._looking = LatestQuery(session.threads.queries)
        self._behind = self._failing = False
        self._day = date.today()
        self._timer = QTimer(self, singleShot=True, interval=_EVERY_MS)
        self._timer.timeout.connect(self.look)
        session.reload_wanted.connect(self.stop)
        self.look()  # before the first lists are read, so that no change is missed

    def look(self) -> None:
        workspace, seen = self._session.workspace, self._session.head
        watching = self._session.threads.watching

        def changes() -> _Changes:
            if not watching.acquire(blocking=False):
                return _Changes(seen)
            try:
                return _changes_since(workspace, seen)
            finally:
                watching.release()

        self._timer.stop()
        self._looking.ask(changes, self._apply, self._fail)

    def stop(self) -> None:
        self._timer.stop()
        self._looking.forget()

    def _apply(self, changes: _Changes) -> None:
        session = self._session
        if changes.reload_reason:
            session.reload_wanted.emit(
                Notice(f"{changes.reload_reason}, so the pages are read afresh.")
            )
            return
        moved = changes.head != session.head
        self._behind |= self._failing or date.today() != self._day or (moved and bool(session.head))
        session.head, self._failing, self._day = changes.head, False, date.today()
        if moved:
            session.logged.emit()
        if changes.gallery:
            session.list_suspects()
        if (
            self._behind and not session.threads.casework.pending
        ):  # else a batch would refresh nonstop
            self._behind = False
            self.changed.emit()
        self._timer.start()

    def _fail(self, error: Exception) -> None:
        """Report a failure once, and not while the window's own job may be replacing the file."""
        if not self._failing and not self._session.threads.casework.pending:
            self._failing = True
            self._session.threads.failed.emit(error)
        self._timer.start()


def _changes_since(workspace: Workspace, seen: Head | None) -> _Changes:
    head = chain_head(workspace)
    if seen is None or head == seen:
        return _Changes(head)
    known = list_entries(workspace, before=seen.number + 1, limit=1, after=seen.number - 1)
    if [entry.sha256 for entry in known] != [seen.sha256]:
        return _Changes(
            head, reload_reason="The workspace's log is no longer the one that was open"
        )

    def latest(*actions: Action) -> bool:
        return bool(list_entries(workspace, LogFilter(actions), after=seen.number, limit=1))

    if latest(Action.ERASURE):
        return _Changes(head, reload_reason="Something was erased")
    for setting in list_entries(workspace, LogFilter((Action.SETTING,)), after=seen.number):
        if "model" in setting.details and setting.details["model"] != workspace.model.sha256:
            return _Changes(head, reload_reason="The engine was changed")
    return _Changes(head, latest(*_OF_THE_GALLERY))
