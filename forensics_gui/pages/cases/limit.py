"""Choosing the suspects for whom a case's calls are searched."""

from PySide6.QtWidgets import QWidget

from app.cases.people import limit_suspects
from app.outcome.numbers import counted
from app.records import Suspect
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.form import Form, Task
from forensics_gui.widgets.layout import column, panel, row
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import button, label
from forensics_gui.workers.jobs import in_one_step

_INTRO = (
    "The case's calls are searched only for the suspects whom you tick, or for everyone if you "
    "tick nobody. Its findings follow, and its stored searches stay as they are."
)


class LimitDialog(Form):
    def __init__(self, parent: QWidget, session: WindowSession) -> None:
        assert session.overview is not None
        self.ticked = ticked = {person.id for person in session.overview.limited_to}
        self.table = Table[Suspect](
            "Suspects",
            [
                Column("Searched", lambda suspect: "✓" * (suspect.id in ticked), 8),
                Column("Suspect", lambda suspect: suspect.name),
            ],
            lambda suspect: suspect.id,
            "Nobody is enrolled.",
        )
        self.table.setMinimumHeight(13 * self.table.fontMetrics().height())
        self.count = label(role="muted")
        self.clear_button = button("Tick &nobody", lambda: self._tick(set(ticked)))
        box = self.table.filter_box("Filter by name")
        field = panel(column(box, self.table, row(self.count, None, self.clear_button)))
        field.setFocusProxy(self.table)
        jobs, case = session.threads.casework, session.case
        super().__init__(parent, jobs, "Limit the suspects", _INTRO, {"&Suspects": field}, "Save")
        self.table.fill(session.suspects)
        self.table.clicked.connect(self._tick_current)
        self.table.opened.connect(self._tick_current)
        self._tick(set())

        def prepare() -> Task[object]:
            ids = sorted(ticked)
            return in_one_step(limit_suspects, session.workspace, case, ids, session.examiner)

        self.ask(prepare, lambda _: session.refresh_case())

    def _tick_current(self) -> None:
        if self.table.current is not None:
            self._tick({self.table.current.id})

    def _tick(self, toggled: set[int]) -> None:
        self.ticked ^= toggled
        words = counted(len(self.ticked), "suspect") if self.ticked else "Every suspect"
        self.count.setText(f"{words} will be searched. Space ticks one.")
        self.table.viewport().update()
