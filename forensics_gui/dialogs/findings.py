"""What an examiner can do about one voice of a call: a menu, and the forms that it opens."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QMenu, QWidget

from app.cases.callers import add_link, cut_link
from app.cases.findings import finding_recordings, list_findings
from app.cases.people import find_person, mark_voice, rename_person
from app.cases.reviews import review_finding
from app.enrol.people import enrol_findings
from app.errors import CaseworkError
from app.job import Job
from app.outcome.findings import agreement_sentence, headline, person_label, voice_title
from app.records import Enrolment
from app.records.findings import KNOWN_ROLES, Finding, Person, Role, Status, Verdict
from forensics_gui.session.gallery import summary
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.form import Form, Task, line, text_area
from forensics_gui.widgets.layout import column, panel
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import suggest
from forensics_gui.workers.jobs import in_one_step

_VERBS = {
    Verdict.CONFIRMED: "Confirm",
    Verdict.REJECTED: "Reject",
    Verdict.WITHDRAWN: "Withdraw the decision on",
}


def finding_menu(parent: QWidget, session: WindowSession, finding: Finding) -> QMenu:
    menu, forms = QMenu(parent), FindingForms(parent, session)

    def offer(words: str, go: Callable[..., object], *given: object) -> None:
        action = menu.addAction(words)
        action.triggered.connect(lambda: go(*given))
        action.setEnabled(not session.workspace.read_only)

    for person in people_in_question(finding):
        held = standing_verdict(finding, person)
        for verdict, verb in _VERBS.items():
            if verdict is not (held or Verdict.WITHDRAWN):
                words = f"{verb} {person.name}…".replace("&", "&&")
                offer(words, forms.review, finding, verdict, person)
    offer("&Name this voice…", forms.review, finding, Verdict.CONFIRMED, None)
    menu.addSeparator()
    for role in KNOWN_ROLES:
        offer(f"Mark as &{role}…", forms.mark, finding, role)
    offer("Make a &suspect…", forms.make_suspect, finding)
    menu.addSeparator()
    offer("&Link with another call…", forms.link, finding)
    if finding.caller:
        offer("C&ut a link…", forms.cut, finding)
        offer("&Rename the caller…", forms.rename, finding.caller)
    offer("&Compare…", forms.compare, finding)
    return menu


def pop_up_menu(under: QWidget, session: WindowSession, finding: Finding) -> None:
    menu = finding_menu(under, session, finding)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.popup(under.mapToGlobal(under.rect().bottomLeft()))


def people_in_question(finding: Finding) -> list[Person]:
    """Those on whom the examiner may decide, starting with the one for whom the finding waits."""
    hinted = finding.waits and finding.status in (Status.LINKED, Status.CONFIRMED)
    first = finding.also_like if hinted else None
    named = first, finding.person, finding.known_as, finding.also_like, finding.caller
    return list(dict.fromkeys(filter(None, (*named, finding.former_lead))))


def standing_verdict(finding: Finding, person: Person | None) -> Verdict | None:
    """The last verdict on this person, unless the examiners disagree."""
    said = [each for each in finding.reviews if each.person == person and not each.lapsed]
    return said[-1].verdict if said and not finding.disputed else None


def voice_table(name: str, empty: str = "") -> Table[Finding]:
    columns: list[Column[Finding]] = [
        Column("Voice", voice_title, 14),
        Column("File", lambda finding: finding.file),
        Column("Finding", headline),
    ]
    return Table(name, columns, lambda finding: finding.number, empty)


class FindingForms:
    """Each form belongs to the case that was open when this was made."""

    def __init__(self, parent: QWidget, session: WindowSession) -> None:
        self._parent, self._session = parent.window(), session
        self._in_case, self._examiner = (session.workspace, session.case), session.examiner

    def review(self, finding: Finding, verdict: Verdict, person: Person | None) -> None:
        """Without a `person`, the form asks for a name."""
        name, reason = self._name_field(*KNOWN_ROLES, Role.SUSPECT), text_area(lines=3)
        examiner = line("" if finding.blind else self._examiner, "Your name")
        who = "Second &examiner" if finding.blind else "&Examiner"
        fields: dict[str, QWidget] = {} if person else {"&Name": name}
        fields |= {"&Reason": reason, who: examiner}
        reason.setPlaceholderText("What you heard")
        title = f"{_VERBS[verdict]} {person_label(person)}" if person else "Name this voice"

        def prepare() -> Task[Finding]:
            typed, why, by = name.text(), reason.toPlainText(), examiner.text()

            def work(job: Job) -> Finding:
                whom = person or find_person(*self._in_case, typed)
                return review_finding(*self._in_case, finding.number, verdict, why, by, whom)

            return work

        verb = _VERBS[verdict].split()[0]
        self._form(title, _about(finding), fields, verb).ask(prepare, self._show_finding)

    def mark(self, finding: Finding, role: Role) -> None:
        name = self._name_field(role)
        intro = (
            f"{_about(finding)}\nThe voice becomes this {role}'s reference. They are then known in "
            "every call of the case, and are never searched as a suspect."
        )

        def prepare() -> Task[Finding]:
            return partial(
                mark_voice, *self._in_case, finding.number, name.text(), role, self._examiner
            )

        form = self._form(f"Mark as {role}", intro, {"&Name": name}, "Mark")
        form.ask(prepare, self._show_finding)

    def rename(self, person: Person) -> None:
        name = line(person.name)
        self._form(f"Rename {person.name}", "", {"&Name": name}, "Rename").ask(
            lambda: in_one_step(rename_person, *self._in_case, person, name.text(), self._examiner),
            lambda renamed: self._changed(f"{person.name} is now called {renamed.name}."),
        )

    def make_suspect(self, finding: Finding) -> None:
        """The other voices of its caller are offered too."""
        self._with_voices(
            lambda each: each.number == finding.number or _one_caller(each, finding),
            self._ask_suspect,
        )

    def link(self, finding: Finding) -> None:
        def other(each: Finding) -> bool:
            apart = each.call != finding.call and not _one_caller(each, finding)
            return apart and each.status is not Status.KNOWN

        self._with_voices(other, partial(self.ask_link, finding, True))

    def cut(self, finding: Finding) -> None:
        self._with_voices(
            lambda each: each.call != finding.call and _one_caller(each, finding),
            partial(self.ask_link, finding, False),
        )

    def ask_link(self, finding: Finding, same: bool, others: Sequence[Finding]) -> None:
        """Link the finding with one of the others, or cut them apart."""
        table, reason = voice_table("Other voices", "No other call has such a voice."), line()
        box = table.filter_box("Filter by call, file or name")
        chooser = panel(column(box, table))
        chooser.setFocusProxy(table)
        table.fill(others)
        table.opened.connect(reason.setFocus)
        reason.setPlaceholderText("What you heard")
        if len(others) == 1:
            box.hide()
            table.setFixedHeight(3 * table.verticalHeader().defaultSectionSize())

        def prepare() -> Task[str]:
            if (other := table.current) is None:
                raise CaseworkError("Choose the other voice.")
            change, why = add_link if same else cut_link, reason.text()

            def work(job: Job) -> str:
                change(*self._in_case, finding.number, other.number, why, self._examiner)
                state = "is linked with" if same else "is cut from"
                return f"{voice_title(finding)} {state} {voice_title(other)}."

            return work

        fields = {"&Same caller as" if same else "&Not the caller of": chooser, "&Reason": reason}
        title, verb = ("Add a link", "Link") if same else ("Cut a link", "Cut")
        self._form(title, _about(finding), fields, verb).ask(prepare, self._changed)

    def compare(self, finding: Finding) -> None:
        self._session.threads.queries.submit(
            in_one_step(finding_recordings, *self._in_case, finding.number),
            lambda voices: self._session.compare_wanted.emit(
                max(voices, key=lambda voice: voice.net_speech_s, default=None)
            ),
        )

    def _ask_suspect(self, voices: Sequence[Finding]) -> None:
        name, chosen = self._name_field(Role.SUSPECT), QListWidget()
        items = {each.number: QListWidgetItem(_about(each), chosen) for each in voices}
        for item in items.values():
            item.setCheckState(Qt.CheckState.Checked)

        def prepare() -> Task[Enrolment]:
            numbers = [n for n, item in items.items() if item.checkState() == Qt.CheckState.Checked]
            return partial(enrol_findings, *self._in_case, name.text(), numbers)

        def enrolled(enrolment: Enrolment) -> None:
            self._session.noticed.emit(summary([enrolment]))
            self._session.list_suspects()
            self._session.refresh_case()

        intro = "The ticked voices become a suspect's references, for every case. Listen first."
        form = self._form("Make a suspect", intro, {"&Name": name, "&Voices": chosen}, "Enrol")
        form.ask(prepare, enrolled)

    def _with_voices(
        self, wanted: Callable[[Finding], bool], then: Callable[[list[Finding]], object]
    ) -> None:
        self._session.threads.queries.submit(
            lambda job: list(filter(wanted, list_findings(*self._in_case))), then
        )

    def _name_field(self, *roles: Role) -> QLineEdit:
        session, field = self._session, line()
        own = [each.person for each in session.overview.people] if session.overview else []
        names = [each.name for each in own if each.role in roles and each.role in KNOWN_ROLES]
        suggest(field, names + [each.name for each in session.suspects if Role.SUSPECT in roles])
        return field

    def _form(self, title: str, intro: str, fields: dict[str, QWidget], verb: str) -> Form:
        return Form(self._parent, self._session.threads.casework, title, intro, fields, verb)

    def _show_finding(self, finding: Finding) -> None:
        self._changed(decision_words(finding))

    def _changed(self, words: str) -> None:
        self._session.tell(words)
        self._session.refresh_case()


def decision_words(finding: Finding) -> str:
    said = f"{voice_title(finding)}. {headline(finding)}. {agreement_sentence(finding)}"
    return said.strip()


def _about(finding: Finding) -> str:
    return f"{voice_title(finding)} ({finding.file})"


def _one_caller(first: Finding, second: Finding) -> bool:
    return first.caller is not None and first.caller == second.caller
