"""Queries on cases, their searches and their comparisons."""

from collections.abc import Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from database.tables import (
    CaseNoteRow,
    CaseRow,
    ComparisonRow,
    ExhibitRow,
    SearchedVoiceRow,
    SearchRow,
)


def case_named(session: Session, name: str) -> CaseRow | None:
    return session.scalar(select(CaseRow).filter_by(name=name))


def add_case(session: Session, name: str) -> CaseRow:
    """The case of this name, added if it is new."""
    case = case_named(session, name) or CaseRow(name=name, examiner="")
    session.add(case)
    session.flush()
    return case


def list_cases(session: Session) -> Sequence[CaseRow]:
    return session.scalars(select(CaseRow).order_by(CaseRow.id.desc())).all()


def list_exhibits(session: Session, case: CaseRow) -> Sequence[ExhibitRow]:
    query = select(ExhibitRow).filter_by(case_id=case.id)
    return session.scalars(query.order_by(ExhibitRow.id)).all()


def list_notes(session: Session, case: CaseRow) -> Sequence[CaseNoteRow]:
    query = select(CaseNoteRow).filter_by(case_id=case.id)
    return session.scalars(query.order_by(CaseNoteRow.id)).all()


def count_searches(session: Session, case: CaseRow) -> int:
    return session.execute(select(func.count()).where(SearchRow.case_id == case.id)).scalar_one()


def list_searches(session: Session, case: CaseRow) -> Sequence[SearchRow]:
    query = select(SearchRow).filter_by(case_id=case.id)
    return session.scalars(query.order_by(SearchRow.id)).all()


def group_of(session: Session, search: SearchRow) -> Sequence[SearchRow]:
    if search.voice is None:
        return [search]
    query = select(SearchRow).join(SearchedVoiceRow)
    query = query.where(SearchedVoiceRow.group_id == search.voice.group_id)
    return session.scalars(query.order_by(SearchRow.id)).all()


def count_comparisons(session: Session, case: CaseRow) -> int:
    query = select(func.count()).where(ComparisonRow.case_id == case.id)
    return session.execute(query).scalar_one()


def list_comparisons(session: Session, case: CaseRow) -> Sequence[ComparisonRow]:
    query = select(ComparisonRow).filter_by(case_id=case.id)
    return session.scalars(query.order_by(ComparisonRow.id)).all()
