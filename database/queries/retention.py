"""Queries on retention dates."""

from collections.abc import Sequence
from datetime import UTC, date, datetime

from sqlalchemy import bindparam, select

from database.session import Session
from database.tables.gallery import SuspectRow
from database.tables.privacy import RetentionRow

_EXPIRED = (
    select(SuspectRow.id)
    .join(RetentionRow, RetentionRow.subject_id == SuspectRow.id)
    .where(RetentionRow.kind == "suspect", RetentionRow.until < bindparam("today"))
    .where(SuspectRow.removed_in.is_(None))
    .order_by(SuspectRow.id)
)


def today() -> date:
    return datetime.now(UTC).date()


def find(session: Session, kind: str, subject_id: int) -> RetentionRow | None:
    return session.scalar(select(RetentionRow).filter_by(kind=kind, subject_id=subject_id))


def expired_suspects(session: Session) -> list[int]:
    """The enrolled suspects whose retention date has passed."""
    return list(session.scalars(_EXPIRED, {"today": today()}))


def merge(session: Session, suspect_id: int, into_id: int) -> None:
    """Give the remaining suspect of a merge the later of the two suspects' dates."""
    merged, kept = (find(session, "suspect", id_) for id_ in (suspect_id, into_id))
    if merged and kept:
        kept.until = max(kept.until, merged.until)
        session.delete(merged)
    elif merged:
        merged.subject_id = into_id


def all_dates(session: Session) -> Sequence[RetentionRow]:
    """Earliest first."""
    return session.scalars(select(RetentionRow).order_by(RetentionRow.until, RetentionRow.id)).all()
