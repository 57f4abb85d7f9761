"""Cases, with their details, notes, exhibits and issued reports."""

from datetime import datetime

from sqlalchemy import JSON, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from database.tables.base import NumberedRow, Row, now


class CaseRow(NumberedRow):
    __tablename__ = "cases"

    name: Mapped[str] = mapped_column(unique=True)
    examiner: Mapped[str]
    opened_at: Mapped[datetime] = mapped_column(default=now)


class CaseDetailsRow(Row):
    __tablename__ = "case_details"

    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"), primary_key=True)
    number: Mapped[str] = mapped_column(default="")
    requester: Mapped[str] = mapped_column(default="")
    request: Mapped[str] = mapped_column(default="")  # what the laboratory was asked


class CaseNoteRow(NumberedRow):
    __tablename__ = "case_notes"

    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"), index=True)
    text: Mapped[str]
    examiner: Mapped[str]
    added_at: Mapped[datetime] = mapped_column(default=now)


class ExhibitRow(NumberedRow):
    """An item that was handed in, and the evidence file that came from it, if one is named."""

    __tablename__ = "exhibits"

    case_id: Mapped[int] = mapped_column(ForeignKey("cases.id"), index=True)
    label: Mapped[str]
    description: Mapped[str]
    sha256: Mapped[str | None] = mapped_column(ForeignKey("recordings.sha256", ondelete="SET NULL"))


class ReportRow(NumberedRow):
    """An entry in a case's register. It outlasts the PDF, which an erasure may take."""

    __tablename__ = "reports"
    __table_args__ = (UniqueConstraint("case_id", "number"),)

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
