"""The Cases page: every stored search and comparison, as it was when it was made."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from app.batches.export import export_case
from app.cases import list_comparisons, list_searches
from app.excerpts import titled
from app.outcome import counted
from app.records import Case, Comparison, Search
from app.workspace import Workspace
from forensics_gui.viewmodels.facts import SHORT_TITLES
from forensics_gui.viewmodels.rows import Column
from forensics_gui.viewmodels.session import Session
from forensics_gui.views.result import ResultView
from forensics_gui.widgets.empty import Empty
from forensics_gui.widgets.exports import Exports, Writer
from forensics_gui.widgets.layout import column, panel, row
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import label
from forensics_gui.workers.jobs import Latest


class CasesPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._listing = Latest(session.threads.queries)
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
        )
        self.count = label(role="muted")
        self.result = ResultView(session)
        self.exports = Exports(session, self._exported)
        title = row(label("Cases", "title"), None, self.count)
        left = column(title, self.filter, (self.table, 2), (self.searches, 3), self.exports)
        self._full = panel(row((left, 2), (self.result, 7)))
        self.empty = Empty(
            "No cases yet",
            "A case opens with its first search. Name it on the Identify page and drop a call; "
            "every search can then be reopened and exported here.",
        )
        self.stack = QStackedWidget()
        self.stack.addWidget(self.empty)
        self.stack.addWidget(self._full)
        self.setLayout(column(self.stack))

        session.cases_listed.connect(self._show_cases)
        self.table.picked.connect(self._list_searches)
        self.searches.picked.connect(self._show_search)

    def showEvent(self, event: QShowEvent) -> None:
        self._list_searches()

    def _exported(self) -> tuple[str, Writer] | None:
        case = self.table.current
        if case is None:
            return None
        return case.name, partial(export_case, self._session.workspace, case.name)

    def _show_cases(self) -> None:
        cases = self._session.cases
        self.table.fill(cases)
        self.count.setText(counted(len(cases), "case"))
        self.stack.setCurrentWidget(self._full if cases else self.empty)

    def _list_searches(self) -> None:
        case, workspace = self.table.current, self._session.workspace
        self._listing.forget()
        if case is None:
            self.searches.fill([])
        elif self.isVisible():  # or a batch would list its case again after every call
            self._listing.ask(lambda: _results(workspace, case), self.searches.fill)

    def _show_search(self) -> None:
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
