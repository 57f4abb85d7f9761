"""The calls that were given to the Identify page, and what became of each."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

import resources
from app import demo
from app.cases import list_cases, list_searches
from app.identify import SearchOptions, identify_voices
from app.intake import Excerpt, Source
from app.intake.files import files_in
from app.job import Job
from app.records import Failure, Search
from forensics_gui.playback.sound import looks_like_sound
from forensics_gui.session.state import WindowSession
from models.selection import RawFormat, Selection


@dataclass(frozen=True)
class Call:
    number: int  # its place in the list
    source: Source
    result: Search | Failure | None = None
    waiting: bool = True  # False with no result: the search was cancelled or failed


class Calls(QObject):
    added = Signal(int)  # the number of the first new call
    changed = Signal()
    format_wanted = Signal(object)  # a call that has no header, but looks like sound

    def __init__(self, session: WindowSession) -> None:
        super().__init__(session)
        self.calls: list[Call] = []
        self._session = session
        session.threads.casework.changed.connect(self._mark_stopped)

    def search(self, paths: Sequence[Path], options: SearchOptions) -> None:
        self._session.threads.queries.submit(
            lambda job: files_in(paths), lambda files: self._queue(files, options)
        )

    def repeat(self, call: Call, options: SearchOptions) -> None:
        """Search a call again, from the stored evidence if any: the original may have changed."""
        source, search = call.source, call.result
        if isinstance(search, Search):  # search every voice, not only the one shown
            source = Excerpt(search.recording, Selection(raw=search.recording.selection.raw))
        self._queue([source], options)

    def read_as(self, call: Call, raw: RawFormat, options: SearchOptions) -> None:
        """Search a call that had no header, in its place in the list."""
        if isinstance(call.source, Path) and self.calls[call.number : call.number + 1] == [call]:
            self.calls[call.number] = Call(call.number, Excerpt(call.source, Selection(raw=raw)))
            self._run([self.calls[call.number]], options)

    def recall_demo(self) -> None:
        """List the latest search of each of the demo's calls, so that it opens on a result."""
        workspace, folder = self._session.workspace, resources.FOLDER / "demo" / "calls"

        def read(job: Job) -> dict[Path, Search]:
            if all(case.name != demo.CASE for case in list_cases(workspace)):
                return {}
            latest = {folder / s.recording.name: s for s in list_searches(workspace, demo.CASE)}
            return {path: search for path, search in latest.items() if path.exists()}

        def recalled(searches: dict[Path, Search]) -> None:
            for path, search in searches.items():
                self.calls.append(Call(len(self.calls), path, search, waiting=False))
                self._session.device_known.emit(search.device)
            self.changed.emit()

        self._session.threads.queries.submit(read, recalled)

    def clear(self) -> None:
        """Only the list is cleared; the searches stay in their cases."""
        if not any(call.waiting for call in self.calls):
            self.calls = []
            self.changed.emit()

    def _queue(self, files: Sequence[Source], options: SearchOptions) -> None:
        batch = [Call(number, path) for number, path in enumerate(files, len(self.calls))]
        self.calls += batch
        self._run(batch, options)

    def _run(self, batch: Sequence[Call], options: SearchOptions) -> None:
        session = self._session

        def work(job: Job) -> None:
            for index, call in enumerate(batch):
                found = identify_voices(
                    session.workspace, call.source, options, job.part(index, len(batch))
                )
                result = found if isinstance(found, Failure) else found.best
                session.post(partial(self._finish, call, result))
                if (
                    isinstance(result, Failure)
                    and result.headerless
                    and looks_like_sound(call.source)
                ):
                    asked = replace(call, result=result, waiting=False)
                    session.post(partial(self.format_wanted.emit, asked))

        session.run("Searching", work, lambda _: None)
        self.added.emit(batch[0].number)

    def _finish(self, call: Call, result: Search | Failure) -> None:
        self.calls[call.number] = replace(call, result=result, waiting=False)
        self.changed.emit()
        if isinstance(result, Search):
            self._session.device_known.emit(result.device)
            self._session.list_cases()

    def _mark_stopped(self) -> None:
        if not self._session.threads.casework.pending and any(c.waiting for c in self.calls):
            self.calls = [replace(call, waiting=False) for call in self.calls]
            self.changed.emit()
