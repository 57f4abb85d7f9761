"""Whom or what a hold, a retention date or an erasure is about."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from app.cases import existing_case
from app.cases.calls import existing_call
from app.errors import CaseworkError
from app.names import clean_name
from app.records.lookup import existing_row
from app.workspace import Workspace
from database.queries import imports, people, privacy
from database.session import Session
from database.tables.calls import CallRow
from database.tables.cases import CaseRow
from database.tables.gallery import SuspectRow
from database.tables.people import PersonRow
from database.tables.privacy import ErasedCallRow, ErasedSuspectRow
from database.tables.results import ArchiveRow


class SubjectKind(StrEnum):
    SUSPECT = "suspect"
    CASE = "case"
    CALL = "call"  # in the archive
    CASE_CALL = "case call"  # with all its voices, in one case
    PERSON = "person"  # a victim, witness, officer or unknown caller of one case
    LOOSE = "loose"  # the recordings that are neither a reference nor in a case
    TEXT = "text"  # nothing but the chosen mentions of a name


@dataclass(frozen=True)
class Subject:
    kind: SubjectKind
    id: int
    name: str  # of a case's call, its number
    case: str = ""  # of a person, or of a case's call

    def __str__(self) -> str:
        return {
            SubjectKind.SUSPECT: f"the suspect {self.name}",
            SubjectKind.CASE: f"the case {self.name}",
            SubjectKind.CALL: f"archived call {self.id}",
            SubjectKind.CASE_CALL: f"call {self.name} of the case {self.case}",
            SubjectKind.PERSON: f"{self.name}, of the case {self.case}",
            SubjectKind.LOOSE: "the recordings in no case",
            SubjectKind.TEXT: "a name in texts",
        }[self.kind]


LOOSE_RECORDINGS = Subject(SubjectKind.LOOSE, 0, "")
NAME_IN_TEXTS = Subject(SubjectKind.TEXT, 0, "")


def suspect_subject(
    workspace: Workspace, name: str, suspect_id: int | None = None, imported: bool = True
) -> Subject:
    """The enrolled suspect of that name, or else the only one who has or had it.

    Among namesakes, `suspect_id` must say who is meant. So it must for an imported suspect, unless
    `imported` lets the name alone find one.
    """
    name = clean_name(name, "suspect")
    with workspace.store.reading() as session:
        rows = privacy.bearers_of(session, name)
        if not rows:
            raise CaseworkError(
                f"No suspect is or was called {name}. "
                "Check the list of suspects, and that of the removed ones."
            )
        if suspect_id is not None:
            subject = existing_subject(session, Subject(SubjectKind.SUSPECT, suspect_id, name))
            if name not in privacy.names_of(session, privacy.merged_with(session, subject.id)):
                raise CaseworkError(f"Suspect {suspect_id} was never called {name}. Check the id.")
            return subject
        if len(rows) > 1 or (not imported and imports.case_of_suspect(session, rows[0].id)):
            listed = "; ".join(f"{r.id} is {r.name}, {origin_of(session, r)}" for r in rows)
            raise CaseworkError(
                f"No enrolled suspect is called {name}, and the name alone may mean someone else. "
                f"Say who is meant with --id: {listed}."
            )
        return subject_of(session, SubjectKind.SUSPECT, rows[0].id)


def origin_of(session: Session, suspect: SuspectRow) -> str:
    """What tells a suspect from their namesakes."""
    if case := imports.case_of_suspect(session, suspect.id):
        return f"imported with the case {case}"
    removed = "" if suspect.removed_in is None else " and since removed"
    return f"enrolled on {suspect.enrolled_at:%Y-%m-%d}{removed}"


def case_subject(workspace: Workspace, name: str) -> Subject:
    with workspace.store.reading() as session:
        return subject_of(session, SubjectKind.CASE, existing_case(session, name).id)


def call_subject(workspace: Workspace, call_id: int) -> Subject:
    with workspace.store.reading() as session:
        return existing_subject(session, Subject(SubjectKind.CALL, call_id, ""))


def case_call_subject(workspace: Workspace, case: str, number: int) -> Subject:
    with workspace.store.reading() as session:
        call = existing_call(session, existing_case(session, case), number)
        return subject_of(session, SubjectKind.CASE_CALL, call.id)


def person_subject(workspace: Workspace, case: str, name: str) -> Subject:
    """One of the case's own people, who may have been unmarked."""
    name = clean_name(name, "person")
    with workspace.store.reading() as session:
        row = existing_case(session, case)
        if not (called := people.called(session, row.id, name)):
            raise CaseworkError(
                f"No victim, witness, officer or unknown caller of {row.name} is or was "
                f"called {name}. Check the case's people."
            )
        return subject_of(session, SubjectKind.PERSON, called[0].id)


def list_removed(workspace: Workspace) -> list[Subject]:
    """Those who have left the gallery, but whose name, audio and voiceprints are still kept."""
    with workspace.store.reading() as session:
        rows = privacy.removed_people(session)
        return [Subject(SubjectKind.SUSPECT, row.id, row.name) for row in rows]


def subject_of(session: Session, kind: str, subject_id: int) -> Subject:
    """The subject under its present name. A merged suspect gives the one who remains."""
    if kind == SubjectKind.SUSPECT:
        suspect = session.get_one(SuspectRow, privacy.survivor(session, subject_id))
        return Subject(SubjectKind.SUSPECT, suspect.id, suspect.name)
    if kind == SubjectKind.PERSON:
        person = session.get_one(PersonRow, subject_id)
        return Subject(SubjectKind.PERSON, person.id, person.name, _case(session, person.case_id))
    if kind == SubjectKind.CASE_CALL:
        call = session.get_one(CallRow, subject_id)
        return Subject(
            SubjectKind.CASE_CALL, call.id, str(call.number), _case(session, call.case_id)
        )
    name = _case(session, subject_id) if kind == SubjectKind.CASE else ""
    return Subject(SubjectKind(kind), subject_id, name)


def _case(session: Session, case_id: int) -> str:
    return session.get_one(CaseRow, case_id).name


def existing_subject(session: Session, subject: Subject) -> Subject:
    """Like `subject_of`, but it raises for a subject that is unknown or has been erased."""
    if subject.kind in (SubjectKind.LOOSE, SubjectKind.TEXT):
        return subject
    table = {
        SubjectKind.SUSPECT: SuspectRow,
        SubjectKind.CASE: CaseRow,
        SubjectKind.CALL: ArchiveRow,
        SubjectKind.CASE_CALL: CallRow,
        SubjectKind.PERSON: PersonRow,
    }[subject.kind]
    existing_row(session, table, subject.id, subject.kind, "the list")
    erased = {SubjectKind.SUSPECT: ErasedSuspectRow, SubjectKind.CALL: ErasedCallRow}.get(
        subject.kind
    )
    if erased and session.get(erased, subject.id):
        raise CaseworkError(f"That {subject.kind} has already been erased.")
    return subject_of(session, subject.kind, subject.id)


def log_fields(session: Session, subject: Subject) -> dict[str, Any]:
    """The fields by which the audit log refers to the subject: ids, never names."""
    if subject.kind is SubjectKind.CALL:
        return {"case_id": session.get_one(ArchiveRow, subject.id).case_id, "call": subject.id}
    if subject.kind is SubjectKind.CASE_CALL:
        call = session.get_one(CallRow, subject.id)
        return {"case_id": call.case_id, "calls": [call.number]}
    if subject.kind is SubjectKind.PERSON:
        return {"case_id": session.get_one(PersonRow, subject.id).case_id, "person": subject.id}
    key = {SubjectKind.SUSPECT: "suspect", SubjectKind.CASE: "case_id"}.get(subject.kind)
    return {key: subject.id} if key else {}
