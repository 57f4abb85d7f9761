"""The open case's searches and comparisons as they were made: the evidence under its findings."""

from collections import defaultdict
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.batches.export import export_searches
from app.cases import list_comparisons, list_searches
from app.cases.calls import list_calls
from app.outcome import SHORT_TITLES
from app.outcome.excerpts import titled
from app.outcome.findings import headline
from app.records import Comparison, Search
from app.records.findings import Finding
from app.workspace import Workspace
from forensics_gui.pages.cases.rerun import rerun
from forensics_gui.results.view import ResultView
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.exports import Exports, Writer
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import button
from forensics_gui.workers.jobs import LatestQuery

_Labels = dict[tuple[bool, int], tuple[str, str]]  # which call and who, by a result's key


class StoredSearches(QWidget):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self._listing = LatestQuery(session.threads.queries)
        self._labels: _Labels = {}
        self.table = Table[Search | Comparison](
            "Searches and comparisons of the case",
            [
                Column("Call", lambda result: self._labels[_key(result)][0], 15),
                Column("Who, today", lambda result: self._labels[_key(result)][1]),
                Column("Outcome", lambda search: SHORT_TITLES[search.outcome], 12),
            ],
            _key,
            "Nothing has been searched yet.",
        )
        self.filter = self.table.filter_box("Filter by call or person")
        self.result = ResultView(session)
        self.result.title_of = lambda search: self._labels.get(_key(search), [titled(search)])[0]
        self.exports = Exports(session, self._exported)
        self.rerun_button = button("Rer&un", self._rerun)
        self.rerun_button.setToolTip("Make this search again as it was made, and compare")
        self.rerun_button.setEnabled(False)
        left = column(self.filter, self.table, row(self.rerun_button, self.exports))
        self.setLayout(row((left, 6), (self.result, 11)))

        session.case_opened.connect(self._forget)
        session.case_changed.connect(self._list)
        self.table.picked.connect(self._show_search)
        self.result.voices.picked.connect(lambda voice: self.table.select((True, voice.id)))
        self._show_search()

    def showEvent(self, event: QShowEvent) -> None:
        self._list()

    def _rerun(self) -> None:
        if isinstance(search := self.table.current, Search):
            rerun(self, self._session, search.id)

    def _exported(self) -> tuple[str, Writer]:
        session = self._session
        return session.case, partial(export_searches, session.workspace, session.case)

    def _forget(self) -> None:
        self._listing.forget()
        self.filter.clear()
        self.table.fill([])

    def _list(self) -> None:
        session = self._session
        if session.overview and self.isVisible():  # or a batch would list it after every call
            self._listing.ask(partial(_results, session.workspace, session.case), self._show_list)

    def _show_list(self, read: tuple[list[Search | Comparison], _Labels]) -> None:
        results, labels = read
        self._labels |= labels  # the table reads those of its old rows until it has the new ones
        self.table.renew(results)

    def _show_search(self) -> None:
        current = self.table.current
        self.rerun_button.setEnabled(isinstance(current, Search))
        if current is None:
            self.result.show_words("", "")
        elif isinstance(current, Comparison):
            self.result.show_result(current)
        else:
            self.result.show_stored(current.id)


def _key(result: Search | Comparison) -> tuple[bool, int]:
    return isinstance(result, Search), result.id


def _results(workspace: Workspace, case: str) -> tuple[list[Search | Comparison], _Labels]:
    searches, comparisons = list_searches(workspace, case, 1), list_comparisons(workspace, case)
    calls, voices = list_calls(workspace, case).calls, defaultdict(list)
    for finding in (finding for call in calls for finding in call.findings):
        for search_id in finding.searches:
            voices[search_id].append(finding)
    labels = {_key(each): _label(each, voices[each.id]) for each in searches}
    files = {call.sha256: f"Call {call.number}" for call in calls}
    for each in comparisons:
        call = files.get(each.recording.sha256, each.recording.name)
        labels[_key(each)] = call, f"Compared with {each.against}"
    return [*searches, *comparisons], labels


def _label(search: Search, findings: list[Finding]) -> tuple[str, str]:
    if not findings:
        return titled(search), "Corrected or moved since"
    who = "; ".join(dict.fromkeys(map(headline, findings)))
    if findings[1:]:
        return f"Calls {', '.join(str(each.call) for each in findings)}", who
    return ", ".join(filter(None, (f"Call {findings[0].call}", search.label))), who
