"""The register of a case's reports: which were issued, who reviewed them, and which still stand."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from datetime import datetime

from app.cases import find_case
from app.workspace import Workspace
from database.queries import imports, reports

NO_REASON = "No reason was given."


@dataclass(frozen=True)
class ReportOptions:
    reviewer: str = ""  # without one, the report says that it is unreviewed
    amendment: str = ""  # why it replaces the standing report
    draft: bool = False  # gets no number, and replaces nothing
    include: tuple[str, ...] = ()  # uninvolved suspects of its rankings who aren't to be masked
    side_by_side: bool = False  # picture each lead and confirmed voice beside a reference


@dataclass(frozen=True)
class IssuedReport:
    number: int  # within the case, from 1
    search_id: int | None  # None for the whole case
    issued_at: datetime
    reviewer: str  # empty if it was unreviewed
    amendment: str  # empty if no reason was given
    replaces: int | None  # a number
    sha256: str  # of the PDF
    search_count: int
    comparison_count: int
    imported: bool = False  # issued by the workspace that the case came from

    @property
    def scope(self) -> str:
        return "the whole case" if self.search_id is None else f"search record {self.search_id}"

    @property
    def reason(self) -> str:
        """Why it replaces another."""
        return self.amendment or NO_REASON


STORED = [each.name for each in fields(IssuedReport) if each.name != "imported"]


@dataclass(frozen=True)
class WrittenReport:
    sha256: str
    issued: IssuedReport | None  # None for a draft, and from a read-only workspace
    warnings: tuple[str, ...]  # always show them


def list_reports(workspace: Workspace, case: str) -> list[IssuedReport]:
    """Oldest first."""
    name = find_case(workspace, case).name
    with workspace.store.reading() as session:
        last_imported = imports.last_report(session, name)
        return [
            IssuedReport(
                **{each: getattr(row, each) for each in STORED},
                imported=row.number <= last_imported,
            )
            for row in reports.list_reports(session, name)
        ]


def standing_report(
    workspace: Workspace, case: str, search_id: int | None = None
) -> IssuedReport | None:
    """The report that a new one on this case, or on this search of it, would replace."""
    return last_on(list_reports(workspace, case), search_id)


def successors(issued: Sequence[IssuedReport]) -> dict[int, int]:
    """Map the number of each replaced report to that of its replacement."""
    return {each.replaces: each.number for each in issued if each.replaces}


def last_on(issued: Sequence[IssuedReport], search_id: int | None) -> IssuedReport | None:
    """The last report on this search, or on the whole case, that this workspace issued itself."""
    own = (each for each in reversed(issued) if not each.imported)
    return next((each for each in own if each.search_id == search_id), None)
