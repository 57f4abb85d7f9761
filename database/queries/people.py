"""Queries on a case's own people, and on the suspects to whom it is limited."""

from collections.abc import Iterable, Sequence

from sqlalchemy import delete, func, select

from database.queries import gallery
from database.queries.common import among
from database.session import Session
from database.tables.findings import FindingRow, RecognitionRow
from database.tables.gallery import MergeRow, SuspectRow
from database.tables.imports import ImportedSuspectRow
from database.tables.people import KNOWN_ROLES, CaseSuspectRow, PersonReferenceRow, PersonRow
from database.tables.recordings import AnalysisRow

_PRESENT = PersonRow.removed_at.is_(None)
_IMPORTED = CaseSuspectRow.suspect_id.in_(select(ImportedSuspectRow.suspect_id))
_LIMITS = select(
    CaseSuspectRow.case_id, func.coalesce(MergeRow.into_id, CaseSuspectRow.suspect_id)
).outerjoin(MergeRow, MergeRow.suspect_id == CaseSuspectRow.suspect_id)


def of_case(session: Session, case_id: int) -> Sequence[PersonRow]:
    """Its known people and unknown callers, oldest first."""
    query = select(PersonRow).filter_by(case_id=case_id).where(_PRESENT)
    return session.scalars(query.order_by(PersonRow.id)).all()


def called(session: Session, case_id: int, name: str) -> list[PersonRow]:
    """The case's person of that name, and then those of that name who were unmarked."""
    query = select(PersonRow).filter_by(case_id=case_id).order_by(~_PRESENT, PersonRow.id)
    return [row for row in session.scalars(query) if gallery.fold(row.name) == gallery.fold(name)]


def references(session: Session, case_id: int) -> Sequence[PersonReferenceRow]:
    """The references of its known people that are neither removed nor erased, oldest first."""
    query = select(PersonReferenceRow).filter_by(removed_at=None).join(PersonRow).join(AnalysisRow)
    query = query.where(PersonRow.case_id == case_id, PersonRow.role.in_(KNOWN_ROLES), _PRESENT)
    heard = AnalysisRow.voiceprint.is_not(None)
    return session.scalars(query.where(heard).order_by(PersonReferenceRow.id)).all()


def recognitions(session: Session, finding_ids: Iterable[int]) -> dict[int, RecognitionRow]:
    query = select(RecognitionRow).where(among(RecognitionRow.finding_id, finding_ids))
    return {row.finding_id: row for row in session.scalars(query)}


def forget_recognitions(session: Session, person_id: int) -> None:
    session.execute(delete(RecognitionRow).filter_by(person_id=person_id))


def findings_of(session: Session, person_id: int) -> Sequence[int]:
    theirs = (FindingRow.person_id == person_id) | (FindingRow.caller_id == person_id)
    return session.scalars(select(FindingRow.id).where(theirs)).all()


def names(session: Session, ids: Iterable[int]) -> Sequence[tuple[int, str, str]]:
    """(id, role, name) of each of these people."""
    query = select(PersonRow.id, PersonRow.role, PersonRow.name).where(among(PersonRow.id, ids))
    return session.execute(query).all()


def suspect_names(session: Session, ids: Iterable[int]) -> Sequence[tuple[int, str]]:
    query = select(SuspectRow.id, SuspectRow.name).where(among(SuspectRow.id, ids))
    return session.execute(query).all()


def limit_of(session: Session, case_id: int, imported: bool = False) -> set[int] | None:
    """The only suspects whom the case searches, after any merges. None if it searches them all.

    The `imported` limit is the one that came in its bundle, and covers only the sender's suspects.
    """
    own = _IMPORTED if imported else ~_IMPORTED
    rows = session.execute(_LIMITS.where(CaseSuspectRow.case_id == case_id, own))
    return {suspect_id for _, suspect_id in rows} or None


def cases_closed_to(session: Session, suspect_id: int) -> set[int]:
    """The ids of the cases that are limited to other suspects."""
    rows = session.execute(_LIMITS.where(~_IMPORTED)).all()
    return {case for case, _ in rows} - {case for case, each in rows if each == suspect_id}


def set_limit(session: Session, case_id: int, suspect_ids: Iterable[int]) -> None:
    session.execute(delete(CaseSuspectRow).filter_by(case_id=case_id).where(~_IMPORTED))
    session.add_all(CaseSuspectRow(case_id=case_id, suspect_id=each) for each in suspect_ids)
