"""The open case's calls, a row for each."""

from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime

from PySide6.QtCore import QItemSelectionModel, Signal
from PySide6.QtGui import QShowEvent

from app.cases.call_records import number_matches
from app.cases.calls import list_calls
from app.records.findings import Call, Status
from forensics_gui.dialogs.calls import written
from forensics_gui.pages.calls.chips import Chips, chip_text
from forensics_gui.session.finding import Findable
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.workers.jobs import LatestQuery

FIRST_CALLS = 100  # the rest are read once the analyst scrolls, filters or sorts
_URGENCY = {status: place for place, status in enumerate(Status)}
_TIME, _FROM, _TO, _EXHIBIT, _VOICES, _NOTES = range(2, 8)


class _FindableCalls(Findable[Call]):
    def __init__(self, calls: Sequence[Call]) -> None:
        super().__init__(calls, map(_text_to_find, calls))

    def containing(self, wanted: str) -> list[Call]:
        """Digits also find a telephone number, however either is spaced."""
        found = {call.number for call in super().containing(wanted)}
        if not any(map(str.isalpha, wanted)):
            ends = {end for call in self for end in _numbers(call)}
            fitting = {end for end in ends if number_matches(end, wanted)}
            found |= {call.number for call in self if fitting.intersection(_numbers(call))}
        return [call for call in self if call.number in found]


class CallTable(Table[Call]):
    listed = Signal()

    def __init__(self, session: WindowSession) -> None:
        super().__init__("Calls", _columns(), lambda call: call.number)
        self.total: int | None = None  # of the case's calls; None until they are read
        self._session = session
        self._reading = LatestQuery(session.threads.queries)
        self._calls = _FindableCalls(())
        self._days: tuple[date | None, date | None] = None, None
        self._all = self._stale = False
        self._then: Callable[[], object] | None = None
        self.filter = self.filter_box("Filter by name, status, number, exhibit or file")
        self.allow_sorting()
        self.setItemDelegateForColumn(_VOICES, Chips(self))
        self.setSelectionMode(self.SelectionMode.ExtendedSelection)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 12)
        self.setAccessibleDescription("Enter opens the call.")

        for wanted in (
            self.filter.textChanged,
            self.horizontalHeader().sortIndicatorChanged,
            self.verticalScrollBar().valueChanged,
        ):
            wanted.connect(lambda *_: self.read_all())
        session.case_opened.connect(self._forget)
        session.case_changed.connect(self._read_if_shown)

    @property
    def chosen(self) -> list[Call]:
        rows = sorted(index.row() for index in self.selectionModel().selectedRows())
        return [self.rows.shown[row] for row in rows]

    def read(self) -> None:
        workspace, case = self._session.workspace, self._session.case
        limit, self._stale = None if self._all else FIRST_CALLS, False

        def work() -> tuple[_FindableCalls, int]:
            page = list_calls(workspace, case, limit=limit)
            return _FindableCalls(page.calls), page.total

        self._reading.ask(work, lambda found: self._take(*found))

    def read_all(self, then: Callable[[], object] | None = None) -> None:
        """`then` is called once every call is listed."""
        self._all = True
        if len(self._calls) < (self.total or 0) or self._stale:
            self._then = then or self._then
            self.read()
        elif then:
            then()

    def selectAll(self) -> None:
        self.read_all(super().selectAll)

    def keep_days(self, first: date | None, last: date | None) -> None:
        """Show only the calls from `first` to `last`, by the dates that their rows show."""
        self._days = first, last
        self.say_when_empty("No call has these dates." if first or last else "")
        self._fill()
        self.read_all()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if self._stale or self.total is None:
            self._read_if_shown()

    def _read_if_shown(self) -> None:
        if self._session.overview is None:
            self._stale = False
            self._reading.forget()
            stored = any(case.name == self._session.case for case in self._session.cases)
            self._take(_FindableCalls(()), None if stored else 0)
        elif self.isVisible() or not self.total:
            self.read()
        else:
            self._stale = True

    def _forget(self) -> None:
        self._reading.forget()
        self._then = None
        self._take(_FindableCalls(()), None)
        self.filter.clear()
        self._all = self.rows.is_sorted

    def _take(self, calls: _FindableCalls, total: int | None) -> None:
        changed, self._calls, self.total = calls != self._calls, calls, total
        if changed:
            self._fill()
        self.listed.emit()
        if self._then and len(calls) == total:
            then, self._then = self._then, None
            then()

    def _fill(self) -> None:
        calls, chosen = self._calls, {call.number for call in self.chosen}
        if any(self._days):
            first, last = self._days[0] or date.min, self._days[1] or date.max
            dated = [c for c in calls if c.details.time and first <= c.details.time.date() <= last]
            calls = _FindableCalls(dated)
        self.renew(calls)
        if len(chosen) > 1:
            flag = QItemSelectionModel.SelectionFlag
            for row in (n for n, call in enumerate(self.rows.shown) if call.number in chosen):
                self.selectionModel().select(self.rows.index(row, 0), flag.Select | flag.Rows)
        for number in (_TIME, _FROM, _TO, _EXHIBIT, _NOTES):  # empty columns stay narrow
            column = self.rows.columns[number]
            longest = max(map(column.text, self._calls), key=len, default="")[:26]
            widths = map(self.fontMetrics().horizontalAdvance, (longest, f"{column.title} ↑"))
            self.setColumnWidth(number, max(widths) + 22)


def _columns() -> list[Column[Call]]:
    def detail(title: str, text: Callable[[Call], str]) -> Column[Call]:
        return Column(title, text, 8, order=lambda call: text(call) or None)

    return [
        Column("Call", lambda call: str(call.number), 5, True, lambda call: call.number),
        Column("File", lambda call: call.file, 22),
        Column("Time", lambda call: written(call.details.time), 8, order=_instant),
        detail("From", lambda call: call.details.from_number),
        detail("To", lambda call: call.details.to_number),
        detail("Exhibit", lambda call: call.details.exhibit),
        Column("Voices", lambda call: "; ".join(map(chip_text, call.findings)), order=_urgency),
        Column("Notes", lambda c: str(c.note_count or ""), 5, True, lambda c: c.note_count or None),
    ]


def _instant(call: Call) -> datetime | None:
    """Times without a UTC offset sort as UTC."""
    time = call.details.time
    return time and (time if time.tzinfo else time.replace(tzinfo=UTC))


def _urgency(call: Call) -> tuple[int, str] | None:
    return min(((_URGENCY[each.status], chip_text(each)) for each in call.findings), default=None)


def _numbers(call: Call) -> tuple[str, str]:
    return call.details.from_number, call.details.to_number


def _text_to_find(call: Call) -> str:
    details = written(call.details.time), *_numbers(call), call.details.exhibit
    return "\n".join((f"Call {call.number}", call.file, *details, *map(chip_text, call.findings)))
