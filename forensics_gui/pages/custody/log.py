"""The audit log's newest entries that pass a filter, and older ones when they are asked for."""

from functools import partial

from PySide6.QtCore import QObject, Signal

from app.audit import chain_head, list_entries
from app.audit.records import Entry, LogFilter
from app.job import Job
from forensics_gui.session.notice import Notice
from forensics_gui.session.state import WindowSession

PAGE = 200
_STRETCH = 1000  # entries to scan between checks for a newer filter


class Log(QObject):
    changed = Signal()

    def __init__(self, session: WindowSession) -> None:
        super().__init__(session)
        self.entries: list[Entry] = []
        self.problem = ""
        self.reading = False
        self.complete = False  # no older entry passes
        self._session, self._where = session, LogFilter()
        self._job: Job | None = None
        self._newest = self._oldest = 0  # the span of entry numbers that has been scanned

    def show(self, where: LogFilter) -> None:
        self._where, self.entries, self.problem = where, [], ""
        self._read(None, 0)

    def refuse(self, problem: str) -> None:
        """Show no entries, so that nobody takes them for those of the filter."""
        if self._job is not None:
            self._job.cancel()
        self._job, self.entries = None, []
        self.reading, self.complete, self.problem = False, True, problem
        self.changed.emit()

    def read_older(self) -> None:
        if not (self.reading or self.complete):
            self._read(self._oldest, 0)

    def read_newer(self) -> None:
        head = self._session.head
        if head and head.number > self._newest and not (self.reading or self.problem):
            if head.number - self._newest > PAGE:
                self.show(self._where)
            else:
                self._read(None, self._newest)

    def _read(self, before: int | None, after: int) -> None:
        workspace, where, jobs = self._session.workspace, self._where, self._session.threads.log

        def work(job: Job) -> tuple[int, int]:
            """Returns the newest and the oldest entry number that it scanned."""
            head = chain_head(workspace)
            start = end = before or (head.number + 1 if head else 1)
            wanted = PAGE
            while end - 1 > after and wanted:
                job.check()
                floor = max(after, end - 1 - _STRETCH) if where.text or where.who else after
                found = list_entries(workspace, where, before=end, after=floor, limit=wanted)
                wanted -= len(found)
                end = floor + 1 if wanted else found[-1].number
                if found:
                    jobs.post(partial(self._add, job, found))
            return start - 1, end

        def ended(span: tuple[int, int]) -> None:
            if job is self._job:
                self._newest = self._newest if before else span[0]
                if not after:
                    self._oldest, self.complete = span[1], span[1] <= 1
                self.reading = False
                self.changed.emit()
                self.read_newer()

        def failed(error: Exception) -> None:
            if job is self._job:
                self.refuse(Notice.of(error).text)

        if self._job is not None:
            self._job.cancel()
        self.reading = True
        job = self._job = jobs.submit(work, ended, failed)
        self.changed.emit()

    def _add(self, job: Job, found: list[Entry]) -> None:
        if not job.cancelled.is_set():
            self.entries = sorted([*self.entries, *found], key=lambda entry: -entry.number)
            self.changed.emit()
