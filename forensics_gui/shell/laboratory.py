"""The Laboratory place: what belongs to the whole workspace, and to no one case."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from forensics_gui.session.gallery import GalleryActions
from forensics_gui.session.state import WindowSession
from forensics_gui.shell.lazy import Lazy
from forensics_gui.widgets.layout import column, tabs

if TYPE_CHECKING:
    from forensics_gui.pages.archive.page import ArchivePage
    from forensics_gui.pages.custody.page import CustodyPage
    from forensics_gui.pages.engine.page import EnginePage
    from forensics_gui.pages.suspects.page import SuspectsPage
    from forensics_gui.pages.validation.page import ValidationPage


class Laboratory(QWidget):
    restore_wanted = Signal()
    review_wanted = Signal(str)  # a case's name

    def __init__(self, session: WindowSession, gallery: GalleryActions) -> None:
        super().__init__()
        self._session, self._gallery = session, gallery
        self.suspects, self.archive = Lazy(session, self._suspects), Lazy(session, self._archive)
        self.engine, self.validation = Lazy(session, self._engine), Lazy(session, self._validation)
        self.custody = Lazy(session, self._custody)
        parts: dict[str, QWidget] = {
            "Suspects": self.suspects,
            "Archive": self.archive,
            "Engine": self.engine,
            "Validation": self.validation,
            "Custody": self.custody,
        }
        self.tabs = tabs("Parts of the laboratory", parts, "page")
        self.setLayout(column(self.tabs))

    def show_counts(self, hits: int, due: int) -> None:
        """`hits` wait in cases that aren't open, and `due` retention dates have passed."""
        archive = f"Archive ({hits:,} to review)" if hits else "Archive"
        self.tabs.setTabText(self.tabs.indexOf(self.archive), archive)
        custody = f"Custody ({due:,} due)" if due else "Custody"
        self.tabs.setTabText(self.tabs.indexOf(self.custody), custody)

    def _suspects(self) -> SuspectsPage:
        from forensics_gui.pages.suspects.page import SuspectsPage

        return SuspectsPage(self._session, self._gallery)

    def _archive(self) -> ArchivePage:
        from forensics_gui.pages.archive.page import ArchivePage

        page = ArchivePage(self._session, self._gallery)
        page.review_wanted.connect(self.review_wanted)
        return page

    def _engine(self) -> EnginePage:
        from forensics_gui.pages.engine.page import EnginePage

        page = EnginePage(self._session)
        page.validation_wanted.connect(lambda: self.tabs.setCurrentWidget(self.validation))
        return page

    def _validation(self) -> ValidationPage:
        from forensics_gui.pages.validation.page import ValidationPage

        return ValidationPage(self._session)

    def _custody(self) -> CustodyPage:
        from forensics_gui.pages.custody.page import CustodyPage

        page = CustodyPage(self._session)
        page.safekeeping.restore_wanted.connect(self.restore_wanted)
        return page
