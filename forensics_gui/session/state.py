"""The state that all pages share: the open workspace, its lists, and the signals between them."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from app.audit import sign_as
from app.audit.records import Head
from app.cases import list_cases
from app.cases.archive import list_archive
from app.cases.hits import list_hits
from app.engines import engine_info
from app.errors import CaseworkError
from app.gallery.suspects import list_suspects
from app.job import Job
from app.records import ArchivedCall, ArchiveHit, Case, Device, EngineInfo, Review, Suspect
from app.workspace import Workspace, device_in_use
from forensics_gui.playback.player import Player
from forensics_gui.session.finding import Findable
from forensics_gui.session.notice import Notice, Remedy, Tone
from forensics_gui.session.retention import RetentionState
from forensics_gui.workers.jobs import LatestQuery
from forensics_gui.workers.threads import Threads

T = TypeVar("T")


class WindowSession(QObject):
    suspects_listed = Signal()
    cases_listed = Signal()  # and the archive
    hits_listed = Signal()
    engine_known = Signal()  # and its calibration
    engine_changed = Signal()  # the workspace must be opened again
    reload_wanted = Signal(object)  # the pages must go at once; the notice to show afterwards
    retention_listed = Signal()
    logged = Signal()  # the audit log has a new head
    device_known = Signal(object)
    noticed = Signal(object)
    workbench_wanted = Signal(object)  # a list of files, recordings or searches
    protection_wanted = Signal(object, str)  # a recording, and its case
    voice_wanted = Signal(str, object)  # a suspect's name, and a clip to pick their voice from

    def __init__(self, workspace: Workspace, demo: bool, threads: Threads) -> None:
        super().__init__()
        self.workspace, self.demo, self.threads = workspace, demo, threads
        self.player = Player(self)
        self.player.failed.connect(lambda why: self.tell(why, tone="attention"))
        self.suspects: list[Suspect] = []
        self.cases: list[Case] = []
        self.archive: list[ArchivedCall] = []
        self.hits: list[ArchiveHit] = []
        self.engine: EngineInfo | None = None
        self.retention = RetentionState()
        self.head: Head | None = None
        self.key = workspace.key  # reopens the workspace without asking for the passphrase
        self._retention = LatestQuery(threads.queries)
        self._suspects, self._cases = LatestQuery(threads.queries), LatestQuery(threads.queries)
        self._hits, self._engine = LatestQuery(threads.queries), LatestQuery(threads.queries)

    @property
    def waiting_hits(self) -> int:
        return sum(hit.review is Review.WAITING for hit in self.hits)

    def list_suspects(self) -> None:
        def read() -> Findable[Suspect]:
            suspects = list_suspects(self.workspace)
            return Findable(suspects, (suspect.name for suspect in suspects))

        def listed(suspects: list[Suspect]) -> None:
            self.suspects = suspects
            self.suspects_listed.emit()

        self._suspects.ask(read, listed)
        self.list_hits()  # enrolling or removing a suspect changes the hits

    def list_hits(self) -> None:
        def listed(hits: list[ArchiveHit]) -> None:
            self.hits = hits
            self.hits_listed.emit()

        self._hits.ask(lambda: list_hits(self.workspace), listed)

    def list_retention(self) -> None:
        def listed(retention: RetentionState) -> None:
            self.retention = retention
            self.retention_listed.emit()

        self._retention.ask(lambda: RetentionState.read(self.workspace), listed)

    def sign_as(self, examiner: str) -> None:
        with suppress(CaseworkError):  # the next search refuses such a name, and says why
            sign_as(self.workspace, examiner)

    def ask_engine(self) -> None:
        def known(engine: EngineInfo) -> None:
            self.engine = engine
            self.engine_known.emit()

        self._engine.ask(lambda: engine_info(self.workspace), known)

    def list_cases(self) -> None:
        def listed(lists: tuple[list[Case], list[ArchivedCall]]) -> None:
            self.cases, self.archive = lists
            self.cases_listed.emit()

        self._cases.ask(lambda: (list_cases(self.workspace), list_archive(self.workspace)), listed)

    def run(self, title: str, work: Callable[[Job], T], done: Callable[[T], object]) -> Job:
        """Queue a job that writes or runs the engine. The status bar shows its progress."""
        return self.threads.casework.submit(work, done, title=title)

    def post(self, call: Callable[[], object]) -> None:
        """From a running job: run `call` on the GUI thread, to show a partial result."""
        self.threads.casework.post(call)

    def ask_device(self, job: Job) -> None:
        """From a job that has just used the engine: announce the device, which may have changed."""
        device: Device = device_in_use(self.workspace, job)
        self.post(lambda: self.device_known.emit(device))

    def tell(
        self,
        text: str,
        details: Iterable[str] = (),
        tone: Tone = "plain",
        file: Path | None = None,
        remedies: tuple[Remedy, ...] = (),
    ) -> None:
        """Show a notice under the page."""
        self.noticed.emit(Notice(text, tuple(details), tone, file, remedies))
