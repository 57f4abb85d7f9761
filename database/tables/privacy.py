"""Legal holds, retention dates and erasures."""

from datetime import date, datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from database.tables.base import NumberedRow, Row, now


class HoldRow(NumberedRow):
    __tablename__ = "holds"

    kind: Mapped[str]
    subject_id: Mapped[int]
    reason: Mapped[str]
    examiner: Mapped[str]
    placed_at: Mapped[datetime] = mapped_column(default=now)
    released_at: Mapped[datetime | None]


class RetentionRow(NumberedRow):
    __tablename__ = "retention"
    __table_args__ = (UniqueConstraint("kind", "subject_id"),)

    kind: Mapped[str]
    subject_id: Mapped[int]
    until: Mapped[date]


class ErasureRow(NumberedRow):
    """An erasure. It is stored with the blanked rows, and finished once its files are deleted."""

    __tablename__ = "erasures"

    erased_at: Mapped[datetime] = mapped_column(default=now)
    finished_at: Mapped[datetime | None]
    files: Mapped[list[Any]]  # the hashes of those still to be deleted


class ErasedSuspectRow(Row):
    __tablename__ = "erased_suspects"

    suspect_id: Mapped[int] = mapped_column(ForeignKey("suspects.id"), primary_key=True)
    erasure_id: Mapped[int] = mapped_column(ForeignKey("erasures.id"))


class ErasedCallRow(Row):
    """An entry that has left the archive. Its row stays for the hits that were found on it."""

    __tablename__ = "erased_calls"

    archive_id: Mapped[int] = mapped_column(ForeignKey("archive.id"), primary_key=True)
    erasure_id: Mapped[int] = mapped_column(ForeignKey("erasures.id"))
