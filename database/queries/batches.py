"""Queries on the queue of batches."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from database.tables.batches import (
    FAILED,
    SEARCHED,
    WAITING,
    BatchFileRow,
    BatchRow,
    BatchSearchRow,
)
from database.tables.results import SearchRow


def list_batches(session: Session) -> Sequence[BatchRow]:
    return session.scalars(select(BatchRow).order_by(BatchRow.id.desc())).all()


def count_files(session: Session, batch_id: int) -> dict[str, int]:
    """How many of the batch's files are in each state."""
    query = select(BatchFileRow.state, func.count()).filter_by(batch_id=batch_id)
    counts = session.execute(query.group_by(BatchFileRow.state))
    return dict.fromkeys((WAITING, SEARCHED, FAILED), 0) | {row[0]: row[1] for row in counts}


def files(session: Session, batch_id: int, **equal: Any) -> Sequence[BatchFileRow]:
    query = select(BatchFileRow).filter_by(batch_id=batch_id, **equal)
    return session.scalars(query.order_by(BatchFileRow.id)).all()


def searches(session: Session, file_ids: Sequence[int]) -> dict[int, list[SearchRow]]:
    query = select(BatchSearchRow.file_id, SearchRow).join(SearchRow)
    query = query.where(BatchSearchRow.file_id.in_(file_ids)).order_by(SearchRow.id)
    found: dict[int, list[SearchRow]] = {file_id: [] for file_id in file_ids}
    for file_id, search in session.execute(query):
        found[file_id].append(search)
    return found


def settle(session: Session, file_id: int, state: str, **failure: Any) -> bool:
    """Set a waiting file's state. Returns False if another process has already set it."""
    waiting = update(BatchFileRow).filter_by(id=file_id, state=WAITING)
    settled = waiting.values(state=state, **failure).returning(BatchFileRow.id)
    return session.scalar(settled) is not None
