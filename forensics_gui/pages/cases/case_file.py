"""A case's own particulars: number, people, exhibits, notes, and where it came from."""

from dataclasses import dataclass
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.bundles import case_origin
from app.bundles.records import Origin
from app.cases.details import CaseDetails, Exhibit, case_details, remove_exhibit
from app.privacy.subjects import Subject, case_subject
from app.workspace import Workspace
from forensics_gui.pages.cases.bundles import Bundles
from forensics_gui.pages.cases.dialogs import ask_details, ask_exhibit, ask_note
from forensics_gui.pages.cases.limit import LimitDialog
from forensics_gui.privacy.manage import ManageButton
from forensics_gui.session.facts import when
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.facts import Facts
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import ElidedLabel, button, confirm, label
from forensics_gui.workers.jobs import LatestQuery, in_one_step


@dataclass(frozen=True)
class _File:
    details: CaseDetails
    subject: Subject
    origin: Origin | None


class CaseFile(QWidget):
    def __init__(self, session: WindowSession, bundles: Bundles) -> None:
        super().__init__()
        self._session = session
        self._file: _File | None = None
        self._reading = LatestQuery(session.threads.queries)
        self.name, self.facts = ElidedLabel("title"), Facts("The case", "card")
        self.notes = Facts("Notes", "card")
        self.exhibits = Table[Exhibit](
            "Exhibits",
            [
                Column("Label", lambda exhibit: exhibit.label, 10),
                Column("Description", lambda exhibit: " ".join(exhibit.description.split())),
                Column("SHA-256", lambda exhibit: exhibit.sha256 or "No file", 12),
            ],
            lambda exhibit: exhibit.id,
            "None is listed. A report gives every recording's hash in any case.",
        )
        self.exhibits.keep_starts(1)
        self.edit_button = button("&Edit…", self._edit)
        self.manage = ManageButton(session)
        self.bundle_button = button("Export &bundle…", bundles.export)
        self.limit_button = button("Limit sus&pects…", lambda: LimitDialog(self, session))
        self.exhibit_button = button(
            "&Add…", lambda: ask_exhibit(self, session, self._case, self.read)
        )
        self.remove_button = button("&Remove…", self._remove_exhibit)
        self.note_button = button(
            "Add a n&ote…", lambda: ask_note(self, session, self._case, self.read)
        )
        actions = self.edit_button, self.limit_button, self.bundle_button, self.manage
        exhibits = row(label("Exhibits", "heading"), None, self.exhibit_button, self.remove_button)
        notes = row(label("Notes", "heading"), None, self.note_button)
        left = column((self.facts, 1), exhibits, (self.exhibits, 1))
        right = column(notes, (self.notes, 1))
        halves = row((left, 1), (right, 1), spacing=16)
        self.setLayout(column(row((self.name, 1), *actions), (halves, 1)))
        for changing in (
            self.edit_button,
            self.limit_button,
            self.exhibit_button,
            self.note_button,
        ):
            changing.setEnabled(not session.workspace.read_only)

        self.exhibits.deleted.connect(self._remove_exhibit)
        session.case_opened.connect(self._forget)
        session.case_changed.connect(self.read)
        session.retention_listed.connect(lambda: self._show(self._file))
        self._show(None)

    @property
    def _case(self) -> str:
        return self._session.case

    def showEvent(self, event: QShowEvent) -> None:
        self.read()

    def read(self) -> None:
        self._reading.forget()
        if self._session.overview and self.isVisible():
            self._reading.ask(partial(_read, self._session.workspace, self._case), self._show)

    def _forget(self) -> None:
        self._reading.forget()
        self._show(None)  # or the old case's notes would show under the new name

    def _edit(self) -> None:
        assert self._file is not None
        ask_details(self, self._session, self._file.details, lambda _: self._edited())

    def _edited(self) -> None:
        self._session.list_cases()  # its examiner may be another
        self._session.refresh_case()

    def _remove_exhibit(self) -> None:
        session, case, exhibit = self._session, self._case, self.exhibits.current
        if exhibit is None:
            return

        def remove() -> None:
            work = in_one_step(remove_exhibit, session.workspace, case, exhibit.label)
            session.run("Removing", work, lambda _: self.read())

        question = f"Remove {exhibit.label} from the exhibits of {case}?"
        confirm(self, question, "Its file and its searches stay.", "Remove exhibit", remove)

    def _show(self, file: _File | None) -> None:
        before, self._file = self._file, file
        self.setEnabled(file is not None)
        self.name.setText(self._case)
        self.manage.subject = file.subject if file else None
        self.exhibits.renew(file.details.exhibits if file else ())
        writable = not self._session.workspace.read_only
        self.remove_button.setEnabled(writable and self.exhibits.current is not None)
        if file is None:
            for part in (self.facts, self.notes):
                part.show_facts([])
            return
        facts = _particulars(file, self._session)
        if dict(facts) != self.facts.shown:
            self.facts.show_facts(facts)
        if file != before:  # or a batch would keep scrolling them back to the top
            notes = [
                (when(note.added_at), f"{note.examiner}: {note.text}".removeprefix(": "))
                for note in reversed(file.details.notes)
            ]
            self.notes.show_facts(notes, "" if notes else "None yet.")


def _read(workspace: Workspace, case: str) -> _File:
    return _File(
        case_details(workspace, case),
        case_subject(workspace, case),
        case_origin(workspace, case),
    )


def _particulars(file: _File, session: WindowSession) -> list[tuple[str, str]]:
    details, origin = file.details, file.origin
    limit = session.overview.limited_to if session.overview else ()
    facts = {
        "Number": details.number,
        "Examiner": details.examiner,
        "Requester": details.requester,
        "Request": details.request,
        "Suspects": ", ".join(each.name for each in limit) or "All who are enrolled",
        "Opened": when(details.opened_at),
    }
    if origin:
        facts["Imported"] = f"{when(origin.imported_at)}, from a bundle of the case {origin.case}"
        facts["Sender"] = origin.sender.sentence
    if retention := session.retention.sentences(file.subject):
        facts["Retention"] = "\n".join(retention)
    return [(name, value or "Not given") for name, value in facts.items()]
