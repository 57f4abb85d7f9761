"""The Validation page: a lab's labelled recordings go in, and its own error rates come out."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from app.job import Job
from app.names import MAX_NAME_LENGTH, file_name
from app.outcome.numbers import counted
from app.records import CalibrationInfo
from app.workspace.calibrations import adopt_calibration
from forensics_gui.pages.validation.findings import FindingsView
from forensics_gui.pages.validation.validating import Findings, find, write_pdf
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.banner import Banner
from forensics_gui.widgets.calibration import SEARCHES_KEEP, CalibrationStrip
from forensics_gui.widgets.empty import Empty
from forensics_gui.widgets.file_dialogs import choose_file, choose_folder, choose_report
from forensics_gui.widgets.layout import column, panel, row, stack
from forensics_gui.widgets.progress import JobProgress
from forensics_gui.widgets.text import button, confirm, label


class ValidationPage(QWidget):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self.findings: Findings | None = None
        self._session = session
        self._adopted: str | None = None  # the hash of these findings' calibration, once adopted
        self.export_button = button("Export PDF…", self.export, "primary")
        self.adopt_button = button("&Adopt the new calibration…", self._ask_to_adopt)
        self.outcome = Banner("sentence", self.export_button)
        self.view = FindingsView(session)
        self._full = panel(column(self.outcome, (self.view, 1)))
        self.empty = Empty(
            "Measure the error rates on your own recordings",
            "Drop a folder with a subfolder for each speaker, or a CSV list with the columns path "
            "and speaker. Nobody is enrolled by this, and the recordings aren't stored. "
            "You can then adopt the calibration that results.",
            button("Choose a folder…", self.choose_folder, "primary"),
            button("Choose a list…", self.choose_list),
        )
        self.stack = stack(self.empty, self._full)
        self._another = panel(
            row(
                button("Choose a f&older…", self.choose_folder),
                button("Choose a l&ist…", self.choose_list),
            )
        )
        self.work = JobProgress(session.threads.casework, "Validating")
        self.calibration = CalibrationStrip(session, self.adopt_button)
        title = row(label("Validation", "title"), None, self._another)
        self.setLayout(column(title, self.work, (self.stack, 1), self.calibration))

        self.work.stopped.connect(self._update_buttons)
        session.engine_known.connect(self._update_buttons)
        self._update_buttons()

    def choose_folder(self) -> None:
        choose_folder(self, "A folder with a subfolder for each speaker", self.start)

    def choose_list(self) -> None:
        choose_file(self, "A CSV list of labelled recordings", self.start)

    @property
    def drop_hint(self) -> str:
        return "" if self.work.job else "Drop to validate"

    def take(self, paths: Sequence[Path]) -> None:
        if len(paths) == 1:
            self.start(paths[0])
        else:
            words = "Drop one list, or the one folder that holds every speaker's folder."
            self._session.tell(words, tone="error")

    def start(self, source: Path) -> None:
        work = partial(find, self._session.workspace, source)
        self.work.follow(self._session.run(f"Reading {file_name(source)}", work, self._show))
        self._update_buttons()

    def export(self) -> None:
        if (findings := self.findings) is None:
            return

        def chosen(path: Path, overwrite: bool) -> None:
            session, words = self._session, f"The validation report is saved as {path}"
            work = partial(write_pdf, session.workspace, findings, path, overwrite)
            session.run("Writing the report", work, lambda _: session.tell(words, file=path))

        choose_report(self, f"{findings.validation.source.stem} validation", chosen)

    def _show(self, findings: Findings) -> None:
        self.findings, self._adopted = findings, None
        validation = findings.validation
        left_out = counted(len(validation.left_out), "recording")
        warnings = [f"{left_out} couldn't be used: see Notes."] * bool(validation.left_out)
        warnings += [validation.no_calibration] * bool(validation.no_calibration)
        self.stack.setCurrentWidget(self._full)
        self.outcome.say("plain", findings.headline, findings.basis, warnings)
        self.view.show_findings(findings)

    def _update_buttons(self) -> None:
        idle, engine = self.work.job is None, self._session.engine
        self.stack.setEnabled(idle)
        self._another.setVisible(self.findings is not None)
        self._another.setEnabled(idle)
        self.adopt_button.setVisible(self.findings is not None)
        fitted = self.findings is not None and self.findings.validation.calibration is not None
        in_use = engine and engine.calibration and engine.calibration.sha256 == self._adopted
        self.adopt_button.setEnabled(idle and fitted and not in_use)

    def _ask_to_adopt(self) -> None:
        assert self.findings is not None
        confirm(
            self,
            f"Adopt the calibration fitted to {file_name(self.findings.validation.source)}?",
            "It will set the thresholds, likelihood ratios and error rates of later searches, and "
            f"holds only for calls like these recordings. {SEARCHES_KEEP} You can go back."
            f"\n\n{self.findings.validation.caution}".rstrip(),
            "Adopt",
            partial(self._adopt, self.findings),
        )

    def _adopt(self, findings: Findings) -> None:
        session, validation = self._session, findings.validation

        def work(job: Job) -> CalibrationInfo:
            assert validation.calibration is not None
            name = file_name(validation.source)[:MAX_NAME_LENGTH]
            return adopt_calibration(session.workspace, validation.calibration, name)

        def adopted(info: CalibrationInfo) -> None:
            self._adopted = info.sha256
            session.tell(f"Later searches use the calibration {info.name}.")
            session.ask_engine()

        session.run("Adopting the calibration", work, adopted)
