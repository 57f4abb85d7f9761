"""The parent's side: starts the worker when it is needed, waits for it, and stops it."""

import multiprocessing
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from ctypes import c_long
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import TYPE_CHECKING, Any

from app.errors import Cancelled
from app.job import Job, Progress
from app.records import Device
from app.worker.child import (
    HEARTBEAT_S,
    AnyRequest,
    KnownSpeech,
    OddTurnsRequest,
    OverlapRequest,
    ProtectionFilterRequest,
    ProtectionSurveyRequest,
    Request,
    serve,
)
from database.files.encrypted import EncryptedFile
from models.analysis import Analysis
from models.errors import AudioError, ModelError
from models.model import Model
from models.protection.strength import Strength
from models.selection import WHOLE, RawFormat, Selection
from models.units import Floats, Range

if TYPE_CHECKING:
    from models.protection.outcome import FittedFilter
    from models.protection.survey import Survey

_POLL_S = 0.05  # how soon a cancel takes effect
_STALL_S = 240 * HEARTBEAT_S  # far longer than any one step of a decoder or a network takes


class _WorkerDied(Exception):
    pass


@dataclass(frozen=True)
class _Worker:
    process: BaseProcess
    pipe: Connection
    heartbeat: c_long


class EngineProcess:
    """One model in one worker. Threads that share it take turns.

    The worker computes on that many `threads`, by default one for each core.
    """

    def __init__(self, model: Model, threads: int | None = None) -> None:
        self.model, self._threads = model, threads
        self._worker: _Worker | None = None
        self._device = Device("CPU")
        self._lock = threading.Lock()
        self._closed = threading.Event()

    @property
    def on_cpu(self) -> bool:
        """Whether its worker has started, and uses no graphics card."""
        return self._worker is not None and self._device.name == "CPU"

    def device(self, job: Job) -> Device:
        with self._turn(job):
            return self._device

    def analyse(
        self,
        path: Path | EncryptedFile,
        name: str,
        job: Job,
        selection: Selection = WHOLE,
        screen: bool = False,
    ) -> Analysis:
        """Analyse a selection as one voice. An unreadable file or a crash raises `AudioError`."""
        return self._analyses(Request(path, name, selection, diarise=False, screen=screen), job)[0]

    def voices(
        self,
        path: Path | EncryptedFile,
        name: str,
        job: Job,
        selection: Selection = WHOLE,
        count: int | None = None,
        known: tuple[KnownSpeech, ...] = (),
        screen: bool = False,
    ) -> tuple[Analysis, ...]:
        """One analysis for each voice found, or for `count` of them. It fails as `analyse` does."""
        request = Request(
            path, name, selection, diarise=True, count=count, known=known, screen=screen
        )
        return self._analyses(request, job)

    def odd_turns(
        self, path: Path | EncryptedFile, name: str, job: Job, voice: Selection
    ) -> tuple[Range, ...]:
        """The turns of a voice that seem to be someone else's. It fails as `analyse` does."""
        request = OddTurnsRequest(path, name, voice, diarise=False)
        with self._turn(job) as worker:
            return self._work(worker, request, f"Analysing {name}", job)

    def possible_overlap(
        self, path: Path | EncryptedFile, name: str, job: Job, selection: Selection
    ) -> tuple[Range, ...]:
        """Where several people may be speaking at once. It fails as `analyse` does."""
        request = OverlapRequest(path, name, selection, diarise=False)
        with self._turn(job) as worker:
            return self._work(worker, request, f"Analysing {name}", job)

    def survey(
        self, path: Path | EncryptedFile, name: str, raw: RawFormat | None, job: Job
    ) -> "Survey":
        """The voices to protect. It fails as `analyse` does."""
        with self._turn(job) as worker:
            return self._work(
                worker, ProtectionSurveyRequest(path, name, raw), f"Analysing {name}", job
            )

    def fit(
        self, speech: Floats, strength: Strength, name: str, text: str, job: Job
    ) -> "FittedFilter":
        """The filter for one voice of the file `name`. Its progress is reported with `text`."""
        with self._turn(job) as worker:
            return self._work(worker, ProtectionFilterRequest(speech, name, strength), text, job)

    def _analyses(self, request: Request, job: Job) -> tuple[Analysis, ...]:
        with self._turn(job) as worker:
            analyses = self._work(worker, request, f"Analysing {request.name}", job)
            self._device = Device(analyses[-1].device, analyses[-1].device_notice)
            return analyses

    def _work(self, worker: _Worker, request: AnyRequest, text: str, job: Job) -> Any:
        job.report(text)
        try:
            return self._ask(worker, request, job, text)
        except _WorkerDied as died:
            raise AudioError(
                f"{request.name} was being analysed when the engine stopped ({died}). The file "
                "may be damaged, or too long for the free memory. Try again, or split it first."
            ) from None

    def close(self) -> None:
        """From any thread. A job that is using the engine raises `Cancelled`."""
        self._closed.set()
        with self._lock:
            self._stop()

    @contextmanager
    def _turn(self, job: Job) -> Iterator[_Worker]:
        while not self._lock.acquire(timeout=_POLL_S):
            self._check(job)
        try:
            self._check(job)
            if self._worker and not self._worker.process.is_alive():
                self._stop()
            yield self._worker or self._start(job)
        finally:
            self._lock.release()

    def _start(self, job: Job) -> _Worker:
        job.report("Starting the engine")
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        heartbeat = context.RawValue(c_long)
        arguments = (self.model, theirs, heartbeat, self._threads)
        process = context.Process(target=serve, args=arguments, daemon=True)
        process.start()
        theirs.close()  # or the worker's death wouldn't end the pipe
        worker = self._worker = _Worker(process, ours, heartbeat)
        try:
            self._device = Device(*self._ask(worker, None, job))
        except _WorkerDied as died:
            raise ModelError(
                f"The engine stopped while it was starting ({died}). "
                "Free some memory and try again."
            ) from None
        except ModelError:
            self._stop()
            raise
        return worker

    def _ask(self, worker: _Worker, request: AnyRequest | None, job: Job, text: str = "") -> Any:
        try:
            if request:
                worker.pipe.send(request)
            self._wait(worker, job, watched=request is not None)
            while isinstance(answer := worker.pipe.recv(), float):
                job.on_progress(Progress(text, answer))
                self._check(job)
                self._wait(worker, job, watched=True)
        except (EOFError, OSError):
            worker.process.join(1)
            status = worker.process.exitcode
            self._stop()
            raise _WorkerDied(f"exit status {status}") from None
        except BaseException:
            self._stop()  # its late answer would be taken for the next file's
            raise
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _wait(self, worker: _Worker, job: Job, watched: bool) -> None:
        """Wait for an answer. It counts polls, since the clock runs on while a computer sleeps."""
        beat, silent_s = worker.heartbeat.value, 0.0
        while not worker.pipe.poll(_POLL_S):
            self._check(job)
            silent_s = silent_s + _POLL_S if worker.heartbeat.value == beat else 0.0
            beat = worker.heartbeat.value
            if watched and silent_s > _STALL_S:
                raise _WorkerDied(f"it made no progress for {_STALL_S:g} s")

    def _check(self, job: Job) -> None:
        job.check()
        if self._closed.is_set():
            raise Cancelled

    def _stop(self) -> None:
        worker, self._worker = self._worker, None
        if worker:
            worker.process.kill()  # safe at any moment: the worker writes nothing
            worker.process.join()
            worker.pipe.close()
