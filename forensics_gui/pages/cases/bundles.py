"""Exporting a case as a bundle, and importing one."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QCheckBox, QWidget

from app.bundles import export_case, import_case
from app.bundles.records import SUFFIX, BundleLocked, CaseExists, Exported, Imported
from app.errors import CaseworkError
from app.job import Job
from app.outcome.numbers import counted
from forensics_gui.dialogs.passphrases import NewPassphrase, unlock
from forensics_gui.dialogs.senders import ask_to_trust
from forensics_gui.session.notice import Remedy, Tone
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.file_dialogs import choose_file, choose_target
from forensics_gui.widgets.form import Form, Task, line

_CONTENTS = (
    "A bundle holds the case's recordings and results, and the names and references of the "
    "suspects who are involved. Everyone else is masked. A later erasure doesn't reach it."
)


class Bundles(QObject):
    imported = Signal(str)  # the case's name

    def __init__(self, page: QWidget, session: WindowSession) -> None:
        super().__init__(page)
        self._page, self._session = page, session

    def export(self) -> None:
        session, case, passphrase = self._session, self._session.case, NewPassphrase()
        locked = QCheckBox("Encrypt it under a passphrase of its own")
        fields = {"&Protection": locked, **passphrase.fields}
        jobs = session.threads.casework
        form = Form(self._page, jobs, "Export a bundle", _CONTENTS, fields, "Save as…")
        locked.setChecked(session.workspace.encrypted)
        for field in passphrase.fields.values():
            field.setEnabled(locked.isChecked())
            locked.toggled.connect(field.setEnabled)

        def write(typed: str | None, path: Path, overwrite: bool) -> None:
            work = partial(
                export_case,
                session.workspace,
                case,
                path,
                examiner=session.examiner,
                overwrite=overwrite,
            )
            form.run(partial(work, passphrase=typed, plain=typed is None), self._tell_of_export)

        def choose() -> None:
            typed = passphrase.typed() if locked.isChecked() else None
            choose_target(form, SUFFIX.lstrip("."), case, "bundle", partial(write, typed))

        form.offer(choose)

    def choose(self) -> None:
        choose_file(self._page, "Import a case's bundle", self.take)

    def take(self, path: Path) -> None:
        def failed(error: Exception) -> None:
            if isinstance(error, BundleLocked):
                work = partial(self._import, path)
                unlock(self._page, jobs, f"The bundle {path.name}", work, self._arrived)
            else:
                jobs.failed.emit(error)

        jobs = self._session.threads.casework
        jobs.submit(partial(self._import, path, None), self._arrived, failed, "Importing")

    def _import(self, path: Path, passphrase: str | None, job: Job) -> Imported | None:
        """Returns None if the case's name is taken, and then asks for another."""
        session = self._session
        try:
            return import_case(
                session.workspace, path, job, passphrase=passphrase, examiner=session.examiner
            )
        except CaseExists as error:
            session.post(partial(self._ask_name, path, passphrase, error))
            return None

    def _ask_name(self, path: Path, passphrase: str | None, error: CaseworkError) -> None:
        session, name = self._session, line(hint="Its name in this workspace")

        def prepare() -> Task[Imported]:
            work = partial(import_case, session.workspace, path, examiner=session.examiner)
            return partial(work, name=name.text(), passphrase=passphrase)

        jobs = session.threads.casework
        form = Form(self._page, jobs, "Import a bundle", str(error), {"&Case": name}, "Import")
        form.ask(prepare, self._arrived)

    def _arrived(self, made: Imported | None) -> None:
        if made is not None:
            results = counted(made.searches + made.comparisons, "result")
            files = counted(made.evidence_files, "evidence file")
            words = f"The case {made.case} is imported, with {results} and {files}."
            sender = made.origin.sender
            trust = Remedy("Trust a sender…", partial(ask_to_trust, self._page, self._session))
            remedies = (trust,) if sender.fingerprint and not sender.known else ()
            tone: Tone = "plain" if sender.known else "attention"
            self._session.tell(f"{words} {sender.sentence}", made.notes, tone, remedies=remedies)
            self.imported.emit(made.case)

    def _tell_of_export(self, made: Exported) -> None:
        words = (
            f"The bundle names {counted(len(made.involved), 'suspect')} and masks {made.masked:,}. "
            f"It is saved as {made.path}, with the SHA-256 {made.sha256}"
        )
        signed = [f"Signed with the fingerprint {made.fingerprint}"] if made.fingerprint else []
        self._session.tell(words, (*signed, *made.notes))
