"""The current voice's finding, with the ranking and the figures behind it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from app.cases.findings import finding_recordings
from app.outcome import cautions, explanation, named_title
from app.outcome.findings import finding_sentences, headline, review_sentence, voice_title
from app.outcome.ratios import ratio_sentence
from app.records import Outcome, Search
from app.records.findings import Basis, Finding, Status
from forensics_gui.dialogs.findings import finding_menu
from forensics_gui.results.evidence import Evidence
from forensics_gui.results.side_by_side import SideBySide
from forensics_gui.session.facts import particulars
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.banner import Banner
from forensics_gui.widgets.key_buttons import tool
from forensics_gui.widgets.layout import column

# The outcome of a search that says all that a finding with this status would.
_SAME_ANSWER = {
    Status.LEAD: Outcome.LEAD,
    Status.UNATTRIBUTED: Outcome.NO_MATCH,
    Status.CANNOT_ASSESS: Outcome.CANNOT_ASSESS,
}


class Answer(QWidget):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self.search: Search | None = None
        self.finding: Finding | None = None
        self._session = session
        self._said: object = None
        self.finding_button = tool(
            "Decide ▾", self._offer_menu, "Confirm, reject, name, link or compare this voice", "C"
        )
        self.outcome = Banner("sentence", self.finding_button, narrow=True)
        self.evidence = Evidence(session)
        self.ranking, self.reference = self.evidence.ranking, self.evidence.reference
        self.reference.waveform.setFixedHeight(2 * self.fontMetrics().height())
        self.beside_button = tool(
            "Side by side", self._show_beside, "Pictures of this voice and the reference", "Ctrl+B"
        )
        self.reference.add_tool(self.beside_button)
        self.setLayout(column(self.outcome, (self.evidence, 1000), self.reference, None, spacing=4))

    def show_voice(self, search: Search | None, finding: Finding | None, otherwise: str) -> None:
        """`otherwise` says why the voice has no search."""
        if self._said == (search, finding, otherwise):
            return
        self._said = search, finding, otherwise
        self.search, self.finding = search, finding
        self.finding_button.setVisible(finding is not None)
        self.evidence.setVisible(search is not None)
        if search is None:
            self.evidence.forget()
            self.outcome.say("plain", "Not searched", otherwise)
            return
        title = headline(finding) if finding else named_title(search)
        self.outcome.say("plain", title, _words(search, finding), cautions(search))
        if search != self.evidence.shown:
            self.evidence.show_result(search)
        self.evidence.details.show_facts([*_finding_facts(finding), *particulars(search)])

    def _show_beside(self) -> None:
        session, search, finding = self._session, self.search, self.finding
        assert search is not None
        dialog = SideBySide(self, session, self.reference.aids)
        if finding is None:
            dialog.voices.call.show_voice(search.label or "The call", lambda: search.recordings)
        else:
            dialog.voices.call.show_voice(
                voice_title(finding),
                partial(finding_recordings, session.workspace, session.case, finding.number),
            )
        dialog.voices.reference.show_like(self.reference)
        dialog.open()

    def _offer_menu(self) -> None:
        if self.finding is not None:
            menu, under = finding_menu(self, self._session, self.finding), self.finding_button
            menu.aboutToHide.connect(menu.deleteLater)
            menu.popup(under.mapToGlobal(under.rect().bottomLeft()))


def _words(search: Search, finding: Finding | None) -> str:
    """What the search says, after what the finding says if that is something else."""
    if finding is None or (
        finding.search_id == search.id
        and finding.basis in (None, Basis.SEARCH)
        and _SAME_ANSWER.get(finding.status) is search.outcome
    ):
        leads = search.candidates[:1] if search.outcome is Outcome.LEAD else ()
        return " ".join([explanation(search), *(ratio_sentence(each.ratio) for each in leads)])
    said = finding_sentences(finding)[: 2 if finding.basis in (Basis.HIT, Basis.POOL) else 1]
    return " ".join([*said, "In the search below:", explanation(search)])


def _finding_facts(finding: Finding | None) -> list[tuple[str, str]]:
    if finding is None:
        return []
    said = " ".join([f"{voice_title(finding)}.", *finding_sentences(finding)])
    reviews = [(f"Review {n}", review_sentence(r)) for n, r in enumerate(finding.reviews, 1)]
    return [(f"Finding {finding.number}", said), *reviews]
