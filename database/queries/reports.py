"""Queries on issued reports, and on what a report must disclose about a case's files."""

from collections.abc import Sequence

from sqlalchemy import Select, select, union
from sqlalchemy.orm import Session

from database.tables.batches import SEARCHED, BatchFileRow, BatchRow
from database.tables.calls import CallRow
from database.tables.cases import CaseRow, ReportRow
from database.tables.recordings import AnalysisRow, ExcerptRow
from database.tables.results import ComparisonInputRow, ComparisonRow, SearchInputRow, SearchRow


def list_reports(session: Session, case: str) -> Sequence[ReportRow]:
    query = select(ReportRow).join(CaseRow).where(CaseRow.name == case)
    return session.scalars(query.order_by(ReportRow.number)).all()


def searches_of_files(session: Session, case: str) -> Sequence[SearchRow]:
    """The searches, in any case, of the files that this case has searched or compared."""
    made = select(SearchInputRow.search_id).where(SearchInputRow.analysis_id.in_(_analyses(case)))
    return session.scalars(select(SearchRow).where(SearchRow.id.in_(made))).all()


def comparisons_of_files(session: Session, case: str) -> Sequence[ComparisonRow]:
    """The comparisons, in any case, that have one of this case's files on either side."""
    sides = select(ComparisonInputRow.comparison_id)
    made = sides.where(ComparisonInputRow.analysis_id.in_(_analyses(case)))
    return session.scalars(select(ComparisonRow).where(ComparisonRow.id.in_(made))).all()


def unsearched_files(session: Session, case: str) -> Sequence[BatchFileRow]:
    """The files of the case's batches that failed or still wait."""
    query = select(BatchFileRow).join(BatchRow).join(CaseRow).where(CaseRow.name == case)
    query = query.where(BatchFileRow.state != SEARCHED)
    return session.scalars(query.order_by(BatchFileRow.id)).all()


def _analyses(case: str) -> Select[int]:
    """The analyses of any part of the case's files, by any model."""
    searched = select(SearchInputRow.analysis_id).join(SearchRow).join(CaseRow)
    compared = select(ComparisonInputRow.analysis_id).join(ComparisonRow).join(CaseRow)
    moved = select(SearchInputRow.analysis_id).join(CallRow, CallRow.input_id == SearchInputRow.id)
    own = union(
        *(each.where(CaseRow.name == case) for each in (searched, compared, moved.join(CaseRow)))
    )
    files = select(ExcerptRow.sha256).join(AnalysisRow).where(AnalysisRow.id.in_(own))
    return select(AnalysisRow.id).join(ExcerptRow).where(ExcerptRow.sha256.in_(files))
