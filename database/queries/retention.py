"""Queries on retention dates. Their table is in `database.queries.privacy`."""

import json
from collections.abc import Collection
from datetime import UTC, date, datetime

from sqlalchemy import ColumnElement, bindparam, func, select
from sqlalchemy.orm import Session

from database.queries.privacy import RetentionRow
from database.tables import SuspectRow, TemplateRow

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


def template_owned_by(suspect_ids: Collection[int]) -> ColumnElement[bool]:
    listed = func.json_each(json.dumps(list(suspect_ids))).table_valued("value")
    return TemplateRow.suspect_id.in_(select(listed.c.value))


def current_templates(session: Session, suspect_ids: Collection[int]) -> list[int]:
    query = select(TemplateRow.id).where(template_owned_by(suspect_ids))
    return list(session.scalars(query.where(TemplateRow.removed_in.is_(None))))


def merge(session: Session, suspect_id: int, into_id: int) -> None:
    """The later date holds. If only one suspect has a date, that one does."""
    merged, kept = (find(session, "suspect", id_) for id_ in (suspect_id, into_id))
    if merged and kept:
        kept.until = max(kept.until, merged.until)
        session.delete(merged)
    elif merged:
        merged.subject_id = into_id
