"""What a case's file says besides its results: number, people, request, exhibits and notes."""

from dataclasses import dataclass
from datetime import datetime

from app.cases import existing_case, log_case
from app.errors import CaseworkError
from app.names import clean_examiner, clean_name, clean_note, printable
from app.workspace import Workspace
from database.erasure import report_copies
from database.queries import cases
from database.session import Session
from database.tables.cases import CaseDetailsRow, CaseNoteRow, CaseRow, ExhibitRow
from database.tables.recordings import RecordingRow


@dataclass(frozen=True)
class Exhibit:
    id: int
    label: str
    description: str
    sha256: str | None  # of its evidence file, if one was named


@dataclass(frozen=True)
class Note:
    id: int
    text: str
    examiner: str
    added_at: datetime


@dataclass(frozen=True)
class CaseDetails:
    """Any text but the name may be empty."""

    name: str
    number: str
    examiner: str
    requester: str
    request: str
    opened_at: datetime
    exhibits: tuple[Exhibit, ...]
    notes: tuple[Note, ...]  # oldest first


def case_details(workspace: Workspace, case: str) -> CaseDetails:
    with workspace.store.reading() as session:
        return _to_details(session, existing_case(session, case))


def describe_case(
    workspace: Workspace,
    case: str,
    *,
    number: str | None = None,
    examiner: str | None = None,
    requester: str | None = None,
    request: str | None = None,
    by: str = "",
) -> CaseDetails:
    """Open the case if it is new, and set what is given. An empty text clears a field."""
    case, by = clean_name(case, "case"), clean_examiner(by)
    given = {
        "number": number and _optional_name(number, "case number"),
        "examiner": examiner and clean_examiner(examiner),
        "requester": requester and _optional_name(requester, "requester"),
        "request": request and clean_note(request),
    }
    with workspace.store.writing() as session:
        is_new = cases.case_named(session, case) is None
        row = cases.add_case(session, case)
        old = _to_details(session, row)
        changed = {k: v for k, v in given.items() if v is not None and v != getattr(old, k)}
        if is_new:
            log_case(session, row, by, "opened")
        if changed:
            log_case(session, row, by, "changed", fields=list(changed))
        row.examiner = changed.pop("examiner", row.examiner)
        if changed:
            report_copies.note_outdated(session, row.id, [getattr(old, key) for key in changed])
            session.merge(CaseDetailsRow(case_id=row.id, **changed))
        session.flush()
        return _to_details(session, row)


def add_exhibit(
    workspace: Workspace,
    case: str,
    label: str,
    description: str = "",
    sha256: str | None = None,
    *,
    by: str = "",
) -> Exhibit:
    """List an exhibit. `sha256` ties it to an evidence file that the workspace holds."""
    label, description = clean_name(label, "exhibit"), clean_note(description)
    sha256 = printable(sha256.strip().lower()) if sha256 else None
    with workspace.store.writing() as session:
        row = existing_case(session, case)
        if any(each.label == label for each in cases.rows_of(session, row, ExhibitRow)):
            raise CaseworkError(
                f"The case {row.name} already has an exhibit {label}. "
                "Choose another label, or remove that one first."
            )
        if sha256 is not None and session.get(RecordingRow, sha256) is None:
            raise CaseworkError(
                f"The workspace holds no file with the SHA-256 {sha256}. Search that file first."
            )
        exhibit = session.insert(
            ExhibitRow(case_id=row.id, label=label, description=description, sha256=sha256)
        )
        log_case(session, row, by, "added", exhibit=exhibit.id)
        return _to_exhibit(exhibit)


def remove_exhibit(workspace: Workspace, case: str, label: str, *, by: str = "") -> None:
    """Take an exhibit off the case's list. Its evidence file and its searches stay."""
    label = clean_name(label, "exhibit")
    with workspace.store.writing() as session:
        row = existing_case(session, case)
        found = [each for each in cases.rows_of(session, row, ExhibitRow) if each.label == label]
        if not found:
            raise CaseworkError(f"The case {row.name} has no exhibit {label}. Check its exhibits.")
        log_case(session, row, by, "removed", exhibit=found[0].id)
        report_copies.note_outdated(session, row.id, [label, found[0].description])
        session.delete(found[0])


def add_note(workspace: Workspace, case: str, text: str, *, by: str = "") -> Note:
    """A note is never edited. Correct it with another."""
    text, by = clean_note(text), clean_examiner(by) or workspace.store.examiner
    if not text:
        raise CaseworkError("The note is empty. Type one.")
    with workspace.store.writing() as session:
        row = existing_case(session, case)
        note = session.insert(CaseNoteRow(case_id=row.id, text=text, examiner=by))
        log_case(session, row, by, "added", note=note.id)
        return _to_note(note)


def _optional_name(text: str, of: str) -> str:
    return clean_name(text, of) if text.strip() else ""


def _to_details(session: Session, row: CaseRow) -> CaseDetails:
    more = session.get(CaseDetailsRow, row.id)
    return CaseDetails(
        name=row.name,
        number=more.number if more else "",
        examiner=row.examiner,
        requester=more.requester if more else "",
        request=more.request if more else "",
        opened_at=row.opened_at,
        exhibits=tuple(map(_to_exhibit, cases.rows_of(session, row, ExhibitRow))),
        notes=tuple(map(_to_note, cases.rows_of(session, row, CaseNoteRow))),
    )


def _to_exhibit(row: ExhibitRow) -> Exhibit:
    return Exhibit(row.id, row.label, row.description, row.sha256)


def _to_note(row: CaseNoteRow) -> Note:
    return Note(row.id, row.text, row.examiner, row.added_at)
