"""A case's calls, and what its examiner writes about them."""

from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from database.tables.base import NumberedRow, Row, now


class CaseCountersRow(Row):
    """The last numbers that a case gave out. None is given twice, even after a call has moved."""

    __tablename__ = "case_counters"

    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"), primary_key=True)
    calls: Mapped[int]
    findings: Mapped[int]
    callers: Mapped[int]


class CallRow(NumberedRow):
    """One file in one case, however often it was searched."""

    __tablename__ = "calls"
    __table_args__ = (UniqueConstraint("case_id", "number"),)

    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"))
    number: Mapped[int]  # within the case, from 1
    # Its name and hash are those of this input, so an erasure has no second copy to find.
    input_id: Mapped[int] = mapped_column(ForeignKey("search_inputs.id"))
    time: Mapped[str | None]  # ISO 8601, with the UTC offset if one was given
    instant: Mapped[datetime | None]  # that time in UTC, to sort by
    from_number: Mapped[str] = mapped_column(default="")
    to_number: Mapped[str] = mapped_column(default="")
    exhibit: Mapped[str] = mapped_column(default="")


class CallNoteRow(NumberedRow):
    """One version of a note. All are kept, and the last one holds."""

    __tablename__ = "call_notes"

    call_id: Mapped[int] = mapped_column(ForeignKey("calls.id"), index=True)
    first_id: Mapped[int | None] = mapped_column(ForeignKey("call_notes.id"))  # of a correction
    at_s: Mapped[float | None]  # None for the whole call
    text: Mapped[str]
    examiner: Mapped[str]
    added_at: Mapped[datetime] = mapped_column(default=now)


class ConclusionRow(NumberedRow):
    """One version of a case's conclusion. All are kept, and the last one holds."""

    __tablename__ = "conclusions"

    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"), index=True)
    text: Mapped[str]
    examiner: Mapped[str]
    added_at: Mapped[datetime] = mapped_column(default=now)
