"""One voice's answer in brief, with the candidates' references to compare by ear."""

from PySide6.QtWidgets import QSizePolicy, QWidget

from app.gallery.suspects import searched_references
from app.outcome import cautions, explanation, title
from app.outcome.excerpts import choice_sentences
from app.outcome.rates import error_rates
from app.outcome.ratios import ratio_number
from app.records import Candidate, Search
from forensics_gui.results.references import References
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.facts import Facts
from forensics_gui.widgets.layout import column, panel, row
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import label


class Answer(QWidget):
    def __init__(self, session: WindowSession, in_full: QWidget) -> None:
        super().__init__()
        self.search: Search | None = None
        self._session, self._in_full = session, in_full
        self.title, self.words = label(role="sentence"), Facts("Answer")
        self.table = Table[Candidate](
            "Ranked suspects",
            [
                Column("Suspect", lambda c: f"{c.rank}. {c.name}" + " (lead)" * _leads(c)),
                Column("Score", lambda c: f"{c.score:.3f}", 5, numeric=True),
                Column("Ratio", lambda c: ratio_number(c.ratio), 12, numeric=True),
            ],
            lambda candidate: candidate.rank,
        )
        self.table.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Ignored)
        self.table.setAccessibleDescription("Enter plays the selected suspect's reference.")
        self.reference = References(session)
        self.reference.waveform.setMinimumHeight(40)
        self._ranked = panel(column((self.table, 1), self.reference, spacing=4))
        said = column(row(self.title, None, in_full, margin=4), (self.words, 1), spacing=0)
        self.setLayout(row((said, 1), (self._ranked, 1), margin=4, spacing=4))
        self.table.picked.connect(self._listen)
        self.table.opened.connect(self.reference.toggle)

    def show_search(self, search: Search | None, otherwise: str) -> None:
        self._ranked.setVisible(bool(search and search.candidates))
        self._in_full.setVisible(search is not None)
        self.title.setText(title(search) if search else "No answer")
        if search is None:
            self.words.show_facts([], otherwise)
        if search is self.search:
            return
        self.search = search
        self.reference.forget()
        self.table.current = None
        self.table.fill(search.candidates if search else ())
        if search is not None:
            warnings = [f"⚠ {line}" for line in cautions(search)]
            lines = [explanation(search), *warnings]
            self.words.show_facts(
                error_rates(search)[:2] if search.candidates else [],
                " ".join(choice_sentences(search)),
                "\n".join(lines),
            )

    def _listen(self) -> None:
        search, person, workspace = self.search, self.table.current, self._session.workspace
        if search is not None and person is not None:
            self.reference.show_voice(
                person.name,
                lambda: [
                    reference.recording
                    for reference in searched_references(workspace, search.id, person.suspect_id)
                ],
            )


def _leads(candidate: Candidate) -> bool:
    return candidate.lead and candidate.rank == 1
