"""A batch's files, each with what has become of it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from app.batches.queue import get_batch
from app.records import Failure, Search, SearchGroup
from app.records.rows import to_search
from app.workspace import Workspace
from database.queries import batches
from database.session import Session
from database.tables.batches import FAILED, BatchFileRow

_AT_ONCE = 50  # files to a transaction, since writers wait for it


@dataclass(frozen=True)
class BatchFile:
    id: int
    name: str  # its path below the folder that was given
    path: Path
    result: SearchGroup | Failure | None  # None while it waits

    @property
    def searches(self) -> tuple[Search, ...]:
        """One for each voice."""
        return self.result.searches if isinstance(self.result, SearchGroup) else ()


def list_files(workspace: Workspace, batch_id: int, top: int | None = 1) -> list[BatchFile]:
    """The files in queue order. Each search has its best `top` candidates, or all with None."""
    get_batch(workspace, batch_id)
    with workspace.store.reading() as session:
        rows = batches.files(session, batch_id)
    found = []
    for start in range(0, len(rows), _AT_ONCE):
        with workspace.store.reading() as session:
            found += to_files(session, rows[start : start + _AT_ONCE], top)
    return found


def to_files(session: Session, rows: Sequence[BatchFileRow], top: int | None) -> list[BatchFile]:
    searches = batches.searches(session, [row.id for row in rows])

    def result(row: BatchFileRow) -> SearchGroup | Failure | None:
        if row.state == FAILED:
            return Failure(row.name, row.reason or "", row.sha256, headerless=row.headerless)
        voices = tuple(to_search(session, search, top) for search in searches[row.id])
        return SearchGroup(voices) if voices else None

    return [BatchFile(row.id, row.name, Path(os.fsdecode(row.path)), result(row)) for row in rows]
