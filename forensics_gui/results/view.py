"""One search or comparison, fresh or stored: its outcome, the voices and the figures behind it."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea, QSizePolicy, QWidget

from app.cases import get_search
from app.gallery.suspects import searched_references
from app.outcome import cautions, explanation, recordings_of, title
from app.outcome.disguise import WHOM_IMITATED, disguise_sentence
from app.outcome.excerpts import titled
from app.outcome.rates import error_rates
from app.outcome.ratios import RATIO_NOTE
from app.records import Candidate, Comparison, Failure, Outcome, Recording, Search
from forensics_gui.dialogs.report import ask_for_report
from forensics_gui.results.imitated import Imitated
from forensics_gui.results.quality import QualityStrip
from forensics_gui.results.ranking import RankingTable
from forensics_gui.results.references import References
from forensics_gui.results.voice_tabs import VoiceTabs
from forensics_gui.session.facts import particulars, quality_facts
from forensics_gui.session.notice import Tone
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.banner import Banner
from forensics_gui.widgets.chart import ChartView
from forensics_gui.widgets.facts import Facts
from forensics_gui.widgets.layout import column, panel, row, tabs
from forensics_gui.widgets.listening import Listening
from forensics_gui.widgets.text import button
from forensics_gui.workers.jobs import LatestQuery
from models.calibration import VERBAL_SCALE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from app.charts import Palette

_TONES: dict[Outcome, Tone] = {Outcome.LEAD: "attention", Outcome.ERROR: "error"}


class ResultView(QWidget):
    format_wanted = Signal()  # for a file without a header; a page that can ask shows the button
    changed = Signal()  # `shown` is another result, or none

    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self.shown: Search | Comparison | None = None
        self._session = session
        self._stored = LatestQuery(session.threads.queries)
        self._listening_to: Candidate | None = None  # whose references are on show

        self.export_button = button("Export PDF…", self.export, "primary")
        self.export_button.setToolTip("A report on this search, or on its whole case")
        self.workbench_button = button("Workbench", self._open_in_workbench)
        self.workbench_button.setToolTip("Listen closely, correct the voices and search again")
        self.protect_button = button("Protect…", self.protect)
        self.protect_button.setAccessibleName("Export protected copy")
        self.protect_button.setToolTip("Export a copy of the whole file that is harder to clone")
        self.format_button = button("Choose the format…", self.format_wanted.emit, "primary")
        self._buttons = (
            self.format_button,
            self.workbench_button,
            self.protect_button,
            self.export_button,
        )
        self.outcome = Banner("sentence", *self._buttons)
        self.voices, self.strip = VoiceTabs(session), QualityStrip()
        self.call, self.reference = Listening(session, "call"), References(session)
        self.ranking = RankingTable()
        self.imitated = Imitated()
        self.plot = ChartView(session.threads.charts, "Score plot")
        plot = panel(column(self.plot, margin=4))
        self.beside = tabs("Plot", {WHOM_IMITATED: self.imitated, "Score plot": plot})
        self.rates, self.details = Facts("Error rates"), Facts("Details")
        self.scale = Facts("Verbal scale")
        self.scale.show_facts(VERBAL_SCALE, RATIO_NOTE)
        pages = {"Error rates": self.rates, "Verbal scale": self.scale, "Details": self.details}
        self.quality = Facts("Quality")
        self.figures = tabs("Figures", {**pages, "Quality": self.quality})
        lower = panel(row((self.beside, 6), (self.figures, 5)))
        lower.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        lower.setMinimumHeight(11 * self.fontMetrics().height())

        voices = row((self.call, 6), (self.reference, 5))
        self._body = QScrollArea(widgetResizable=True)  # scrolls only if there are many warnings
        self._body.setProperty("role", "bare")
        self._body.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._body.setWidget(panel(column((voices, 1), (self.ranking, 3), (lower, 4))))
        self.setLayout(
            column(
                row((self.voices, 1000), self.strip, None),
                self.outcome,
                (self._body, 1000),
                None,
                spacing=6,
            )
        )

        self.voices.picked.connect(self.show_result)
        self.ranking.picked.connect(self._show_candidate)
        self.ranking.opened.connect(lambda: self._play(self.ranking.current))
        self.imitated.table.opened.connect(lambda: self._play(self.imitated.table.current))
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
        for part in (*self._buttons, self.strip):
            part.hide()
        self._body.hide()
        self.changed.emit()

    def show_result(self, result: Search | Comparison | Failure) -> None:
        tone = _TONES.get(result.outcome, "plain")
        if isinstance(result, Failure):
            self.show_words(title(result), explanation(result), tone)
            return
        self._stored.forget()
        self.shown = result
        self.outcome.show()
        self.outcome.say(tone, title(result), explanation(result), cautions(result))
        self.export_button.show()
        self.format_button.hide()
        self.workbench_button.setVisible(not result.recording.erased)
        self.protect_button.setVisible(not result.recording.erased)
        self._body.show()
        search = result if isinstance(result, Search) else None
        self.voices.show_group_of(search)
        recordings = recordings_of(result)
        self.strip.show_recordings(recordings)
        self.quality.show_facts(quality_facts(recordings))
        self.figures.setTabVisible(3, bool(self.quality.shown))
        self.call.show_recording(
            result.recording, titled(search) if search else result.recording.name
        )
        self.ranking.show_result(result)
        scored = bool(self.ranking.rows.all)
        if not scored:
            self.reference.forget()
        for part in (self.reference, self.ranking, self.beside):
            part.setVisible(scored)

        imitated = result.imitated if isinstance(result, Search) else ()
        self.imitated.table.fill(imitated, select=1)
        self.beside.setTabVisible(0, bool(imitated))
        self.beside.setCurrentIndex(0 if imitated else 1)
        self.rates.show_facts(
            [*error_rates(result), ("Disguise", disguise_sentence(result.recording.disguise))]
        )
        self.details.show_facts(particulars(result))
        self.figures.setTabVisible(0, scored)
        self.figures.setTabVisible(1, scored)
        self.figures.setCurrentIndex(0 if scored else 3 if self.quality.shown else 2)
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

    def _show_candidate(self) -> None:
        result, candidate = self.shown, self.ranking.current
        if result is None or candidate is None:
            return
        self._listen(candidate)
        if result.distributions is None:
            self.plot.clear("No scores were measured to plot this one against.")
        elif isinstance(result, Search):  # the ranking has everyone else's score
            self.plot.show_drawing(partial(_plot, replace(result, candidates=(candidate,))))
        else:
            self.plot.show_drawing(partial(_plot, result))

    def _play(self, person: Candidate | None) -> None:
        if person is self._listening_to:
            self.reference.toggle()
        elif person is not None:
            self._listen(person, play=True)

    def _listen(self, person: Candidate, play: bool = False) -> None:
        result, workspace = self.shown, self._session.workspace
        if result is None:
            return

        def fetch() -> list[Recording]:
            if isinstance(result, Comparison):
                return list(result.known)
            references = searched_references(workspace, result.id, person.suspect_id)
            return [reference.recording for reference in references]

        self._listening_to = person
        whose = person.name if person is self.ranking.current else f"Imitated? {person.name}"
        self.reference.show_voice(whose, fetch, play)


def _plot(result: Search | Comparison, palette: "Palette") -> "Figure":
    from app.charts import score_figure

    return score_figure(result, palette)
