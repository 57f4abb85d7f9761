"""The list of calls with its filters and actions, or what to do first while there are none."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from app.batches.export import export_searches
from app.errors import CaseworkError
from app.outcome.numbers import counted
from app.privacy.subjects import case_call_subject
from forensics_gui.dialogs.calls import ask_for_details, ask_to_move, import_records
from forensics_gui.pages.calls.batch_bar import BatchBar, batch_title
from forensics_gui.pages.calls.batches import Batches
from forensics_gui.pages.calls.table import CallTable
from forensics_gui.privacy.manage import ManageButton
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.empty import Empty
from forensics_gui.widgets.exports import Exports
from forensics_gui.widgets.file_dialogs import choose_file
from forensics_gui.widgets.form import line, typed_date
from forensics_gui.widgets.key_buttons import tool
from forensics_gui.widgets.layout import column, panel, row, stack
from forensics_gui.widgets.text import ElidedLabel, button, caption, label


class Listing(QWidget):
    def __init__(
        self, session: WindowSession, batches: Batches, choose: Callable[[], None], *ways: QWidget
    ) -> None:
        """`ways` are the buttons that bring calls in, and `choose` is the usual one of them."""
        super().__init__()
        self._session, self._batches = session, batches
        table = self.table = CallTable(session)
        self.batch = BatchBar(session, batches)
        self.heading = ElidedLabel("sentence")
        self.batches_button = QPushButton("&Batches")
        self._batch_menu = QMenu(self)
        self.batches_button.setMenu(self._batch_menu)

        self.first_day, self.last_day = line(hint="YYYY-MM-DD"), line(hint="YYYY-MM-DD")
        for field in (self.first_day, self.last_day):
            field.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 15))
            field.editingFinished.connect(self._keep_days)
        days = caption("&Dates from", self.first_day), self.first_day
        filters = row((table.filter, 1), *days, caption("to", self.last_day), self.last_day)
        self.open_button = button("Open", table.opened.emit)
        self.details_button = tool(
            "Details…", self._describe, "Type time, numbers and exhibit", "F2"
        )
        self.move_button = button("&Move to a case…", self._move)
        self.manage_button = ManageButton(session)
        self.manage_button.setText("Mana&ge")
        self.records_button = button("Import call &records…", self._choose_records)
        self.records_button.setToolTip("A CSV file with each call's time, numbers and exhibit")
        self.exports = Exports(
            session,
            lambda: (session.case, partial(export_searches, session.workspace, session.case)),
        )
        on_call = self.open_button, self.details_button, self.move_button, self.manage_button
        actions = row(*on_call, None, self.records_button, label("Export", "muted"), self.exports)
        self._filled = panel(column(filters, (table, 1), actions))

        self.no_suspects = Empty(
            "Enrol a suspect first",
            "Trident compares a call with the suspects in its gallery, which is empty. "
            "One to three clips of a suspect's voice are enough.",
            button("Enrol a suspect…", session.enrolment_wanted.emit, "primary"),
        )
        self.no_calls = Empty("Drop calls here", "", button("Add calls…", choose, "primary"))
        self._views = stack(self._filled, self.no_calls, self.no_suspects)
        top = row((self.heading, 1), self.batches_button, *ways)
        self.setLayout(column(top, self.batch, (self._views, 1)))

        for changed in (table.listed, table.rows.modelReset, session.suspects_listed):
            changed.connect(self._show)
        table.selectionModel().selectionChanged.connect(self._offer)
        batches.changed.connect(self._list_batches)
        batches.changed.connect(self._show)
        self.batch.advanced.connect(table.read)
        session.case_opened.connect(self._clear_days)
        self._list_batches()
        self._show()

    def _show(self) -> None:
        total, rows, session = self.table.total, self.table.rows, self._session
        narrowed = self.table.filter.text() or self.first_day.text() or self.last_day.text()
        count = f"{len(rows.shown):,} of " * bool(narrowed) + counted(total or 0, "call")
        self.heading.setText(count if total else "Calls")
        self.no_calls.advice.setText(
            "Each voice is compared with the enrolled suspects, and the call is filed in "
            f"{session.case}. Drop one recording, several, or a whole folder."
        )
        empty = self.no_calls if session.suspects else self.no_suspects
        self._views.setCurrentWidget(
            empty if total == 0 and not self._batches.due else self._filled
        )
        self._offer()

    def _offer(self) -> None:
        chosen, workspace, case = self.table.chosen, self._session.workspace, self._session.case
        self.open_button.setEnabled(len(chosen) == 1)
        self.details_button.setEnabled(len(chosen) == 1)
        self.move_button.setEnabled(bool(chosen))
        self.manage_button.setEnabled(len(chosen) == 1 and not workspace.read_only)
        if chosen:
            number = chosen[0].number
            self.manage_button.look_up = partial(case_call_subject, workspace, case, number)

    def _list_batches(self) -> None:
        self._batch_menu.clear()
        for batch in self._batches.batches:
            action = self._batch_menu.addAction(batch_title(batch).replace("&", "&&"))
            action.triggered.connect(lambda checked=False, id_=batch.id: self._batches.show(id_))
        self.batches_button.setVisible(bool(self._batches.batches))

    def _keep_days(self) -> None:
        try:
            self.table.keep_days(
                typed_date(self.first_day.text()), typed_date(self.last_day.text())
            )
        except CaseworkError as error:
            self._session.tell(str(error), tone="error")

    def _clear_days(self) -> None:
        if self.first_day.text() or self.last_day.text():
            self.first_day.clear()
            self.last_day.clear()
            self._keep_days()

    def _describe(self) -> None:
        ask_for_details(self, self._session, self.table.chosen[0])

    def _move(self) -> None:
        ask_to_move(self, self._session, self.table.chosen)

    def _choose_records(self) -> None:
        session = self._session
        choose_file(self, "Call records", partial(import_records, self, session, session.case))
