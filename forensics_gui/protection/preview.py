"""The protection dialog's state: what is prepared for one file, and the jobs that prepare it."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from app.job import Job
from app.protect import ProtectedCopy, Protection, export_protected, prepare_protection
from app.records import Recording
from forensics_gui.session.notice import Tone
from forensics_gui.session.state import WindowSession
from models.errors import UnknownFormatError
from models.protection.strength import DEFAULT_STRENGTH, Strength
from models.selection import RawFormat


@dataclass
class Prepared:
    protection: Protection
    copy: ProtectedCopy | None = None  # the copy that was last exported
    case: str | None = None  # the case that was named for that copy


class Preview(QObject):
    changed = Signal()  # the file, the strength or what is prepared
    started = Signal(object)  # a job
    format_wanted = Signal(object)  # a file without a header
    exported = Signal()
    failed = Signal(object)

    def __init__(self, parent: QObject, session: WindowSession) -> None:
        super().__init__(parent)
        self.source: Path | Recording | None = None
        self.strength = DEFAULT_STRENGTH
        self._session = session
        self._prepared: dict[Strength, Prepared] = {}  # kept, so that strengths can be compared
        self._raw: RawFormat | None = None
        self._job: Job | None = None
        self._closed = False

    @property
    def prepared(self) -> Prepared | None:
        """The protection for this file and strength. Only this is shown and exported."""
        return self._prepared.get(self.strength)

    def choose_source(self, source: Path | Recording, raw: RawFormat | None = None) -> None:
        self.source, self._raw, self._prepared = source, raw, {}
        self.changed.emit()

    def choose_strength(self, strength: Strength) -> None:
        self.strength = strength
        self.changed.emit()

    def prepare(self) -> None:
        source, strength, prepared = self.source, self.strength, self._prepared
        assert source is not None

        def done(protection: Protection) -> None:
            prepared[strength] = Prepared(protection)
            if not self._closed:
                self.changed.emit()

        def failed(error: Exception) -> None:
            if self._closed:
                return
            if isinstance(error, UnknownFormatError) and isinstance(source, Path):
                self.format_wanted.emit(source)
            self.failed.emit(error)

        work = partial(prepare_protection, self._session.workspace, source, strength, self._raw)
        self._follow(self._session.threads.casework.submit(work, done, failed, "Preparing"))

    def export(self, output: Path, case: str | None) -> None:
        """Export the copy. The window gets the notice too, as the dialog may be closed by then."""
        session, prepared = self._session, self.prepared
        assert prepared is not None
        protection = prepared.protection

        def done(copy: ProtectedCopy) -> None:
            words = f"The protected copy of {protection.name} is saved as {copy.path}"
            tone: Tone = "attention" if copy.warnings else "plain"
            session.tell(words, copy.warnings, tone, copy.path)
            session.list_cases()
            prepared.copy, prepared.case = copy, case
            if not self._closed:
                self.changed.emit()
                self.exported.emit()

        def failed(error: Exception) -> None:
            (session.threads.failed if self._closed else self.failed).emit(error)

        work = partial(export_protected, session.workspace, protection, output, case)
        self._follow(session.threads.casework.submit(work, done, failed, "Exporting"))

    def close(self) -> None:
        self._closed = True
        if self._job is not None:
            self._job.cancel()

    def _follow(self, job: Job) -> None:
        self._job = job
        self.started.emit(job)
