"""What a report covers, who reviewed it, and why it replaces an earlier one."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QComboBox, QWidget

from app.cases.issued_reports import IssuedReport, ReportOptions, standing_report
from app.job import Job
from app.workspace.laboratory import Laboratory, laboratory, set_laboratory
from forensics_gui.session.facts import when
from forensics_gui.session.notice import Notice
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.file_dialogs import choose_report
from forensics_gui.widgets.form import Form, Task, line, text_area
from forensics_gui.widgets.layout import panel, row
from forensics_gui.widgets.text import ElidedLabel, button
from forensics_gui.workers.drawing import MATPLOTLIB
from forensics_gui.workers.jobs import in_one_step


def ask_for_report(
    parent: QWidget,
    session: WindowSession,
    case: str,
    search_id: int | None,
    annex: bool = False,
    side_by_side: bool = False,
) -> None:
    """Open the report dialog. A given search is the default scope: the rest may be private."""
    workspace = session.workspace

    def read(job: Job) -> tuple[Laboratory, dict[int | None, IssuedReport | None]]:
        scopes = dict.fromkeys((search_id, None))
        return laboratory(workspace), {s: standing_report(workspace, case, s) for s in scopes}

    session.threads.queries.submit(
        read, lambda found: ReportDialog(parent, session, case, *found, annex, side_by_side)
    )


class ReportDialog(Form):
    def __init__(
        self,
        parent: QWidget,
        session: WindowSession,
        case: str,
        details: Laboratory,
        standing: dict[int | None, IssuedReport | None],
        annex: bool,
        side_by_side: bool,
    ) -> None:
        """`standing` maps a search's id, or None for the case, to the report to be replaced."""
        self.scope = QComboBox()
        for search_id in standing:
            self.scope.addItem("The whole case" if search_id is None else "This search", search_id)
        self.annex = QCheckBox("Every search, with its ranking and hashes")
        self.annex.setChecked(annex)
        self.side_by_side = QCheckBox("Picture each lead and confirmed voice beside a reference")
        self.side_by_side.setChecked(side_by_side)
        self.reviewer = line(hint="Who checked it. Left empty, the report says “Not reviewed”")
        self.amendment = text_area(lines=3)
        self.include = text_area(
            hint="Uninvolved suspects are masked, unless named here, one a line",
            lines=2,
        )
        self.draft = QCheckBox("Marked on every page. It gets no number and replaces nothing")
        self.laboratory = ElidedLabel()
        self.laboratory_button = button(
            "Change…", lambda: edit_laboratory(self, session, self._show_laboratory)
        )
        self.laboratory_button.setEnabled(not session.workspace.read_only)
        fields = {
            "&Covers": self.scope,
            "Anne&x": self.annex,
            "Side &by side": self.side_by_side,
            "&Reviewer": self.reviewer,
            "&Amendment": self.amendment,
            "Also &name": self.include,
            "&Draft": self.draft,
            "Laboratory": panel(row((self.laboratory, 1), self.laboratory_button)),
        }
        jobs = session.threads.casework
        super().__init__(parent, jobs, "Export a report", f"The case {case}", fields, "Save as…")
        self._session, self._case, self._standing = session, case, standing
        self._show_laboratory(details)
        self._offer_amendment()
        self.scope.currentIndexChanged.connect(self._offer_amendment)
        self.draft.toggled.connect(self._offer_amendment)
        self.offer(lambda: choose_report(self, case, self._write))

    @property
    def _replaced(self) -> IssuedReport | None:
        return None if self.draft.isChecked() else self._standing[self.scope.currentData()]

    def _show_laboratory(self, details: Laboratory) -> None:
        self.laboratory.setText(laboratory_words(details))

    def _offer_amendment(self) -> None:
        earlier = self._replaced
        self.annex.setEnabled(self.scope.currentData() is None)
        self.amendment.setEnabled(earlier is not None)
        self.amendment.setPlaceholderText(
            f"This replaces report {earlier.number} of {when(earlier.issued_at)}. Say why."
            if earlier
            else "No earlier report is replaced."
        )

    def _write(self, path: Path, overwrite: bool) -> None:
        session, case, search_id = self._session, self._case, self.scope.currentData()
        why = self.amendment.toPlainText() if self._replaced else ""
        include = tuple(filter(str.strip, self.include.toPlainText().splitlines()))
        options = ReportOptions(
            self.reviewer.text(),
            why,
            self.draft.isChecked(),
            include,
            self.side_by_side.isChecked(),
        )
        how = {"overwrite": overwrite, "annex": self.annex.isChecked()}

        def work(job: Job) -> Notice:
            with MATPLOTLIB:
                from app.report import write_report  # matplotlib is slow to load

                made = write_report(session.workspace, case, path, job, search_id, options, **how)
            name = f"Report {made.issued.number}" if made.issued else "The unnumbered report"
            scope = "the whole" if search_id is None else "one search"
            words = f"{name} on {scope} of {case} is saved as {path}"
            return Notice(words, made.warnings, "attention" if made.warnings else "plain", path)

        def written(notice: Notice) -> None:
            session.noticed.emit(notice)
            session.refresh_case()

        self.run(work, written)


def laboratory_words(details: Laboratory) -> str:
    parts = (details.name, details.address, details.contact)
    return " · ".join(part for part in parts if part) or "None is named yet."


def edit_laboratory(
    parent: QWidget, session: WindowSession, stored: Callable[[Laboratory], object]
) -> None:
    def ask(now: Laboratory) -> None:
        name, address, contact = line(now.name), line(now.address), line(now.contact)

        def prepare() -> Task[Laboratory]:
            details = Laboratory(name.text(), address.text(), contact.text())
            return in_one_step(set_laboratory, session.workspace, details)

        fields = {"&Name": name, "&Address": address, "&Contact": contact}
        intro = "Every later report of this workspace names it."
        form = Form(parent, session.threads.casework, "The laboratory", intro, fields, "Save")
        form.ask(prepare, stored)

    session.threads.queries.submit(lambda job: laboratory(session.workspace), ask)
