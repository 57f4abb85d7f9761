"""The middle of the dialog: what to do next, the job in hand, or the voices and the saved copy."""

from PySide6.QtWidgets import QStackedWidget

from app.job import Job
from app.outcome.protection import doubts
from forensics_gui.protection.preview import Prepared, Preview
from forensics_gui.protection.receipt import Receipt
from forensics_gui.protection.voice import VoicePreview
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.banner import Details
from forensics_gui.widgets.empty import Empty
from forensics_gui.widgets.key_buttons import tool
from forensics_gui.widgets.layout import column, panel, row, tabs
from forensics_gui.widgets.progress import JobProgress

_NO_FILE = "Drop a recording here", "Or choose a file above. The original is never changed."
_UNPREPARED = (
    "Listen before you export",
    "Choose a strength, and Prepare. You then hear each voice and a test clone of it, before and "
    "after protection, and see how far the clone moved.",
)


class Stage(QStackedWidget):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self.empty = Empty(*_NO_FILE)
        self.work = JobProgress(session.threads.casework, "Protecting the recording")
        self.warnings = Details()
        self.tabs = tabs("Voices", {}, "page")
        self.tabs.setUsesScrollButtons(True)
        self.switch_button = tool(
            "Before / after", self._switch, "Switch between them, at the same moment", "F9"
        )
        self.switch_button.setAccessibleName("Switch between before and after")
        self.tabs.setCornerWidget(self.switch_button)
        self._working = panel(column(None, row(None, (self.work, 4), None), None))
        self._voices = panel(column(self.warnings, (self.tabs, 1), spacing=2))
        for view in (self.empty, self._working, self._voices):
            self.addWidget(view)
        self.work.stopped.connect(self._choose_view)
        self.tabs.currentChanged.connect(lambda: self.switch_button.setEnabled(bool(self.voice)))

    @property
    def voice(self) -> VoicePreview | None:
        page = self.tabs.currentWidget()
        return page if isinstance(page, VoicePreview) else None

    def follow(self, job: Job) -> None:
        self.work.follow(job)
        self._choose_view()
        self.work.cancel_button.setFocus()

    def show_preview(self, preview: Preview) -> None:
        title, advice = _NO_FILE if preview.source is None else _UNPREPARED
        self.empty.title.setText(title)
        self.empty.advice.setText(advice)
        place = (
            self.tabs.currentIndex() if self.voice else 0
        )  # so that the same voice stays in view
        self.warnings.show_lines(())
        while page := self.tabs.widget(0):
            self.tabs.removeTab(0)
            page.deleteLater()
        if preview.prepared is not None:
            self._add_tabs(preview.prepared)
            self.tabs.setCurrentIndex(place)
        self._choose_view()

    def show_receipt(self) -> None:
        self.tabs.setCurrentIndex(self.tabs.count() - 1)

    def _add_tabs(self, prepared: Prepared) -> None:
        protection = prepared.protection
        for voice in protection.voices:
            channel = (
                f", channel {voice.surveyed.channel}" if protection.survey.channels > 1 else ""
            )
            words = f"{voice.label or 'The voice'}{channel} · {voice.net_speech_s:.1f} s of speech"
            self.tabs.addTab(VoicePreview(self._session, voice), words)
        if prepared.copy is not None:
            receipt = Receipt(prepared.copy, protection.strength.name, prepared.case)
            self.tabs.addTab(receipt, "Exported")
        # The doubts stand above the tabs, since the analyst may export without opening each tab.
        checks = {voice.label or "the voice": voice.check for voice in protection.voices}
        self.warnings.show_lines([*doubts(checks), *protection.warnings])

    def _switch(self) -> None:
        if self.voice is not None:
            self.voice.switch()

    def _choose_view(self) -> None:
        resting = self._voices if self.tabs.count() else self.empty
        self.setCurrentWidget(self._working if self.work.job else resting)
