"""The queue of batches: its tables, and the queries on them."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, func, select, update
from sqlalchemy.orm import Mapped, Session, mapped_column, relationship

from database.tables import CaseRow, Row, SearchRow

WAITING, SEARCHED, FAILED = "waiting", "searched", "failed"


class BatchRow(Row):
    """Files that were queued together, and the settings with which each is searched."""

    __tablename__ = "batches"
    __table_args__ = ({"sqlite_autoincrement": True},)

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"))
    examiner: Mapped[str]
    closed_set: Mapped[bool]
    false_lead_rate: Mapped[float]
    keep: Mapped[int | None]
    added_at: Mapped[datetime] = mapped_column(default=lambda: datetime.now(UTC))

    case: Mapped[CaseRow] = relationship(lazy="joined", innerjoin=True)


class BatchFileRow(Row):
    """It becomes `SEARCHED` in the transaction that stores its searches."""

    __tablename__ = "batch_files"
    __table_args__ = (
        Index("ix_batch_files_batch_id_state", "batch_id", "state"),
        {"sqlite_autoincrement": True},
    )

    id: Mapped[int] = mapped_column(primary_key=True)
    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id"))
    name: Mapped[str]  # its path below the folder that was given
    path: Mapped[bytes]  # as the file system spells it, which needn't be text
    folder: Mapped[bytes | None]  # the one that was given, if any
    selection: Mapped[str]
    state: Mapped[str] = mapped_column(default=WAITING)
    # Of a failure.
    reason: Mapped[str | None]
    sha256: Mapped[str | None]
    headerless: Mapped[bool] = mapped_column(default=False)


class BatchSearchRow(Row):
    """The search of one voice in a batch's file."""

    __tablename__ = "batch_searches"

    search_id: Mapped[int] = mapped_column(ForeignKey("searches.id"), primary_key=True)
    file_id: Mapped[int] = mapped_column(ForeignKey("batch_files.id"), index=True)


def list_batches(session: Session) -> Sequence[BatchRow]:
    return session.scalars(select(BatchRow).order_by(BatchRow.id.desc())).all()


def count_files(session: Session, batch_id: int) -> dict[str, int]:
    """By state."""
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
    """False if the file no longer waits, because another process has dealt with it."""
    waiting = update(BatchFileRow).filter_by(id=file_id, state=WAITING)
    settled = waiting.values(state=state, **failure).returning(BatchFileRow.id)
    return session.scalar(settled) is not None
