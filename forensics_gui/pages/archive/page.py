"""The Archive page: calls that matched nobody, the hits on them and the links between them."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from app.outcome.excerpts import named_part
from app.outcome.numbers import counted
from app.privacy.subjects import Subject, SubjectKind
from app.records import ArchivedCall, Search
from forensics_gui.dialogs.enrol import CallerDialog
from forensics_gui.pages.archive.hits import HitsView
from forensics_gui.pages.archive.links import LinksView
from forensics_gui.privacy.erasure_dialog import ErasureDialog
from forensics_gui.results.view import ResultView
from forensics_gui.session.gallery import GalleryActions
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.empty import Empty
from forensics_gui.widgets.layout import column, row, tabs
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import button, label


class CallsView(QWidget):
    """The archived calls, each with the search that archived it.

    The search has a tab for each voice of its recording. The buttons act on the voice shown.
    """

    suspect_wanted = Signal(object)  # the calls

    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self.table = Table[ArchivedCall](
            "Archived calls",
            [
                Column("Call", lambda call: named_part(call.recording)),
                Column("Case", lambda c: c.case),
            ],
            lambda call: call.id,
        )
        self.filter = self.table.filter_box("Filter by call or case")
        self.suspect_button = button(
            "&Make this caller a suspect…", lambda: self.suspect_wanted.emit([self._shown_call])
        )
        self._session = session
        self.erase_button = button("&Erase this call…", self._erase)
        self.result = ResultView(session)
        self.enrolled = label(role="warning", wrap=True)
        left = column(
            self.filter, self.table, self.enrolled, self.suspect_button, self.erase_button
        )
        self.setLayout(row((left, 2), (self.result, 7)))
        self.table.picked.connect(self._show_call)
        self.table.clicked.connect(self._show_call)  # a click returns from another voice's tab
        self.result.changed.connect(self._update_buttons)
        self.result.voices.picked.connect(self._follow_voice)
        self._update_buttons()

    @property
    def _shown_call(self) -> ArchivedCall | None:
        """The selected call, unless another voice is shown."""
        call, shown = self.table.current, self.result.shown
        return call if call and isinstance(shown, Search) and shown.id == call.search_id else None

    def _erase(self) -> None:
        if (call := self._shown_call) is not None:
            ErasureDialog(self, self._session, Subject(SubjectKind.CALL, call.id, ""))

    def _show_call(self) -> None:
        if self.table.current is None:
            self.result.show_words("", "")
        else:
            self.result.show_stored(self.table.current.search_id)
        self._update_buttons()

    def _follow_voice(self, search: Search) -> None:
        """Select the voice's own row, if it has one."""
        voice = search.case, search.recording.sha256, search.recording.selection
        for call in self.table.rows.all:
            if (call.case, call.recording.sha256, call.recording.selection) == voice:
                if call not in self.table.rows.shown:
                    self.filter.clear()
                self.table.select(call.id)
                self._show_call()
                return

    def _update_buttons(self) -> None:
        call, words = self._shown_call, ""
        if call and call.enrolled_as:
            words = f"This call is now a reference of {call.enrolled_as}."
        elif call is None and self.result.shown:
            words = "The voice that is shown isn't in the archive."
        self.enrolled.setText(words)
        self.enrolled.setVisible(bool(words))
        self.suspect_button.setEnabled(call is not None and call.enrolled_as is None)
        self.erase_button.setEnabled(call is not None and not self._session.workspace.read_only)


class ArchivePage(QStackedWidget):
    def __init__(self, session: WindowSession, gallery: GalleryActions) -> None:
        super().__init__()
        self._session, self._gallery = session, gallery
        self._waiting = 0
        self.calls, self.hits, self.links = (
            CallsView(session),
            HitsView(session),
            LinksView(session),
        )
        parts = {"Calls": self.calls, "Hits": self.hits, "Linked calls": self.links}
        self.tabs = tabs("Parts of the archive", parts, "page")
        self.empty = Empty(
            "The archive is empty",
            "When a call matches nobody in an open-set search, its voiceprint is kept here with "
            "its case. Drop a call to search for its speaker.",
        )
        self.addWidget(self.empty)
        self.addWidget(self.tabs)

        session.cases_listed.connect(self._show_archive)
        session.hits_listed.connect(self._count_hits)
        self.calls.suspect_wanted.connect(self._ask_name)
        self.links.suspect_wanted.connect(self._ask_name)

    def _show_archive(self) -> None:
        archive = self._session.archive
        self.calls.table.renew(archive)
        self.tabs.setTabText(0, counted(len(archive), "call"))
        self._choose_view()

    def _count_hits(self) -> None:
        waiting = self._session.waiting_hits
        self.tabs.setTabText(1, f"{counted(waiting, 'hit')} to review" if waiting else "Hits")
        if waiting > self._waiting and not self.isVisible():
            self.tabs.setCurrentWidget(self.hits)
        self._waiting = waiting
        self._choose_view()

    def _choose_view(self) -> None:
        anything = self._session.archive or self._session.hits
        self.setCurrentWidget(self.tabs if anything else self.empty)

    def _ask_name(self, calls: Sequence[ArchivedCall]) -> None:
        dialog = CallerDialog(self, self._session.suspects, calls)
        dialog.accepted.connect(lambda: self._gallery.enrol_calls(dialog.name.text(), dialog.clips))
        dialog.open()
