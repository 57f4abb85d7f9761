"""Which of a finding's reviews hold."""

from dataclasses import dataclass, field

from database.findings import speech
from database.findings.evidence import AUTOMATIC_REVIEWER, Evidence
from database.findings.standing import Standing
from database.tables.findings import FindingReviewRow, FindingRow, Verdict
from database.tables.people import Role
from database.tables.results import HitRow

Named = tuple[str, int]  # a role, and the id of the suspect or the person


@dataclass
class Verdicts:
    # At most two: a suspect or a known person, and an unknown caller.
    confirmed: dict[Named, FindingReviewRow] = field(default_factory=dict)
    rejected: list[Named] = field(default_factory=list)  # oldest first
    disputed: bool = False

    def confirmed_as(self, *roles: str) -> int | None:
        return next((id_ for role, id_ in self.confirmed if role in roles), None)


def dismissed_by_engine(hit: HitRow) -> bool:
    return bool(hit.reviews) and hit.reviews[-1].reviewer == AUTOMATIC_REVIEWER


def agree(first: FindingReviewRow, second: FindingReviewRow, standing: Standing) -> bool:
    def said(row: FindingReviewRow) -> tuple[object, ...]:
        return row.verdict, row.suspect_id and standing.suspect(row.suspect_id), row.person_id

    return said(first) == said(second)


def verdicts_on(finding: FindingRow, evidence: Evidence, standing: Standing) -> Verdicts:
    """A review lapses if the voice becomes other speech. A disagreement sets all earlier aside."""
    found, by_id = Verdicts(), {row.id: row for row in evidence.reviews}
    for row in () if finding.blind else evidence.reviews:
        if not speech.same(row.speech, finding.speech) or _overtaken(row, evidence):
            continue
        if row.first_id and not agree(by_id[row.first_id], row, standing):
            found = Verdicts(disputed=True)
        elif named := _named(row, finding.case_id, standing):
            _apply(found, row, named)
    return found


def _overtaken(review: FindingReviewRow, evidence: Evidence) -> bool:
    """Whether the hit that was confirmed has since been found to rest on shared audio."""
    return review.verdict == Verdict.CONFIRMED and any(
        dismissed_by_engine(hit) and review.hit_review in hit.reviews for hit in evidence.hits
    )


def _named(review: FindingReviewRow, case_id: int, standing: Standing) -> Named | None:
    if review.suspect_id and (suspect := standing.suspect(review.suspect_id)):
        return Role.SUSPECT, suspect
    person = standing.person(review.person_id, case_id) if review.person_id else None
    return (person.role, person.id) if person else None


def _apply(found: Verdicts, review: FindingReviewRow, named: Named) -> None:
    found.disputed = False
    found.confirmed.pop(named, None)
    found.rejected = [each for each in found.rejected if each != named]
    if review.verdict == Verdict.REJECTED:
        found.rejected.append(named)
    elif review.verdict == Verdict.CONFIRMED:
        # A voice has one name, though it may be an unknown caller's as well.
        unknown = named[0] == Role.UNKNOWN
        kept = {k: v for k, v in found.confirmed.items() if (k[0] == Role.UNKNOWN) != unknown}
        found.confirmed = kept | {named: review}
