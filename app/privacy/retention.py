"""Until when a suspect, a case's recordings or an archived call may be kept.

Nothing is erased because a date has passed: it is listed as due, and an analyst erases it.
"""

from dataclasses import dataclass
from datetime import UTC, date, datetime

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.errors import CaseworkError
from app.names import clean_examiner
from app.privacy.subjects import Kind, Subject, log_fields, present, subject_of
from app.workspace import Workspace
from database import audit
from database.privacy import RetentionRow


@dataclass(frozen=True)
class Retention:
    subject: Subject
    until: date  # the last day on which it is kept, in UTC

    @property
    def due(self) -> bool:
        return self.until < datetime.now(UTC).date()


def set_retention(
    workspace: Workspace, subject: Subject, until: date | None, examiner: str = ""
) -> None:
    """None takes the date away."""
    examiner = clean_examiner(examiner)
    if subject.kind is Kind.LOOSE:
        raise CaseworkError("A retention date is for a suspect, a case or an archived call.")
    with workspace.store.writing() as session:
        subject = present(session, subject)
        row = _row(session, subject.kind, subject.id)
        if row is None and until:
            session.add(RetentionRow(kind=subject.kind, subject_id=subject.id, until=until))
        elif row and until:
            row.until = until
        elif row:
            session.delete(row)
        else:
            return
        what = f"kept until {until}" if until else "date taken away"
        fields = log_fields(session, subject)
        audit.record(session, audit.Action.RETENTION, examiner=examiner, what=what, **fields)


def list_retention(
    workspace: Workspace, subject: Subject | None = None, due_only: bool = False
) -> list[Retention]:
    """Earliest first."""
    query = select(RetentionRow).order_by(RetentionRow.until, RetentionRow.id)
    with workspace.store.reading() as session:
        if subject:
            subject = subject_of(session, subject.kind, subject.id)
            query = query.filter_by(kind=subject.kind, subject_id=subject.id)
        found = [
            Retention(subject_of(session, row.kind, row.subject_id), row.until)
            for row in session.scalars(query).all()
        ]
    return [each for each in found if each.due or not due_only]


def merge_retention(session: Session, suspect_id: int, into_id: int) -> None:
    """The later date holds. If only one has a date, that one does."""
    merged, kept = (_row(session, Kind.SUSPECT, id_) for id_ in (suspect_id, into_id))
    if merged and kept:
        kept.until = max(kept.until, merged.until)
        session.delete(merged)
    elif merged:
        merged.subject_id = into_id


def _row(session: Session, kind: Kind, subject_id: int) -> RetentionRow | None:
    return session.scalar(select(RetentionRow).filter_by(kind=kind, subject_id=subject_id))
