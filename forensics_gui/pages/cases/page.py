"""The Cases page: each case's details, and its searches and comparisons as they were made."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.batches.export import export_searches
from app.cases import list_comparisons, list_searches
from app.outcome import SHORT_TITLES
from app.outcome.excerpts import titled
from app.outcome.numbers import counted
from app.records import Case, Comparison, Search
from app.workspace import Workspace
from forensics_gui.pages.cases.bundles import Bundles
from forensics_gui.pages.cases.case_file import CaseFile
from forensics_gui.pages.cases.dialogs import ask_details
from forensics_gui.pages.cases.rerun import rerun
from forensics_gui.results.view import ResultView
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.empty import Empty
from forensics_gui.widgets.exports import Exports, Writer
from forensics_gui.widgets.layout import column, panel, row, stack, tabs
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import button, label
from forensics_gui.workers.jobs import LatestQuery


class CasesPage(QWidget):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self._wanted: str | None = None  # a new case, to select once listed
        self._listing = LatestQuery(session.threads.queries)
        self.table = Table[Case](
            "Cases",
            [
                Column("Case", lambda case: case.name),
                Column("Results", lambda c: f"{c.search_count + c.comparison_count:,}", 7, True),
            ],
            lambda case: case.name,
        )
        self.filter = self.table.filter_box("Filter by case")
        self.searches = Table[Search | Comparison](
            "Searches and comparisons of the case",
            [
                Column("Call", _subject),
                Column("Outcome", lambda search: SHORT_TITLES[search.outcome], 12),
            ],
            lambda result: (isinstance(result, Search), result.id),
            "Nothing has been searched yet.",
        )
        self.count = label(role="muted")
        self.result = ResultView(session)
        self.exports = Exports(session, self._exported)
        self.bundles = Bundles(self, session)
        self.file = CaseFile(session, self.bundles)
        self.tabs = tabs("Parts of the case", {"Result": self.result, "Case": self.file}, "page")
        self.rerun_button = button("Rer&un", self._rerun)
        self.rerun_button.setToolTip("Make this search again as it was made, and compare")
        self.rerun_button.setEnabled(False)
        self.new_button = button("&New…", self.open_case)
        self.import_button = button("&Import…", self.bundles.choose)
        for adding in (self.new_button, self.import_button):
            adding.setEnabled(not session.workspace.read_only)
        title = row(label("Cases", "title"), None, self.count)
        cases = self.filter, (self.table, 2), row(self.new_button, self.import_button)
        left = column(title, *cases, (self.searches, 3), row(self.rerun_button, self.exports))
        self._full = panel(row((left, 2), (self.tabs, 7)))
        self.empty = Empty(
            "No cases yet",
            "A case opens with its first search. Name it on the Identify page and drop a call; "
            "every search can then be reopened and exported here.",
            button("New case…", self.open_case),
            button("Import a bundle…", self.bundles.choose),
        )
        self.stack = stack(self.empty, self._full)
        self.setLayout(column(self.stack))

        session.cases_listed.connect(self._show_cases)
        self.table.picked.connect(self._list_searches)
        self.searches.picked.connect(self._show_search)
        self.searches.clicked.connect(lambda: self.tabs.setCurrentWidget(self.result))
        self.searches.opened.connect(lambda: self.tabs.setCurrentWidget(self.result))
        self.result.voices.picked.connect(lambda voice: self.searches.select((True, voice.id)))
        self.bundles.imported.connect(self._select_when_listed)

    def open_case(self) -> None:
        ask_details(
            self, self._session, None, lambda details: self._select_when_listed(details.name)
        )

    def showEvent(self, event: QShowEvent) -> None:
        self._list_searches()

    def _select_when_listed(self, case: str) -> None:
        self._wanted = case
        self.filter.clear()
        self.tabs.setCurrentWidget(self.file)
        self._session.list_cases()

    def _rerun(self) -> None:
        if isinstance(search := self.searches.current, Search):
            rerun(self, self._session, search.id)

    def _exported(self) -> tuple[str, Writer] | None:
        case = self.table.current
        if case is None:
            return None
        return case.name, partial(export_searches, self._session.workspace, case.name)

    def _show_cases(self) -> None:
        cases = self._session.cases
        self.table.renew(cases)
        if self._wanted is not None:
            self.table.select(self._wanted)
            self._wanted = None
        self.count.setText(counted(len(cases), "case"))
        self.stack.setCurrentWidget(self._full if cases else self.empty)

    def _list_searches(self) -> None:
        case, workspace = self.table.current, self._session.workspace
        self._listing.forget()
        self.file.show_case(case.name if case else "")
        if case is None:
            self.searches.fill([])
        elif self.isVisible():  # or a batch would list its case again after every call
            self._listing.ask(lambda: _results(workspace, case), self.searches.renew)

    def _show_search(self) -> None:
        self.rerun_button.setEnabled(isinstance(self.searches.current, Search))
        if self.searches.current is None:
            self.result.show_words("", "")
        elif isinstance(self.searches.current, Comparison):
            self.result.show_result(self.searches.current)
        else:
            self.result.show_stored(self.searches.current.id)


def _results(workspace: Workspace, case: Case) -> list[Search | Comparison]:
    return [*list_searches(workspace, case.name, 1), *list_comparisons(workspace, case.name)]


def _subject(result: Search | Comparison) -> str:
    if isinstance(result, Search):
        return titled(result)
    return f"{result.recording.name} with {result.against}"
