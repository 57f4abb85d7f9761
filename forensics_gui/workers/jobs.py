"""A queue of jobs on one background thread, whose results arrive on the GUI thread.

The thread is Python's and not a `QThread`, which aborts the process if dropped while it runs.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from PySide6.QtCore import QObject, Qt, Signal

from app.errors import Cancelled
from app.job import Job, Progress

P = ParamSpec("P")
T = TypeVar("T")


def in_one_step(work: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Callable[[Job], T]:
    """A job that calls `work`, which reports no progress and can't be cancelled once begun."""
    return lambda job: work(*args, **kwargs)


class Jobs(QObject):
    changed = Signal()  # a job was added, advanced, was cancelled or ended
    failed = Signal(object)  # the exception of a job that has no `failed` of its own
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.pending: dict[Job, Progress] = {}  # in order; the first is running
        self._closed = False
        self._thread = ThreadPoolExecutor(1, "trident")
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def submit(
        self,
        work: Callable[[Job], T],
        done: Callable[[T], object],
        failed: Callable[[Exception], object] | None = None,
        title: str = "",
    ) -> Job:
        """Queue `work`. A job that is cancelled calls neither `done` nor `failed`."""
        job: Job = Job(lambda progress: self.post(partial(self._advance, job, progress)))

        def run() -> None:
            try:
                job.check()
                self.post(partial(done, work(job)))
            except Cancelled:
                pass
            except Exception as error:
                self.post(partial(failed or self.failed.emit, error))
            finally:
                self.post(partial(self._end, job))

        if not self._closed:
            self.pending[job] = Progress(title, 0.0)
            self._thread.submit(run)
            self.changed.emit()
        return job

    def post(self, call: Callable[[], object]) -> None:
        """From any thread: run `call` on the GUI thread."""
        self._posted.emit(call)

    def cancel(self) -> None:
        for job in self.pending:
            job.cancel()
        self.changed.emit()

    def close(self) -> None:
        """Cancel everything, take no more jobs and deliver no more results."""
        self._closed = True
        self.cancel()

    def wait(self) -> None:
        """After `close`: block until the thread has ended."""
        self._thread.shutdown()

    def _deliver(self, call: Callable[[], object]) -> None:
        if not self._closed:
            call()

    def _advance(self, job: Job, progress: Progress) -> None:
        self.pending[job] = progress
        self.changed.emit()

    def _end(self, job: Job) -> None:
        del self.pending[job]
        self.changed.emit()


class LatestQuery:
    """Runs queries of which only the latest matters, such as the selected row's details."""

    def __init__(self, jobs: Jobs) -> None:
        self._jobs = jobs
        self._job: Job | None = None

    def ask(
        self,
        work: Callable[[], T],
        done: Callable[[T], object],
        failed: Callable[[Exception], object] | None = None,
    ) -> None:
        def answer(result: T) -> None:
            if not job.cancelled.is_set():
                done(result)

        def fail(error: Exception) -> None:
            if not job.cancelled.is_set():
                (failed or self._jobs.failed.emit)(error)

        self.forget()
        job = self._job = self._jobs.submit(in_one_step(work), answer, fail)

    def forget(self) -> None:
        if self._job is not None:
            self._job.cancel()
