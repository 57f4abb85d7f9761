"""An open workspace as all the pages see it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from app.audit import Head, sign_as
from app.cases import list_cases
from app.cases.archive import list_archive
from app.cases.hits import list_hits
from app.cases.issued_reports import ReportOptions
from app.engines import engine_info
from app.errors import CaseworkError
from app.gallery.suspects import list_suspects
from app.job import Job
from app.records import ArchivedCall, Case, Device, EngineInfo, Hit, Review, Suspect
from app.workspace import Workspace, device_in_use
from forensics_gui.playback.player import Player
from forensics_gui.session.finding import Findable
from forensics_gui.session.keeping import Keeping
from forensics_gui.session.notice import Notice
from forensics_gui.workers.drawing import MATPLOTLIB
from forensics_gui.workers.jobs import Latest
from forensics_gui.workers.threads import Threads

T = TypeVar("T")


class Session(QObject):
    suspects_listed = Signal()
    cases_listed = Signal()  # and the archive
    hits_listed = Signal()
    engine_known = Signal()  # and its calibration
    engine_changed = Signal()  # the workspace must be opened again
    renewal_wanted = Signal(
        object
    )  # likewise, with nothing left on screen; the notice to give then
    keeping_listed = Signal()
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
        self.player.failed.connect(lambda why: self.noticed.emit(Notice(why, tone="lead")))
        self.suspects: list[Suspect] = []
        self.cases: list[Case] = []
        self.archive: list[ArchivedCall] = []
        self.hits: list[Hit] = []
        self.engine: EngineInfo | None = None
        self.keeping = Keeping()
        self.head: Head | None = None
        self.key = workspace.key  # that opens it again
        self._keeping = Latest(threads.queries)
        self._suspects, self._cases = Latest(threads.queries), Latest(threads.queries)
        self._hits, self._engine = Latest(threads.queries), Latest(threads.queries)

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
        self.list_hits()  # they come and go with the suspects

    def list_hits(self) -> None:
        def listed(hits: list[Hit]) -> None:
            self.hits = hits
            self.hits_listed.emit()

        self._hits.ask(lambda: list_hits(self.workspace), listed)

    def list_keeping(self) -> None:
        def listed(keeping: Keeping) -> None:
            self.keeping = keeping
            self.keeping_listed.emit()

        self._keeping.ask(lambda: Keeping.read(self.workspace), listed)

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
        """Casework, in its turn, with progress and Cancel in the status bar."""
        return self.threads.casework.submit(work, done, title=title)

    def post(self, call: Callable[[], object]) -> None:
        """For casework that has a result before it ends."""
        self.threads.casework.post(call)

    def ask_device(self, job: Job) -> None:
        """From casework that has just used the engine, whose device may have changed."""
        device: Device = device_in_use(self.workspace, job)
        self.post(lambda: self.device_known.emit(device))

    def export(self, case: str, path: Path, search_id: int | None = None) -> None:
        work = partial(self.report, case, path, search_id, ReportOptions())
        self.run("Writing the report", work, self.noticed.emit)

    def report(
        self,
        case: str,
        path: Path,
        search_id: int | None,
        options: ReportOptions,
        job: Job,
        overwrite: bool = False,
    ) -> Notice:
        """Casework that writes it, and gives what to say."""
        with MATPLOTLIB:
            from app.report import write_report  # matplotlib is slow to load

            made = write_report(
                self.workspace, case, path, job, search_id, options, overwrite=overwrite
            )
        name = f"Report {made.issued.number}" if made.issued else "The unnumbered report"
        scope = "the whole" if search_id is None else "one search"
        words = f"{name} on {scope} of {case} is saved as {path}"
        return Notice(words, made.warnings, "lead" if made.warnings else "plain", path)
