"""Searching many calls on every core: the next ones are analysed while this one is stored."""

import queue
import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass

from app.identify import OnStored, SearchOptions, identify_voices
from app.identify.second_look import due_as_things_stand, may_screen
from app.intake import Intake, Source, in_full, source_name, take_voices
from app.job import Job
from app.records import Failure, SearchGroup
from app.worker.machine import most_workers
from app.worker.process import EngineProcess
from app.workspace import Workspace
from database.errors import WorkspaceError
from database.index.gallery_index import IncompleteGallery
from models.errors import AudioError, ModelError

_CALLS_FOR_A_WORKER = 8  # fewer don't repay the seconds that it takes to start
_AHEAD = 2  # calls for each worker, so that a long one doesn't leave the others idle
_ON_A_CARD = 2  # workers: each holds its own copy of CUDA and of the model there
_POLL_S = 0.05


@dataclass(frozen=True)
class _Ready:
    source: Source
    taken: list[Intake] | Failure
    staging: ExitStack


class Lookahead:
    """Analyses the coming calls in several workers. Close it to stop them and delete its copies.

    Each call is one or more ways to read a file, of which the first that works is searched. Only
    `identify` stores anything, so searches are stored in order, and an interruption loses no more
    than analyses. A few calls, or a single core, are left to the workspace's own engine.
    """

    def __init__(self, workspace: Workspace, calls: Sequence[Sequence[Source]]) -> None:
        self._workspace, self._calls = workspace, calls
        count = min(most_workers(), len(calls) // _CALLS_FOR_A_WORKER)
        self._engines = [EngineProcess(workspace.model, 1) for _ in range(count) if count > 1]
        self._idle: queue.SimpleQueue[EngineProcess] = queue.SimpleQueue()
        for engine in self._engines[:_ON_A_CARD]:
            self._idle.put(engine)
        self._spare, self._guard = self._engines[_ON_A_CARD:], threading.Lock()
        self._threads = ThreadPoolExecutor(max(count, 1), "lookahead")
        self._coming: dict[int, Future[_Ready]] = {}
        self._job = Job()

    def identify(
        self, index: int, options: SearchOptions, job: Job, on_stored: OnStored | None = None
    ) -> SearchGroup | Failure:
        """Search the call at `index`, like `identify_voices`. Indexes must rise, and may skip."""
        if ready := self._await(index, options, job):
            with ready.staging:
                # A file that couldn't even be copied may be there by now.
                if isinstance(ready.taken, list) or ready.taken.sha256:
                    return identify_voices(
                        self._workspace, ready.source, options, job, None, on_stored, ready.taken
                    )
        for source in self._calls[index]:
            found = identify_voices(self._workspace, source, options, job, on_stored=on_stored)
            if not (isinstance(found, Failure) and found.of_file):
                break
        return found

    def close(self) -> None:
        self._job.cancel()
        self._threads.shutdown(cancel_futures=True)
        while self._engines:
            self._engines.pop().close()
        while self._coming:
            _discard(self._coming.popitem()[1])

    def _await(self, index: int, options: SearchOptions, job: Job) -> _Ready | None:
        if not self._engines:
            return None
        for skipped in [number for number in self._coming if number < index]:
            future = self._coming.pop(skipped)
            future.cancel()
            future.add_done_callback(_discard)
        for number in range(index, min(index + _AHEAD * len(self._engines), len(self._calls))):
            if number not in self._coming:
                self._coming[number] = self._threads.submit(
                    self._take, self._calls[number], options
                )
        job.report(f"Analysing {source_name(self._calls[index][0])}")
        while wait([self._coming[index]], _POLL_S).not_done:
            job.check()
        try:
            return self._coming.pop(index).result()
        except (WorkspaceError, ModelError):  # the disk or the memory may still do for one call
            self.close()
            return None

    def _take(self, sources: Sequence[Source], options: SearchOptions) -> _Ready:
        workspace, engine, staging = self._workspace, self._idle.get(), ExitStack()
        try:
            screen = may_screen(workspace, options.closed_set)
            for source in sources:
                staging.close()
                taking = take_voices(
                    workspace, source, self._job, engine=engine, case=options.case, screen=screen
                )
                if isinstance(taken := staging.enter_context(taking), list):
                    # The search would ask for these too, but one at a time.
                    with suppress(AudioError, IncompleteGallery, WorkspaceError):
                        taken = self._looked_again(engine, taken, options)
                    break
            if engine.on_cpu:
                with self._guard:
                    while self._spare:
                        self._idle.put(self._spare.pop())
            return _Ready(source, taken, staging)
        except BaseException:
            staging.close()
            raise
        finally:
            self._idle.put(engine)

    def _looked_again(
        self, engine: EngineProcess, voices: list[Intake], options: SearchOptions
    ) -> list[Intake]:
        due = due_as_things_stand(self._workspace, voices, options.case, options.false_lead_rate)
        pairs = zip(voices, due, strict=True)
        return [in_full(engine, voice, self._job) if is_due else voice for voice, is_due in pairs]


def _discard(future: Future[_Ready]) -> None:
    if not future.cancelled() and not future.exception():
        future.result().staging.close()
