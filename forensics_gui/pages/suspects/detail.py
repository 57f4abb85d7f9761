"""One suspect's references: listen to them, add to them, remove them."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from app.enrol.rulings import RulingResult
from app.gallery.confusion import easily_confused
from app.gallery.suspects import list_references
from app.outcome.excerpts import named_part
from app.outcome.numbers import counted
from app.outcome.references import standing
from app.privacy.subjects import Subject, SubjectKind
from app.records import Confusion, Reference, Suspect
from forensics_gui.pages.suspects.ruling_dialogs import ask_about_disguise, ask_to_accept
from forensics_gui.privacy.dialogs import ask_merge, ask_new_name
from forensics_gui.privacy.manage import ManageButton
from forensics_gui.session.facts import when
from forensics_gui.session.gallery import GalleryActions
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.banner import Banner, Details
from forensics_gui.widgets.file_dialogs import choose_recordings
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.listening import Listening
from forensics_gui.widgets.rows import Column
from forensics_gui.widgets.table import Table
from forensics_gui.widgets.text import ElidedLabel, button, confirm, label
from forensics_gui.workers.jobs import LatestQuery

_KEPT = "Searches that were already made keep their results, and nothing is erased."


class SuspectDetail(QWidget):
    def __init__(self, session: WindowSession, gallery: GalleryActions) -> None:
        super().__init__()
        self.suspect: Suspect | None = None
        self._session, self._gallery = session, gallery
        self._listing = LatestQuery(session.threads.queries)
        self._rivals = LatestQuery(session.threads.queries)
        self.confusion = Banner("heading")
        self.name, self.since = ElidedLabel("title"), label(role="muted")
        self.table = Table[Reference](
            "References",
            [
                Column("Reference", lambda reference: named_part(reference.recording)),
                Column("Clip", lambda reference: str(reference.id), 6, numeric=True),
                Column("Speech", lambda r: f"{r.recording.net_speech_s:.1f} s", 8, numeric=True),
                Column("Added", lambda reference: when(reference.added_at), 17, numeric=True),
                Column("Template", _use, 11),
                Column("Warnings", _warnings, 10, numeric=True),
            ],
            lambda reference: reference.id,
        )
        self.warnings = Details()
        self.warnings.lines.setProperty("role", "warning")
        self.listening = Listening(session, "reference")
        self.remove_reference_button = button("&Remove reference…", self.remove_reference)
        self.remove_suspect_button = button("Remove &suspect…", self.remove_suspect)
        self.add_button = button("&Add clips…", self.add_clips)
        self.compare_button = button("&Compare…", lambda: session.compare_wanted.emit(self.suspect))
        self.compare_button.setToolTip("Compare a recording with this suspect alone")
        self.accept_button = button("Acce&pt…", self.accept_reference, "primary")
        self.accept_button.setToolTip("Let this clip into the suspect's template")
        self.disguise_button = button("", self.rule_on_disguise)
        removals = self.remove_reference_button, self.remove_suspect_button
        actions = row(self.add_button, self.compare_button, None, *removals)
        self.manage = ManageButton(session, rename=self.rename, merge=self.merge)
        self.retention = ElidedLabel("warning")
        title = row((self.name, 1), self.since, self.manage)
        rulings = row(self.accept_button, self.disguise_button, None)
        references = (self.table, 3), self.warnings, rulings, (self.listening, 2)
        self.setLayout(column(title, self.retention, self.confusion, *references, actions))
        for part in (self.confusion, self.accept_button, self.disguise_button):
            part.hide()

        self.table.picked.connect(self._show_reference)
        self.table.opened.connect(self.listening.toggle)
        self.table.deleted.connect(self.remove_reference)
        session.suspects_listed.connect(self._ask_about_rivals)
        session.retention_listed.connect(self._show_retention)
        session.engine_known.connect(self._ask_about_rivals)

    def show_suspect(self, suspect: Suspect | None) -> None:
        self.suspect = suspect
        self.setEnabled(suspect is not None)
        self.name.setText(suspect.name if suspect else "")
        self.since.setText(f"Enrolled {when(suspect.enrolled_at)}" if suspect else "")
        self.manage.subject = (
            Subject(SubjectKind.SUSPECT, suspect.id, suspect.name) if suspect else None
        )
        self._show_retention()
        self._listing.forget()
        self.table.fill([])  # or the old references would show under the new name
        if suspect is not None:
            workspace = self._session.workspace
            self._listing.ask(lambda: list_references(workspace, suspect.id), self.table.fill)
        self.confusion.hide()
        self._ask_about_rivals()

    def showEvent(self, event: QShowEvent) -> None:
        self._ask_about_rivals()

    def add_clips(self) -> None:
        if (suspect := self.suspect) is not None:
            choose_recordings(self, "Add clips", lambda c: self._gallery.enrol(suspect.name, c))

    def accept_reference(self) -> None:
        if self.suspect and (reference := self.table.current):
            ask_to_accept(self, self._session, self.suspect, reference, self._ruled)

    def rule_on_disguise(self) -> None:
        if reference := self.table.current:
            ask_about_disguise(self, self._session, reference, self._ruled)

    def _ruled(self, ruled: RulingResult) -> None:
        self._gallery.show_ruled(ruled)
        self.show_suspect(self.suspect)

    def rename(self) -> None:
        if (suspect := self.suspect) is not None:
            ask_new_name(self, self._session, suspect, partial(self._gallery.show_renamed, suspect))

    def merge(self) -> None:
        if (suspect := self.suspect) is not None:
            ask_merge(self, self._session, suspect, partial(self._gallery.show_renamed, suspect))

    def remove_suspect(self) -> None:
        if (suspect := self.suspect) is not None:
            references = counted(suspect.reference_count + suspect.set_aside_count, "reference")
            confirm(
                self,
                f"Remove {suspect.name} and their {references} from the gallery?",
                f"Later searches won't include them. {_KEPT}",
                "Remove suspect",
                lambda: self._gallery.remove_suspect(suspect),
            )

    def remove_reference(self) -> None:
        suspect, reference = self.suspect, self.table.current
        if suspect is None or reference is None:
            return
        if suspect.reference_count + suspect.set_aside_count == 1:  # a suspect needs a clip
            self.remove_suspect()
            return
        confirm(
            self,
            f"Remove {named_part(reference.recording)} from the references of {suspect.name}?",
            f"Their template is made again from the others. {_KEPT}",
            "Remove reference",
            lambda: self._gallery.remove_reference(reference),
        )

    def _show_retention(self) -> None:
        subject = self.manage.subject
        self.retention.setText(
            " · ".join(self._session.retention.sentences(subject)) if subject else ""
        )
        self.retention.setVisible(bool(self.retention.text()))

    def _ask_about_rivals(self) -> None:
        """Look for similar suspects, but only while visible: the first look loads the gallery."""
        suspect, workspace = self.suspect, self._session.workspace
        self._rivals.forget()
        if suspect is not None and self.isVisible():
            self._rivals.ask(lambda: easily_confused(workspace, suspect.id), self._show_rivals)

    def _show_rivals(self, confusion: Confusion | None) -> None:
        self.confusion.setVisible(confusion is not None)
        if confusion is not None:
            self.confusion.say("attention", "A voice like another suspect's", confusion.note)

    def _show_reference(self) -> None:
        reference = self.table.current
        self.warnings.show_lines((*standing(reference), *reference.warnings) if reference else ())
        self.accept_button.setVisible(bool(reference and reference.set_aside))
        overruled = bool(reference and reference.natural)
        self.disguise_button.setText(
            "Withdraw the &overruling…" if overruled else "&Overrule the disguise detector…"
        )
        self.disguise_button.setVisible(bool(reference and reference.recording.disguise))
        if reference is None:
            self.listening.clear("")
        else:
            self.listening.show_recording(reference.recording, named_part(reference.recording))


def _use(reference: Reference) -> str:
    return "⚠ Set aside" if reference.set_aside else "Accepted" if reference.accepted else "In use"


def _warnings(reference: Reference) -> str:
    return f"⚠ {len(reference.warnings)}" if reference.warnings else "None"
