"""A case's own people, and the suspects whom it searches. Call `update_case` after a change."""

from collections.abc import Collection, Sequence
from datetime import UTC, datetime

from app.cases import acting_examiner, existing_case, log_case
from app.cases.findings import Names, existing_finding, to_findings
from app.cases.recognition import KnownPeople, embed_known_people
from app.cases.screened import full_analysis
from app.cases.voices import embed_voices
from app.errors import CaseworkError
from app.gallery.suspects import enrolled_suspect
from app.job import Job
from app.names import DEFAULT_CASE, clean_name
from app.records.findings import KNOWN_ROLES, Finding, Person, PersonReference, Role
from app.records.rows import to_recording
from app.shared_audio.calls import EarlierCalls
from app.shared_audio.finder import SharedAudioFinder
from app.workspace import Workspace
from database import audit
from database.erasure import report_copies
from database.findings.settling import settle
from database.queries import findings, gallery, people
from database.session import Session
from database.tables.cases import CaseRow
from database.tables.people import PersonReferenceRow, PersonRow
from database.tables.recordings import AnalysisRow


def find_person(workspace: Workspace, case: str, name: str) -> Person:
    """One of the case's own people, or an enrolled suspect."""
    name = clean_name(name, "person")
    with workspace.store.reading() as session:
        row = existing_case(session, case)
        own, suspect = person_named(session, row, name), gallery.suspect_named(session, name)
    if own and suspect:
        raise CaseworkError(f"Both a suspect and a {own.role} are called {name}. Rename one.")
    if own:
        return to_person(own)
    if suspect:
        return Person(Role.SUSPECT, suspect.id, suspect.name)
    raise CaseworkError(f"Neither a suspect nor anyone in {row.name} is called {name}.")


def mark_voice(
    workspace: Workspace,
    case: str,
    number: int,
    name: str,
    role: Role,
    examiner: str = "",
    job: Job | None = None,
) -> Finding:
    """Make a finding's voice the reference of a victim, witness or officer, new or not.

    They are then known in every call of the case.
    """
    job, name = job or Job(), check_known(case, name, role)
    with workspace.store.reading() as session:
        case_id = existing_case(session, case).id
    embed_known_people(workspace, case_id, job)
    embed_voices(workspace, case_id, job)
    finder = SharedAudioFinder(workspace, job)

    def store() -> Finding:
        with workspace.store.writing() as session:
            of_case = existing_case(session, case)
            row = existing_finding(session, of_case, number)
            if not row.usable:
                raise CaseworkError(
                    f"Finding {number} can't be assessed, so nobody can be recognised by it. "
                    "Mark another voice, or a clip."
                )
            clips = [
                (full_analysis(finder, session, each.analysis, each.file_name), each.file_name)
                for each in findings.speech_inputs(session, row.id)
            ]
            who = acting_examiner(workspace, of_case, examiner)
            add_references(finder, session, of_case, name, role, clips, who)
            return to_findings(workspace, session, [row.id])[0]

    return finder.run(store)


def person_references(workspace: Workspace, case: str, person: Person) -> list[PersonReference]:
    """Those of a victim, witness or officer, oldest first."""
    with workspace.store.reading() as session:
        of_case = existing_case(session, case)
        rows, own = people.references(session, of_case.id), _own(session, of_case, person)
        return [to_reference(row) for row in rows if row.person_id == own.id]


def rename_person(
    workspace: Workspace, case: str, person: Person, name: str, examiner: str = ""
) -> Person:
    """Rename a known person or an unknown caller."""
    name = clean_name(name, "person")
    with workspace.store.writing() as session:
        of_case = existing_case(session, case)
        row = _own(session, of_case, person)
        if person_named(session, of_case, name) not in (None, row):
            raise CaseworkError(f"Someone else in {of_case.name} is called {name}. Choose another.")
        if name != row.name:
            report_copies.note_outdated(session, of_case.id, [row.name])
            row.name, row.renamed = name, True
            _log(session, row, acting_examiner(workspace, of_case, examiner), "renamed")
        return to_person(row)


def remove_person(workspace: Workspace, case: str, person: Person, examiner: str = "") -> None:
    """Take back the marking of a known person. Their voices return to the archive."""
    with workspace.store.writing() as session:
        of_case = existing_case(session, case)
        row = _own(session, of_case, person)
        if row.role == Role.UNKNOWN:
            raise CaseworkError(f"{row.name} is made of linked calls. Cut the links instead.")
        row.removed_at = datetime.now(UTC)
        _forget(session, row)
        _log(session, row, acting_examiner(workspace, of_case, examiner), "removed")


def remove_person_reference(
    workspace: Workspace, case: str, reference_id: int, examiner: str = ""
) -> None:
    """Nobody counts as recognised for that person until `update_case` has compared them again."""
    with workspace.store.writing() as session:
        of_case = existing_case(session, case)
        rows = [row for row in people.references(session, of_case.id) if row.id == reference_id]
        if not rows:
            raise CaseworkError(f"Nobody in {of_case.name} has a reference {reference_id}.")
        rows[0].removed_at, person = (
            datetime.now(UTC),
            session.get_one(PersonRow, rows[0].person_id),
        )
        _forget(session, person)
        who = acting_examiner(workspace, of_case, examiner)
        _log(session, person, who, "reference removed", person_references=[reference_id])


def limit_suspects(
    workspace: Workspace, case: str, suspect_ids: Collection[int], examiner: str = ""
) -> tuple[Person, ...]:
    """Search only these suspects for the case's calls. With none, it searches them all again."""
    with workspace.store.writing() as session:
        row = existing_case(session, case)
        if row.name == DEFAULT_CASE:
            raise CaseworkError(f"{DEFAULT_CASE} searches every suspect. Limit a named case.")
        held = people.limit_of(session, row.id) or set()
        ids = sorted({i if i in held else enrolled_suspect(session, i).id for i in suspect_ids})
        people.set_limit(session, row.id, ids)
        settle(session, findings.ids_of_case(session, row.id))
        who = acting_examiner(workspace, row, examiner)
        log_case(session, row, who, "limited" if ids else "searches everyone", only=ids or None)
        return tuple(Names(session, ids, ()).suspects.values())


def check_known(case: str, name: str, role: Role) -> str:
    """The clean name of someone who is to be known in this case."""
    if role not in KNOWN_ROLES:
        raise CaseworkError("Only a victim, a witness or an officer is known in a case.")
    if clean_name(case, "case") == DEFAULT_CASE:
        raise CaseworkError(
            f"The {role} must belong to a case, and {DEFAULT_CASE} is none. Name one."
        )
    return clean_name(name, role)


def add_references(
    finder: SharedAudioFinder,
    session: Session,
    case: CaseRow,
    name: str,
    role: Role,
    clips: Sequence[tuple[AnalysisRow, str]],
    examiner: str,
) -> list[PersonReferenceRow]:
    """Store the clips that are new, and recognise the case's voices. Call it in `finder.run`."""
    person = person_named(session, case, name)
    if person and person.role == Role.UNKNOWN:
        raise CaseworkError(
            f"An unknown caller of {case.name} is called {name}. Rename them first."
        )
    if person and person.role != role:
        raise CaseworkError(f"{name} is already in {case.name}, as {person.role}. Use that role.")
    person = person or session.insert(PersonRow(case_id=case.id, role=role, name=name))
    owners = {row.analysis.excerpt_id: row.person_id for row in people.references(session, case.id)}
    added = []
    for analysis, file_name in clips:
        if (owner := owners.get(analysis.excerpt_id)) not in (None, person.id):
            raise CaseworkError(
                f"That speech of {file_name} is a reference of "
                f"{session.get_one(PersonRow, owner).name}. Remove it there first."
            )
        if owner is None:
            owners[analysis.excerpt_id] = person.id
            row = PersonReferenceRow(person_id=person.id, analysis=analysis, file_name=file_name)
            added.append(session.insert(row))
    if added:
        KnownPeople(finder, session, case.id, EarlierCalls(finder, session)).store()
        _log(session, person, examiner, "marked", person_references=[row.id for row in added])
    return added


def person_named(session: Session, case: CaseRow, name: str) -> PersonRow | None:
    rows = people.of_case(session, case.id)
    return next((row for row in rows if gallery.fold(row.name) == gallery.fold(name)), None)


def to_person(row: PersonRow) -> Person:
    return Person(Role(row.role), row.id, row.name)


def to_reference(row: PersonReferenceRow) -> PersonReference:
    return PersonReference(row.id, to_recording(row.analysis, row.file_name), row.added_at)


def _own(session: Session, case: CaseRow, person: Person) -> PersonRow:
    row = None if person.role is Role.SUSPECT else session.find(PersonRow, person.id)
    if row is None or row.case_id != case.id or row.removed_at:
        raise CaseworkError(f"{person.name} isn't one of the people who belong to {case.name}.")
    return row


def _forget(session: Session, person: PersonRow) -> None:
    people.forget_recognitions(session, person.id)
    settle(session, people.findings_of(session, person.id))


def _log(session: Session, person: PersonRow, examiner: str, what: str, **more: object) -> None:
    about = {"what": what, "person": person.id, **more}
    audit.record(session, audit.Action.PERSON, examiner=examiner, case_id=person.case_id, **about)
