"""The open case's own page: its particulars, and its searches as they were made."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.cases.details import CaseDetails
from forensics_gui.pages.cases.bundles import Bundles
from forensics_gui.pages.cases.case_file import CaseFile
from forensics_gui.pages.cases.dialogs import ask_details
from forensics_gui.pages.cases.searches import StoredSearches
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.empty import Empty
from forensics_gui.widgets.layout import column, stack, tabs
from forensics_gui.widgets.text import button


class CasePage(QWidget):
    created = Signal(str)  # a new case's name

    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self.bundles = Bundles(self, session)
        self.file, self.searches = CaseFile(session, self.bundles), StoredSearches(session)
        parts = {"Details": self.file, "Searches": self.searches}
        self.tabs = tabs("Parts of the case", parts, "page")
        self.empty = Empty(
            "This case holds nothing yet",
            "Drop a call to begin it. A new case keeps its calls apart, under a name of its own.",
            button("New case…", self.new_case, "primary"),
            button("Import a bundle…", self.bundles.choose),
        )
        self._stack = stack(self.tabs, self.empty)
        self.setLayout(column(self._stack))
        session.case_changed.connect(self._choose_view)
        self.bundles.imported.connect(lambda: session.list_cases())

    def new_case(self) -> None:
        def made(details: CaseDetails) -> None:
            self._session.list_cases()
            self.created.emit(details.name)

        ask_details(self, self._session, None, made)

    def _choose_view(self) -> None:
        self._stack.setCurrentWidget(self.tabs if self._session.overview else self.empty)
