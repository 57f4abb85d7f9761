"""Queries on imported cases, and on the keys that sign bundles."""

from collections.abc import Sequence

from sqlalchemy import Select, delete, select
from sqlalchemy.orm import Session

from database.tables.cases import CaseRow
from database.tables.gallery import SuspectRow
from database.tables.imports import (
    ImportedSearchRow,
    ImportedSuspectRow,
    ImportRow,
    SenderRow,
    SigningKeyRow,
)


def source_ids(session: Session, import_id: int) -> dict[int, int]:
    rows = session.scalars(select(ImportedSearchRow).filter_by(import_id=import_id))
    return {row.search_id: row.source_id for row in rows}


def last_report(session: Session, case: str) -> int:
    """The number of the case's last report that was issued elsewhere, or 0."""
    query = select(ImportRow.last_report).join(CaseRow).where(CaseRow.name == case)
    return session.scalar(query) or 0


def imported_people(session: Session) -> set[int]:
    return set(session.scalars(select(ImportedSuspectRow.suspect_id).filter_by(masked=False)))


def case_of_suspect(session: Session, suspect_id: int) -> str | None:
    """The name of the case with which the suspect was imported, if they were."""
    query = select(CaseRow.name).join(ImportRow).join(ImportedSuspectRow)
    return session.scalar(query.where(ImportedSuspectRow.suspect_id == suspect_id))


def closing_revisions() -> Select:
    """Each import's last revision, which removes its suspects so that no search ranks them."""
    imported = select(ImportedSuspectRow.suspect_id).correlate(None)  # a join scans all suspects
    return select(SuspectRow.removed_in).where(SuspectRow.id.in_(imported)).distinct()


def closing_revision_ids(session: Session) -> set[int]:
    return set(session.scalars(closing_revisions()))


def masks(session: Session) -> set[int]:
    """The ids of the masked suspects in imported rankings."""
    return set(session.scalars(select(ImportedSuspectRow.suspect_id).filter_by(masked=True)))


def import_of_case(session: Session, case: str) -> ImportRow | None:
    return session.scalar(select(ImportRow).join(CaseRow).where(CaseRow.name == case))


def import_of_bundle(session: Session, sha256: str) -> ImportRow | None:
    return session.scalar(select(ImportRow).filter_by(bundle_sha256=sha256))


def senders(session: Session) -> Sequence[SenderRow]:
    return session.scalars(select(SenderRow).order_by(SenderRow.name)).all()


def signing_seed(session: Session) -> bytes | None:
    return session.scalar(select(SigningKeyRow.seed))


def set_signing_seed(session: Session, seed: bytes) -> None:
    session.execute(delete(SigningKeyRow))
    session.add(SigningKeyRow(seed=seed))
