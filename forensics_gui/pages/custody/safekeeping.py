"""The workspace as a whole: the laboratory that it belongs to, its encryption and its backups."""

from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLabel, QWidget

from app.backup import Backup, DamagedWorkspace, back_up
from app.bundles import list_senders, own_fingerprint
from app.encryption import Encrypted, change_passphrase, encrypt
from app.outcome.numbers import counted
from app.workspace import Workspace
from app.workspace.laboratory import Laboratory, laboratory
from forensics_gui.dialogs.passphrases import NewPassphrase
from forensics_gui.dialogs.report import edit_laboratory, laboratory_words
from forensics_gui.dialogs.senders import ask_to_forget, ask_to_trust
from forensics_gui.session.notice import Notice, Remedy
from forensics_gui.session.state import WindowSession
from forensics_gui.widgets.file_dialogs import choose_folder
from forensics_gui.widgets.form import Form, Task
from forensics_gui.widgets.layout import column, panel, row
from forensics_gui.widgets.progress import JobProgress
from forensics_gui.widgets.text import button, label
from forensics_gui.workers.jobs import LatestQuery, in_one_step

_BACKUPS = (
    "A backup is a new, read-only folder with the database and every evidence file. Keep it on "
    "another disk. A later erasure doesn't reach it."
)
_PLAIN = (
    "Not encrypted: whoever can read its folder can read the names and hear the recordings. "
    "Encryption covers the database and the evidence."
)
_ENCRYPTED = "The database and the evidence are encrypted, and so are backups made from now on."
_NO_WAY_BACK = "Nobody can recover a lost passphrase, and without it the workspace is lost."


class SafekeepingView(QWidget):
    restore_wanted = Signal()

    def __init__(self, session: WindowSession) -> None:
        super().__init__()
        self._session, workspace = session, session.workspace
        self._reading = LatestQuery(session.threads.queries)
        self.backup_button = button("&Back up…", self.back_up, "primary")
        self.restore_button = button("&Restore a backup…", self.restore_wanted.emit)
        self.key_button = (
            button("Change the &passphrase…", self.change_passphrase)
            if workspace.encrypted
            else button("&Encrypt…", self.encrypt)
        )
        self.laboratory_button = button(
            "Change the &details…", lambda: edit_laboratory(self, session, self._show_laboratory)
        )
        self.trust_button = button("&Trust a sender…", lambda: ask_to_trust(self, session))
        self.forget_button = button("&Forget one…", lambda: ask_to_forget(self, session))
        self._reading_keys = LatestQuery(session.threads.queries)
        self.laboratory, self.fingerprints = label(wrap=True), label(wrap=True)
        self.encryption = label(_ENCRYPTED if workspace.encrypted else _PLAIN, wrap=True)
        self.work = JobProgress(session.threads.casework, "Backing up")
        backups = self.backup_button, self.restore_button
        senders = self.trust_button, self.forget_button
        self.setLayout(
            column(
                _card("Folder", label(str(workspace.folder), wrap=True)),
                _card("Laboratory named in reports", self.laboratory, self.laboratory_button),
                _card("Encryption", self.encryption, self.key_button),
                _card("Bundles' signatures", self.fingerprints, *senders),
                _card("Backups", label(_BACKUPS, wrap=True), *backups),
                self.work,
                None,
            )
        )
        for changing in (self.key_button, self.laboratory_button, *senders):
            changing.setEnabled(not workspace.read_only)
        session.logged.connect(self._read)

    def showEvent(self, event: QShowEvent) -> None:
        self._read()

    def back_up(self) -> None:
        choose_folder(self, "Where to put the backup's new folder", self._back_up_in)

    def encrypt(self) -> None:
        session, passphrase = self._session, NewPassphrase()
        intro = (
            f"{_NO_WAY_BACK} Earlier backups and exports stay unencrypted. "
            "Close every other window and command that uses this workspace first."
        )

        def prepare() -> Task[Encrypted]:
            return session.threads.unwatched(
                partial(encrypt, session.workspace, passphrase.typed())
            )

        def encrypted(made: Encrypted) -> None:
            left = tuple(f"{path} is still unencrypted." for path in made.left_plain)
            session.key = made.key
            words = "The workspace is encrypted."
            session.reload_wanted.emit(Notice(words, left, "attention" if left else "plain"))

        jobs = session.threads.casework
        form = Form(self, jobs, "Encrypt the workspace", intro, passphrase.fields, "Encrypt")
        form.ask(prepare, encrypted)

    def change_passphrase(self) -> None:
        session, passphrase = self._session, NewPassphrase()
        intro = f"{_NO_WAY_BACK} Earlier backups still open with the old one."

        def prepare() -> Task[object]:
            return in_one_step(change_passphrase, session.workspace, passphrase.typed())

        jobs = session.threads.casework
        form = Form(self, jobs, "Change the passphrase", intro, passphrase.fields, "Change")
        form.ask(prepare, lambda _: session.tell("The passphrase is changed."))

    def _back_up_in(self, parent: Path, despite_damage: bool = False) -> None:
        session = self._session
        folder = parent / f"{session.workspace.folder.name} backup {datetime.now():%Y-%m-%d %H%M%S}"

        def made(backup: Backup) -> None:
            files = counted(backup.evidence_files, "evidence file")
            damage = ("It holds the workspace's damage.",) if backup.damages else ()
            session.tell(f"The database and {files} are backed up in {folder}", damage)

        def failed(error: Exception) -> None:
            if isinstance(error, DamagedWorkspace):
                words = "No backup was made, because the workspace is damaged. Verify names how."
                anyway = Remedy("Back it up as it is", partial(self._back_up_in, parent, True))
                keep = ("Keep your earlier backups.",)
                session.tell(words, keep, "error", remedies=(anyway,))
            else:
                session.threads.failed.emit(error)

        work = partial(back_up, session.workspace, folder, despite_damage=despite_damage)
        self.work.follow(session.threads.casework.submit(work, made, failed, "Backing up"))

    def _read(self) -> None:
        if self.isVisible():
            self._reading.ask(partial(laboratory, self._session.workspace), self._show_laboratory)
            self._reading_keys.ask(
                partial(_fingerprints, self._session.workspace), self.fingerprints.setText
            )

    def _show_laboratory(self, details: Laboratory) -> None:
        self.laboratory.setText(laboratory_words(details))


def _fingerprints(workspace: Workspace) -> str:
    own = f"This workspace: {own_fingerprint(workspace) or 'it has no key'}"
    known = [f"{each.name}: {each.fingerprint}" for each in list_senders(workspace)]
    return "\n".join([own, *(known or ["No sender is known."])])


def _card(title: str, words: QLabel, *buttons: QWidget) -> QWidget:
    text = column(label(title, "heading"), words, spacing=4)
    return panel(row((text, 1), *buttons, margin=12, spacing=12), "card")
