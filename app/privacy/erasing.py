"""Erasure in two steps: a plan for the analyst to read, and then that very plan carried out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from app.errors import CaseworkError
from app.names import clean_examiner, clean_name, file_name, printable
from app.privacy import wording
from app.privacy.holds import blocking
from app.privacy.mentions import Mention, mention_id, spellings, to_mention
from app.privacy.namesakes import Namesake, namesakes_of
from app.privacy.scope import scope_of
from app.privacy.subjects import Subject, SubjectKind, existing_subject, log_fields
from app.workspace import Workspace
from database import audit
from database.erasure import blanking, casework, occurrences, report_copies, scrubbing
from database.erasure.mentions import Mentions
from database.erasure.scope import Scope
from database.files.private import delete
from database.queries import privacy, recordings
from database.session import Session
from database.tables.people import PersonRow
from database.tables.results import ArchiveRow
from database.texts import Change


@dataclass(frozen=True)
class Plan:
    """What an erasure would take and leave, in sentences for the analyst."""

    subject: Subject
    goes: tuple[str, ...]  # empty if there is nothing left to erase
    stays: tuple[str, ...]
    blocked: tuple[str, ...]  # the holds in its way
    shared_exhibits: int  # files that a case has too, for which `with_exhibits` decides
    with_exhibits: bool = False
    other_names: tuple[str, ...] = ()
    mentions: tuple[
        Mention, ...
    ] = ()  # of its names and numbers, in texts that aren't the subject's
    namesakes: tuple[Namesake, ...] = ()  # removed or imported suspects of the same name

    @property
    def chosen(self) -> set[str]:
        return {mention.id for mention in self.mentions if mention.chosen}

    @property
    def chosen_namesakes(self) -> set[int]:
        return {namesake.id for namesake in self.namesakes if namesake.chosen}


def plan_erasure(
    workspace: Workspace,
    subject: Subject,
    with_exhibits: bool = False,
    other_names: Sequence[str] = (),
    mentions: Collection[str] = (),
    namesakes: Collection[int] = (),
) -> Plan:
    """Work out an erasure without changing anything. `other_names` are looked for too.

    Those may be a surname or a nickname. Read the plan's `namesakes` and `mentions`, and plan again
    with the ids of those that are to be erased.
    """
    names = tuple(clean_name(name, "person") for name in other_names)
    with workspace.store.reading() as session:
        plan, *_ = _prepare(workspace, session, subject, with_exhibits, names, mentions, namesakes)
    if strangers := sorted(set(namesakes) - plan.chosen_namesakes):
        raise CaseworkError(
            f"This erasure has no namesake {strangers[0]}. List its namesakes again."
        )
    if unknown := sorted(set(mentions) - plan.chosen):
        raise CaseworkError(
            f"This erasure has no mention {printable(unknown[0])}. List its mentions again."
        )
    return plan


def erase(workspace: Workspace, plan: Plan, examiner: str = "") -> Plan:
    """Carry out a plan, for good. A hold, or a change since the plan was made, refuses it."""
    examiner = clean_examiner(examiner)
    with workspace.store.writing() as session:
        asked = plan.subject, plan.with_exhibits, plan.other_names
        now, scope, changes = _prepare(
            workspace, session, *asked, plan.chosen, plan.chosen_namesakes
        )
        if now.blocked:
            raise CaseworkError(" ".join(["Nothing was erased.", *now.blocked]))
        if not now.goes:
            raise CaseworkError(f"There is nothing left to erase of {now.subject}.")
        if (now.goes, now.mentions) != (plan.goes, plan.mentions):
            raise CaseworkError(
                "Nothing was erased, because the workspace has changed since you were shown "
                "what would go. Start the erasure again."
            )
        fields = log_fields(session, now.subject)
        for path in _strays(workspace, session, now.subject):
            delete(path)
        blanking.blank(session, scope, changes)
        what = {
            SubjectKind.CASE: "the case's recordings",
            **dict.fromkeys((SubjectKind.LOOSE, SubjectKind.TEXT), str(now.subject)),
        }
        audit.record(
            session,
            audit.Action.ERASURE,
            examiner=examiner,
            what=what.get(now.subject.kind, "erased"),
            files=len(scope.files),
            mentions=len(now.chosen) or None,
            namesakes=sorted(now.chosen_namesakes) or None,
            **fields,
        )
    blanking.finish(workspace.store)
    return now


def _prepare(
    workspace: Workspace,
    session: Session,
    subject: Subject,
    with_exhibits: bool,
    other_names: tuple[str, ...],
    chosen: Collection[str],
    chosen_namesakes: Collection[int],
) -> tuple[Plan, Scope, list[Change]]:
    subject = existing_subject(session, subject)
    of_suspect = subject.kind is SubjectKind.SUSPECT
    namesakes = namesakes_of(session, subject.id, chosen_namesakes) if of_suspect else ()
    scope = scope_of(session, subject, with_exhibits, [n.id for n in namesakes if n.chosen])
    people, numbers = (
        casework.names_of(session, scope.people),
        casework.telephone_numbers(session, scope),
    )
    names = [*privacy.names_of(session, scope.suspects), *people, *other_names, *spellings(numbers)]
    finder = Mentions(names)
    alike = scrubbing.spare_others(session, finder, scope.suspects, people) if names else ([], [])
    own = blanking.own_texts(session, scope)
    places, found = occurrences.find(session, finder, own) if names else ([], [])
    mentions = tuple(to_mention(session, each, mention_id(each) in chosen) for each in found)
    picked = [each for each in found if mention_id(each) in chosen]
    places += [place for each in picked for place in each.places]

    cases = {use.case_id for use in scope.uses if use.case_id} | {scope.case_id or 0}
    cases |= {session.get_one(PersonRow, id_).case_id for id_ in scope.people}
    sharing = {use.case_id for others in scope.kept.values() for use in others if use.case_id}
    touched = scrubbing.owners_in(session, "cases", (place.row_key for place in places))
    touched |= {session.get_one(ArchiveRow, call).case_id for call in scope.calls}
    if subject.kind in (SubjectKind.SUSPECT, SubjectKind.CALL):
        touched |= sharing  # by any other erasure, a case that shares a file loses nothing
    changes = occurrences.changes(session, places)
    reports = {*report_copies.in_scope(session, scope), *report_copies.quoting(session, changes)}
    touched |= {report.case_id for report in reports}
    blocked = blocking(
        session, scope.suspects, casework.people_reached(session, scope), cases, touched
    )

    strays, backups = len(_strays(workspace, session, subject)), len(workspace.store.backups())
    goes = wording.what_goes(session, subject, scope, len(picked), strays, backups, reports)
    foreign = [file_name(path) for path in workspace.store.foreign_files()]
    unchosen = len(found) - len(picked)
    stays = wording.what_stays(session, subject, scope, *alike, foreign, unchosen) if goes else []
    plan = Plan(
        subject,
        tuple(goes),
        tuple(stays),
        tuple(blocked),
        scope.shared_exhibits,
        with_exhibits,
        other_names,
        mentions,
        namesakes,
    )
    return plan, scope, changes


def _strays(workspace: Workspace, session: Session, subject: Subject) -> set[Path]:
    """Evidence files that a killed job left without a row. Nothing says whose they are."""
    if subject.kind is not SubjectKind.LOOSE:
        return set()
    evidence = workspace.store.evidence
    return set(evidence.files()) - set(map(evidence.path, recordings.kept_hashes(session)))
