"""Queries on cases, their searches and their comparisons."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from sqlalchemy import ColumnElement, func, select

from database.queries import findings
from database.ranking import template_ids
from database.session import Session
from database.tables.cases import CaseNoteRow, CaseRow, ExhibitRow
from database.tables.findings import FindingRow
from database.tables.results import (
    ComparisonRow,
    SearchedVoiceRow,
    SearchGroupRow,
    SearchInputRow,
    SearchRow,
)

_OfCase = TypeVar("_OfCase", ExhibitRow, CaseNoteRow, SearchRow, ComparisonRow)


def case_named(session: Session, name: str) -> CaseRow | None:
    return session.scalar(select(CaseRow).filter_by(name=name))


def add_case(session: Session, name: str) -> CaseRow:
    """The case of this name, added if it is new."""
    return case_named(session, name) or session.insert(CaseRow(name=name, examiner=""))


def list_cases(session: Session) -> Sequence[CaseRow]:
    return session.scalars(select(CaseRow).order_by(CaseRow.id.desc())).all()


def rows_of(session: Session, case: CaseRow, table: type[_OfCase]) -> Sequence[_OfCase]:
    """The case's exhibits, notes, searches or comparisons, oldest first."""
    return session.scalars(select(table).filter_by(case_id=case.id).order_by(table.id)).all()


def count_of(session: Session, case: CaseRow, table: type[_OfCase]) -> int:
    return session.execute(select(func.count()).where(table.case_id == case.id)).scalar_one()


def count_asked_searches(session: Session, case: CaseRow) -> int:
    """Without the searches that Trident made to keep the findings current."""
    query = select(func.count(SearchRow.id)).outerjoin(SearchedVoiceRow).outerjoin(SearchGroupRow)
    asked = SearchGroupRow.chosen["automatic"].as_string().is_(None)
    return session.execute(query.where(SearchRow.case_id == case.id, asked)).scalar_one()


def group_of(session: Session, search: SearchRow) -> Sequence[SearchRow]:
    if search.voice is None:
        return [search]
    query = select(SearchRow).join(SearchedVoiceRow)
    query = query.where(SearchedVoiceRow.group_id == search.voice.group_id)
    return session.scalars(query.order_by(SearchRow.id)).all()


class StoredRanking(NamedTuple):
    """Whom one search ranked, as template ids, best first."""

    outcome: str
    reason: str | None
    leads: int  # how many of the first ranks are leads
    speakers: list[int]
    imitated: list[int]


def searches_with_moved(session: Session, case_id: int) -> Sequence[SearchRow]:
    """The case's searches, and those that its calls brought with them, oldest first."""
    return session.scalars(select(SearchRow).where(_of_case(case_id)).order_by(SearchRow.id)).all()


def _of_case(case_id: int) -> ColumnElement[bool]:
    searches = findings.INPUTS.with_only_columns(SearchInputRow.search_id)
    moved = searches.where(FindingRow.case_id == case_id)
    return (SearchRow.case_id == case_id) | SearchRow.id.in_(moved)


def rankings(session: Session, case_id: int) -> list[StoredRanking]:
    leads = SearchRow.decision["leads"].as_integer()
    query = select(
        SearchRow.outcome, SearchRow.reason, leads, SearchRow.ranking, SearchRow.imitated
    )
    return [
        StoredRanking(outcome, reason, count or 0, template_ids(ranking), template_ids(imitated))
        for outcome, reason, count, ranking, imitated in session.execute(
            query.where(_of_case(case_id))
        )
    ]


def compared_suspects(session: Session, case_id: int) -> set[int]:
    query = select(ComparisonRow.suspect_id).filter_by(case_id=case_id)
    return set(filter(None, session.scalars(query)))
