"""The status bar: the running job with its Cancel button, the workspace and the device."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QStatusBar

from forensics_gui.widgets.layout import panel, row
from forensics_gui.widgets.progress import Bar
from forensics_gui.widgets.text import ElidedLabel, button, label, tooltip
from forensics_gui.workers.jobs import Jobs

if TYPE_CHECKING:
    from app.records import Device
    from app.workspace import Workspace


class Status(QStatusBar):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__(sizeGripEnabled=False)
        self._jobs = jobs
        self._workspace = self._folder = self._model = ""
        self.words = ElidedLabel("muted")
        self.bar = Bar()
        self.bar.setFixedWidth(200)
        self.cancel_button = button("Cancel", jobs.cancel)
        self.engine = label(role="muted")
        line = row((self.words, 1), self.bar, self.cancel_button, self.engine, spacing=12)
        line.setContentsMargins(8, 0, 8, 0)
        line.addStrut(self.cancel_button.sizeHint().height())  # keeps the height constant
        self.addPermanentWidget(panel(line), 1)
        jobs.changed.connect(self._show_job)
        self._show_job()

    def show_workspace(self, workspace: "Workspace") -> None:
        self._workspace, self._model = f"Workspace: {workspace.folder.name}", workspace.model.name
        self._workspace += " (encrypted)" if workspace.encrypted else ""
        self._folder = str(workspace.folder)
        self.engine.setText(self._model)
        self.engine.setToolTip("")
        self._show_job()

    def show_no_workspace(self) -> None:
        self._workspace = self._folder = ""
        self.engine.setText("")
        self._show_job()

    def show_device(self, device: "Device") -> None:
        failed = " (CUDA failed)" if device.notice else ""
        self.engine.setText(f"{self._model} on {device.name}{failed}")
        self.engine.setToolTip(tooltip(device.notice or ""))

    def _show_job(self) -> None:
        pending = self._jobs.pending
        self.bar.setVisible(bool(pending))
        self.cancel_button.setVisible(bool(pending))
        if not pending:
            self.words.setText(self._workspace)
            self.words.setToolTip(tooltip(self._folder))
            return
        job, progress = next(iter(pending.items()))
        queued = f" ({len(pending) - 1} more waiting)" if len(pending) > 1 else ""
        self.words.setText("Stopping…" if job.cancelled.is_set() else f"{progress.text}…{queued}")
        self.bar.show_progress(progress)
