"""One stored search or comparison: its outcome, the voices and the figures behind it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from app.cases import get_search
from app.outcome import cautions, explanation, named_title, recordings_of, title
from app.outcome.excerpts import titled
from app.records import Comparison, Failure, Search
from forensics_gui.dialogs.report import ask_for_report
from forensics_gui.results.evidence import Evidence
from forensics_gui.results.quality import QualityStrip
from forensics_gui.results.voice_tabs import VoiceTabs
from forensics_gui.session.facts import quality_facts
from forensics_gui.session.notice import Tone
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.banner import Banner
from forensics_gui.widgets.facts import Facts
from forensics_gui.widgets.layout import column, panel, row
from forensics_gui.widgets.listening import Listening
from forensics_gui.widgets.text import button
from forensics_gui.workers.jobs import LatestQuery


class ResultView(QWidget):
    changed = Signal()  # `shown` is another result, or none

    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self.title_of = titled  # a page that knows the calls may name a search better
        self.shown: Search | Comparison | None = None
        self._session = session
        self._stored = LatestQuery(session.threads.queries)

        self.export_button = button("Export PDF…", self.export, "primary")
        self.export_button.setToolTip("A report on this search, or on its whole case")
        self.workbench_button = button("Workbench", self._open_in_workbench)
        self.workbench_button.setToolTip("Listen closely, correct the voices and search again")
        self.protect_button = button("Protect…", self.protect)
        self.protect_button.setAccessibleName("Export protected copy")
        self.protect_button.setToolTip("Export a copy of the whole file that is harder to clone")
        self._buttons = self.workbench_button, self.protect_button, self.export_button
        self.outcome = Banner("sentence", *self._buttons)
        self.voices, self.strip = VoiceTabs(session), QualityStrip()
        self.evidence, self.quality = Evidence(session), Facts("Quality")
        self.evidence.addTab(self.quality, "Quality")
        self.ranking, self.reference = self.evidence.ranking, self.evidence.reference
        self.call = Listening(session, "call")

        players = row((self.call, 6), (self.reference, 5))
        self._body = panel(column(players, (self.evidence, 1)))
        top = row((self.voices, 1000), self.strip, None)
        self.setLayout(column(top, self.outcome, (self._body, 1000), None, spacing=6))
        self.voices.picked.connect(self.show_result)
        self.show_words("", "")

    def show_stored(self, search_id: int) -> None:
        if isinstance(self.shown, Search) and self.shown.id == search_id:
            self._stored.forget()
            return
        self.shown = None  # so that the previous search, still on screen, can't be exported
        self.changed.emit()
        self._stored.ask(lambda: get_search(self._session.workspace, search_id), self.show_result)

    def show_words(self, headline: str, words: str, tone: Tone = "plain") -> None:
        """Show a message in place of a result."""
        self._stored.forget()
        self.shown = None
        self.outcome.say(tone, headline, words)
        self.outcome.setVisible(bool(headline))
        self.voices.show_group_of(None)
        for part in (*self._buttons, self.strip, self._body):
            part.hide()
        self.changed.emit()

    def show_result(self, result: Search | Comparison | Failure) -> None:
        if isinstance(result, Failure):
            self.show_words(title(result), explanation(result), "error")
            return
        self._stored.forget()
        self.shown = result
        self.outcome.show()
        self.outcome.say("plain", named_title(result), explanation(result), cautions(result))
        self.export_button.show()
        self.workbench_button.setVisible(not result.recording.erased)
        self.protect_button.setVisible(not result.recording.erased)
        self._body.show()
        search = result if isinstance(result, Search) else None
        self.voices.show_group_of(search)
        recordings = recordings_of(result)
        self.strip.show_recordings(recordings)
        self.quality.show_facts(quality_facts(recordings))
        self.evidence.setTabVisible(self.evidence.indexOf(self.quality), bool(self.quality.shown))
        self.call.show_recording(
            result.recording, self.title_of(search) if search else result.recording.name
        )
        self.evidence.show_result(result)
        self.changed.emit()

    def export(self) -> None:
        if (result := self.shown) is not None:
            alone = result.id if isinstance(result, Search) else None
            ask_for_report(self, self._session, result.case, alone)

    def protect(self) -> None:
        if self.shown is not None:
            self._session.protection_wanted.emit(self.shown.recording, self.shown.case)

    def _open_in_workbench(self) -> None:
        if self.shown is not None:
            item = self.shown if isinstance(self.shown, Search) else self.shown.recording
            self._session.workbench_wanted.emit([item])
