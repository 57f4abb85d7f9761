"""The archived voices of every case. Those that a later enrolment matched come first."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.outcome.excerpts import named_part
from app.privacy.subjects import Subject, SubjectKind
from app.records import ArchivedCall, Review
from forensics_gui.privacy.dialogs import ask_retention
from forensics_gui.privacy.erasure_dialog import ErasureDialog
from forensics_gui.session.facts import when
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.listening import Listening
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import button


class VoicesView(QWidget):
    suspect_wanted = Signal(object)  # the archived calls
    review_wanted = Signal(str)  # a case's name

    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self._archive: Sequence[ArchivedCall] = ()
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
        )
        self.filter = self.table.filter_box("Filter by call, case or suspect")
        self.call = Listening(session, "call")
        self.review_button = button("&Review in its case", self._review, "primary")
        self.suspect_button = button(
            "&Make this caller a suspect…", lambda: self.suspect_wanted.emit([self.table.current])
        )
        self.date_button = button("Retention &date…", lambda: self._ask(ask_retention))
        self.erase_button = button("&Erase this call…", lambda: self._ask(ErasureDialog))
        actions = self.review_button, self.suspect_button, None, self.date_button, self.erase_button
        self.setLayout(column(self.filter, (self.table, 3), (self.call, 1), row(*actions)))
        self.table.picked.connect(self._show_call)
        self.table.opened.connect(self.call.toggle)
        session.hits_listed.connect(lambda: self.show_archive(self._archive))
        self._show_call()

    def show_archive(self, archive: Sequence[ArchivedCall]) -> None:
        self._archive, self._waiting = archive, defaultdict(list)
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
