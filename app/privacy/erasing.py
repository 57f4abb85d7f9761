"""Erasure in two steps: a plan for the analyst to read, and then that very plan carried out."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import select
from sqlalchemy.orm import Session

from app.errors import CaseworkError
from app.names import clean_examiner, clean_name, file_name
from app.privacy import wording
from app.privacy.holds import blocking
from app.privacy.scope import scope_of
from app.privacy.subjects import Kind, Subject, log_fields, present
from app.workspace import Workspace
from database import audit, erasure, privacy, scrubbing, uses
from database.erasure import Scope
from database.folder import foreign_files
from database.mentions import Mentions
from database.private import delete
from database.tables import ArchiveRow


@dataclass(frozen=True)
class Plan:
    """In sentences for the analyst."""

    subject: Subject
    goes: tuple[str, ...]  # empty if there is nothing left to erase
    stays: tuple[str, ...]
    blocked: tuple[str, ...]  # the holds in its way
    shared_exhibits: int  # files that a case has too, for which `with_exhibits` decides
    with_exhibits: bool = False
    other_names: tuple[str, ...] = ()


def plan_erasure(
    workspace: Workspace,
    subject: Subject,
    with_exhibits: bool = False,
    other_names: Sequence[str] = (),
) -> Plan:
    """Changes nothing. `other_names`, such as a surname or a nickname, are taken out of texts."""
    names = tuple(clean_name(name, "person") for name in other_names)
    with workspace.store.reading() as session:
        return _prepare(workspace, session, subject, with_exhibits, names)[0]


def erase(workspace: Workspace, plan: Plan, examiner: str = "") -> Plan:
    """For good. Refused if a hold is in the way, or if the plan is no longer the true one."""
    examiner = clean_examiner(examiner)
    with workspace.store.writing() as session:
        asked = plan.subject, plan.with_exhibits, plan.other_names
        now, scope, mentions = _prepare(workspace, session, *asked)
        if now.blocked:
            raise CaseworkError(" ".join(["Nothing was erased.", *now.blocked]))
        if not now.goes:
            raise CaseworkError(f"There is nothing left to erase of {now.subject}.")
        if now.goes != plan.goes:
            raise CaseworkError(
                "Nothing was erased, because the workspace has changed since you were shown "
                "what would go. Start the erasure again."
            )
        fields = log_fields(session, now.subject)
        for path in _strays(workspace, session, now.subject):
            delete(path)
        erasure.blank(session, scope, mentions)
        what = {Kind.CASE: "the case's recordings", Kind.LOOSE: str(now.subject)}
        audit.record(
            session,
            audit.Action.ERASURE,
            examiner=examiner,
            what=what.get(now.subject.kind, "erased"),
            files=len(scope.files),
            **fields,
        )
    erasure.finish(workspace.store)
    return now


def _prepare(
    workspace: Workspace,
    session: Session,
    subject: Subject,
    with_exhibits: bool,
    other_names: tuple[str, ...],
) -> tuple[Plan, Scope, Mentions | None]:
    subject, connection = present(session, subject), session.connection()
    scope = scope_of(session, subject, with_exhibits)
    names = list(dict.fromkeys([*privacy.names_of(session, scope.suspects), *other_names]))
    mentions = Mentions(names) if names else None
    alike = scrubbing.spare_others(connection, mentions, scope.suspects) if mentions else ([], [])
    changes = scrubbing.name_changes(connection, mentions) if mentions else []

    cases = {use.case_id for use in scope.uses if use.case_id} | {scope.case_id or 0}
    archived = select(ArchiveRow.case_id).where(ArchiveRow.id.in_(scope.calls))
    sharing = {use.case_id for others in scope.kept.values() for use in others if use.case_id}
    touched = scrubbing.cases_of(connection, changes) | set(session.scalars(archived))
    touched |= set() if scope.case_id else sharing  # another case loses nothing by a case's erasure
    blocked = blocking(session, scope.suspects, cases, touched)

    strays, backups = len(_strays(workspace, session, subject)), len(workspace.store.backups())
    goes = wording.what_goes(session, subject, scope, names, strays, backups)
    foreign = [file_name(path) for path in foreign_files(workspace.folder)]
    stays = wording.what_stays(session, subject, scope, *alike, foreign) if goes else []
    plan = Plan(
        subject,
        tuple(goes),
        tuple(stays),
        tuple(blocked),
        scope.shared_exhibits,
        with_exhibits,
        other_names,
    )
    return plan, scope, mentions


def _strays(workspace: Workspace, session: Session, subject: Subject) -> set[Path]:
    """Evidence files that a killed job left without a row. Nothing says whose they are."""
    if subject.kind is not Kind.LOOSE:
        return set()
    evidence = workspace.store.evidence
    return set(evidence.files()) - set(map(evidence.path, uses.kept_recordings(session)))
