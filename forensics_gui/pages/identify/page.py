"""The Identify page: calls go in, and each comes back with its outcome."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app import demo
from app.intake import source_name
from app.outcome import SHORT_TITLES
from app.outcome.numbers import counted
from app.records import Failure
from forensics_gui.dialogs.raw_format import FormatQuestions
from forensics_gui.pages.identify.calls import Call, Calls
from forensics_gui.results.view import ResultView
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.empty import Empty
from forensics_gui.widgets.file_dialogs import choose_recordings
from forensics_gui.widgets.layout import column, panel, row, stack
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.search_form import SearchForm
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import button


class IdentifyPage(QWidget):
    enrolment_wanted = Signal()

    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self.calls = Calls(session)
        self._formats = FormatQuestions(self, session)
        self.again_button = button("Search &again", self.search_again)
        self.again_button.setToolTip("Search for this call again, with the settings on the left")
        self.form = SearchForm(session, self.again_button, button("&Open calls…", self.choose))
        self.table = Table[Call](
            "Calls",
            [Column("Call", lambda call: source_name(call.source)), Column("Outcome", _status, 12)],
            lambda call: call.number,
        )
        self.clear_button = button("Clear list", self.calls.clear)
        self.clear_button.setToolTip("The searches stay in their cases")
        self._list = panel(column(self.table, self.clear_button))
        self.result = ResultView(session)

        self.no_suspects = Empty(
            "Enrol a suspect first",
            "Trident compares a call with the suspects in its gallery, which is empty. "
            "One to three clips of a suspect's voice are enough.",
            button("Enrol a suspect…", self.enrolment_wanted.emit, "primary"),
        )
        self.no_calls = Empty("Drop a call here", "", button("Open calls…", self.choose, "primary"))
        self._results = panel(row((self._list, 2), (self.result, 7)))
        self.stack = stack(self.no_calls, self.no_suspects, self._results)
        self.setLayout(column(self.form, (self.stack, 1), spacing=10))

        self.calls.added.connect(self._show_calls)
        self.calls.changed.connect(self._show_calls)
        self.calls.format_wanted.connect(self._ask_format)
        self.result.format_wanted.connect(lambda: self._ask_format(self.table.current))
        self.table.picked.connect(self._show_call)
        session.suspects_listed.connect(self._choose_view)
        self.again_button.setEnabled(False)
        if session.demo:
            self.form.case.setText(demo.CASE)
            self.calls.recall_demo()

    def choose(self) -> None:
        choose_recordings(self, "Open calls", self.take)

    def take(self, paths: Sequence[Path]) -> None:
        self.calls.search(paths, self.form.options())

    def search_again(self) -> None:
        if self.table.current is not None:
            self.calls.repeat(self.table.current, self.form.options())

    def _ask_format(self, call: Call | None) -> None:
        if call is not None and isinstance(call.source, Path):
            self._formats.ask(
                call.source, lambda raw: self.calls.read_as(call, raw, self.form.options())
            )

    def _show_calls(self, select: int | None = None) -> None:
        calls = self.calls.calls
        self.table.fill(list(calls), select)
        self._list.setVisible(len(calls) > 1)
        self.clear_button.setEnabled(not any(call.waiting for call in calls))
        self._choose_view()

    def _choose_view(self) -> None:
        suspects = len(self._session.suspects)
        self.no_calls.advice.setText(
            f"It will be compared with {counted(suspects, 'suspect')}. "
            "Name the case above, then drop one recording or several. A folder becomes a batch."
        )
        empty = self.no_calls if suspects else self.no_suspects
        self.stack.setCurrentWidget(self._results if self.calls.calls else empty)

    def _show_call(self) -> None:
        call = self.table.current
        self.again_button.setEnabled(call is not None and not call.waiting)
        name = source_name(call.source) if call else ""
        if call is None:
            self.result.show_words("", "")
        elif call.result is not None:
            self.result.show_result(call.result)
            headerless = isinstance(call.result, Failure) and call.result.headerless
            self.result.format_button.setVisible(headerless and isinstance(call.source, Path))
        elif call.waiting:
            self.result.show_words("Searching…", f"The outcome for {name} will be here.")
        else:
            self.result.show_words(
                "Not searched",
                f"The work stopped before {name} was searched, and nothing of it is "
                "stored. Search again starts it afresh.",
            )


def _status(call: Call) -> str:
    if call.result is not None:
        return SHORT_TITLES[call.result.outcome]
    return "Waiting…" if call.waiting else "Not searched"
