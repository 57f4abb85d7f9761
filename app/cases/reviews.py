"""The examiner's decisions on findings, and a second examiner's blind check of them."""

from collections.abc import Sequence

from app.cases import acting_examiner, existing_case
from app.cases.findings import existing_finding, to_findings
from app.errors import CaseworkError
from app.gallery.expiry import why_expired
from app.names import clean_note
from app.records import Review
from app.records.findings import Finding, Person, Role, Verdict
from app.workspace import Workspace
from database import audit
from database.findings import speech
from database.findings.settling import settle
from database.findings.standing import Standing
from database.queries import findings, gallery, privacy
from database.session import Session
from database.tables.findings import FindingReviewRow, FindingRow, RecognitionRow
from database.tables.gallery import SuspectRow
from database.tables.people import PersonRow
from database.tables.results import ReviewRow

_OF_A_HIT = {
    Verdict.CONFIRMED: Review.CONFIRMED,
    Verdict.REJECTED: Review.DISMISSED,
    Verdict.WITHDRAWN: Review.WAITING,
}


def review_finding(
    workspace: Workspace,
    case: str,
    number: int,
    verdict: Verdict,
    reason: str,
    examiner: str = "",
    person: Person | None = None,
) -> Finding:
    """Decide whether the voice is the finding's person's, or that of another `person`.

    While the finding is blind, this is the second review. A rejected voice is an unknown one
    again, so call `update_case` next.
    """
    if not (reason := clean_note(reason)):
        raise CaseworkError("A review needs a reason. Say what you heard.")
    with workspace.store.writing() as session:
        of_case = existing_case(session, case)
        row, who = (
            existing_finding(session, of_case, number),
            acting_examiner(workspace, of_case, examiner),
        )
        person = person or to_findings(workspace, session, [row.id])[0].person
        if person:
            _check_person(session, row, person, verdict)
        elif not (row.blind and verdict is Verdict.REJECTED):
            raise CaseworkError(f"Finding {number} names nobody to decide on. Name a person.")
        add_review(session, row, verdict, person, who, reason)
        settle(session, [row.id])
        return to_findings(workspace, session, [row.id])[0]


def check_reviewer(workspace: Workspace, case: str, number: int, examiner: str = "") -> None:
    """Raise if this examiner may not confirm the finding now, before anything else is stored."""
    with workspace.store.reading() as session:
        of_case = existing_case(session, case)
        if (row := existing_finding(session, of_case, number)).blind:
            who = acting_examiner(workspace, of_case, examiner)
            _first_review(session, row, who, Verdict.CONFIRMED)


def ask_second_review(
    workspace: Workspace, case: str, numbers: Sequence[int], examiner: str = ""
) -> None:
    """Hide these findings' decisions, from everyone, until another examiner has reviewed each."""
    _set_blind(workspace, case, numbers, examiner, blind=True)


def cancel_second_review(
    workspace: Workspace, case: str, numbers: Sequence[int], examiner: str = ""
) -> None:
    """Show the first decisions again. The audit log keeps that no second review was made."""
    _set_blind(workspace, case, numbers, examiner, blind=False)


def _set_blind(
    workspace: Workspace, case: str, numbers: Sequence[int], examiner: str, blind: bool
) -> None:
    with workspace.store.writing() as session:
        of_case = existing_case(session, case)
        rows = [existing_finding(session, of_case, number) for number in numbers]
        for row in rows:
            if blind:
                _check_decided(session, row)
            elif not row.blind:
                raise CaseworkError(f"Finding {row.number} doesn't wait for a second review.")
            row.blind = blind
        settle(session, [row.id for row in rows])
        audit.record(
            session,
            audit.Action.FINDING,
            examiner=acting_examiner(workspace, of_case, examiner),
            case_id=of_case.id,
            what=f"blind second review {'asked for' if blind else 'cancelled'}",
            findings=list(numbers),
        )


def _check_decided(session: Session, row: FindingRow) -> None:
    last = findings.reviews(session, [row.id])[-1:]
    if (
        not last
        or last[0].verdict == Verdict.WITHDRAWN
        or not speech.same(last[0].speech, row.speech)
    ):
        raise CaseworkError(f"Finding {row.number} has no decision to check. Review it first.")
    if not last[0].reviewer:
        raise CaseworkError(
            f"The decision on finding {row.number} names no examiner. Review it under a name first."
        )


def _check_person(session: Session, row: FindingRow, person: Person, verdict: Verdict) -> None:
    standing, confirmed = Standing(session), verdict is Verdict.CONFIRMED
    if person.role is Role.SUSPECT:
        if not (suspect_id := standing.suspect(person.id)):
            raise CaseworkError("That suspect has been erased.")
        if confirmed and (expired := why_expired(session, session.get_one(SuspectRow, suspect_id))):
            raise CaseworkError(f"Finding {row.number} can't be confirmed. {expired}")
        if confirmed and (owner := _owner(session, row, standing)):
            raise _still_a_reference(row, owner)
    elif not standing.person(person.id, row.case_id):
        raise CaseworkError(f"{person.name} isn't one of this case's people.")
    elif person.role is Role.UNKNOWN and person.id != row.caller_id:
        raise CaseworkError(
            f"Finding {row.number} isn't linked with {person.name}. Link it with a call of theirs."
        )
    elif not confirmed and (owner := _owner(session, row, standing)) and owner.id == person.id:
        raise _still_a_reference(row, owner)


def _owner(session: Session, row: FindingRow, standing: Standing) -> PersonRow | None:
    """The known person whose reference this very voice is."""
    found = session.get(RecognitionRow, row.id)
    return standing.person(found.person_id, row.case_id) if found and not found.strength else None


def _still_a_reference(row: FindingRow, owner: PersonRow) -> CaseworkError:
    return CaseworkError(
        f"Finding {row.number} is a reference of {owner.name}, who would still be recognised "
        "by it. Remove that reference, or the person."
    )


def add_review(
    session: Session,
    row: FindingRow,
    verdict: Verdict,
    person: Person | None,
    examiner: str,
    reason: str,
) -> None:
    """Store and log a review. Settle the finding afterwards."""
    suspect = (
        privacy.survivor(session, person.id) if person and person.role is Role.SUSPECT else None
    )
    review = FindingReviewRow(
        finding_id=row.id,
        speech=row.speech,
        verdict=verdict,
        suspect_id=suspect,
        person_id=person.id if person and not suspect else None,
        reviewer=examiner,
        note=reason,
        first_id=_first_review(session, row, examiner, verdict).id if row.blind else None,
    )
    hits = [
        hit
        for _, hit in findings.hits(session, [row.id])
        if privacy.survivor(session, hit.suspect_id) == suspect
    ]
    if hits:
        of_hit = ReviewRow(verdict=_OF_A_HIT[verdict], reviewer=examiner, note=reason)
        hits[-1].reviews.append(of_hit)
        review.hit_review, review.note = of_hit, ""
    row.blind = False
    # The entry leaves out the verdict, which a blind second examiner must not read there.
    audit.record(
        session,
        audit.Action.FINDING,
        examiner=examiner,
        case_id=row.case_id,
        review=session.insert(review).id,
    )


def _first_review(
    session: Session, row: FindingRow, examiner: str, verdict: Verdict
) -> FindingReviewRow:
    earlier = findings.reviews(session, [row.id])
    seen = {gallery.fold(each.reviewer) for each in earlier}
    if not examiner or gallery.fold(examiner) in seen or verdict is Verdict.WITHDRAWN:
        raise CaseworkError(
            f"Finding {row.number} waits for a blind decision by a second examiner. "
            "Give the name of one who hasn't reviewed it, or cancel that review."
        )
    return earlier[-1]
