"""The tabs that hold a result's ranking and the figures behind it."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtWidgets import QTabWidget

from app.gallery.suspects import searched_references
from app.outcome.disguise import WHOM_IMITATED, disguise_sentence
from app.outcome.rates import error_rates
from app.outcome.ratios import RATIO_NOTE
from app.records import Candidate, Comparison, Recording, Search
from forensics_gui.results.imitated import Imitated
from forensics_gui.results.ranking import RankingTable
from forensics_gui.results.references import References
from forensics_gui.session.facts import particulars
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.chart import ChartView
from forensics_gui.widgets.facts import Facts
from forensics_gui.widgets.layout import column, panel
from models.calibration import VERBAL_SCALE

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from app.charts import Palette


class Evidence(QTabWidget):
    """The owner lays out `reference`, which plays whoever is picked here."""

    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self.shown: Search | Comparison | None = None
        self._session = session
        self._listening_to: Candidate | None = None  # whose references are on show
        self.reference = References(session)
        self.ranking, self.imitated = RankingTable(), Imitated()
        self.plot = ChartView(session.threads.charts, "Score plot")
        self.plot_tab = panel(column(self.plot, margin=4))
        self.rates, self.scale = Facts("Error rates"), Facts("Verbal scale")
        self.details = Facts("Details")
        self.scale.show_facts(VERBAL_SCALE, RATIO_NOTE)
        for title, page in {
            "Ranking": self.ranking,
            "Imitates": self.imitated,
            "Plot": self.plot_tab,
            "Error rates": self.rates,
            "Scale": self.scale,
            "Details": self.details,
        }.items():
            self.addTab(page, title)
        self.setTabToolTip(self.indexOf(self.imitated), WHOM_IMITATED)
        self.setAccessibleName("Evidence")
        self.tabBar().setAccessibleName("Evidence")

        self.ranking.picked.connect(self._show_candidate)
        self.ranking.opened.connect(lambda: self._play(self.ranking.current))
        self.imitated.table.opened.connect(lambda: self._play(self.imitated.table.current))

    def show_result(self, result: Search | Comparison) -> None:
        self.shown = result
        self.ranking.show_result(result)
        scored = bool(self.ranking.rows.all)
        if not scored:
            self.reference.forget()
        self.reference.setVisible(scored)
        imitated = result.imitated if isinstance(result, Search) else ()
        self.imitated.table.fill(imitated, select=1)
        self.rates.show_facts(
            [*error_rates(result), ("Disguise", disguise_sentence(result.recording.disguise))]
        )
        self.details.show_facts(particulars(result))
        for page in (self.ranking, self.plot_tab, self.rates, self.scale):
            self.setTabVisible(self.indexOf(page), scored)
        self.setTabVisible(self.indexOf(self.imitated), bool(imitated))
        self.setCurrentWidget(self.ranking if scored else self.details)

    def forget(self) -> None:
        self.shown = None
        self.reference.forget()
        self.reference.hide()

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
