"""The findings that wait for a decision: listen, decide, and go on to the next."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QTabBar, QWidget

from app.cases.findings import list_findings, waiting_findings
from app.cases.reviews import ask_second_review, cancel_second_review
from app.outcome.findings import headline, voice_title
from app.outcome.numbers import counted
from app.records.findings import Finding
from app.workspace import Workspace
from forensics_gui.dialogs.findings import pop_up_menu
from forensics_gui.pages.review.decision import Decision
from forensics_gui.pages.review.evidence import Evidence
from forensics_gui.results.side_by_side import SideBySide
from forensics_gui.results.voice_pair import VoicePair
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.aids import AidControls
from forensics_gui.widgets.case_reading import CaseReading
from forensics_gui.widgets.empty import Empty
from forensics_gui.widgets.key_buttons import tool
from forensics_gui.widgets.layout import column, panel, row, stack
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import ElidedLabel, button, confirm, label
from forensics_gui.workers.jobs import in_one_step

_LISTS = ("Waiting", "Decided", "Others")
_KEYS = "Ctrl+L plays the call, Ctrl+R the reference, and F9 switches between them."


class ReviewPage(QWidget):
    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session = session
        self._lists: Sequence[list[Finding]] | None = None  # as in _LISTS
        self._wanted: int | None = None  # a finding to show once the lists are read
        self.lists = QTabBar(expanding=False, drawBase=False, usesScrollButtons=False)
        self.lists.setAccessibleName("Which findings")
        for title in _LISTS:
            self.lists.addTab(title)
        columns: list[Column[Finding]] = [
            Column("Voice", voice_title, 14),
            Column("Finding", _in_brief),
        ]
        self.table = Table("Findings", columns, lambda finding: finding.number)
        self.all_button = button("Ask for a second review of &all", self._ask_about_all)
        self.all_button.setToolTip("Of every decision that only one examiner has made")

        self.title, self.place = ElidedLabel("title"), ElidedLabel("muted")
        self.call_button = button("Open the call", self._open_call)
        self.beside_button = tool(
            "Side by side", self._show_beside, "Pictures of both voices", "Ctrl+B"
        )
        self.more_button = button("&More…", self._offer_more)
        self.voices, self.evidence = VoicePair(session), Evidence(session)
        self.next_button = tool(
            "Next   Ctrl+↓", partial(self._step, 1), "Decide later", "Ctrl+Down"
        )
        self.second_button = button("", self._toggle_second_review)
        self.decision = Decision(session, self.next_button, self.second_button)
        names = column(self.title, self.place, spacing=0)
        top = row((names, 1), self.beside_button, self.call_button, self.more_button)
        self.aids = AidControls()
        keys = row(self.aids, (label(_KEYS, "muted", wrap=True), 1))
        self._detail = panel(column(top, self.voices, keys, (self.evidence, 1), self.decision))
        self.empty = Empty("", "")
        self._views = stack(self.empty, self._detail)
        left = column(self.lists, (self.table, 1), self.all_button)
        self.setLayout(row((left, 1), (self._views, 2), spacing=16))
        self.main_control: QWidget = self.table

        QShortcut(QKeySequence("Ctrl+Up"), self).activated.connect(partial(self._step, -1))
        self.aids.changed.connect(self.voices.call.set_aids)
        self.aids.changed.connect(self.voices.reference.set_aids)
        self.voices.call.disguise_known.connect(self.aids.show_disguise)
        self.lists.currentChanged.connect(lambda: self._fill())
        self.table.picked.connect(self._show_current)
        self.table.opened.connect(self.decision.reason.setFocus)
        self.decision.person_changed.connect(self._listen)
        self.decision.stored.connect(self._pass_on)
        self._reading = CaseReading(self, session, _read, self._show_lists)

    def show_finding(self, number: int) -> None:
        self._wanted = number
        self._reading.again()
        self.table.setFocus()

    def play_call(self) -> None:
        self.voices.call.toggle()

    def play_reference(self) -> None:
        self.voices.reference.toggle()

    def switch_voices(self) -> None:
        self.voices.switch()

    def _show_lists(self, lists: Sequence[list[Finding]] | None) -> None:
        self._lists, wanted = lists, None
        for at, title in enumerate(_LISTS):
            findings = lists[at] if lists else []
            self.lists.setTabText(at, f"{title} {len(findings):,}" if findings else title)
            if any(each.number == self._wanted for each in findings):
                wanted = self._wanted
                self.lists.setCurrentIndex(at)
        if lists:
            self._wanted = None
        self._fill(wanted)

    def _fill(self, number: int | None = None) -> None:
        at = self.lists.currentIndex()
        self.table.fill(self._lists[at] if self._lists else (), number)
        self.all_button.setVisible(at == 1)
        self.all_button.setEnabled(any(map(self._may_be_checked, self.table.rows.all)))
        self._show_current()

    def _show_current(self) -> None:
        finding = self.table.current
        self._views.setCurrentWidget(self._detail if finding else self.empty)
        if finding is None:
            self.voices.forget()
            self.evidence.forget()
            self._explain_empty()
            return
        self.title.setText(headline(finding))
        time = f"{finding.time:%Y-%m-%d %H:%M}" if finding.time else ""
        blind = "Blind second review" * finding.blind
        self.place.setText(
            " · ".join(filter(None, (blind, voice_title(finding), finding.file, time)))
        )
        self.evidence.show_finding(finding)
        self.decision.show_finding(finding)
        verb = "Cancel the" if finding.blind else "Ask for a blind"
        self.second_button.setText(f"{verb} &second review" + "…" * finding.blind)
        writable = not self._session.workspace.read_only
        self.second_button.setVisible(self._may_be_checked(finding) or (finding.blind and writable))
        self._listen()

    def _explain_empty(self) -> None:
        overview = self._session.overview
        if self._lists is None and overview is not None:
            title, advice = "", ""  # they are being read
        elif self.lists.currentIndex():
            title, advice = "Nothing here", "No voice of this case is in this list."
        else:
            title = "Nothing waits for review"
            advice = "Leads, and voices worth listening to, wait here until you have decided."
        self.empty.title.setText(title)
        self.empty.advice.setText(advice)

    def _listen(self) -> None:
        self.voices.show_voices(self.table.current, self.decision.person)
        self.beside_button.setEnabled(self.decision.person is not None)

    def _show_beside(self) -> None:
        dialog = SideBySide(self, self._session, self.aids.aids)
        dialog.voices.show_voices(self.table.current, self.decision.person)
        dialog.open()

    def _step(self, by: int) -> None:
        if shown := self.table.rows.shown:
            self.table.select(shown[(self.table.currentIndex().row() + by) % len(shown)].number)

    def _pass_on(self, decided: Finding) -> None:
        """Drop it from those that wait at once, so that a second key press can't reach it."""
        if self._lists and decided.waits and not self.lists.currentIndex():
            self._step(1)
            waiting = [each for each in self._lists[0] if each.number != decided.number]
            self._show_lists([waiting, *self._lists[1:]])

    def _may_be_checked(self, finding: Finding) -> bool:
        return len(finding.agreed_by) == 1 and not self._session.workspace.read_only

    def _ask_about_all(self) -> None:
        self._ask_second_review(list(filter(self._may_be_checked, self.table.rows.all)))

    def _ask_second_review(self, findings: Sequence[Finding]) -> None:
        words = f"Hidden until a second examiner has decided: {counted(len(findings), 'decision')}."
        self._change(ask_second_review, findings, words)

    def _toggle_second_review(self) -> None:
        finding = self.table.current
        assert finding is not None
        if not finding.blind:
            self._ask_second_review([finding])
            return
        cancel = partial(self._change, cancel_second_review, [finding], "The review is cancelled.")
        detail = "The first decision is shown again, and the audit log keeps that it was cancelled."
        confirm(self, "Cancel the blind second review?", detail, "Show the first decision", cancel)

    def _change(self, change: Callable[..., None], findings: Sequence[Finding], words: str) -> None:
        session, numbers = self._session, [each.number for each in findings]

        def done(_: None) -> None:
            self._wanted = numbers[0]
            session.tell(words)
            session.refresh_case()

        self.table.setFocus()
        work = in_one_step(change, session.workspace, session.case, numbers, session.examiner)
        session.run("Storing", work, done)

    def _open_call(self) -> None:
        if finding := self.table.current:
            self._session.call_wanted.emit(finding.call, finding.number)

    def _offer_more(self) -> None:
        if finding := self.table.current:
            pop_up_menu(self.more_button, self._session, finding)


def _read(workspace: Workspace, case: str) -> list[list[Finding]]:
    rest = [each for each in list_findings(workspace, case) if not each.waits]
    decided, others = [f for f in rest if f.reviews], [f for f in rest if not f.reviews]
    return [waiting_findings(workspace, case), decided, others]


def _in_brief(finding: Finding) -> str:
    agreed = len(finding.agreed_by)
    state = {"Blind": finding.blind, "Disputed": finding.disputed, f"{agreed} agree": agreed > 1}
    return " · ".join([*(word for word, holds in state.items() if holds), headline(finding)])
