"""Legal holds, which block the erasure of a suspect, a person or a case's recordings."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime

from app.errors import CaseworkError
from app.names import clean_examiner, clean_line
from app.privacy.subjects import Subject, SubjectKind, existing_subject, log_fields, subject_of
from app.workspace import Workspace
from database import audit
from database.erasure import uses
from database.queries import privacy
from database.session import Session
from database.tables.privacy import HoldRow


@dataclass(frozen=True)
class Hold:
    id: int
    subject: Subject
    reason: str
    placed_by: str  # empty if nobody was named
    placed_at: datetime
    released_at: datetime | None


def place_hold(workspace: Workspace, subject: Subject, reason: str, examiner: str = "") -> Hold:
    """A subject may have several holds, and each blocks by itself."""
    reason, examiner = clean_line(reason), clean_examiner(examiner)
    if subject.kind not in (SubjectKind.SUSPECT, SubjectKind.PERSON, SubjectKind.CASE):
        raise CaseworkError(
            "A hold is on a suspect, a person or a case. To keep a call, hold its case."
        )
    if not reason:
        raise CaseworkError("A hold needs a reason, such as the number of the court's order.")
    with workspace.store.writing() as session:
        subject = existing_subject(session, subject)
        row = HoldRow(kind=subject.kind, subject_id=subject.id, reason=reason, examiner=examiner)
        return _logged(session, session.insert(row), "placed", examiner)


def release_hold(workspace: Workspace, hold_id: int, examiner: str = "") -> Hold:
    examiner = clean_examiner(examiner)
    with workspace.store.writing() as session:
        row = session.find(HoldRow, hold_id)
        if row is None or row.released_at:
            raise CaseworkError(f"No hold {hold_id} is in force. Check the list of holds.")
        row.released_at = datetime.now(UTC)
        return _logged(session, row, "released", examiner)


def list_holds(
    workspace: Workspace, subject: Subject | None = None, released: bool = False
) -> list[Hold]:
    """The holds in force, oldest first. `released` adds those that have been released."""
    with workspace.store.reading() as session:
        holds = [_to_hold(session, row) for row in privacy.holds(session, released)]
        wanted = subject and subject_of(session, subject.kind, subject.id)
    return [hold for hold in holds if wanted in (None, hold.subject)]


def blocking(
    session: Session,
    suspects: Collection[int],
    people: Collection[int],
    cases: Collection[int],
    touched: Collection[int],
) -> list[str]:
    """Why these suspects or people, or recordings of these cases, can't be erased.

    `touched` are further cases of which the erasure would change something.
    """
    holds = [_to_hold(session, row) for row in privacy.holds(session)]
    results = (uses.pointed_to(session, case) for case in cases) if holds else ()
    pointed = {privacy.survivor(session, suspect) for each in results for suspect in each}
    reasons = []
    for hold in holds:
        id_, on_case = hold.subject.id, hold.subject.kind is SubjectKind.CASE
        on_person = hold.subject.kind is SubjectKind.PERSON
        if id_ in (cases if on_case else people if on_person else suspects):
            link = ""
        elif on_case and not uses.pointed_to(session, id_).isdisjoint(suspects):
            link = ", in which the suspect is a lead, ranked first, a hit or compared"
        elif on_case and id_ in touched:
            link = ", which has the suspect's name or one of these recordings"
        elif not (on_case or on_person) and id_ in pointed:
            link = ", to whom a result in the case points"
        else:
            continue
        by = f" by {hold.placed_by}" if hold.placed_by else ""
        reasons.append(
            f"Hold {hold.id} is on {hold.subject}{link}. "
            f"It was placed{by} on {hold.placed_at:%Y-%m-%d}: {hold.reason}"
        )
    return reasons


def _logged(session: Session, row: HoldRow, what: str, examiner: str) -> Hold:
    hold = _to_hold(session, row)
    fields = log_fields(session, hold.subject)
    audit.record(session, audit.Action.HOLD, examiner=examiner, what=what, hold=row.id, **fields)
    return hold


def _to_hold(session: Session, row: HoldRow) -> Hold:
    subject = subject_of(session, row.kind, row.subject_id)
    return Hold(row.id, subject, row.reason, row.examiner, row.placed_at, row.released_at)
