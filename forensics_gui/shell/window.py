"""The main window. It outlives its workspaces: opening another replaces the pages.

It is painted before anything slow is imported: the storage, the use cases and the pages.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QByteArray, QSize, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QPaintEvent
from PySide6.QtWidgets import QDialog, QMainWindow, QWidget

from app.errors import DamagedWorkspaceError, NewerWorkspaceError, NoWorkspaceError, PassphraseError
from app.folders import is_default_workspace
from app.job import Job
from forensics_gui import theme
from forensics_gui.preferences import settings
from forensics_gui.session.notice import Notice, Remedy
from forensics_gui.shell.menus import Menus, WindowActions
from forensics_gui.shell.status import Status
from forensics_gui.widgets.banner import NoticeBar
from forensics_gui.widgets.drops import Drops
from forensics_gui.widgets.empty import Empty
from forensics_gui.widgets.file_dialogs import choose_folder
from forensics_gui.widgets.layout import column, panel, stack
from forensics_gui.widgets.text import button, confirm
from forensics_gui.workers.threads import Threads

if TYPE_CHECKING:
    from app.backup import Restored
    from app.records import Case, Device
    from app.workspace import Key, Workspace
    from forensics_gui.session.state import WindowSession
    from forensics_gui.shell.pages import Pages

_PAINT_WAIT_S = 0.5  # a window that starts hidden or minimised is never painted


def open_folder(folder: Path, create: bool, passphrase: str | Key | None) -> Workspace:
    """Runs in the background, because importing the storage is slow."""
    from app.workspace import Workspace

    return Workspace(folder, create=create, passphrase=passphrase)


class MainWindow(QMainWindow):
    loaded = Signal()  # the storage's modules are imported

    def __init__(self, workspace: Path, passphrase: str | Key | None = None) -> None:
        super().__init__()
        self.pages: Pages | None = None
        self.threads = Threads(self)
        self.theme = theme.Theme(str(settings().value("theme")), self)
        self._opening: Job | None = None
        self._opened: list[Workspace] = []  # the workspaces that `shut_down` must close
        self._device_notice: str | None = None
        self._folder = workspace.expanduser().absolute()  # the current workspace, or the last one
        self._opening_notice: Notice | None = None  # shown once the workspace has opened
        self._withdrawn = self._quitting = False
        self._painted = threading.Event()

        self.setWindowTitle("Trident")
        self.setWindowIcon(theme.icon())
        self.notices = NoticeBar()
        self.no_workspace = Empty(
            "No workspace is open",
            "A workspace is a folder that holds suspects, cases and evidence. "
            "Open one, or choose an empty folder to start a new one.",
            button("Open workspace…", self.choose_workspace, "primary"),
            button("Restore a backup…", self.restore),
        )
        self._blank = QWidget()
        self._stack = stack(self.no_workspace, self._blank)
        self.setCentralWidget(panel(column((self._stack, 1), self.notices, spacing=0)))
        self.status = Status(self.threads.casework)
        self.setStatusBar(self.status)
        self.threads.casework.changed.connect(self._check_opening)
        self.threads.failed.connect(self._tell_of)
        actions = WindowActions(
            self.choose_workspace, self.restore, self.notices.dismiss, self.choose_theme
        )
        self.menus = Menus(self, actions, self.threads.casework, self.theme.choice)
        self.drops = Drops(self, self._take, self._drop_hint)

        self.resize(self.screen().availableSize().boundedTo(QSize(1366, 820)))
        geometry = settings().value("geometry")
        if isinstance(geometry, QByteArray):
            self.restoreGeometry(geometry)
        self.open_workspace(workspace, passphrase)

    @property
    def ready(self) -> bool:
        return self.pages is not None and self._opening is None

    def choose_workspace(self) -> None:
        title = "Open a workspace, or an empty folder for a new one"
        self._before_leaving(partial(choose_folder, self, title, self.open_workspace))

    def open_workspace(
        self, folder: Path, passphrase: str | Key | None = None, create: bool = False
    ) -> None:
        """Open a workspace, asking for its passphrase if need be. On failure the old one stays.

        It asks before it starts one in any folder but the default, unless told to `create` it.
        """
        work = partial(self._open, folder, create, passphrase)
        failed = partial(self._not_opened, folder, passphrase)
        casework = self.threads.casework
        self._opening = casework.submit(work, self._show_workspace, failed, "Opening the workspace")
        self._check_opening()

    def restore(self, damaged: Path | None = None) -> None:
        """Restore a backup, in place of a `damaged` workspace or else beside the current one."""
        from forensics_gui.shell.restore_dialog import ask_to_restore

        def restored(made: Restored, passphrase: str | None) -> None:
            if self.pages is not None and self.pages.session.workspace.folder == made.folder:
                self._withdraw()
            self._opening_notice = Notice(
                "The backup is restored and verified.", made.notes, "attention"
            )
            self.open_workspace(made.folder, passphrase)

        folder = damaged or self._folder
        self._before_leaving(
            partial(ask_to_restore, self, self.threads, folder, bool(damaged), restored)
        )

    def choose_theme(self, choice: str) -> None:
        self.theme.choose(choice)
        settings().setValue("theme", choice)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._painted.is_set():
            QTimer.singleShot(0, self, self._painted.set)  # once its children are painted too

    def closeEvent(self, event: QCloseEvent) -> None:
        """Close at once, unless edits are unsaved. `shut_down` then waits for the jobs to stop."""
        if (
            self.pages is not None
            and self.pages.calls.workbench.bench.unsaved
            and not self._quitting
        ):
            event.ignore()
            self.pages.calls.workbench.before_leaving("Quit Trident?", "Quit", self._quit)
            return
        settings().setValue("geometry", self.saveGeometry())
        if self.pages is not None:
            self.pages.session.player.stop()
        self.threads.close()

    def shut_down(self) -> None:
        self.threads.close()
        self._painted.set()
        self.threads.wait()
        while self._opened:
            self._opened.pop().close()

    def _quit(self) -> None:
        self._quitting = True
        self.close()

    def _before_leaving(self, go: Callable[[], None]) -> None:
        if self.pages is None:
            go()
        else:
            self.pages.calls.workbench.before_leaving("Leave this workspace?", "Leave it", go)

    def _open(
        self, folder: Path, create: bool, passphrase: str | Key | None, job: Job
    ) -> tuple[Workspace, bool, list[Case]]:
        self._painted.wait(_PAINT_WAIT_S)  # imports on this thread would hold the painting up
        self._painted.set()
        job.check()
        from app.cases import list_cases

        self.loaded.emit()
        workspace = open_folder(folder, create or is_default_workspace(folder), passphrase)
        self._opened.append(workspace)
        return workspace, workspace.is_demo, list_cases(workspace)

    def _not_opened(self, folder: Path, passphrase: str | Key | None, error: Exception) -> None:
        from forensics_gui.dialogs.passphrases import unlock

        self._opening_notice = None
        if self.pages is not None and self._withdrawn:
            self._leave(self.pages)
        if isinstance(error, PassphraseError):
            again = Remedy("Unlock…", partial(self.open_workspace, folder))
            work = partial(self._open, folder, False)
            what = f"The workspace {folder}"
            unlock(self, self.threads.casework, what, work, self._show_workspace)
            if self.pages is None:  # in case the analyst cancels the dialog
                self.notices.tell(Notice(f"{what} is locked.", remedies=(again,)))
        elif isinstance(error, NoWorkspaceError):
            # A key is that of a workspace which has vanished, and can't lock a new one.
            typed = passphrase if isinstance(passphrase, str) else None
            start = partial(self.open_workspace, folder, typed, create=True)
            question = f"{folder} holds no workspace. Start a new one there?"
            detail = "Its database and evidence files will be kept in that folder."
            confirm(self, question, detail, "Start a workspace", start)
        else:
            self._tell_of(error, folder.expanduser().absolute())

    def _show_workspace(self, opened: tuple[Workspace, bool, list[Case]]) -> None:
        from forensics_gui.session.state import WindowSession
        from forensics_gui.shell.pages import Pages

        workspace, demo, cases = opened
        before, withdrawn = self.pages, self._withdrawn
        if before is not None:
            self._leave(before)
        self.notices.clear()
        session = WindowSession(workspace, demo, self.threads, cases)
        session.noticed.connect(self.notices.tell)
        session.device_known.connect(self._show_device)
        session.engine_changed.connect(lambda: self._reopen(session))
        session.reload_wanted.connect(partial(self._reload, session))
        self.pages, self._folder = Pages(session), workspace.folder
        self.pages.laboratory.restore_wanted.connect(self.restore)
        if before is not None and before.session.workspace.folder == workspace.folder:
            (self.pages.open_at if withdrawn else self.pages.resume)(before)
        self._stack.addWidget(self.pages)
        self._stack.setCurrentWidget(self.pages)
        self.status.show_workspace(workspace)
        if workspace.engine_notice:
            self.notices.tell(Notice(workspace.engine_notice, tone="attention"))
        if self._opening_notice is not None:
            self.notices.tell(self._opening_notice)
            self._opening_notice = None
        if workspace.erasure_notice:
            self.notices.tell(Notice(workspace.erasure_notice, tone="attention"))
        self.setWindowTitle("Trident demo (synthetic voices)" if demo else "Trident")

    def _reopen(self, session: WindowSession) -> None:
        assert self.pages is not None
        self.pages.watcher.stop()
        if self._opening is None:
            self.open_workspace(session.workspace.folder, session.key)

    def _reload(self, session: WindowSession, notice: Notice) -> None:
        """Reopen the workspace, so that no page or worker keeps anything of an erased person."""
        self._withdraw()
        self._opening_notice = notice
        self._reopen(session)

    def _withdraw(self) -> None:
        """Hide the pages at once. They are deleted when the queued jobs have ended."""
        assert self.pages is not None
        self._withdrawn = True
        self.pages.watcher.stop()
        self.pages.session.player.stop()
        self.notices.clear()
        self._stack.setCurrentWidget(self._blank)

    def _leave(self, pages: Pages) -> None:
        self.pages, self._withdrawn = None, False
        pages.watcher.stop()
        for dialog in self.findChildren(QDialog):
            if dialog.isVisible():
                dialog.reject()
        self.threads.forget_views()
        self.notices.clear()
        pages.session.player.stop()
        self._stack.removeWidget(pages)
        self._stack.setCurrentWidget(self.no_workspace)
        pages.deleteLater()
        self.status.show_no_workspace()
        workspace = pages.session.workspace
        self.threads.casework.submit(
            lambda job: workspace.close(), lambda _: self._opened.remove(workspace), title="Closing"
        )

    def _check_opening(self) -> None:
        if self._opening is not None and self._opening not in self.threads.casework.pending:
            self._opening = None
            if self._withdrawn and self.pages is not None:  # it was cancelled
                self._leave(self.pages)
                again = Remedy("Open it", partial(self.open_workspace, self._folder))
                self.notices.tell(Notice(f"{self._folder} was closed.", remedies=(again,)))
        self._stack.setEnabled(self._opening is None)
        self.no_workspace.setVisible(self.pages is None and self._opening is None)
        self.menus.show_pages(self.pages if self.ready else None)

    def _show_device(self, device: Device) -> None:
        self.status.show_device(device)
        if device.notice and device.notice != self._device_notice:
            self.notices.tell(Notice(device.notice, tone="attention"))
        self._device_notice = device.notice

    def _tell_of(self, error: Exception, unopened: Path | None = None) -> None:
        remedies = []
        if isinstance(error, DamagedWorkspaceError):
            remedies.append(
                Remedy("Restore a backup…", partial(self.restore, unopened or self._folder))
            )
        elif unopened and not isinstance(error, NewerWorkspaceError):
            remedies.append(Remedy("Try again", partial(self.open_workspace, unopened)))
        elif isinstance(error, PassphraseError):  # another program has encrypted it
            remedies.append(Remedy("Unlock…", partial(self.open_workspace, self._folder)))
        if unopened or isinstance(error, DamagedWorkspaceError | NewerWorkspaceError):
            remedies.append(Remedy("Open another…", self.choose_workspace))
        self.notices.tell(replace(Notice.of(error), remedies=tuple(remedies)))

    def _drop_hint(self) -> str:
        return self.pages.drop_hint if self.pages and self.ready else ""

    def _take(self, paths: Sequence[Path]) -> None:
        if self.pages is not None:
            self.pages.take(paths)
