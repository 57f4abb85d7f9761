"""The last step before an erasure: what goes, what stays and what forbids it."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QWidget

from app.errors import CaseworkError, WorkspaceError
from app.job import Job
from app.privacy.erasing import Plan, erase, plan_erasure
from app.privacy.subjects import Subject, SubjectKind
from app.workspace import Workspace
from forensics_gui.privacy.offers import OfferList
from forensics_gui.session.notice import Notice
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.facts import Facts
from forensics_gui.widgets.form import Form, text_area
from forensics_gui.workers.jobs import LatestQuery

_PAUSE_MS = 400  # after the last keystroke, before the plan is made again


class ErasureDialog(Form):
    def __init__(self, parent: QWidget, session: WindowSession, subject: Subject) -> None:
        self.plan: Plan | None = None
        self.facts = Facts("What goes and what stays", "card")
        self.facts.setMinimumHeight(15 * self.facts.fontMetrics().height())
        self.other_names = text_area(
            hint="Names or spellings to look for in texts, one a line", lines=2
        )
        self.namesakes, self.mentions = OfferList(lines=4), OfferList(lines=9)
        self.exhibits = QCheckBox("Also erase the recordings that are exhibits of a case")
        self.sure = QCheckBox("I have read this, and know that it can't be undone")
        fields = {
            "&Other names": self.other_names,
            "Tick &namesakes who\nare the same person": self.namesakes,
            "Tick &mentions\nto erase": self.mentions,
            "E&xhibits": self.exhibits,
            "&Consent": self.sure,
        }
        what = f"the recordings of {subject}" if subject.kind is SubjectKind.CASE else subject
        jobs = session.threads.casework
        super().__init__(parent, jobs, "Erase", f"Erase {what}?", fields, "Erase for good")
        self._session, self._subject = session, subject
        self._planning = planning = LatestQuery(session.threads.queries)
        self.add_above(self.facts)
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0" * 100))
        self.lines.setRowVisible(
            self.other_names, subject.kind in (SubjectKind.SUSPECT, SubjectKind.TEXT)
        )
        self.lines.setRowVisible(self.namesakes, False)
        self.lines.setRowVisible(self.mentions, False)
        self.lines.setRowVisible(self.exhibits, False)
        self.cancel_button.setDefault(True)
        self.cancel_button.setFocus()

        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._change_plan)
        self.other_names.textChanged.connect(self._drop_plan)
        self.other_names.textChanged.connect(self._pause.start)
        self.exhibits.toggled.connect(self._change_plan)
        self.namesakes.ticked.connect(self._change_plan)
        self.mentions.ticked.connect(self._change_plan)
        self.sure.toggled.connect(self.go_button.setEnabled)
        self.work.stopped.connect(self._make_plan)  # a refusal means that the plan is out of date
        self.work.stopped.connect(lambda: self.cancel_button.setEnabled(True))
        self.finished.connect(lambda: planning.forget())
        self.offer(self._erase)
        self._make_plan()

    def _change_plan(self) -> None:
        self.problem.hide()
        self._make_plan()

    def _drop_plan(self) -> None:
        """Discard the plan and the consent, which holds only for the plan that was shown."""
        self._planning.forget()
        self.plan = None
        self.sure.setChecked(False)
        self.sure.setEnabled(False)
        self.go_button.setEnabled(False)

    def _make_plan(self) -> None:
        self._drop_plan()
        if self.isVisible():
            names = tuple(n for n in self.other_names.toPlainText().splitlines() if n.strip())
            asked = self._session.workspace, self._subject, self.exhibits.isChecked(), names
            ticked = self.mentions.chosen, self.namesakes.chosen
            self._planning.ask(partial(_planned, *asked, *ticked), self._show_plan, self.refuse)

    def _show_plan(self, plan: Plan) -> None:
        self.plan = plan
        parts = {"What goes": plan.goes, "What stays": plan.stays}
        self.facts.show_facts([(name, _listed(lines)) for name, lines in parts.items() if lines])
        self.lines.setRowVisible(self.exhibits, bool(plan.shared_exhibits or plan.with_exhibits))
        self.namesakes.show_offers(plan.namesakes)
        self.lines.setRowVisible(self.namesakes, bool(plan.namesakes))
        self.mentions.show_offers(plan.mentions)
        self.lines.setRowVisible(self.mentions, bool(plan.mentions))
        self._fit()
        self.sure.setEnabled(bool(plan.goes) and not plan.blocked)
        if plan.blocked:
            self.refuse(CaseworkError(" ".join(["A legal hold forbids it.", *plan.blocked])))
        elif not plan.goes and plan.subject.kind is SubjectKind.TEXT:
            hint = "Tick each mention that is to go." if plan.mentions else "No mention is found."
            self.facts.show_facts([], hint if plan.other_names else "Type the name below.")
        elif not plan.goes:
            self.refuse(CaseworkError("There is nothing to erase."))

    def _erase(self) -> None:
        assert self.plan is not None
        session = self._session
        work = partial(erase, session.workspace, self.plan, session.examiner)

        def erased(job: Job) -> Notice:
            try:
                work()
            except (WorkspaceError, OSError) as error:  # perhaps while tidying up afterwards
                return Notice.of(error)
            return Notice(
                "The erasure is done. Earlier backups, bundles and reports are unchanged."
            )

        self.cancel_button.setEnabled(False)  # it is one step, which can't be stopped
        self.run(erased, session.reload_wanted.emit)


def _planned(
    workspace: Workspace,
    subject: Subject,
    exhibits: bool,
    names: Sequence[str],
    mentions: set[str],
    namesakes: set[int],
) -> Plan:
    """Plan the erasure with those ticked namesakes and mentions that are still found."""
    planned = partial(plan_erasure, workspace, subject, exhibits, names)
    plan = planned()
    if namesakes := namesakes & {each.id for each in plan.namesakes}:
        plan = planned(namesakes=namesakes)
    mentions = mentions & {each.id for each in plan.mentions}
    return planned(mentions, namesakes) if mentions else plan


def _listed(sentences: Sequence[str]) -> str:
    return "\n".join(f"• {sentence}" for sentence in sentences)
