"""What all pages share: the open workspace and case, their lists, and the signals between them."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QObject, Signal

from app.audit import sign_as
from app.audit.records import Head
from app.cases import list_cases
from app.cases.hits import list_hits
from app.cases.overview import case_overview
from app.engines import engine_info
from app.errors import CaseworkError
from app.gallery.suspects import list_suspects
from app.job import Job
from app.records import ArchiveHit, Case, Device, EngineInfo, Suspect
from app.records.findings import Overview
from app.workspace import Workspace, device_in_use
from forensics_gui import preferences
from forensics_gui.playback.player import Player
from forensics_gui.session.finding import Findable
from forensics_gui.session.last_case import last_case, remember_case
from forensics_gui.session.notice import Notice, Remedy, Tone
from forensics_gui.session.retention import RetentionState
from forensics_gui.workers.jobs import LatestQuery
from forensics_gui.workers.threads import Threads

T = TypeVar("T")


class WindowSession(QObject):
    case_opened = Signal()  # another case is open, and its overview is yet to be read
    case_changed = Signal()  # the overview has been read again
    examiner_changed = Signal()
    call_wanted = Signal(int, object)  # a call's number, and a finding's number or None
    review_wanted = Signal(int)  # a finding's number
    compare_wanted = Signal(object)  # a recording, a suspect or None
    enrolment_wanted = Signal()
    suspects_listed = Signal()
    cases_listed = Signal()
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

    def __init__(
        self, workspace: Workspace, demo: bool, threads: Threads, cases: Sequence[Case] = ()
    ) -> None:
        super().__init__()
        self.workspace, self.demo, self.threads = workspace, demo, threads
        self.player = Player(self)
        self.player.failed.connect(lambda why: self.tell(why, tone="attention"))
        self.suspects: list[Suspect] = []
        self.cases = list(cases)
        self.case = last_case(workspace.folder, cases)  # it may not be in the workspace yet
        self.overview: Overview | None = None  # None until it is read, or while the case is new
        self.examiner = ""  # the user's own name if they have given one, or else the case's
        self.hits: list[ArchiveHit] = []
        self.engine: EngineInfo | None = None
        self.retention = RetentionState()
        self.head: Head | None = None
        self.key = workspace.key  # reopens the workspace without asking for the passphrase
        self._retention = LatestQuery(threads.queries)
        self._suspects, self._cases = LatestQuery(threads.queries), LatestQuery(threads.queries)
        self._hits, self._engine = LatestQuery(threads.queries), LatestQuery(threads.queries)
        self._overview = LatestQuery(threads.queries)
        self._updating: Job | None = None
        self._last_update: tuple[str, int] | None = None  # a case, and its pending voices then
        self._sign()

    def open_case(self, name: str) -> None:
        """From now on, everything that is done goes to this case."""
        if name != self.case:
            self.player.stop()
            self.case, self.overview = name, None
            self._sign()
            self.case_opened.emit()
        self._remember_case()
        self.refresh_case()

    def refresh_case(self) -> None:
        """Call after any write to the case. Reads it again, and updates its findings if need be."""
        workspace, case = self.workspace, self.case

        def read() -> Overview | None:
            try:
                return case_overview(workspace, case)
            except CaseworkError:  # a case is only stored with its first call or details
                return None

        self._overview.ask(read, self._show_overview)

    def sign_as(self, examiner: str) -> None:
        """Work under this name from now on. Without one, work goes under the case's examiner."""
        preferences.settings().setValue("examiner", examiner)
        self._sign()

    def repeat_signals(self) -> None:
        """Tell a page that has just been built of everything that was read before it."""
        self.suspects_listed.emit()
        self.cases_listed.emit()
        self.hits_listed.emit()
        self.retention_listed.emit()
        self.logged.emit()
        self.case_changed.emit()
        if self.engine is not None:
            self.engine_known.emit()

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

    def ask_engine(self) -> None:
        def known(engine: EngineInfo) -> None:
            self.engine = engine
            self.engine_known.emit()

        self._engine.ask(lambda: engine_info(self.workspace), known)

    def list_cases(self) -> None:
        def listed(cases: list[Case]) -> None:
            self.cases = cases
            self._remember_case()
            self._sign()
            self.cases_listed.emit()

        self._cases.ask(lambda: list_cases(self.workspace), listed)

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

    def _stored_case(self) -> Case | None:
        return next((case for case in self.cases if case.name == self.case), None)

    def _remember_case(self) -> None:
        remember_case(self.workspace.folder, self._stored_case())

    def _sign(self) -> None:
        case, before = self._stored_case(), self.examiner
        self.examiner = preferences.examiner() or (case.examiner if case else "")
        with suppress(CaseworkError):  # the next search refuses such a name, and says why
            sign_as(self.workspace, self.examiner)
        if self.examiner != before:
            self.examiner_changed.emit()

    def _show_overview(self, overview: Overview | None) -> None:
        self.overview = overview
        self.case_changed.emit()
        if overview is None or not overview.pending:
            self._last_update = None
        elif not self.workspace.read_only and self._updating not in self.threads.casework.pending:
            self._update_findings(overview)

    def _update_findings(self, overview: Overview) -> None:
        """An update that was cancelled, or that got no further, isn't started again."""
        if self._last_update == (overview.case, overview.pending):
            return
        self._last_update = overview.case, overview.pending

        def work(job: Job) -> list[str]:
            from app.identify.updating import update_case  # slow to import

            return update_case(self.workspace, overview.case, job)

        def done(warnings: list[str]) -> None:
            if warnings:
                self.tell("Some findings aren't up to date.", warnings, "attention")
            self._updating = None
            self.refresh_case()

        self._updating = self.run("Updating the findings", work, done)
