"""The reports that were issued, each of which can be saved again from the workspace's own copy."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from app.cases.issued_reports import IssuedReport, list_reports, successors
from app.output.kept_reports import kept_reports, save_report
from app.workspace import Workspace
from forensics_gui.session.facts import when
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.case_reading import CaseReading
from forensics_gui.widgets.file_dialogs import choose_target
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import button, label
from forensics_gui.workers.jobs import in_one_step


class IssuedReports(QWidget):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self._kept: list[int] = []
        self._successors: dict[int, int] = {}
        columns: list[Column[IssuedReport]] = [
            Column("No.", lambda report: str(report.number), 3, numeric=True),
            Column("Issued", lambda report: when(report.issued_at), 15),
            Column("State", self._state),
        ]
        self.table = Table("Issued reports", columns, lambda r: r.number, "None has been issued.")
        self.about = label(role="muted", wrap=True)
        self.copy_button = button("&Save a copy…", self._save_copy)
        self.copy_button.setToolTip("Exactly as it was issued. No new report is made")
        top = row(label("Issued reports", "heading"), None, self.copy_button)
        self.setLayout(column(top, (self.table, 1), self.about))
        self.table.picked.connect(self._show_report)
        self.table.opened.connect(self.copy_button.click)
        CaseReading(self, session, _read, self._show_reports)

    def _state(self, report: IssuedReport) -> str:
        later = self._successors.get(report.number)
        return f"Replaced by report {later}" if later else "Stands"

    def _show_reports(self, found: tuple[list[IssuedReport], list[int]] | None) -> None:
        reports, self._kept = found or ([], [])
        self._successors = successors(reports)
        self.table.fill(reports[::-1], reports[-1].number if reports else None)
        self._show_report()

    def _show_report(self) -> None:
        report = self.table.current
        self.copy_button.setEnabled(report is not None and report.number in self._kept)
        self.about.setText(_particulars(report) if report else "")

    def _save_copy(self) -> None:
        session, case, report = self._session, self._session.case, self.table.current
        assert report is not None
        number = report.number

        def write(path: Path, overwrite: bool) -> None:
            saved = f"Report {number} of {case} is saved as {path}"
            work = in_one_step(
                save_report, session.workspace, case, number, path, overwrite=overwrite
            )
            session.run("Saving", work, lambda _: session.tell(saved, file=path))

        choose_target(self, "PDF", case, f"report {number}", write)


def _read(workspace: Workspace, case: str) -> tuple[list[IssuedReport], list[int]]:
    return list_reports(workspace, case), kept_reports(workspace, case)


def _particulars(report: IssuedReport) -> str:
    review = f"Reviewed by {report.reviewer}." if report.reviewer else "Not reviewed."
    replaces = f" Replaces report {report.replaces}. {report.reason}" if report.replaces else ""
    return f"On {report.scope}. {review}{replaces}"
