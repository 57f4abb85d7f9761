"""The reports that were issued: their table, and the queries on it."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import ForeignKey, UniqueConstraint, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from database.tables import CaseRow, Row


class ReportRow(Row):
    """The PDF itself isn't kept, since it holds names that may have to be erased."""

    __tablename__ = "reports"
    __table_args__ = (UniqueConstraint("case_id", "number"), {"sqlite_autoincrement": True})

    id: Mapped[int] = mapped_column(primary_key=True)
    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"))
    number: Mapped[int]  # within the case, from 1
    search_id: Mapped[int | None] = mapped_column(ForeignKey("searches.id"))  # None for all
    issued_at: Mapped[datetime]
    reviewer: Mapped[str]
    amendment: Mapped[str]
    replaces: Mapped[int | None]  # a number
    sha256: Mapped[str]  # of the PDF
    search_count: Mapped[int]
    comparison_count: Mapped[int]


def list_reports(session: Session, case: str) -> Sequence[ReportRow]:
    query = select(ReportRow).join(CaseRow).where(CaseRow.name == case)
    return session.scalars(query.order_by(ReportRow.number)).all()
