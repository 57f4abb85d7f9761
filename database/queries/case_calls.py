"""Queries on a case's calls, their notes and its conclusion."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, Literal

from sqlalchemy import ColumnElement, SQLColumnExpression, func, select

from database.queries.common import among
from database.queries.findings import CURRENT, INPUTS, SECOND_LEAD
from database.session import Session
from database.tables.calls import CallNoteRow, CallRow, CaseCountersRow, ConclusionRow
from database.tables.findings import FindingRow, Status
from database.tables.recordings import AnalysisRow, ExcerptRow
from database.tables.results import SearchInputRow

_WITH_FILE = (
    select(CallRow, SearchInputRow.file_name, ExcerptRow.sha256, AnalysisRow.duration_s)
    .join_from(CallRow, SearchInputRow)
    .join(AnalysisRow)
    .join(ExcerptRow)
)
_ORDERS: dict[str, SQLColumnExpression[Any]] = {
    "number": CallRow.number,
    "time": CallRow.instant,
    "file": SearchInputRow.file_name,
    "from_number": func.nullif(CallRow.from_number, ""),
    "to_number": func.nullif(CallRow.to_number, ""),
    "exhibit": func.nullif(CallRow.exhibit, ""),
}


def next_number(session: Session, case_id: int, of: Literal["calls", "findings", "callers"]) -> int:
    row = session.get(CaseCountersRow, case_id) or session.insert(
        CaseCountersRow(case_id=case_id, calls=0, findings=0, callers=0)
    )
    number: int = getattr(row, of) + 1
    setattr(row, of, number)
    session.flush()
    return number


def numbered(session: Session, case_id: int, number: int) -> CallRow | None:
    query = select(CallRow).filter_by(case_id=case_id, number=number)
    return session.scalar(query) if 0 < number < 2**63 else None


def of_file(session: Session, case_id: int, sha256: str) -> CallRow | None:
    calls = INPUTS.with_only_columns(FindingRow.call_id).where(ExcerptRow.sha256 == sha256)
    rows = session.scalars(select(CallRow).where(CallRow.id.in_(calls)))
    return next((row for row in rows.all() if row.case_id == case_id), None)


def with_files(session: Session, ids: Iterable[int]) -> Sequence[tuple[CallRow, str, str, float]]:
    """Each call with its file's name, hash and length."""
    return session.execute(_WITH_FILE.where(among(CallRow.id, ids))).all()


def of_case(session: Session, case_id: int) -> Sequence[tuple[CallRow, str, str, float]]:
    """`with_files`, for all the case's calls, by number."""
    query = _WITH_FILE.where(CallRow.case_id == case_id)
    return session.execute(query.order_by(CallRow.number)).all()


def count(session: Session, case_id: int) -> int:
    return session.execute(select(func.count()).where(CallRow.case_id == case_id)).scalar_one()


def sort_keys(
    session: Session,
    case_id: int,
    order: str,
    *,
    since: datetime | None,
    until: datetime | None,
    exhibit: str,
    file: str,
    statuses: Sequence[str],
    suspect_id: int | None,
    person_id: int | None,
) -> Sequence[tuple[int, Any, str, str]]:
    """(id, value to sort by, both parties' numbers) of the calls that pass every given filter."""
    query = select(CallRow.id, _ORDERS[order], CallRow.from_number, CallRow.to_number)
    if file or order == "file":
        query = query.join_from(CallRow, SearchInputRow)
    wanted: list[ColumnElement[bool]] = [CallRow.case_id == case_id]
    if since:
        wanted.append(CallRow.instant >= since)
    if until:
        wanted.append(CallRow.instant < until)
    if exhibit:
        wanted.append(CallRow.exhibit.icontains(exhibit, autoescape=True))
    if file:
        wanted.append(SearchInputRow.file_name.icontains(file, autoescape=True))
    if of_voice := _of_voice(statuses, suspect_id, person_id):
        voices = select(FindingRow.call_id).where(FindingRow.case_id == case_id, CURRENT, *of_voice)
        wanted.append(CallRow.id.in_(voices))
    return session.connection().execute(query.where(*wanted).order_by(CallRow.number)).all()


def _of_voice(
    statuses: Sequence[str], suspect_id: int | None, person_id: int | None
) -> list[ColumnElement[bool]]:
    wanted: list[ColumnElement[bool]] = [FindingRow.status.in_(statuses)] if statuses else []
    if suspect_id is not None:
        named = FindingRow.status.in_([Status.LEAD, Status.CONFIRMED])
        wanted.append(named & ((FindingRow.suspect_id == suspect_id) | (suspect_id == SECOND_LEAD)))
    if person_id is not None:
        known = (FindingRow.person_id == person_id) & (FindingRow.status != Status.REJECTED)
        wanted.append(known | ((FindingRow.caller_id == person_id) & FindingRow.linked))
    return wanted


def notes(
    session: Session, case_id: int, call_id: int | None = None
) -> Sequence[tuple[CallNoteRow, int]]:
    """Every version of the notes, oldest first, each with its call's number."""
    query = select(CallNoteRow, CallRow.number).join(CallRow).where(CallRow.case_id == case_id)
    if call_id is not None:
        query = query.where(CallRow.id == call_id)
    return session.execute(query.order_by(CallNoteRow.id)).all()


def note_counts(session: Session, call_ids: Iterable[int]) -> dict[int, int]:
    query = select(CallNoteRow.call_id, func.count()).filter_by(first_id=None)
    query = query.where(among(CallNoteRow.call_id, call_ids)).group_by(CallNoteRow.call_id)
    return dict(session.execute(query).all())


def conclusions(session: Session, case_id: int) -> Sequence[ConclusionRow]:
    query = select(ConclusionRow).filter_by(case_id=case_id).order_by(ConclusionRow.id)
    return session.scalars(query).all()
