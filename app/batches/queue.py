"""Queue files in the workspace, where they wait until `running.run_batch` searches them."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from app.cases import case_for
from app.errors import CaseworkError
from app.identify import SearchOptions, checked_options
from app.intake.files import MOST_FILES, files_in
from app.names import file_name
from app.outcome.numbers import and_more
from app.records.lookup import existing_row
from app.sorting import in_order
from app.workspace import Workspace
from database import audit
from database.queries import batches
from database.session import Session
from database.tables.batches import FAILED, SEARCHED, WAITING, BatchFileRow, BatchRow
from models.selection import RawFormat, Selection


@dataclass(frozen=True)
class Batch:
    id: int
    name: str
    options: SearchOptions
    added_at: datetime
    waiting: int  # files
    searched: int
    failed: int

    @property
    def size(self) -> int:
        return self.waiting + self.searched + self.failed


def add_batch(
    workspace: Workspace,
    paths: Sequence[Path],
    options: SearchOptions | None = None,
    raw: RawFormat | None = None,
) -> Batch:
    """Queue these files, and those below these folders. `raw` is for any that have no header.

    If an unfinished batch has the same files and settings, that one is returned instead, so that
    giving a folder again after an interruption searches nothing twice.
    """
    options = checked_options(options or SearchOptions())
    paths = list(
        dict.fromkeys(
            path.expanduser().resolve() if path.is_dir() else path.absolute() for path in paths
        )
    )
    files = _files(workspace, paths, Selection(raw=raw))
    with workspace.store.writing() as session:
        for row in batches.list_batches(session):
            batch = _to_batch(session, row)
            alike = batch.waiting and (batch.options, batch.size) == (options, len(files))
            if alike and _sources(batches.files(session, row.id)) == _sources(files):
                return batch
        row = BatchRow(
            name=file_name(paths[0]) + and_more(len(paths) - 1),
            case=case_for(session, options.case, options.examiner),
            examiner=options.examiner,
            closed_set=options.closed_set,
            false_lead_rate=options.false_lead_rate,
            keep=options.keep,
        )
        session.insert(row)
        for file in files:
            file.batch_id = row.id
        session.add_all(files)
        log_batch(session, row.id, "queued", files=len(files))
        return _to_batch(session, row)


def list_batches(workspace: Workspace) -> list[Batch]:
    """Newest first."""
    with workspace.store.reading() as session:
        return [_to_batch(session, row) for row in batches.list_batches(session)]


def get_batch(workspace: Workspace, batch_id: int) -> Batch:
    with workspace.store.reading() as session:
        return _to_batch(session, _row(session, batch_id))


def retry_failed(
    workspace: Workspace,
    batch_id: int,
    raw: RawFormat | None = None,
    file_ids: Sequence[int] | None = None,
) -> Batch:
    """Queue the failed files again, or those of them in `file_ids`, to be read as `raw`."""
    with workspace.store.writing() as session:
        row = _row(session, batch_id)
        for file in batches.files(session, batch_id, state=FAILED):
            if file_ids is None or file.id in file_ids:
                file.state, file.reason, file.sha256, file.headerless = WAITING, None, None, False
                file.selection = Selection(raw=raw).text if raw else file.selection
        if session.dirty:
            log_batch(session, row.id, "failed files queued again", files=len(session.dirty))
        return _to_batch(session, row)


def log_batch(session: Session, batch_id: int, what: str, **details: int) -> None:
    row = session.get_one(BatchRow, batch_id)
    audit.record(
        session,
        audit.Action.BATCH,
        examiner=row.examiner,
        case_id=row.case_id,
        what=what,
        batch=batch_id,
        **details,
    )


def _files(workspace: Workspace, paths: Sequence[Path], selection: Selection) -> list[BatchFileRow]:
    found: dict[Path, BatchFileRow] = {}
    own = workspace.folder.resolve()
    for given in paths:
        folder = given if given.is_dir() else None
        shown_from = folder if folder and len(paths) == 1 else given.parent
        for path in in_order(files_in([given]), str):
            if path in found or (folder and own.is_relative_to(folder) and own in path.parents):
                continue
            found[path] = BatchFileRow(
                name="/".join(file_name(Path(p)) for p in path.relative_to(shown_from).parts),
                path=os.fsencode(path),
                folder=os.fsencode(folder) if folder else None,
                selection=selection.text,
            )
        if len(found) > MOST_FILES:
            raise CaseworkError(f"A batch takes at most {MOST_FILES:,} files. Give fewer at once.")
    if not found:
        raise CaseworkError("There are no calls to search. Choose a folder outside the workspace.")
    return list(found.values())


def _sources(files: Sequence[BatchFileRow]) -> set[tuple[bytes, str]]:
    return {(file.path, file.selection) for file in files}


def _row(session: Session, batch_id: int) -> BatchRow:
    return existing_row(session, BatchRow, batch_id, "batch", "the list of batches")


def _to_batch(session: Session, row: BatchRow) -> Batch:
    options = SearchOptions(
        row.case.name, row.examiner, row.closed_set, row.false_lead_rate, row.keep
    )
    counts = batches.count_files(session, row.id)
    return Batch(
        row.id, row.name, options, row.added_at, counts[WAITING], counts[SEARCHED], counts[FAILED]
    )
