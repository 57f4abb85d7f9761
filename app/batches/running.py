"""Search the files that wait in a batch. To resume it is to run it again."""

import os
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from app.batches.files import BatchFile, to_files
from app.batches.queue import Batch, get_batch, log_batch
from app.errors import CaseworkError
from app.gallery.suspects import count_suspects
from app.identify import OnStored
from app.identify.lookahead import Lookahead
from app.intake import Excerpt, Source
from app.job import Job, Progress
from app.names import printable
from app.outcome.numbers import counted
from app.records import Failure, Search, SearchGroup
from app.workspace import Workspace
from database.queries import batches
from database.session import Session
from database.tables.batches import FAILED, SEARCHED, WAITING, BatchFileRow, BatchSearchRow
from models.selection import FROM_HEADER, Selection


class _AlreadyDone(Exception):
    """Another process dealt with the file first."""


@dataclass
class Pace:
    """Estimates the time left. The first file doesn't count, since it also starts the engine."""

    files: int = 0
    seconds: float = 0.0

    def note(self, seconds: float) -> None:
        self.seconds += seconds if self.files else 0.0
        self.files += 1

    def left(self, waiting: int) -> str:
        """The time left in words, or "" until three files have been timed."""
        if self.files < 3:
            return ""
        minutes = round(waiting * self.seconds / (self.files - 1) / 60)
        if minutes < 1:
            return "under a minute left"
        hours = f"{minutes // 60} h " if minutes >= 60 else ""
        return f"about {hours}{minutes % 60} min left"


def run_batch(
    workspace: Workspace,
    batch_id: int,
    job: Job | None = None,
    top: int | None = 1,
    pace: Pace | None = None,
) -> Iterator[BatchFile]:
    """Gives each file once its result is stored, with its best `top` candidates.

    A bad file is a result like any other. A fault that every file would meet, such as a full disk,
    raises `CaseworkError` and leaves the files waiting. Runs can share a `pace`.
    """
    job, pace = job or Job(), pace or Pace()
    batch = get_batch(workspace, batch_id)
    if batch.waiting and not count_suspects(workspace):
        raise CaseworkError(
            f"Nobody is enrolled, so batch {batch.id} waits. Enrol a suspect, then resume it."
        )
    with workspace.store.reading() as session:
        waiting = batches.files(session, batch_id, state=WAITING)
    out_of_reach = []
    with closing(Lookahead(workspace, [_ways_to_read(row) for row in waiting])) as ahead:
        for index, row in enumerate(waiting):
            if _folder_is_gone(row):
                out_of_reach.append(row)
                continue
            done = batch.size - len(waiting) + index
            started, left = time.monotonic(), pace.left(batch.size - done)
            text = ", ".join(filter(None, [f"Call {done + 1:,} of {batch.size:,}", left]))
            with suppress(_AlreadyDone):
                within = _within(job.part(done, batch.size), text)
                _search(
                    workspace, batch, row, partial(ahead.identify, index, batch.options, within)
                )
            with workspace.store.reading() as session:
                (file,) = to_files(session, [session.get_one(BatchFileRow, row.id)], top)
            if file.searches:  # a refusal takes no time, and says nothing of the rest
                pace.note(time.monotonic() - started)
            yield file
    if out_of_reach:
        folder = printable(os.fsdecode(out_of_reach[0].folder or b""))
        raise CaseworkError(
            f"Batch {batch.id} has {counted(len(out_of_reach), 'call')} left, but the folder "
            f"{folder} is no longer there. Connect its drive or put it back, then resume."
        )


def _ways_to_read(row: BatchFileRow) -> list[Source]:
    """Try the file's header first, unless its rate is wrong, and then the analyst's raw format."""
    path, chosen = Path(os.fsdecode(row.path)), Selection.from_text(row.selection or "")
    if chosen.raw is None:
        return [path]
    as_chosen = Excerpt(path, chosen)
    return [as_chosen] if chosen.raw.encoding == FROM_HEADER else [path, as_chosen]


def _search(
    workspace: Workspace,
    batch: Batch,
    row: BatchFileRow,
    identify: Callable[[OnStored], SearchGroup | Failure],
) -> None:
    def stored(session: Session, searches: Sequence[Search]) -> None:
        if not batches.settle(session, row.id, SEARCHED):
            raise _AlreadyDone
        session.add_all(BatchSearchRow(search_id=each.id, file_id=row.id) for each in searches)

    with workspace.store.reading() as session:
        if session.get_one(BatchFileRow, row.id).state != WAITING:
            raise _AlreadyDone
    result = identify(stored)
    if not isinstance(result, Failure):
        return
    if not result.of_file:
        raise CaseworkError(f"Batch {batch.id} has stopped, and can be resumed. {result.reason}")
    with workspace.store.writing() as session:
        facts = {"reason": result.reason, "sha256": result.sha256, "headerless": result.headerless}
        if batches.settle(session, row.id, FAILED, **facts):
            log_batch(session, batch.id, "a file failed", file=row.id)


def _folder_is_gone(row: BatchFileRow) -> bool:
    return row.folder is not None and not os.path.isdir(row.folder)  # noqa: PTH112 (never raises)


def _within(job: Job, text: str) -> Job:
    def report(progress: Progress) -> None:
        job.on_progress(Progress(f"{text}: {progress.text}", progress.fraction))

    return Job(report, job.cancelled)
