"""A strip that names the calibration in use, with a button to restore the previous one."""

from PySide6.QtWidgets import QFrame, QPushButton

from app.outcome.rates import calibration_in_use_words, calibration_words
from app.records import CalibrationInfo
from app.workspace.calibrations import restore_calibration
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.layout import row
from forensics_gui.widgets.text import ElidedLabel, button, confirm, label

SEARCHES_KEEP = "Searches that were already made keep theirs."


class CalibrationStrip(QFrame):
    def __init__(self, session: WindowSession, *buttons: QPushButton) -> None:
        super().__init__()
        self._session = session
        self.setProperty("role", "card")
        self.words = ElidedLabel()
        self.back_button = button("Go &back…", self._ask)
        self.back_button.setToolTip("To the calibration that was in use before this one")
        caption = label("Calibration in use", "muted")
        line = row(caption, (self.words, 1), self.back_button, *buttons, margin=6, spacing=10)
        line.insertSpacing(0, 4)
        self.setLayout(line)
        session.engine_known.connect(self._show)

    def _show(self) -> None:
        assert self._session.engine is not None
        calibration = self._session.engine.calibration
        self.words.setText(calibration_in_use_words(calibration))
        self.back_button.setEnabled(bool(calibration and calibration.adopted_at))

    def _ask(self) -> None:
        question = "Go back to the calibration that was in use before?"
        confirm(self, question, SEARCHES_KEEP, "Go back", self._go_back)

    def _go_back(self) -> None:
        session = self._session

        def restored(now: CalibrationInfo | None) -> None:
            session.tell(f"Calibration in use: {calibration_words(now)}")
            session.ask_engine()

        session.run("Going back", lambda job: restore_calibration(session.workspace), restored)
