"""The examiner's decision on the finding that is shown."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from app.cases.reviews import review_finding
from app.outcome.findings import person_label
from app.records.findings import Finding, Person, Verdict
from forensics_gui.dialogs.findings import decision_words, people_in_question
from forensics_gui.session.notice import Notice
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.form import line
from forensics_gui.widgets.key_buttons import tool
from forensics_gui.widgets.layout import column, panel, row
from forensics_gui.widgets.progress import JobProgress
from forensics_gui.widgets.text import caption, label
from forensics_gui.workers.jobs import in_one_step


class Decision(QWidget):
    person_changed = Signal()
    stored = Signal(object)  # the finding as it was shown

    def __init__(self, session: WindowSession, *buttons: QWidget) -> None:
        super().__init__()
        self._session = session
        self._finding: Finding | None = None
        self._people: list[Person] = []
        self._reasons: dict[tuple[str, int, bool], str] = {}  # typed, and not yet stored
        self._key = "", 0, False
        self.who, self.reason = QComboBox(), line(hint="What you heard")
        self.who.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.who.setMinimumContentsLength(16)
        self.examiner = line(hint="Your name")
        self.examiner.setFixedWidth(self.fontMetrics().horizontalAdvance("0" * 20))
        self._second = panel(row(caption("Second e&xaminer", self.examiner), self.examiner))
        self.problem = label(role="problem", wrap=True)
        self._work = JobProgress(session.threads.casework, "Storing the review")
        confirm, reject = (partial(self._decide, v) for v in (Verdict.CONFIRMED, Verdict.REJECTED))
        self.confirm_button = tool(
            "Confirm   Ctrl+Enter", confirm, "It is this person", "Ctrl+Return", "Ctrl+Enter"
        )
        self.reject_button = tool("Reject   Ctrl+J", reject, "It isn't this person", "Ctrl+J")
        fields = row(
            caption("&Is it", self.who),
            self.who,
            caption("Reas&on", self.reason),
            (self.reason, 2),
            self._second,
        )
        actions = row(self.confirm_button, self.reject_button, *buttons, None)
        self.setLayout(column(self._work, self.problem, fields, actions))
        self.problem.hide()
        self.who.activated.connect(self.person_changed)
        self.reason.textChanged.connect(lambda text: self._reasons.update({self._key: text}))
        self._work.stopped.connect(self._allow)

    @property
    def person(self) -> Person | None:
        return self._people[self.who.currentIndex()] if self._people else None

    def show_finding(self, finding: Finding) -> None:
        key = self._session.case, finding.number, finding.blind
        chosen = self.person if key == self._key else None
        if key != self._key:
            self._key = key
            self.reason.setText(self._reasons.get(key, ""))
            self.problem.hide()
        self._finding, self._people = finding, people_in_question(finding)
        self.who.clear()
        self.who.addItems([person_label(each) for each in self._people] or ["Anyone named"])
        self.who.setCurrentIndex(self._people.index(chosen) if chosen in self._people else 0)
        self._second.setVisible(finding.blind)
        self._allow()

    def _allow(self) -> None:
        free = self._work.job is None and not self._session.workspace.read_only
        blind = self._finding is not None and self._finding.blind
        self.confirm_button.setEnabled(free and bool(self._people))
        self.reject_button.setEnabled(free and (bool(self._people) or blind))

    def _decide(self, verdict: Verdict) -> None:
        session, finding, key = self._session, self._finding, self._key
        assert finding is not None
        who = self.examiner.text() if finding.blind else session.examiner
        given = finding.number, verdict, self.reason.text(), who, self.person

        def done(decided: Finding) -> None:
            if key == self._key:
                self.reason.clear()
                self.stored.emit(finding)
            self._reasons.pop(key, None)
            session.tell(decision_words(decided))
            session.refresh_case()

        def refused(error: Exception) -> None:
            self.problem.setText(Notice.of(error).text)
            self.problem.show()
            named = finding.blind and self.reason.text().strip()
            (self.examiner if named else self.reason).setFocus()

        self.problem.hide()
        self.reason.setFocus()  # or it would jump on from the button, which is disabled next
        work = in_one_step(review_finding, session.workspace, session.case, *given)
        self._work.follow(session.threads.casework.submit(work, done, refused, "Reviewing"))
        self._allow()
