"""Restoring a backup, which needs no open workspace: a damaged one can't be opened."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QWidget

from app.backup import Backup, Restored, describe_backup, restore
from app.backup.later_erasures import is_workspace
from app.encryption import is_encrypted
from app.errors import CaseworkError
from app.outcome.numbers import counted
from forensics_gui.preferences import examiner
from forensics_gui.session.facts import when
from forensics_gui.widgets.file_dialogs import choose_folder
from forensics_gui.widgets.form import Form, Task, line, password_field
from forensics_gui.workers.threads import Threads


def ask_to_restore(
    parent: QWidget,
    threads: Threads,
    workspace: Path,
    damaged: bool,
    restored: Callable[[Restored, str | None], object],
) -> None:
    """Suggests the folder of a damaged `workspace`, or a new one beside an intact workspace.

    `restored` also gets the passphrase, to open the result with.
    """

    def ask_where(backup: Backup) -> None:
        folder, passphrase = (
            line(str(workspace) if damaged else f"{workspace} restored"),
            password_field(),
        )
        rename = QCheckBox("Rename the workspace that is there. Nothing of it is deleted")
        rename.setChecked(damaged)
        fields: dict[str, QWidget] = {"Into the &folder": folder, "&Old workspace": rename}
        if backup.encrypted:
            fields["Its &passphrase"] = passphrase
        elif is_encrypted(workspace):
            fields["The workspace's &passphrase"] = passphrase  # to read its erasures
        intro = (
            f"{backup.folder.name} was made on {when(backup.made_at)} and holds "
            f"{counted(backup.evidence_files, 'evidence file')}. It lacks all later work. "
            "The erasures that this workspace has made since are made again."
        )

        def prepare() -> Task[tuple[Restored, str | None]]:
            if not (target := Path(folder.text().strip()).expanduser()).is_absolute():
                raise CaseworkError("Give the whole path of a new or empty folder.")
            typed = passphrase.text() if backup.encrypted else None
            work = partial(restore, passphrase=passphrase.text(), set_aside=rename.isChecked())
            work = partial(work, erasures_from=[workspace] if is_workspace(workspace) else [])
            who = examiner()
            return threads.unwatched(
                lambda job: (work(backup.folder, target, job, examiner=who), typed)
            )

        form = Form(parent, threads.casework, "Restore a backup", intro, fields, "Restore")
        form.ask(prepare, lambda result: restored(*result))

    def describe(backup: Path) -> None:
        threads.queries.submit(lambda job: describe_backup(backup), ask_where)

    choose_folder(parent, "The backup's folder", describe)
