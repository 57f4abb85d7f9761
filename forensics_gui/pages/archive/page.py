"""The archived voices of every case. Those that a later enrolment matched come first."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.cases.archive import list_archive
from app.outcome.excerpts import named_part
from app.privacy.subjects import Subject, SubjectKind
from app.records import ArchivedCall, Review
from forensics_gui.dialogs.enrol import CallerDialog
from forensics_gui.privacy.dialogs import ask_retention
from forensics_gui.privacy.erasure_dialog import ErasureDialog
from forensics_gui.session.facts import when
from forensics_gui.session.gallery import GalleryActions
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.listening import Listening
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import button
from forensics_gui.workers.jobs import LatestQuery


class ArchivePage(QWidget):
    review_wanted = Signal(str)  # a case's name

    def __init__(self, session: WindowSession, gallery: GalleryActions) -> None:
        super().__init__()
        self._session, self._gallery = session, gallery
        self._listing = LatestQuery(session.threads.queries)
        self._waiting: dict[int, list[str]] = {}  # the suspects of each call's waiting hits
        self.table = Table[ArchivedCall](
            "Archived voices",
            [
                Column("Call", lambda call: named_part(call.recording)),
                Column("Case", lambda call: call.case),
                Column("Archived", lambda call: when(call.archived_at), 16),
                Column("State", self._state),
            ],
            lambda call: call.id,
            "A voice that matches nobody is kept here, and compared with each later enrolment.",
        )
        self.table.keep_starts(0)
        self.filter = self.table.filter_box("Filter by call, case or suspect")
        self.call = Listening(session, "call")
        self.review_button = button("&Review in its case", self._review, "primary")
        self.suspect_button = button("&Make this caller a suspect…", self._ask_name)
        self.date_button = button("Retention &date…", lambda: self._ask(ask_retention))
        self.erase_button = button("&Erase this call…", lambda: self._ask(ErasureDialog))
        actions = self.review_button, self.suspect_button, None, self.date_button, self.erase_button
        self.setLayout(column(self.filter, (self.table, 3), (self.call, 1), row(*actions)))
        self.table.picked.connect(self._show_call)
        self.table.opened.connect(self.call.toggle)
        session.hits_listed.connect(self._list)
        self._show_call()

    def showEvent(self, event: QShowEvent) -> None:
        self._list()

    def _list(self) -> None:
        if self.isVisible():
            self._listing.ask(lambda: list_archive(self._session.workspace), self._show_archive)

    def _show_archive(self, archive: Sequence[ArchivedCall]) -> None:
        self._waiting = defaultdict(list)
        for hit in self._session.hits:
            if hit.review is Review.WAITING:
                self._waiting[hit.call.id].append(hit.suspect)
        self.table.renew(sorted(archive, key=lambda call: call.id not in self._waiting))
        self._show_call()

    def _state(self, call: ArchivedCall) -> str:
        if call.id in self._waiting:
            return f"To review: {', '.join(self._waiting[call.id])}"
        return f"A reference of {call.enrolled_as}" if call.enrolled_as else ""

    def _review(self) -> None:
        assert self.table.current is not None
        self.review_wanted.emit(self.table.current.case)

    def _ask_name(self) -> None:
        assert self.table.current is not None
        dialog = CallerDialog(self, self._session.suspects, [self.table.current])
        dialog.accepted.connect(lambda: self._gallery.enrol_calls(dialog.name.text(), dialog.clips))
        dialog.open()

    def _ask(self, ask: Callable[[QWidget, WindowSession, Subject], object]) -> None:
        call = self.table.current
        assert call is not None
        ask(self, self._session, Subject(SubjectKind.CALL, call.id, call.recording.name))

    def _show_call(self) -> None:
        call = self.table.current
        writable = call is not None and not self._session.workspace.read_only
        self.review_button.setEnabled(call is not None and call.id in self._waiting)
        self.suspect_button.setEnabled(bool(writable and call and call.enrolled_as is None))
        self.date_button.setEnabled(writable)
        self.erase_button.setEnabled(writable)
        if call is None:
            self.call.clear("")
        else:
            self.call.show_recording(call.recording, named_part(call.recording))
