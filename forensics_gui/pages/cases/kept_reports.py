"""Saving an issued report again, from the workspace's own copy."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QWidget

from app.cases.issued_reports import IssuedReport
from app.output.kept_reports import save_report
from forensics_gui.session.facts import when
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.file_dialogs import choose_target
from forensics_gui.widgets.form import Form
from forensics_gui.workers.jobs import in_one_step

_INTRO = "The PDF is saved exactly as it was issued. No new report is made."


def ask_for_copy(
    parent: QWidget, session: WindowSession, case: str, kept: Sequence[IssuedReport]
) -> None:
    which = QComboBox()
    for report in reversed(kept):
        words = f"Report {report.number}, {when(report.issued_at)}, on {report.scope}"
        which.addItem(words, report.number)
    jobs = session.threads.casework
    form = Form(parent, jobs, "Save an issued report", _INTRO, {"&Report": which}, "Save as…")

    def write(number: int, path: Path, overwrite: bool) -> None:
        saved = f"Report {number} of {case} is saved as {path}"
        work = in_one_step(save_report, session.workspace, case, number, path, overwrite=overwrite)
        form.run(work, lambda _: session.tell(saved, file=path))

    def choose() -> None:
        number = which.currentData()
        choose_target(form, "PDF", case, f"report {number}", partial(write, number))

    form.offer(choose)
