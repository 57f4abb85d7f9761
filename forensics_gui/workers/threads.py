"""The window's five background threads, separate so that a long job delays nothing on screen."""

from collections.abc import Callable
from threading import Lock
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from app.job import Job
from forensics_gui.workers.jobs import Jobs

T = TypeVar("T")


class Threads(QObject):
    failed = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.casework = Jobs(self)  # whatever writes or runs the engine
        self.queries = Jobs(self)
        self.sounds = Jobs(self)
        self.charts = Jobs(self)
        self.log = Jobs(self)  # a filter may have to read all of it
        self.watching = Lock()
        self.all = (self.casework, self.queries, self.sounds, self.charts, self.log)
        for jobs in self.all:
            jobs.failed.connect(self.failed)

    @property
    def idle(self) -> bool:
        return not any(jobs.pending for jobs in self.all)

    def unwatched(self, work: Callable[[Job], T]) -> Callable[[Job], T]:
        """Pause the watcher around `work`: Windows can't replace a database file that is open."""

        def alone(job: Job) -> T:
            with self.watching:
                return work(job)

        return alone

    def forget_views(self) -> None:
        """Cancel every job that only reads something to show."""
        for jobs in (self.queries, self.sounds, self.charts, self.log):
            jobs.cancel()

    def close(self) -> None:
        for jobs in self.all:
            jobs.close()

    def wait(self) -> None:
        for jobs in self.all:
            jobs.wait()
