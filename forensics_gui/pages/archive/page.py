"""The archive of every case: the voices that matched nobody, and the links between them."""

from collections.abc import Sequence

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from app.cases.archive import list_archive
from app.outcome.numbers import counted
from app.records import ArchivedCall
from forensics_gui.dialogs.enrol import CallerDialog
from forensics_gui.pages.archive.links import LinksView
from forensics_gui.pages.archive.voices import VoicesView
from forensics_gui.session.gallery import GalleryActions
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.empty import Empty
from forensics_gui.widgets.layout import tabs
from forensics_gui.workers.jobs import LatestQuery


class ArchivePage(QStackedWidget):
    def __init__(self, session: WindowSession, gallery: GalleryActions) -> None:
        super().__init__()
        self._session, self._gallery = session, gallery
        self._listing = LatestQuery(session.threads.queries)
        self.voices, self.links = VoicesView(session), LinksView(session)
        parts = {"Voices": self.voices, "Linked across cases": self.links}
        self.tabs = tabs("Parts of the archive", parts, "part")
        self.empty = Empty(
            "The archive is empty",
            "A voice that matches nobody in an open-set search is kept here, whatever its case. "
            "Each later enrolment is compared with it.",
        )
        self.addWidget(self.tabs)
        self.addWidget(self.empty)
        session.cases_listed.connect(self._list)
        self.voices.suspect_wanted.connect(self._ask_name)
        self.links.suspect_wanted.connect(self._ask_name)

    def showEvent(self, event: QShowEvent) -> None:
        self._list()

    def _list(self) -> None:
        if self.isVisible():
            self._listing.ask(lambda: list_archive(self._session.workspace), self._show)

    def _show(self, archive: list[ArchivedCall]) -> None:
        self.voices.show_archive(archive)
        self.links.show_archive(archive)
        self.tabs.setTabText(0, counted(len(archive), "voice"))
        self.setCurrentWidget(self.tabs if archive else self.empty)

    def _ask_name(self, calls: Sequence[ArchivedCall]) -> None:
        dialog = CallerDialog(self, self._session.suspects, calls)
        dialog.accepted.connect(lambda: self._gallery.enrol_calls(dialog.name.text(), dialog.clips))
        dialog.open()
