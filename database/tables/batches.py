"""The queue of batches."""

from datetime import datetime

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from database.tables.base import NumberedRow, Row, now
from database.tables.cases import CaseRow

WAITING, SEARCHED, FAILED = "waiting", "searched", "failed"  # the states of a file


class BatchRow(NumberedRow):
    """Files that were queued together, and the settings with which each is searched."""

    __tablename__ = "batches"

    name: Mapped[str]
    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"))
    examiner: Mapped[str]
    closed_set: Mapped[bool]
    false_lead_rate: Mapped[float]
    keep: Mapped[int | None]
    added_at: Mapped[datetime] = mapped_column(default=now)

    case: Mapped[CaseRow] = relationship(lazy="joined", innerjoin=True)


class BatchFileRow(NumberedRow):
    """It becomes `SEARCHED` in the transaction that stores its searches."""

    __tablename__ = "batch_files"
    __table_args__ = (Index("ix_batch_files_batch_id_state", "batch_id", "state"),)

    batch_id: Mapped[int] = mapped_column(ForeignKey("batches.id"))
    name: Mapped[str]  # its path below the folder that was given
    path: Mapped[bytes]  # as the file system spells it, which needn't be text
    folder: Mapped[bytes | None]  # the one that was given, if any
    selection: Mapped[str]
    state: Mapped[str] = mapped_column(default=WAITING)
    # These describe a failure.
    reason: Mapped[str | None]
    sha256: Mapped[str | None]
    headerless: Mapped[bool] = mapped_column(default=False)


class BatchSearchRow(Row):
    """The search of one voice in a batch's file."""

    __tablename__ = "batch_searches"

    search_id: Mapped[int] = mapped_column(ForeignKey("searches.id"), primary_key=True)
    file_id: Mapped[int] = mapped_column(ForeignKey("batch_files.id"), index=True)
