"""Working out what findings say. Call it in the transaction that changes what they rest on."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from sqlalchemy import or_, select

from database.erased import is_erased
from database.findings import callers, claims, speech
from database.findings.claims import Claim
from database.findings.evidence import Evidence, Try, read_evidence
from database.findings.standing import Standing
from database.findings.verdicts import Verdicts, verdicts_on
from database.queries import findings, privacy
from database.queries.common import among
from database.session import Session
from database.tables.findings import Basis, FindingReviewRow, FindingRow, LinkKind, LinkRow, Status
from database.tables.gallery import ReferenceRow
from database.tables.people import KNOWN_ROLES, Role
from database.tables.recordings import AnalysisRow, ExcerptRow
from database.tables.results import ArchiveRow, HitRow

_SECOND_OPINION, _LEAD, _HINT = range(3)  # the order of review
_USUAL_RATE = 0.01  # for a search that is too old to have stored the one that was asked for


@dataclass(frozen=True)
class _Answer:
    """The columns of a finding that say who speaks."""

    status: Status
    basis: Basis | None = None
    suspect_id: int | None = None
    other_id: int | None = None
    person_id: int | None = None
    search_id: int | None = None
    hit_id: int | None = None
    strength: dict[str, Any] | None = None
    waits: int | None = None


def settle(session: Session, ids: Iterable[int]) -> None:
    """Derive these findings again, and those of the same unknown callers."""
    rows, links = callers.with_their_callers(session, ids)
    if not rows:
        return
    evidence, standing = read_evidence(session, [row.id for row in rows]), Standing(session)
    verdicts = {row.id: verdicts_on(row, evidence[row.id], standing) for row in rows}
    known = {row.id: _known(row, evidence[row.id], verdicts[row.id], standing) for row in rows}
    unknown = [
        row
        for row in rows
        if not (row.retired or known[row.id])
        and (Role.UNKNOWN, row.caller_id) not in verdicts[row.id].rejected
    ]
    by_id = {row.id: row for row in rows}
    groups = callers.grouped(unknown, [link for link in links if not lapsed(link, by_id, evidence)])
    callers.name_callers(session, rows, groups)
    for row in rows:
        caller = groups.get(row.id, set())
        _settle(row, evidence[row.id], verdicts[row.id], known[row.id], caller, standing)
    session.flush()


def settle_suspects(session: Session, suspect_ids: Collection[int]) -> None:
    """Settle the findings that a change to these suspects, or to their references, can reach."""
    ids = {same for each in suspect_ids for same in privacy.merged_with(session, each)}
    named = or_(among(FindingRow.suspect_id, ids), among(FindingRow.other_id, ids))
    hit = select(HitRow.archive_id).where(among(HitRow.suspect_id, ids))
    files = select(ExcerptRow.sha256).join_from(ReferenceRow, AnalysisRow).join(ExcerptRow)
    files = files.where(among(ReferenceRow.suspect_id, ids)).correlate(None)
    queries = (
        select(FindingRow.id).where(named | FindingRow.outdated),
        select(FindingReviewRow.finding_id).where(among(FindingReviewRow.suspect_id, ids)),
        findings.ARCHIVED.where(ArchiveRow.id.in_(hit)),
        findings.INPUTS.where(ExcerptRow.sha256.in_(files)),
    )
    settle(session, set(session.scalars(queries[0].union(*queries[1:]))))


def lapsed(link: LinkRow, rows: dict[int, FindingRow], evidence: dict[int, Evidence]) -> bool:
    """An examiner's link lapses as a review does, if either voice has become other speech."""
    for end in (link.first_id, link.second_id) if link.kind == LinkKind.ADDED else ():
        earlier = [each for each in evidence[end].tries if each.searched_at <= link.made_at]
        heard = [each for each in earlier if not each.pooled][-1:] or earlier[:1]
        if heard and not speech.same(heard[0].speech, rows[end].speech):
            return True
    return False


def _known(
    row: FindingRow, evidence: Evidence, verdicts: Verdicts, standing: Standing
) -> _Answer | None:
    """The answer, if the voice is that of a victim, a witness or an officer."""
    found, named = evidence.recognition, verdicts.confirmed_as(*KNOWN_ROLES)
    if named and not (found and found.person_id == named):
        return _Answer(Status.KNOWN, Basis.EXAMINER, person_id=named)
    person = standing.person(found.person_id, row.case_id) if found else None
    if not (found and person) or (person.role, person.id) in verdicts.rejected:
        return None
    if found.strength and verdicts.confirmed_as(Role.SUSPECT):
        return None  # the examiner's ear outranks a score, though not the person's own reference
    basis = Basis.RECOGNITION if found.strength else Basis.REFERENCE
    return _Answer(Status.KNOWN, basis, person_id=person.id, strength=found.strength)


def _settle(
    row: FindingRow,
    evidence: Evidence,
    verdicts: Verdicts,
    known: _Answer | None,
    caller: set[int],
    standing: Standing,
) -> None:
    own, pools = claims.deciding_try(row, evidence), claims.standing_pools(row, evidence, caller)
    latest = own or (pools[0] if pools else evidence.tries[-1])
    held, fallen = claims.holding(
        claims.claims_on(row, evidence, own, pools), row.case_id, standing
    )
    held = [replace(each, suspect_id=standing.suspect(each.suspect_id) or 0) for each in held]
    erased = is_erased(latest.sha256)  # a lead stays as a result, but nobody can listen any more
    answer = _answer(
        row, evidence, verdicts, known, [c for c in held if c.lead or not erased], latest
    )
    if row.blind or verdicts.disputed:
        answer = replace(answer, waits=_SECOND_OPINION)
    answer = replace(answer, search_id=answer.search_id or latest.search_id)
    for column, value in asdict(
        replace(answer, waits=None) if row.retired or erased else answer
    ).items():
        setattr(row, column, value)
    of_hit = claims.rate_of_hit(evidence, answer.hit_id, standing)
    # A known voice is no unknown caller's, so its pools can no longer give it a lead.
    counted = [each for each in evidence.tries if not (known and each.pooled)]
    row.rate_of_tries = round(min(claims.rate_of_tries(counted) + of_hit, 1.0), 12)
    row.searches = [each.search_id for each in evidence.tries]
    row.usable = latest.heard and latest.assessed
    row.asked_rate = _asked_rate(evidence.tries) if row.usable and not latest.imported else None
    row.model_sha256, row.disputed = latest.model_sha256, verdicts.disputed
    # A known voice has left the archive, so a search must say whether its hit is a lead.
    left_archive = bool(known and answer.hit_id and answer.status is Status.LEAD)
    row.outdated = not row.retired and (fallen or left_archive or not (own or pools))


def _asked_rate(tries: Sequence[Try]) -> float | None:
    """The rate of the last open-set search that an analyst asked for."""
    asked = [each for each in tries if not (each.closed_set or each.chosen.get("automatic"))]
    return asked[-1].chosen.get("false_lead_rate", _USUAL_RATE) if asked else None


def _answer(
    row: FindingRow,
    evidence: Evidence,
    verdicts: Verdicts,
    known: _Answer | None,
    held: Sequence[Claim],
    latest: Try,
) -> _Answer:
    """The first that applies of: confirmed, lead, known, rejected, linked, worth listening to."""
    open_ = [each for each in held if (Role.SUSPECT, each.suspect_id) not in verdicts.rejected]
    leads, person_id = [each for each in open_ if each.lead], known.person_id if known else None
    if suspect_id := verdicts.confirmed_as(Role.SUSPECT):
        answer = _naming(Status.CONFIRMED, suspect_id, held, person_id)
        rival = next((each for each in leads if each.suspect_id != suspect_id), None)
        decided_at = verdicts.confirmed[Role.SUSPECT, suspect_id].reviewed_at
        waits = _LEAD if rival and rival.made_at > decided_at else None
        return replace(answer, other_id=rival.suspect_id if rival else None, waits=waits)
    if suspect_id := _enrolled_as(row, evidence, verdicts):
        rival_id = _rival(leads, suspect_id)
        return _Answer(Status.CONFIRMED, Basis.REFERENCE, suspect_id, rival_id, person_id)
    if leads and known and _settled_by_ear(verdicts, leads):
        return replace(known, other_id=leads[0].suspect_id)
    if leads:
        answer = _naming(Status.LEAD, leads[0].suspect_id, leads, person_id)
        return replace(answer, other_id=_rival(leads, leads[0].suspect_id), waits=_LEAD)
    return known or _unnamed(row, verdicts, held, open_[0] if open_ else None, latest)


def _rival(leads: Sequence[Claim], suspect_id: int) -> int | None:
    return next((each.suspect_id for each in leads if each.suspect_id != suspect_id), None)


def _settled_by_ear(verdicts: Verdicts, leads: Sequence[Claim]) -> bool:
    """Whether the examiner confirmed a known person with all these leads in sight."""
    decided = (r.reviewed_at for (role, _), r in verdicts.confirmed.items() if role in KNOWN_ROLES)
    return any(at > max(each.made_at for each in leads) for at in decided)


def _unnamed(
    row: FindingRow, verdicts: Verdicts, held: Sequence[Claim], hint: Claim | None, latest: Try
) -> _Answer:
    if row.linked and verdicts.confirmed_as(Role.UNKNOWN) == row.caller_id:
        answer = _Answer(Status.CONFIRMED, Basis.EXAMINER)
    elif verdicts.rejected and not hint:
        role, id_ = verdicts.rejected[-1]
        if role == Role.SUSPECT:
            return _naming(Status.REJECTED, id_, held)
        return _Answer(Status.REJECTED, Basis.EXAMINER, person_id=id_)
    elif row.linked:
        answer = _Answer(Status.LINKED)
    elif hint:
        return replace(_naming(Status.WORTH_LISTENING, hint.suspect_id, [hint]), waits=_HINT)
    else:
        return _Answer(Status.UNATTRIBUTED if latest.assessed else Status.CANNOT_ASSESS)
    return replace(answer, other_id=hint.suspect_id, waits=_HINT) if hint else answer


def _naming(
    status: Status, suspect_id: int, held: Sequence[Claim], person_id: int | None = None
) -> _Answer:
    """An answer about a suspect, with the best evidence for them if there is any."""
    answer = _Answer(status, Basis.EXAMINER, suspect_id, person_id=person_id)
    if best := next((each for each in held if each.suspect_id == suspect_id), None):
        origin: dict[str, Any] = {"search_id": best.search_id, "hit_id": best.hit_id}
        return replace(answer, basis=best.basis, strength=best.strength, **origin)
    return answer


def _enrolled_as(row: FindingRow, evidence: Evidence, verdicts: Verdicts) -> int | None:
    """The suspect whose reference the examiner made of this voice after it was searched."""
    if not any(each.assessed for each in evidence.tries):
        return None
    own = (id_ for id_, clip in evidence.references if speech.same(clip, row.speech))
    return next((id_ for id_ in own if (Role.SUSPECT, id_) not in verdicts.rejected), None)
