"""Until when a suspect, a person, a case's recordings or a call may be kept.

Nothing is erased because a date has passed: it is listed as due, and an analyst erases it.
Meanwhile a suspect gives no lead: see `app.gallery.expiry`.
"""

from dataclasses import dataclass
from datetime import date

from app.cases.hits import search_archive_for
from app.errors import CaseworkError
from app.job import Job
from app.names import clean_examiner
from app.privacy.subjects import Subject, SubjectKind, existing_subject, log_fields, subject_of
from app.records import ArchiveHit
from app.workspace import Workspace
from database import audit
from database.queries import retention
from database.tables.privacy import RetentionRow


@dataclass(frozen=True)
class Retention:
    subject: Subject
    until: date  # the last day on which it is kept, in UTC

    @property
    def due(self) -> bool:
        return self.until < retention.today()


def set_retention(
    workspace: Workspace,
    subject: Subject,
    until: date | None,
    examiner: str = "",
    job: Job | None = None,
) -> tuple[list[ArchiveHit], list[str]]:
    """Set the date, or remove it with None. Returns any new hits, and notes.

    The archive is searched for a suspect who is no longer expired, because the calls that came in
    meanwhile were never compared with them.
    """
    examiner = clean_examiner(examiner)
    if subject.kind in (SubjectKind.LOOSE, SubjectKind.TEXT):
        raise CaseworkError("A retention date is for a suspect, a person, a case or a call.")
    with workspace.store.writing() as session:
        subject = existing_subject(session, subject)
        row = retention.find(session, subject.kind, subject.id)
        expired = subject.kind is SubjectKind.SUSPECT and subject.id in retention.expired_suspects(
            session
        )
        if row is None and until:
            session.add(RetentionRow(kind=subject.kind, subject_id=subject.id, until=until))
        elif row and until:
            row.until = until
        elif row:
            session.delete(row)
        else:
            return [], []
        what = f"kept until {until}" if until else "date taken away"
        fields = log_fields(session, subject)
        audit.record(session, audit.Action.RETENTION, examiner=examiner, what=what, **fields)
    if expired and not (until and until < retention.today()):
        return search_archive_for(workspace, subject.id, job)
    return [], []


def list_retention(
    workspace: Workspace, subject: Subject | None = None, due_only: bool = False
) -> list[Retention]:
    """Earliest first."""
    with workspace.store.reading() as session:
        wanted = subject and subject_of(session, subject.kind, subject.id)
        found = [
            Retention(subject_of(session, row.kind, row.subject_id), row.until)
            for row in retention.all_dates(session)
            if wanted is None or (row.kind, row.subject_id) == (wanted.kind, wanted.id)
        ]
    return [each for each in found if each.due or not due_only]
