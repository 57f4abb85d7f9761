"""The open case's batches, the files of the one shown, and the queue to run."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from app.batches.files import BatchFile, list_files
from app.batches.queue import Batch, add_batch, list_batches, retry_failed
from app.batches.running import Pace, run_batch
from app.identify import SearchOptions
from app.job import Job
from app.outcome.numbers import counted
from forensics_gui.session.state import WindowSession
from forensics_gui.workers.jobs import LatestQuery, in_one_step
from models.selection import RawFormat


class Batches(QObject):
    changed = Signal()  # the list, the batch that is shown, or the queue
    advanced = Signal()  # a file of the shown batch has its result
    started = Signal(object)  # the job
    stopped = Signal()  # the queue has run out, or was cancelled

    def __init__(self, session: WindowSession) -> None:
        super().__init__(session)
        self.batches: list[Batch] = []  # of the open case, newest first
        self.shown: int | None = None
        self.files: dict[int, BatchFile] = {}  # of the shown batch; empty while they are read
        self.due: list[int] = []  # the first is running
        self._session = session
        self._job: Job | None = None
        self._pace = Pace()
        self._listing, self._reading = (LatestQuery(session.threads.queries) for _ in range(2))
        self._since_asked: dict[int, BatchFile] = {}
        self._reminded = False
        self._offered: set[int] = set()  # an unfinished batch shows itself, but only once
        session.case_opened.connect(lambda: self.show(None))
        session.case_changed.connect(self.refresh)
        session.threads.casework.changed.connect(self._check_ended)
        session.engine_changed.connect(self._stop)
        session.reload_wanted.connect(self._stop)

    @property
    def batch(self) -> Batch | None:
        return next((each for each in self.batches if each.id == self.shown), None)

    def refresh(self) -> None:
        def listed(batches: list[Batch]) -> None:
            before = self.batch
            self.batches = [each for each in batches if each.options.case == self._session.case]
            unfinished = [b.id for b in self.batches if b.waiting and b.id not in self._offered]
            if self.batch is None and unfinished:
                self._offered.update(unfinished)
                self.show(unfinished[0])
            elif before is not None and before != self.batch:
                self.show(self.shown)
            self._remind([batch for batch in batches if batch.waiting])
            self.changed.emit()

        self._listing.ask(lambda: list_batches(self._session.workspace), listed)

    def show(self, batch_id: int | None) -> None:
        def read(files: list[BatchFile]) -> None:
            self.files = {file.id: file for file in files} | self._since_asked
            self.changed.emit()

        self._since_asked = {}
        self._reading.forget()
        if batch_id is not None:
            self._reading.ask(partial(list_files, self._session.workspace, batch_id), read)
        if batch_id != self.shown:
            self.shown, self.files = batch_id, {}
            self.changed.emit()

    def add(self, paths: Sequence[Path], options: SearchOptions) -> None:
        self._queue(partial(add_batch, self._session.workspace, paths, options))

    def retry(
        self, batch_id: int, raw: RawFormat | None = None, file_ids: Sequence[int] | None = None
    ) -> None:
        self._queue(partial(retry_failed, self._session.workspace, batch_id, raw, file_ids))

    def resume(self, batch_id: int) -> None:
        if batch_id not in self.due:
            self.due.append(batch_id)
        self._run_next()

    def _queue(self, store: Callable[[], Batch]) -> None:
        def stored(batch: Batch) -> None:
            self._reminded = True
            self.show(batch.id)
            self.refresh()
            self.resume(batch.id)

        self._session.run("Queueing the calls", in_one_step(store), stored)

    def _run_next(self) -> None:
        """Run the first queued batch. It yields after each file if other casework is waiting."""
        session, casework = self._session, self._session.threads.casework

        def work(batch_id: int, job: Job) -> bool:
            for file in run_batch(session.workspace, batch_id, job, pace=self._pace):
                session.post(partial(self._note, batch_id, file))
                if len(casework.pending) > 1:
                    return False
            return True

        def ended(finished: bool) -> None:
            if finished:
                if self.due[0] != self.shown:  # else its totals are in sight
                    session.tell(f"Batch {self.due[0]} is finished.")
                self.due, self._pace = self.due[1:], Pace()

        def failed(error: Exception) -> None:
            self.due, self._pace = self.due[1:], Pace()
            casework.failed.emit(error)

        if self.due and self._job is None:
            self._job = casework.submit(partial(work, self.due[0]), ended, failed, "Searching")
            self.started.emit(self._job)
        self.changed.emit()

    def _note(self, batch_id: int, file: BatchFile) -> None:
        if file.searches:
            self._session.device_known.emit(file.searches[0].device)
        if batch_id == self.shown:
            self._since_asked[file.id] = file
            if self.files:
                self.files[file.id] = file
                self.advanced.emit()

    def _check_ended(self) -> None:
        if self._job is None or self._job in self._session.threads.casework.pending:
            return
        if self._job.cancelled.is_set():
            self.due, self._pace = [], Pace()
        self._job = None
        self._run_next()
        if self._job is None:
            self._session.list_cases()
            self._session.refresh_case()
            self.stopped.emit()

    def _stop(self) -> None:
        if self._job is not None:
            self._job.cancel()

    def _remind(self, unfinished: Sequence[Batch]) -> None:
        """Tell the analyst of unfinished batches, once, as the workspace opens."""
        if unfinished and not self._reminded and not self._session.workspace.read_only:
            calls = counted(sum(batch.waiting for batch in unfinished), "call")
            cases = ", ".join(dict.fromkeys(batch.options.case for batch in unfinished))
            words = f"A batch stopped with {calls} still to search. Resume it in {cases}."
            self._session.tell(words)
        self._reminded = True
