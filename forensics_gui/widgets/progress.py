"""A long job's progress, on the page that started it. It shows only while that job lasts."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QProgressBar

from app.job import Job, Progress
from forensics_gui.widgets.layout import column, row
from forensics_gui.widgets.text import ElidedLabel, button, label
from forensics_gui.workers.jobs import Jobs


class Bar(QProgressBar):
    def __init__(self) -> None:
        super().__init__(textVisible=False)
        self.setAccessibleName("Progress")

    def show_progress(self, progress: Progress) -> None:
        self.setMaximum(1000 if progress.fraction else 0)  # 0: busy, for a time unknown
        self.setValue(round(1000 * progress.fraction))


class JobProgress(QFrame):
    stopped = Signal()  # done, failed or cancelled

    def __init__(self, jobs: Jobs, title: str) -> None:
        super().__init__()
        self.job: Job | None = None
        self._jobs = jobs
        self.setProperty("role", "card")
        self.words, self.bar = ElidedLabel("muted"), Bar()
        self.cancel_button = button("Cancel", self._cancel)
        state = column(label(title, "heading"), self.words, self.bar, spacing=6)
        self.setLayout(row((state, 1), self.cancel_button, margin=12, spacing=16))
        self.hide()
        jobs.changed.connect(self._show_job)

    def follow(self, job: Job) -> None:
        self.job = job
        self.show()
        self._show_job()

    def _cancel(self) -> None:
        if self.job is not None:
            self.job.cancel()
            self._jobs.changed.emit()

    def _show_job(self) -> None:
        if self.job is None:
            return
        if (progress := self._jobs.pending.get(self.job)) is None:
            self.job = None
            self.hide()
            self.stopped.emit()
            return
        queued = self.job is not next(iter(self._jobs.pending))
        text = "Waiting for earlier work" if queued else progress.text
        self.words.setText("Stopping…" if self.job.cancelled.is_set() else f"{text}…")
        self.bar.show_progress(progress)
