"""The report on the open case: its conclusion, its pages, and those that were issued."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QCheckBox, QWidget

from app.outcome.numbers import counted
from forensics_gui.dialogs.report import ask_for_report
from forensics_gui.pages.report.conclusion import Conclusion
from forensics_gui.pages.report.issued import IssuedReports
from forensics_gui.pages.report.preview import Preview
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.text import ElidedLabel, button, label


class ReportPage(QWidget):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self.conclusion, self.issued = Conclusion(session), IssuedReports(session)
        self.preview, self.waiting = Preview(session), ElidedLabel("muted")
        self.annex = QCheckBox("With the &annex")
        self.annex.setToolTip("Every search, with its ranking and hashes")
        self.side_by_side = QCheckBox("Voices side &by side")
        self.side_by_side.setToolTip("Picture each lead and confirmed voice beside a reference")
        self.export_button = button("Export PDF…", self.export, "primary")
        left = column((self.conclusion, 3), (self.issued, 2), spacing=16)
        extras = row(self.side_by_side, self.annex)
        top = row(label("Preview", "heading"), (self.waiting, 1), extras, self.export_button)
        self.setLayout(row((left, 2), (column(top, (self.preview, 1)), 3), spacing=16))
        self.main_control: QWidget = self.conclusion.editor

        self.side_by_side.toggled.connect(self._show_case)
        self.annex.toggled.connect(self._show_case)
        session.case_opened.connect(self._show_case)
        session.case_changed.connect(self._show_case)

    def export(self) -> None:
        session, case, extras = self._session, self._session.case, self._extras
        self.conclusion.save(lambda: ask_for_report(self, session, case, None, *extras))

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self._show_case()

    @property
    def _extras(self) -> tuple[bool, bool]:
        return self.annex.isChecked(), self.side_by_side.isChecked()

    def _show_case(self) -> None:
        overview = self._session.overview
        waiting = overview.waiting if overview else 0
        self.waiting.setText(f"Still to review: {counted(waiting, 'finding')}" * bool(waiting))
        self.export_button.setEnabled(overview is not None)
        if overview is None:
            self.preview.clear("The report appears here once the case has a call.")
        elif self.isVisible():
            self.preview.make(*self._extras)
