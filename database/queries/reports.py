"""The tables of the reports that were issued, and the queries that only a report needs."""

from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import JSON, ForeignKey, Select, UniqueConstraint, select, union
from sqlalchemy.orm import Mapped, Session, mapped_column

from database.queries.batches import SEARCHED, BatchFileRow, BatchRow
from database.tables import (
    AnalysisRow,
    CaseRow,
    ComparisonInputRow,
    ComparisonRow,
    ExcerptRow,
    Row,
    SearchInputRow,
    SearchRow,
)


class ReportRow(Row):
    """An entry in a case's register. It outlasts the PDF, which an erasure may take."""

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


class ReportCopyRow(Row):
    """The PDF as it was issued."""

    __tablename__ = "report_copies"

    report_id: Mapped[int] = mapped_column(ForeignKey("reports.id"), primary_key=True)
    # The names, hashes and texts that it was made from, since an erasure can't read a PDF.
    quoted: Mapped[list[str]] = mapped_column(JSON)
    # Those that the case has since lost by an edit. An erasure looks for mentions in them.
    outdated: Mapped[list[str]] = mapped_column(JSON, default=list)
    pdf: Mapped[bytes] = mapped_column(deferred=True)  # empty once it is erased


def list_reports(session: Session, case: str) -> Sequence[ReportRow]:
    query = select(ReportRow).join(CaseRow).where(CaseRow.name == case)
    return session.scalars(query.order_by(ReportRow.number)).all()


def searches_of_files(session: Session, case: str) -> Sequence[SearchRow]:
    """In any case, of the files that this case has searched or compared."""
    made = select(SearchInputRow.search_id).where(SearchInputRow.analysis_id.in_(_analyses(case)))
    return session.scalars(select(SearchRow).where(SearchRow.id.in_(made))).all()


def comparisons_of_files(session: Session, case: str) -> Sequence[ComparisonRow]:
    """Likewise, with such a file on either side."""
    sides = select(ComparisonInputRow.comparison_id)
    made = sides.where(ComparisonInputRow.analysis_id.in_(_analyses(case)))
    return session.scalars(select(ComparisonRow).where(ComparisonRow.id.in_(made))).all()


def unsearched_files(session: Session, case: str) -> Sequence[BatchFileRow]:
    """Those of the case's batches that failed or still wait."""
    query = select(BatchFileRow).join(BatchRow).join(CaseRow).where(CaseRow.name == case)
    query = query.where(BatchFileRow.state != SEARCHED)
    return session.scalars(query.order_by(BatchFileRow.id)).all()


def _analyses(case: str) -> Select[int]:
    """Of any part of the case's files, by any model."""
    searched = select(SearchInputRow.analysis_id).join(SearchRow).join(CaseRow)
    compared = select(ComparisonInputRow.analysis_id).join(ComparisonRow).join(CaseRow)
    own = union(searched.where(CaseRow.name == case), compared.where(CaseRow.name == case))
    files = select(ExcerptRow.sha256).join(AnalysisRow).where(AnalysisRow.id.in_(own))
    return select(AnalysisRow.id).join(ExcerptRow).where(ExcerptRow.sha256.in_(files))
